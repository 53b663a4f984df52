"""The fixed baselines, which match exactly and learn nothing."""

import numpy as np
import pandas as pd

from unmask.arrays import Ints
from unmask.location.linkage.cells import HOUR, cells, combine, exact_places
from unmask.location.linkage.index import Product, count_cells
from unmask.location.traces import Traces

SIGHTING_METRES = 100
PSEUDOCOUNT = 0.01


def as_sighted(traces: Traces, timed: bool) -> Ints:
    """A code for what a sighting tells of each point: its cell, and perhaps its hour."""
    located = traces.coordinates
    place = exact_places(traces) if located is None else cells(located, SIGHTING_METRES)
    return combine(place, traces.times // HOUR) if timed and traces.times is not None else place


def exact(sightings: Traces, release: Traces, timed: bool) -> Product:
    """How many of the sightings a trace holds."""
    asked, held = as_sighted(sightings, timed), as_sighted(release, timed)
    queries, index = count_cells(sightings, asked, release, held)
    return Product(queries, index.sign(), np.zeros(len(release)))


def overlap(points: Traces, profiles: Traces) -> Product:
    """Multinomial naive Bayes on exact places."""
    held = exact_places(profiles)
    queries, index = count_cells(points, exact_places(points), profiles, held)
    # A place that no profile holds is no word of the vocabulary.
    queries.data *= np.diff(index.indptr)[queries.indices] > 0
    sizes = profiles.lengths + PSEUDOCOUNT * len(pd.unique(held))
    return Product(queries, (index / PSEUDOCOUNT).log1p(), -np.log(sizes))
