"""All that the M-step needs to know of the completed traces."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from unmask.arrays import Ints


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
    # Short integers sort twice as fast, and hold every cell up to the limits of users and grid.
    paths = paths.astype(np.int32)
    here, there = (ends.reshape(users, samples, -1) for ends in (paths[..., :-1], paths[..., 1:]))
    unseen = (here | there) < 0
    rows = np.arange(users, dtype=np.int32)[:, None, None] * regions
    left, entered, moved = rows + here, rows + there, here * regions + there
    left[unseen] = entered[unseen] = moved[unseen] = -1
    left_once = np.sort(left)
    left_once[..., 1:][left_once[..., 1:] == left_once[..., :-1]] = -1

    def mean(cells: Ints, height: int) -> sparse.csr_array:
        cells, counts = np.unique(cells[cells >= 0], return_counts=True)
        starts = cells.searchsorted(np.arange(height + 1) * regions).astype(np.int32)
        return sparse.csr_array((counts / samples, cells % regions, starts), (height, regions))

    return Statistics(
        mean(left_once, users), mean(left, users), mean(entered, users), mean(moved, regions)
    )
