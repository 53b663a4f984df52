"""A k-anonymous release by Mondrian's median cuts."""

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.matrices import spread


def mondrian(values: Floats, k: int) -> tuple[Floats, Floats]:
    """The low and high end of each cell's band. At least k rows share all their bands.

    A part is cut at the median of its widest column that leaves k rows on each side.
    """
    low, high, scale = np.empty_like(values), np.empty_like(values), spread(values)
    rows, parts = np.arange(len(values)), np.zeros(len(values), np.int64)
    ordered, ranks = np.sort(values, axis=0), values.argsort(axis=0).argsort(axis=0)
    # All parts of one depth are cut at once. Their rows are kept together.
    while len(rows):
        _, starts, parts, sizes = np.unique_all(parts)
        keys = np.sort(parts[:, None] * len(values) + ranks[rows], axis=0)
        least, median, most = (
            np.take_along_axis(ordered, keys[starts + place] % len(values), axis=0)
            for place in (0, sizes // 2, sizes - 1)
        )
        low[rows], high[rows] = least[parts], most[parts]
        # Rows at the median all go to one side or all to the other.
        sides = np.hstack([values[rows] < median[parts], values[rows] <= median[parts]])
        below = np.add.reduceat(sides, starts)
        smaller = np.minimum(below, sizes[:, None] - below)
        cuts = np.lexsort((smaller, np.tile((most - least) / scale, 2), smaller >= k))[:, -1]
        halves = 2 * parts + sides[np.arange(len(rows)), cuts[parts]]
        order = np.argsort(halves, kind="stable")
        order = order[(smaller >= k).any(axis=1)[parts[order]]]
        rows, parts = rows[order], halves[order]
    return low, high
