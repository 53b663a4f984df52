"""Tell which unlabelled component is which column, from their distributions."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from unmask.arrays import Floats, Ints


def match_components(components: Floats, quantiles: Floats) -> tuple[Ints, Floats]:
    """For each column its component and sign, at the least total Wasserstein distance.

    Both arguments are centred, with one row a variable. If there are too few components, a column
    that is left over takes the closest.
    """
    ordered = np.sort(components, axis=1)
    upright, flipped = quantiles @ ordered.T, -quantiles @ ordered[:, ::-1].T
    overlap = np.maximum(upright, flipped)
    chosen = overlap.argmax(axis=1)
    columns, assigned = linear_sum_assignment(overlap, maximize=True)
    chosen[columns] = assigned
    is_upright = (upright >= flipped)[np.arange(len(chosen)), chosen]
    return chosen, np.where(is_upright, 1, -1).astype(components.dtype)
