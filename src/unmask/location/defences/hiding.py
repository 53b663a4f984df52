"""`hide`: each location is withheld with some chance, whatever it is."""

import numpy as np

from unmask.arrays import Floats
from unmask.location.grid import Grid


def report(points: Floats, grid: Grid, chance: float, rng: np.random.Generator) -> Floats:
    return np.where(rng.random((*points.shape[:-1], 1)) < chance, np.nan, points)


def emission(grid: Grid, chance: float) -> None:
    """A shown location is true, and a gap says nothing of what it hides."""
