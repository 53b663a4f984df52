"""`laplace`: planar Laplace noise, which gives epsilon-geo-indistinguishability.

The noise has density proportional to exp(-epsilon * distance). That is a mixture of round
Gaussians whose standard deviation follows a Maxwell law of scale 1 / epsilon.
"""

import numpy as np

from unmask.arrays import Floats
from unmask.location.defences.gaussian import gaussian_emission
from unmask.location.grid import Grid

# Standard deviations, in units of 1 / epsilon, for the trapezoid rule in their logarithm.
SPREADS = np.geomspace(0.003, 9, 48)


def report(points: Floats, grid: Grid, epsilon: float, rng: np.random.Generator) -> Floats:
    km = rng.gamma(2, 1 / epsilon, points.shape[:-1])
    angle = rng.uniform(0, 2 * np.pi, km.shape)
    moves = np.stack([km * np.cos(angle), km * np.sin(angle)], axis=-1)
    return np.asarray(points + moves / grid.box.km_per_degree)


def emission(grid: Grid, epsilon: float) -> Floats:
    weights = SPREADS**3 * np.exp(-(SPREADS**2) / 2)
    return gaussian_emission(grid, SPREADS / epsilon, weights / weights.sum())
