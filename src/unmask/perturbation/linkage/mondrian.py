"""A k-anonymous release by Mondrian's median cuts."""

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.matrices import spread


def mondrian(values: Floats, k: int) -> tuple[Floats, Floats]:
    """The low and high end of each cell's band. At least k rows share all their bands.

    A part is cut at the median of its widest column that leaves k rows on each side.
    """
    low, high, scale = np.empty_like(values), np.empty_like(values), spread(values)
    parts = [np.arange(len(values))]
    while parts:
        rows = parts.pop()
        part = values[rows]
        if len(rows) >= 2 * k:
            median = np.partition(part, len(rows) // 2, axis=0)[len(rows) // 2]
            # Rows at the median all go to one side or all to the other.
            sides = np.hstack([part < median, part <= median])
            smaller = np.minimum(sides.sum(axis=0), (~sides).sum(axis=0))
            widths = np.tile(np.ptp(part, axis=0) / scale, 2)
            cut = np.lexsort((smaller, widths, smaller >= k))[-1]
            if smaller[cut] >= k:
                parts += [rows[sides[:, cut]], rows[~sides[:, cut]]]
                continue
        low[rows], high[rows] = part.min(axis=0), part.max(axis=0)
    return low, high
