"""Cells of equal size anywhere on the globe, and codes for what points have in common."""

import numpy as np
from numpy.typing import NDArray

from unmask.arrays import Floats, Ints
from unmask.geography import KM_PER_DEGREE
from unmask.location.traces import Traces

METRES_PER_DEGREE = 1000 * KM_PER_DEGREE
HOUR = 3600
DAY = 24 * HOUR


def cells(coordinates: Floats, metres: float, shift: float = 0.0) -> Ints:
    """The cell of each point, on a grid moved by a share `shift` of a cell."""
    row, column, _ = _grid(coordinates, metres / METRES_PER_DEGREE, shift)
    return np.asarray((row.astype(np.int64) << 32) + column.astype(np.int64))


def centres(coordinates: Floats, metres: float) -> Floats:
    """The centre of each point's cell."""
    step = metres / METRES_PER_DEGREE
    row, column, around = _grid(coordinates, step, 0)
    return np.column_stack([(row + 0.5) * step, wrap((column + 0.5) * 360 / around)])


def _grid(coordinates: Floats, step: float, shift: float) -> tuple[Floats, Floats, Floats]:
    row = np.floor(coordinates[:, 0] / step + shift)
    # Each band of latitude holds a whole number of cells, so the grid closes round the globe.
    around = np.ceil(360 / step * np.cos(np.radians((row + 0.5 - shift) * step))).clip(1)
    column = np.floor(coordinates[:, 1] / 360 * around + shift)
    return row, column - around * np.floor(column / around), around


def wrap(longitudes: Floats) -> Floats:
    return np.asarray(longitudes - 360 * np.round(longitudes / 360))


def exact_places(traces: Traces) -> Ints:
    """A code for each point's coordinates or, without any, its place id."""
    if traces.coordinates is not None:
        return combine(*np.round(traces.coordinates.T * 1e7).astype(np.int64))
    return traces.place


def combine(*codes: Ints) -> Ints:
    """A 64-bit hash of several codes for each point."""
    mixed: NDArray[np.uint64] = np.zeros(len(codes[0]), np.uint64)
    for code in codes:
        mixed = (mixed ^ code.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        mixed ^= mixed >> np.uint64(29)
    return mixed.view(np.int64)


def fingerprints(traces: Traces) -> Ints:
    """A hash of each trace's places and times, by which to order traces whatever their names."""
    parts = [] if traces.times is None else [traces.times]
    if traces.coordinates is not None or traces.places is not None:
        parts.append(exact_places(traces))
    sums = np.r_[0, np.cumsum(combine(traces.lengths[traces.trace], *parts))]
    return np.asarray(np.diff(sums[traces.offsets]))
