"""`laplace`: planar Laplace noise, which gives epsilon-geo-indistinguishability.

The noise has density proportional to exp(-epsilon * distance). That is a mixture of round
Gaussians whose standard deviation follows a Maxwell law of scale 1 / epsilon. A Gaussian moves
north and east independently, so the emission matrix is a short sum of Kronecker products.
"""

import numpy as np
from scipy.special import ndtr

from unmask.arrays import Floats
from unmask.location.grid import Grid

# Standard deviations, in units of 1 / epsilon, for the trapezoid rule in their logarithm.
SPREADS = np.geomspace(0.003, 9, 48)
# Equal-frequency cuts can coincide; such a cell is treated as this wide.
THINNEST_KM = 1e-5


def report(points: Floats, grid: Grid, epsilon: float, rng: np.random.Generator) -> Floats:
    km = rng.gamma(2, 1 / epsilon, points.shape[:-1])
    angle = rng.uniform(0, 2 * np.pi, km.shape)
    moves = np.stack([km * np.cos(angle), km * np.sin(angle)], axis=-1)
    return np.asarray(points + moves / grid.box.km_per_degree)


def emission(grid: Grid, epsilon: float) -> Floats:
    """For a location uniform in its cell. A report off the grid counts for the nearest cell."""
    weights = SPREADS**3 * np.exp(-(SPREADS**2) / 2)
    north, east = (
        _gaussian_moves((edges - edges[0]) * km, SPREADS / epsilon)
        for edges, km in zip((grid.latitudes, grid.longitudes), grid.box.km_per_degree, strict=True)
    )
    matrix = np.einsum("s,sac,sbd->abcd", weights / weights.sum(), north, east, optimize=True)
    return np.asarray(matrix.reshape(grid.regions, grid.regions))


def _gaussian_moves(edges: Floats, spreads: Floats) -> Floats:
    """(spreads, from, to) chances along one axis, whose outer cells reach to infinity."""
    spread = spreads[:, None, None]
    low, width = edges[:-1, None], np.maximum(np.diff(edges), THINNEST_KM)[:, None]

    def integrated_cdf(x: Floats) -> Floats:
        z = x / spread
        return np.asarray(x * ndtr(z) + spread * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))

    gap = edges[1:-1] - low
    below = (integrated_cdf(gap) - integrated_cdf(gap - width)) / width
    return np.asarray(np.diff(below, prepend=0, append=1).clip(0))
