"""The same trials on another grid."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unmask.geography import Box
from unmask.location.grid import Grid
from unmask.location.trials import Trial


def over_box(trials: Sequence[Trial], box: Box) -> list[Trial]:
    """The trials with as many cells as before, spread over the box."""
    grid = Grid.regular(box, trials[0].grid.shape[0])
    return [replace(trial, grid=grid) for trial in trials]


def cells_in_words(trial: Trial) -> str:
    grid = trial.grid
    area = np.prod(grid.to_km(np.array(grid.box[2:]))) / grid.regions
    visited = len(np.unique(grid.locate(trial.cohort.points)))
    return f"a cell covers {area:.1f} km² on average, and the cohort visits {visited} cells"
