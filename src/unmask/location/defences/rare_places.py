"""`suppress`: places that too few people visit are removed."""

import numpy as np

from unmask.location.defences.cells import codes, places_of
from unmask.location.defences.change import Changed, Context, keep
from unmask.location.traces import Traces


def defend(release: Traces, visitors: float, context: Context) -> Changed:
    place = places_of(release)
    _, first_visits = np.unique(codes(place, context.person), return_index=True)
    return keep(release, np.bincount(place[first_visits])[place] >= visitors)
