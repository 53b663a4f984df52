"""Cells of nearly equal size over the whole globe, and moves and distances on it."""

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.geography import KM_PER_DEGREE
from unmask.location.traces import Traces

PLACE_METRES = 100
EARTH_KM = np.degrees(KM_PER_DEGREE)


def cells(coordinates: Floats, metres: float) -> Ints:
    """The number of each point's cell. Cells depend on their size alone, never on the data."""
    row, column, _, _ = _lattice(coordinates, metres)
    return np.asarray(row.astype(np.int64) << 32 | column.astype(np.int64))


def centres(coordinates: Floats, metres: float) -> Floats:
    """The middle of each point's cell."""
    row, column, height, width = _lattice(coordinates, metres)
    return np.column_stack([(row + 0.5) * height - 90, (column + 0.5) * width - 180])


def _lattice(coordinates: Floats, metres: float) -> tuple[Floats, Floats, float, Floats]:
    """Bands of latitude, each cut into a whole number of cells."""
    rows = round(180_000 * KM_PER_DEGREE / metres)
    height = 180 / rows
    row = np.floor((coordinates[:, 0] + 90) / height).clip(0, rows - 1)
    columns = np.rint(2 * rows * np.sin(np.radians((row + 0.5) * height)))
    column = np.floor((coordinates[:, 1] + 180) / 360 * columns)
    return row, column - columns * np.floor(column / columns), height, 360 / columns


def places_of(release: Traces, metres: float = PLACE_METRES) -> Ints:
    """Codes from 0 of each point's place: its id, or else its cell."""
    place = np.zeros(release.offsets[-1], np.int64)
    if release.coordinates is not None:
        place = -1 - cells(release.coordinates, metres)
    if release.places is not None:
        place = np.where(release.places < 0, np.minimum(place, -1), release.places)
    return codes(place)


def codes(*keys: Ints) -> Ints:
    """Codes from 0 of the distinct combinations of `keys`."""
    combined = pd.factorize(keys[0])[0]
    for key in keys[1:]:
        combined = pd.factorize(combined * len(key) + pd.factorize(key)[0])[0]
    return combined


def in_space(coordinates: Floats) -> Floats:
    """(points, 3) kilometres from the middle of the Earth."""
    latitude, longitude = np.radians(coordinates).T
    ring = np.cos(latitude)
    unit = np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
    return np.asarray(EARTH_KM * unit)


def travel(coordinates: Floats, km: Floats, bearing: Floats) -> Floats:
    """Where a great circle leads from each point, at an angle clockwise from north."""
    latitude, arc = np.radians(coordinates[:, 0]), km / EARTH_KM
    north = np.sin(arc) * np.cos(bearing)
    up = np.sin(latitude) * np.cos(arc) + np.cos(latitude) * north
    out = np.cos(latitude) * np.cos(arc) - np.sin(latitude) * north
    turn = np.degrees(np.arctan2(np.sin(arc) * np.sin(bearing), out))
    longitude = (coordinates[:, 1] + turn + 180) % 360 - 180
    return np.column_stack([np.degrees(np.arcsin(up.clip(-1, 1))), longitude])
