"""All that the M-step needs to know of the completed traces."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel


class Statistics(NamedTuple):
    """The chance that each row of the count tensor is observed, and its expected marginals."""

    weights: sparse.csr_array
    """(users, regions) the chance that the user leaves the region at least once."""
    departures: sparse.csr_array
    """(users, regions), with the same entries stored as `weights`."""
    arrivals: sparse.csr_array
    """(users, regions)"""
    pairs: sparse.csr_array
    """(regions, regions)"""


def tally(paths: Ints, regions: int) -> Statistics:
    """Average over the samples of `paths` (users, samples, traces, length), skipping gaps."""
    users, samples = paths.shape[:2]
    starts, columns, counts = _tally_users(paths, regions)
    weights, departures, arrivals = (
        sparse.csr_array((values / samples, columns.copy(), starts.copy()), (users, regions))
        for values in counts
    )
    for matrix in (weights, departures, arrivals):
        matrix.eliminate_zeros()
    origins, destinations = paths[..., :-1], paths[..., 1:]
    seen = (origins >= 0) & (destinations >= 0)
    moves = origins[seen], destinations[seen]
    pairs = sparse.csr_array((np.full(len(moves[0]), 1 / samples), moves), (regions, regions))
    return Statistics(weights, departures, arrivals, pairs)


@kernel
def _tally_users(paths: Ints, regions: int) -> tuple[Ints, Ints, Floats]:
    """Row starts and columns, and for each entry: samples that leave it, departures, arrivals."""
    users, samples, traces, length = paths.shape
    most = users * min(regions, samples * traces * length)
    starts = np.zeros(users + 1, np.int64)
    columns = np.zeros(most, np.int64)
    counts = np.zeros((3, most))
    left_in = np.zeros(regions, np.int64)
    own = np.zeros((3, regions))
    size = visit = 0
    for user in range(users):
        for sample in range(samples):
            visit += 1
            for trace in range(traces):
                for slot in range(length - 1):
                    here = paths[user, sample, trace, slot]
                    there = paths[user, sample, trace, slot + 1]
                    if here >= 0 and there >= 0:
                        own[0, here] += left_in[here] != visit
                        left_in[here] = visit
                        own[1, here] += 1
                        own[2, there] += 1
        for region in range(regions):
            if own[1, region] + own[2, region] > 0:
                columns[size] = region
                for kind in range(3):
                    counts[kind, size] = own[kind, region]
                    own[kind, region] = 0
                size += 1
        starts[user + 1] = size
    return starts, columns[:size], counts[:, :size]
