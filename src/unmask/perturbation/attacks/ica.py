"""The lecture's attack with column distributions: independent component analysis."""

import warnings

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

from unmask.arrays import Floats
from unmask.perturbation.attacks.knowledge import Distributions
from unmask.perturbation.attacks.matching import match_components
from unmask.perturbation.matrices import centred, covariance_of, principal_axes, z_scores

ITERATIONS = 60


def ica(released: Floats, known: Distributions, rng: np.random.Generator) -> Floats:
    """Unmix, then give each component the place, sign and scale of the column it resembles."""
    quantiles = known.quantiles(released).T
    variances, axes = principal_axes(covariance_of(released))
    # FastICA's own whitening divides by zero when a column is a combination of others.
    spanned = variances > 1e-10 * variances[0]
    if not spanned.any():
        return np.tile(quantiles.mean(axis=0), (len(released), 1))
    white = centred(released) @ (axes[:, spanned] / np.sqrt(variances[spanned]))
    start = rng.standard_normal((white.shape[1],) * 2)
    with warnings.catch_warnings():
        # Dependent columns have no independent components to converge to.
        warnings.simplefilter("ignore", ConvergenceWarning)
        unmixer = FastICA(whiten=False, w_init=start, max_iter=ITERATIONS, tol=1e-3)
        components = unmixer.fit_transform(white)
    chosen, signs = match_components(components.T, z_scores(quantiles).T)
    return np.asarray(
        components[:, chosen] * signs * quantiles.std(axis=0) + quantiles.mean(axis=0)
    )
