"""The privacy guarantee of each column: 0 is exact recovery, and `UNRELATED` a blind guess."""

import numpy as np
from numpy.typing import ArrayLike

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.perturbation.matrices import as_matrix, varies, z_scores

UNRELATED = 0.5**0.5
# A guarantee below this means a correlation above 0.955 with the truth.
BROKEN = 0.15
# In standard deviations: far above rounding, and far below any noise worth adding.
EXACT = 1e-6


def of_correlation(correlation: Floats) -> Floats:
    """std(estimate - original) / 2, when both are z-scored."""
    return np.sqrt(np.clip((1 - correlation) / 2, 0, 1))


def plain_guarantee(original: ArrayLike, estimate: ArrayLike) -> Floats:
    """Chen and Liu's: each column against the estimate's column in the same place."""
    correlations = correlations_of(original, estimate)
    if correlations.shape[0] != correlations.shape[1]:
        raise UnmaskError("The estimate has another number of columns. Use strict_guarantee.")
    return of_correlation(correlations.diagonal())


def strict_guarantee(original: ArrayLike, estimate: ArrayLike) -> Floats:
    """Each column against whichever column of the estimate, with either sign, is closest."""
    return of_closest(correlations_of(original, estimate))


def of_closest(correlations: Floats) -> Floats:
    return of_correlation(np.abs(correlations).max(axis=1))


def exact_share(original: Floats, estimate: Floats) -> float:
    """The share of z-scored cells that the estimate gets right."""
    return float(np.mean(np.abs(estimate - original) < EXACT))


def correlations_of(original: ArrayLike, estimate: ArrayLike) -> Floats:
    """(original columns, estimated columns). A constant estimate is unrelated to everything."""
    truth, guess = as_matrix(original, "The original"), as_matrix(estimate, "The estimate")
    if len(truth) != len(guess):
        raise UnmaskError(f"The estimate has {len(guess)} rows, not {len(truth)}. Give them all.")
    if not varies(truth).all():
        raise UnmaskError("A constant column has no guarantee. Leave it out of the original.")
    return z_scores(truth).T @ z_scores(guess) / len(truth)
