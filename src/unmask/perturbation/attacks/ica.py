"""Chen and Liu's attack with column distributions: independent component analysis."""

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.attacks.knowledge import Distributions
from unmask.perturbation.attacks.matching import match_components
from unmask.perturbation.matrices import centred, covariance_of, principal_axes, single, z_scores

# Dependent columns have no independent components to converge to.
ITERATIONS = 50
TOLERANCE = 1e-3


def ica(released: Floats, known: Distributions, rng: np.random.Generator) -> Floats:
    """Unmix, then give each component the place, sign and scale of the column it resembles."""
    quantiles = known.quantiles(released).T
    variances, axes = principal_axes(covariance_of(released))
    # Whitening would divide by zero when a column is a combination of others.
    spanned = variances > 1e-10 * variances[0]
    if not spanned.any():
        return np.tile(quantiles.mean(axis=0), (len(released), 1))
    white = centred(released) @ (axes[:, spanned] / np.sqrt(variances[spanned]))
    components = white @ unmixing(white, rng.standard_normal((white.shape[1],) * 2)).T
    chosen, signs = match_components(components.T, z_scores(quantiles).T)
    return np.asarray(
        components[:, chosen] * signs * quantiles.std(axis=0) + quantiles.mean(axis=0)
    )


def unmixing(white: Floats, start: Floats) -> Floats:
    """scikit-learn's default FastICA, without the checks that take most of its time."""
    matrix, rough = _decorrelated(start), single(white)
    for _ in range(ITERATIONS):
        slopes = np.tanh(single(matrix) @ rough.T)
        curvature = len(white) - np.vecdot(slopes, slopes)
        before, matrix = matrix, _decorrelated(slopes @ rough - curvature[:, None] * matrix)
        if np.abs(np.abs(np.vecdot(matrix, before)) - 1).max() < TOLERANCE:
            break
    return matrix


def _decorrelated(matrix: Floats) -> Floats:
    """`nearest_orthogonal`, but faster. The matrix can be near singular: give double precision."""
    squares, axes = np.linalg.eigh(matrix @ matrix.T)
    # Below this, an eigenvalue is lost in rounding.
    floor = 1e-16 * squares[-1] + 1e-100
    return np.asarray(axes / np.sqrt(np.maximum(squares, floor)) @ axes.T @ matrix)
