"""The emission matrix of round Gaussian noise, or of a mixture of such noises."""

import numpy as np
from scipy.special import ndtr

from unmask.arrays import Floats
from unmask.location.grid import Grid

# Equal-frequency cuts can coincide; such a cell is treated as this wide.
THINNEST_KM = 1e-5


def gaussian_emission(grid: Grid, sigmas_km: Floats, weights: Floats) -> Floats:
    """For a location uniform in its cell. A report off the grid counts for the nearest cell.

    Each Gaussian moves north and east independently, which makes its matrix a Kronecker product.
    """
    north, east = (
        _moves((edges - edges[0]) * km, sigmas_km)
        for edges, km in zip((grid.latitudes, grid.longitudes), grid.box.km_per_degree, strict=True)
    )
    matrix = np.tensordot(weights[:, None, None] * north, east, axes=(0, 0))
    return matrix.swapaxes(1, 2).reshape(grid.regions, grid.regions)


def _moves(edges: Floats, sigmas: Floats) -> Floats:
    """(sigmas, from, to) chances along one axis, whose outer cells reach to infinity."""
    sigma = sigmas[:, None, None]
    low, width = edges[:-1, None], np.maximum(np.diff(edges), THINNEST_KM)[:, None]

    def tail(distance: Floats) -> Floats:
        """The integral of the noise's upper tail from `distance` on."""
        z = np.abs(distance) / sigma
        return np.asarray(sigma * (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z)))

    # The chance of ending below an edge, as that of starting below it plus a small correction.
    # Differencing the two apart keeps far cells' tiny chances from being lost to rounding.
    gap = edges[1:-1] - low
    crossing = (tail(gap) - tail(gap - width)) / width
    staying = np.diff((gap / width).clip(0, 1), prepend=0, append=1)
    return np.asarray((staying + np.diff(crossing, prepend=0, append=0)).clip(0))
