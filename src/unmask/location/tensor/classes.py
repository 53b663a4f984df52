"""Regions that nothing tells apart, worked on as one."""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Bools, Floats, Ints


class Lumps(NamedTuple):
    kept: Ints
    """(lumps,) the region that stands for each, ascending."""
    lump: Ints
    """(regions,) the lump of each region."""

    @classmethod
    def of(cls, distinct: Bools) -> Lumps:
        """One lump for each distinct region, and one for all the others."""
        stand_in = np.where(distinct, np.arange(len(distinct)), np.argmin(distinct))
        return cls(*np.unique(stand_in, return_inverse=True))

    @property
    def sizes(self) -> Floats:
        return np.bincount(self.lump).astype(float)
