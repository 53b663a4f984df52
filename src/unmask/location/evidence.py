"""What an attacker is given. It holds no labels."""

from dataclasses import dataclass

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.grid import MISSING, Grid


@dataclass(frozen=True, eq=False)
class Evidence:
    """Traces of reported regions, with MISSING where a location was deleted or hidden.

    An emission matrix is (regions, regions): entry [i, o] is the chance that a location in region
    i is reported as region o. None means that reports are taken to be true.
    """

    grid: Grid
    training: Ints
    """(users, training traces, length)"""
    release: Ints
    """(traces, length), anonymised and in random order."""
    training_emission: Floats | None = None
    release_emission: Floats | None = None
    groups: Ints | None = None
    """(traces,) which traces belong together, under random names. Only `oracle` is told."""

    @property
    def users(self) -> int:
        return len(self.training)

    def training_likelihood(self) -> Floats:
        """[report, region] the chance of a training report. The last row is that of MISSING."""
        regions = self.grid.regions
        likelihood = np.eye(regions + 1, regions)
        if self.training_emission is not None:
            likelihood[:-1] = self.training_emission.T
        likelihood[MISSING] = 1
        return likelihood
