"""Each person's worst case: the sightings that leave the fewest people to choose from."""

import numpy as np
import pandas as pd
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.linkage.cells import exact_places
from unmask.location.traces import Traces


def worst_case(traces: Traces, points: int) -> Floats:
    """One over the fewest traces that hold some 1 or 2 of a trace's points, by exact place.

    This is scikit-mobility's location attack: a place that is known twice must be held twice.
    """
    if points not in (1, 2):
        raise ValueError(f"The worst case is defined for 1 or 2 points, not {points}.")
    place, distinct = pd.factorize(exact_places(traces))
    visits = sparse.csr_array(
        (np.ones(len(place), np.int64), (traces.trace, place)), (len(traces), len(distinct))
    )
    visitors = np.bincount(visits.indices, minlength=len(distinct))
    fewest = _least(visits, visitors[visits.indices], len(traces))
    if points == 2:
        twice = visits.data > 1
        returning = np.bincount(visits.indices[twice], minlength=len(distinct))[visits.indices]
        fewest = np.minimum(fewest, _least(visits, np.where(twice, returning, len(traces)), 1))
        index = visits.tocsc()
        arrays = (visits.indptr, visits.indices, index.indptr, index.indices)
        starts, places, firsts, holders = (array.astype(np.int64) for array in arrays)
        _pairs(starts, places, firsts, holders, np.zeros((2, len(distinct)), np.int64), fewest)
    return np.where(traces.lengths > 0, 1 / fewest.clip(1), 0)


def _least(visits: sparse.csr_array, values: Ints, empty: int) -> Ints:
    """The least of each row's values."""
    least = np.full(visits.shape[0], empty)
    filled = np.diff(visits.indptr) > 0
    least[filled] = np.minimum.reduceat(values, visits.indptr[:-1][filled])
    return least


@kernel
def _pairs(
    starts: Ints, places: Ints, firsts: Ints, holders: Ints, scratch: Ints, fewest: Ints
) -> None:
    """Lower `fewest` to the least number of traces that hold two of a trace's places.

    A place's visitors are counted once for all of them, and not at all if each is already unique.
    """
    shared, counted_for = scratch[0], scratch[1]
    for place in range(len(firsts) - 1):
        visitors = holders[firsts[place] : firsts[place + 1]]
        undecided = 0
        for trace in visitors:
            undecided += fewest[trace] > 1
        if not undecided:
            continue
        for trace in visitors:
            for other in places[starts[trace] : starts[trace + 1]]:
                shared[other] = shared[other] + 1 if counted_for[other] == place + 1 else 1
                counted_for[other] = place + 1
        for trace in visitors:
            for other in places[starts[trace] : starts[trace + 1]]:
                fewest[trace] = min(fewest[trace], shared[other])
