"""The box that a study covers."""

import math
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

KM_PER_DEGREE = 6371.0088 * math.pi / 180


class Box(NamedTuple):
    """Latitudes [south, north) and longitudes [west, east), in degrees."""

    south: float
    west: float
    north: float
    east: float

    @property
    def km_per_degree(self) -> tuple[float, float]:
        """Kilometres in a degree of latitude and of longitude, at the middle of the box."""
        middle = math.radians((self.south + self.north) / 2)
        return KM_PER_DEGREE, KM_PER_DEGREE * math.cos(middle)


def _on_the_globe(box: Box) -> Box:
    if not (-90 <= box.south < box.north <= 90 and -180 <= box.west < box.east <= 180):
        raise ValueError(
            "give south, west, north, east in degrees, with -90 <= south < north <= 90 "
            "and -180 <= west < east <= 180"
        )
    return box


ValidBox = Annotated[Box, AfterValidator(_on_the_globe)]
