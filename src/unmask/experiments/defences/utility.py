"""What a defence costs on the grid. Points are (..., length, 2), NaN where absent."""

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.location.grid import Grid
from unmask.location.smoothing import count_visits


def mean_displacement(true: Floats, reported: Floats, grid: Grid) -> float:
    """Mean kilometres from a location to its report.

    A reader puts a hidden location at the trace's last report, else at its next one, else at the
    mean of all reports, else at the middle of the grid.
    """
    squares = np.zeros(true.shape[:-1]).ravel()
    true, reported, middle = map(grid.to_km, (true, reported, grid.centres.mean(axis=0)))
    for axis in range(2):
        slots = pd.DataFrame(reported[..., axis].reshape(-1, true.shape[-2]))
        filled = slots.ffill(axis=1).bfill(axis=1).fillna(slots.stack().mean()).fillna(middle[axis])
        squares += (filled.to_numpy().ravel() - true[..., axis].ravel()) ** 2
    return float(pd.Series(np.sqrt(squares)).mean())


def density_error(true: Ints, reports: Ints, grid: Grid, emission: Floats | None) -> float:
    """The share of visits that a map made from the reports puts in a wrong region.

    This is the total variation distance. The map's maker knows the emission matrix.
    """
    actual = count_visits(true.reshape(1, -1), grid.regions).toarray()
    mapped = count_visits(reports.reshape(1, -1), grid.regions, emission).toarray()
    if not mapped.any():
        return 1.0
    return float(np.abs(mapped / mapped.sum() - actual / actual.sum()).sum() / 2)
