"""`merge`: a location is reported as the middle of its block of the grid's cells."""

import numpy as np

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.location.defences.change import Changed, Context, move
from unmask.location.grid import Grid
from unmask.location.traces import Traces


def defend(release: Traces, side: float, context: Context) -> Changed:
    assert release.coordinates is not None
    if context.grid is None:
        raise UnmaskError("`merge` needs a grid, and there is none. Use `round`, in metres.")
    return move(release, _block_middles(release.coordinates, context.grid, int(side)))


def emission(grid: Grid, side: float) -> Floats:
    matrix = np.zeros((grid.regions, grid.regions))
    rows, columns = np.indices(grid.shape).reshape(2, -1)
    middles = (
        _middles(grid.latitudes, int(side))[rows],
        _middles(grid.longitudes, int(side))[columns],
    )
    matrix[np.arange(grid.regions), grid.locate(np.column_stack(middles))] = 1
    return matrix


def _block_middles(points: Floats, grid: Grid, side: int) -> Floats:
    """Beyond the grid, blocks go on at their mean size."""
    middles = []
    for values, edges in zip(points.T, (grid.latitudes, grid.longitudes), strict=True):
        size = np.diff(edges).mean() * min(side, len(edges) - 1)
        beyond = edges[0] + (np.floor((values - edges[0]) / size) + 0.5) * size
        within = _middles(edges, side)[np.searchsorted(edges[1:-1], values, side="right")]
        middles.append(np.where((values >= edges[0]) & (values <= edges[-1]), within, beyond))
    return np.column_stack(middles).clip((-90, -180), (90, 180))


def _middles(edges: Floats, side: int) -> Floats:
    """Of each cell's block along one axis. Blocks start in the south-west; the last may be cut."""
    first = np.arange(len(edges) - 1) // side * side
    # The middle of an even block lies on an edge: a nudge keeps rounding from picking its cell.
    return (edges[first] + edges[np.minimum(first + side, len(edges) - 1)]) / 2 + 1e-9
