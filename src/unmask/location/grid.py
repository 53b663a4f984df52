"""The grid that turns coordinates into regions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.geography import Box
from unmask.location.settings import Cuts

MISSING = -1


@dataclass(frozen=True, eq=False)
class Grid:
    """Cell edges in degrees. Region `row * columns + column` counts from the south-west corner."""

    latitudes: Floats
    longitudes: Floats

    @classmethod
    def regular(cls, box: Box, side: int) -> Grid:
        return cls(
            np.linspace(box.south, box.north, side + 1), np.linspace(box.west, box.east, side + 1)
        )

    @classmethod
    def cut(cls, box: Box, side: int, cuts: Cuts, points: Floats) -> Grid:
        """A regular grid, or one whose rows and columns hold equal shares of `points` (..., 2)."""
        if cuts == "regular":
            return cls.regular(box, side)
        inner = np.quantile(points.reshape(-1, 2), np.arange(1, side) / side, axis=0)
        return cls(np.r_[box.south, inner[:, 0], box.north], np.r_[box.west, inner[:, 1], box.east])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.latitudes) - 1, len(self.longitudes) - 1

    @property
    def regions(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def box(self) -> Box:
        south, north = self.latitudes[[0, -1]].tolist()
        west, east = self.longitudes[[0, -1]].tolist()
        return Box(south, west, north, east)

    @cached_property
    def centres(self) -> Floats:
        """(regions, 2) latitude and longitude."""
        middles = [(edges[1:] + edges[:-1]) / 2 for edges in (self.latitudes, self.longitudes)]
        return np.stack(np.meshgrid(*middles, indexing="ij"), axis=-1).reshape(-1, 2)

    def locate(self, points: Floats) -> Ints:
        """The region of each point (..., 2): the nearest if it is outside, MISSING if it is NaN."""
        row = np.searchsorted(self.latitudes[1:-1], points[..., 0], side="right")
        column = np.searchsorted(self.longitudes[1:-1], points[..., 1], side="right")
        return np.where(np.isnan(points[..., 0]), MISSING, row * self.shape[1] + column)

    def to_km(self, points: Floats) -> Floats:
        """Kilometres north and east of the south-west corner, on a flat map."""
        return np.asarray((points - np.array(self.box[:2])) * np.array(self.box.km_per_degree))
