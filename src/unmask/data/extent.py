"""Choose a box for check-ins that come without one."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
import polars as pl

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.geography import KM_PER_DEGREE, Box

# A city is what lies this far north, south, east and west of its busiest tenth of a degree.
CITY_KM = 50
# The data is of one city if that holds at least this share, and no other as much as that.
BULK, RIVAL = 0.7, 0.1
# Rows that lie further from the middle 80% than this many times its width are left out, if they
# would more than double the box.
FENCE = 2
# Nobody lives beyond these latitudes, but many live at such longitudes.
INHABITED = (-60, 72)
SUGGESTIONS = 5
DECIMALS = 4


def inside(box: Box, latitude: str = "latitude", longitude: str = "longitude") -> pl.Expr:
    return pl.col(latitude).is_between(box.south, box.north, "left") & pl.col(longitude).is_between(
        box.west, box.east, "left"
    )


def find_box(points: pl.DataFrame) -> Box:
    """The box around the bulk of `points`, which are refused unless they are of one city."""
    cities = _cities(points.select("latitude", "longitude"))
    found = list(islice(cities, 2))
    shares = [rows / len(points) for _, rows in found]
    if shares[0] >= BULK and sum(shares[1:]) < RIVAL:
        return found[0][0]
    found += islice(cities, SUGGESTIONS - len(found))
    choices = "".join(
        f"\n  {' '.join(map(str, box))}  ({rows / len(points):.0%} of the rows)"
        for box, rows in sorted(found, key=lambda city: -city[1])
    )
    raise UnmaskError(
        "The check-ins are spread over several cities or a wide area. One grid over them all "
        "would put each city in a cell or two, and the risk would mean nothing. Set the option "
        f"`box` (south, west, north, east), for example to one of:{choices}"
    )


def busiest_city(rows: pd.DataFrame) -> Box:
    """The box around the busiest city among these latitudes and longitudes."""
    return next(_cities(pl.from_pandas(rows[["latitude", "longitude"]])))[0]


def holds_several_cities(points: Floats) -> bool:
    """Whether a second city has a fair share of these (latitude, longitude) pairs."""
    cities = _cities(pl.DataFrame(points, ["latitude", "longitude"], orient="row"))
    return any(rows >= RIVAL * len(points) for _, rows in islice(cities, 1, 2))


def _cities(points: pl.DataFrame) -> Iterator[tuple[Box, int]]:
    while len(points):
        spots = points.group_by((pl.all() * 10).round() / 10).len()
        latitude, longitude, _ = spots.sort("len", "latitude", "longitude").row(-1)
        tall = CITY_KM / KM_PER_DEGREE
        wide = tall / max(math.cos(math.radians(latitude)), 0.01)
        near = inside(Box(latitude - tall, longitude - wide, latitude + tall, longitude + wide))
        city, points = points.filter(near), points.filter(~near)
        (south, north), (west, east) = _span(city["latitude"], 90), _span(city["longitude"], 180)
        yield Box(south, west, north, east), len(city)


def _span(degrees: pl.Series, limit: float) -> tuple[float, float]:
    values = degrees.to_numpy()
    low, high = np.quantile(values, [0.1, 0.9])
    margin = FENCE * (high - low)
    bulk = values[(values >= low - margin) & (values <= high + margin)]
    if np.ptp(values) > 2 * np.ptp(bulk) > 0:
        values = bulk
    # Outwards, and a step more, since a box leaves out its northern and eastern edges.
    scale = 10**DECIMALS
    start, end = math.floor(values.min() * scale) - 1, math.ceil(values.max() * scale) + 1
    return max(start / scale, -limit), min(end / scale, limit)
