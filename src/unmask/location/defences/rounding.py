"""`round`: a location is reported as the middle of its cell, on a lattice that is public."""

import numpy as np

from unmask.arrays import Floats
from unmask.location.defences.cells import centres
from unmask.location.defences.change import Changed, Context, move
from unmask.location.grid import Grid
from unmask.location.traces import Traces

# Where a region is probed along each axis, as shares of its side. Its edges weigh next to nothing,
# but leave no possible report without a chance.
PROBES = np.r_[1e-9, (np.arange(32) + 0.5) / 32, 1 - 1e-9]
WEIGHTS = np.r_[1e-6, np.full(32, (1 - 2e-6) / 32), 1e-6]


def defend(release: Traces, metres: float, context: Context) -> Changed:
    assert release.coordinates is not None
    return move(release, centres(release.coordinates, metres))


def emission(grid: Grid, metres: float) -> Floats:
    """For a location uniform in its region."""
    axes = [e[:-1, None] + np.diff(e)[:, None] * PROBES for e in (grid.latitudes, grid.longitudes)]
    probes = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    north, east = (np.arange(axis.size) // len(PROBES) for axis in axes)
    region = (north * grid.shape[1] + east[:, None]).ravel()
    matrix = np.zeros((grid.regions, grid.regions))
    weights = np.tile(np.outer(WEIGHTS, WEIGHTS), grid.shape[::-1]).ravel()
    np.add.at(matrix, (region, grid.locate(centres(probes, metres))), weights)
    return matrix
