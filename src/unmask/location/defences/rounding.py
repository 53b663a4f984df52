"""`round`: a location is reported as the middle of its cell, on a lattice that is public."""

import numpy as np

from unmask.arrays import Floats
from unmask.location.defences.cells import centres
from unmask.location.defences.change import Changed, Context, move
from unmask.location.grid import Grid
from unmask.location.traces import Traces

# Where a region is probed along each axis, as shares of its side.
PROBES = (np.arange(32) + 0.5) / 32


def defend(release: Traces, metres: float, context: Context) -> Changed:
    assert release.coordinates is not None
    return move(release, centres(release.coordinates, metres))


def emission(grid: Grid, metres: float) -> Floats:
    """For a location uniform in its region."""
    axes = [e[:-1, None] + np.diff(e)[:, None] * PROBES for e in (grid.latitudes, grid.longitudes)]
    probes = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    north, east = (np.arange(axis.size) // len(PROBES) for axis in axes)
    region = (north * len(axes[1]) + east[:, None]).ravel()
    matrix = np.zeros((grid.regions, grid.regions))
    np.add.at(matrix, (region, grid.locate(centres(probes, metres))), len(PROBES) ** -2.0)
    return matrix
