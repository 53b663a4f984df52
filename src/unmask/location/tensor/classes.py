"""Regions that nothing tells apart, worked on as one."""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Bools, Floats, Ints


class Classes(NamedTuple):
    """Equivalence classes of regions."""

    representatives: Ints
    """(classes,) the region that stands for each, ascending."""
    label: Ints
    """(regions,) the class of each region."""

    @classmethod
    def of(cls, distinct: Bools) -> Classes:
        """One class for each distinct region, and one for all the others."""
        stand_in = np.where(distinct, np.arange(len(distinct)), np.argmin(distinct))
        return cls(*np.unique(stand_in, return_inverse=True))

    @property
    def sizes(self) -> Floats:
        return np.bincount(self.label).astype(float)
