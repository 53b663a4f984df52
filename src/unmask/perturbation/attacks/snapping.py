"""Round an estimate of a discrete column to the values that it is known to take."""

import numpy as np

from unmask.arrays import Floats

# Six median deviations are four standard deviations of Gaussian noise.
REACH = 6


def snap(estimate: Floats, seen: Floats) -> Floats:
    """A column counts as discrete if the values `seen` in it occur twice each on average.

    A cell that is far from all of them is left alone, as it holds a value that was not seen.
    """
    snapped, ordered = estimate.T.copy(), np.sort(seen.T)
    firsts = np.diff(ordered, prepend=-np.inf) > 0
    discrete = np.flatnonzero(2 * firsts.sum(axis=1) <= len(seen))
    columns, nearest = snapped[discrete], snapped[discrete]
    for column, at in zip(nearest, discrete, strict=True):
        values = ordered[at, firsts[at]]
        column[:] = values[((values[1:] + values[:-1]) / 2).searchsorted(column)]
    gaps, middle = np.abs(nearest - columns), [(len(estimate) - 1) // 2, len(estimate) // 2]
    # A sort is several times as fast as `np.median`.
    median = np.sort(gaps)[:, middle].mean(axis=1, keepdims=True)
    snapped[discrete] = np.where(gaps <= REACH * median, nearest, columns)
    return snapped.T
