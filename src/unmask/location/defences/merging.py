"""`merge`: a location is reported as the middle of its block of cells."""

import numpy as np

from unmask.arrays import Floats
from unmask.location.grid import Grid


def report(points: Floats, grid: Grid, side: float, rng: np.random.Generator) -> Floats:
    middles = _block_middles(grid, int(side))[grid.locate(points)]
    return np.where(np.isnan(points), np.nan, middles)


def emission(grid: Grid, side: float) -> Floats:
    matrix = np.zeros((grid.regions, grid.regions))
    matrix[np.arange(grid.regions), grid.locate(_block_middles(grid, int(side)))] = 1
    return matrix


def _block_middles(grid: Grid, side: int) -> Floats:
    """(regions, 2). Blocks start in the south-west, so those to the north and east may be cut."""
    middles = []
    for edges in (grid.latitudes, grid.longitudes):
        first = np.arange(len(edges) - 1) // side * side
        middle = (edges[first] + edges[np.minimum(first + side, len(edges) - 1)]) / 2
        # The middle of an even block lies on an edge: a nudge keeps rounding from picking its cell.
        middles.append(middle + 1e-9)
    return np.stack(np.meshgrid(*middles, indexing="ij"), axis=-1).reshape(-1, 2)
