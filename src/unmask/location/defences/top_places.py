"""`top-places`: each person's most visited places, such as home and work, are removed."""

import numpy as np

from unmask.location.defences.cells import codes, places_of
from unmask.location.defences.change import Changed, Context, keep
from unmask.location.traces import Traces, positions


def defend(release: Traces, places: float, context: Context) -> Changed:
    pair = codes(context.person, places_of(release))
    _, first, visits = np.unique(pair, return_index=True, return_counts=True)
    person = context.person[first]
    order = np.lexsort((context.rng.random(len(first)), -visits, person))
    rank = np.empty_like(order)
    rank[order] = positions(np.unique(person, return_counts=True)[1])
    return keep(release, rank[pair] >= places)
