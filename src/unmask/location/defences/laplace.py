"""`laplace`: planar Laplace noise, which gives epsilon-geo-indistinguishability.

The noise has density proportional to exp(-epsilon * distance). That is a mixture of round
Gaussians whose standard deviation follows a Maxwell law of scale 1 / epsilon.
"""

import numpy as np

from unmask.arrays import Floats
from unmask.location.defences.cells import travel
from unmask.location.defences.change import Changed, Context, move
from unmask.location.defences.gaussian import gaussian_emission
from unmask.location.grid import Grid
from unmask.location.traces import Traces

# Standard deviations, in units of 1 / epsilon, for the trapezoid rule in their logarithm.
SPREADS = np.geomspace(0.003, 9, 48)


def defend(release: Traces, epsilon: float, context: Context) -> Changed:
    assert release.coordinates is not None
    points, grid = release.coordinates, context.grid
    km = context.rng.gamma(2, 1 / epsilon, len(points))
    angle = context.rng.uniform(0, 2 * np.pi, len(points))
    moved = travel(points, km, angle)
    if grid is not None:
        # Within the grid, the noise follows the flat map on which `emission` is worked out.
        flat = points + (km * [np.cos(angle), np.sin(angle)]).T / grid.box.km_per_degree
        inside = (points >= grid.box[:2]) & (points <= grid.box[2:]) & (abs(flat) <= (90, 180))
        moved = np.where(inside.all(axis=1, keepdims=True), flat, moved)
    return move(release, moved)


def emission(grid: Grid, epsilon: float) -> Floats:
    weights = SPREADS**3 * np.exp(-(SPREADS**2) / 2)
    return gaussian_emission(grid, SPREADS / epsilon, weights / weights.sum())
