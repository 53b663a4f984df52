"""Round an estimate of a discrete column to the values that it is known to take."""

import numpy as np

from unmask.arrays import Floats

# Six median deviations are four standard deviations of Gaussian noise.
REACH = 6


def snap(estimate: Floats, seen: Floats) -> Floats:
    """A column counts as discrete if the values `seen` in it occur twice each on average.

    A cell that is far from all of them is left alone, as it holds a value that was not seen.
    """
    nearest = estimate.T.copy()
    for column, known in zip(nearest, seen.T, strict=True):
        values = np.unique(known)
        if 2 * len(values) <= len(known):
            column[:] = values[np.searchsorted((values[1:] + values[:-1]) / 2, column)]
    gaps = np.abs(nearest - estimate.T)
    return np.where(gaps <= REACH * np.median(gaps, axis=1, keepdims=True), nearest, estimate.T).T
