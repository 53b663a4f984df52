"""Chen and Liu's attack with column distributions: independent component analysis."""

import numpy as np
from sklearn import config_context
from sklearn.decomposition import FastICA

from unmask.arrays import Floats
from unmask.perturbation.attacks.knowledge import Distributions
from unmask.perturbation.attacks.matching import match_components
from unmask.perturbation.convergence import unconverged_is_fine
from unmask.perturbation.matrices import centred, covariance_of, principal_axes, single, z_scores

ITERATIONS = 50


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
    # Dependent columns have no independent components to converge to.
    with unconverged_is_fine(), config_context(assume_finite=True, skip_parameter_validation=True):
        unmixer = FastICA(whiten=False, fun=_log_cosh, w_init=start, max_iter=ITERATIONS, tol=1e-3)
        components = unmixer.fit_transform(white)
    chosen, signs = match_components(components.T, z_scores(quantiles).T)
    return np.asarray(
        components[:, chosen] * signs * quantiles.std(axis=0) + quantiles.mean(axis=0)
    )


def _log_cosh(sources: Floats) -> tuple[Floats, Floats]:
    """FastICA's default contrast, without the loop over components that takes half of its time."""
    # The unmixing matrix can be near singular, so only this step is safe in single precision.
    slopes = np.tanh(single(sources))
    return slopes.astype(float), 1 - np.vecdot(slopes, slopes) / sources.shape[1]
