"""What a release has lost for those who study whole traces. It needs no key.

Each cost runs from 0, no loss, to 1. Most are total variation distances: the share of visits or
moves that would have to change for the release to give the original's picture.
"""

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.location.defences import COSTS
from unmask.location.defences.cells import cells, in_space
from unmask.location.traces import Traces

# Maps are drawn at three cell sizes, as multiples of the typical trace's radius of gyration,
# so that no defence comes free by rounding to the one size at which it is measured.
CELL_SIZES = (1 / 12, 1 / 3, 4 / 3)
SMALLEST_METRES = 10.0
# Pairs are hashed into one 64-bit number, where collisions are too rare to matter.
MIXER = np.int64(0x2545F4914F6CDD1D)


class Costs:
    """`Costs(original).of(release)`. The original is measured once, for any number of releases."""

    def __init__(self, original: Traces) -> None:
        self._points = original.offsets[-1]
        self.cell_metres: list[float] = []
        """The three cell sizes; none where there are only place ids."""
        if original.coordinates is not None:
            typical = typical_radius(original)
            self.cell_metres = [max(SMALLEST_METRES, typical * size) for size in CELL_SIZES]
        self._shares = self._pictures(original)

    def of(self, release: Traces) -> dict[str, float]:
        """Each of `COSTS`, NaN where the original has nothing of the kind to lose."""
        seen = self._pictures(release)
        losses = {"points": [1 - release.offsets[-1] / max(1, self._points)]}
        for (name, size), shares in self._shares.items():
            if shares.empty:
                continue
            theirs = seen.get((name, size), shares[:0])
            if name == "next_place":
                flows = self._shares["flows", size]
                kept = flows.reindex(theirs.index).sum() / flows.reindex(shares.index).sum()
            else:
                kept = np.minimum(shares, theirs.reindex(shares.index, fill_value=0)).sum()
            losses.setdefault(name, []).append(1 - kept)
        costs = {name: np.mean(each).clip(0, 1).round(12) for name, each in losses.items()}
        costs["overall"] = np.mean(list(costs.values()))
        return {name: float(costs.get(name, np.nan)) for name in COSTS}

    def _pictures(self, traces: Traces) -> dict[tuple[str, float], pd.Series]:
        """By cost and cell size, the share of each value. For `next_place`, the flows predicted."""
        pictures = {}
        stays = np.diff(traces.trace) == 0
        maps = {} if self.cell_metres or traces.places is None else {0.0: traces.places}
        if traces.coordinates is not None and self.cell_metres:
            maps = {metres: cells(traces.coordinates, metres) for metres in self.cell_metres}
            km = in_space(traces.coordinates)
            steps = 1000 * np.linalg.norm(np.diff(km, axis=0)[stays], axis=1)
            pictures["trip_lengths", 0.0] = _shares(self._octaves(steps))
            pictures["radius", 0.0] = _shares(self._octaves(_radii(traces, km))[traces.trace])
        if traces.times is not None:
            pictures["dates", np.inf] = _shares(traces.times // 86_400)
        for size, cell in maps.items():
            pictures["density", size] = _shares(cell)
            if traces.times is not None:
                pictures["hours", size] = _shares(cell * MIXER + traces.times // 3600 % 24)
                pictures["dates", size] = _shares(cell * MIXER + traces.times // (7 * 86_400))
            moves = np.flatnonzero(stays & (np.diff(cell) != 0))
            start = cell[moves] * MIXER
            flow = (start ^ start >> 29) + cell[moves + 1]
            pictures["flows", size] = _shares(flow)
            pictures["next_place", size] = _likeliest(flow, start)
        return pictures

    def _octaves(self, metres: Floats) -> Ints:
        """Bins that double in width. All lengths under the smallest cell share the first."""
        return np.ceil(np.log2((metres / self.cell_metres[0]).clip(1))).astype(np.int64)


def typical_radius(traces: Traces) -> float:
    """The median radius of gyration of the traces that move, in metres; 1,000 if none does."""
    if traces.coordinates is None:
        return 1000
    radii = _radii(traces, in_space(traces.coordinates))
    moving = radii[radii > SMALLEST_METRES]
    return float(np.median(moving)) if len(moving) else 1000


def _shares(values: Ints) -> pd.Series:
    return pd.Series(values).value_counts(normalize=True, sort=False)


def _likeliest(flow: Ints, start: Ints) -> pd.Series:
    """The commonest flow from each start. The flow's number settles ties, not the order of rows."""
    distinct, first, counts = np.unique(flow, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return pd.Series(1.0, distinct[order[~pd.Index(start[first][order]).duplicated()]])


def _radii(traces: Traces, km: Floats) -> Floats:
    """(traces,) the radius of gyration, in metres."""

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(traces.trace, values, len(traces)) / traces.lengths.clip(1))

    squares = [mean((axis - mean(axis)[traces.trace]) ** 2) for axis in km.T]
    return np.asarray(1000 * np.sqrt(np.sum(squares, axis=0)))
