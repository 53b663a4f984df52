"""How a released column follows from an original one, as a cost for each pair of their values.

A cost is -log(P(released | original) / P(released)), so a rare agreement weighs more than a common
one, and the costs of a row's columns add up.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from unmask.arrays import Floats
from unmask.perturbation.linkage.columns import FAR, Codes, Column, moments

GAP = -10 * FAR
NEVER = 1e6
HISTOGRAM_CELLS = 1 << 14
# Pseudo-counts, which keep a way of release possible that the links did not show.
UNSEEN = 1e-3


class Cells(NamedTuple):
    """One side's part in the costs of some rows. `scan` has the formula."""

    low: Floats
    high: Floats
    inside: Floats
    outside: Floats


class Axis:
    """The original values on a line, with a gap far to the left."""

    def __init__(self, column: Column, places: ArrayLike) -> None:
        places = np.asarray(places, float)
        self.column, self.places = column, np.r_[GAP, places]
        order = np.argsort(self.places, kind="stable")
        self.ordered = self.places[order]
        self.below = np.r_[0, column.counts[order].cumsum()] / len(column.codes)
        self.mean, self.spread = moments(places, column.shares)

    def mass(self, low: Floats, high: Floats) -> Floats:
        """The share of people in each interval."""
        first, last = np.searchsorted(self.ordered, low), self.ordered.searchsorted(high, "right")
        return np.asarray(self.below[last] - self.below[first])

    def mass_near(self, points: Floats, sigma: float) -> Floats:
        """The same, with each person weighed by a Gaussian bell of height 1 around the point."""
        start, step, histograms = self._histograms
        level = int(min(max(np.log2(sigma / step / 8), 0), len(histograms) - 1))
        merged, cells = 2**level, histograms[level]
        reach = int(min(6 * sigma / (step * merged), 200)) + 1
        bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) * (step * merged / sigma)) ** 2)
        smooth = np.convolve(cells, bell)
        at = (points - start) / (step * merged) + reach - 0.5
        return np.asarray(np.interp(at, np.arange(len(smooth)), smooth))

    @cached_property
    def _histograms(self) -> tuple[float, float, list[Floats]]:
        """The start, the finest step, and the shares in cells of 1, 2, 4... such steps."""
        places = self.places[1:]
        step = float(np.ptp(places) or 1) / (HISTOGRAM_CELLS - 1)
        cells = np.rint((places - places.min()) / step).astype(int)
        counts = np.bincount(cells, self.column.counts[1:], HISTOGRAM_CELLS)
        merged = (counts.reshape(-1, 2**level).sum(axis=1) for level in range(11))
        return places.min() - step / 2, step, [each / len(self.column.codes) for each in merged]


@dataclass(frozen=True, eq=False)
class Intervals:
    """Each released value is an interval on the original's axis, most often a single point.

    It holds the original value with the chance `kept`, misses it by Gaussian noise with the
    chance `noisy`, and otherwise has nothing to do with it.
    """

    axis: Axis
    released: Column
    low: Floats
    high: Floats
    """By released code."""
    kept: float = 0.99
    noisy: float = 0.0
    sigma: float = 1.0
    rescaled: bool = False
    """Whether fitting may also shift and stretch the released values."""

    @property
    def original(self) -> Column:
        return self.axis.column

    @property
    def scale(self) -> float:
        return float(np.sqrt(0.5) / self.sigma)

    @property
    def ceiling(self) -> float:
        return -float(np.log(1 - self.kept - self.noisy))

    @cached_property
    def coverage(self) -> float:
        """The share of filled released cells that somebody fits, and not everybody."""
        mass = self.axis.mass(self.low[1:], self.high[1:])
        return float(self.released.shares @ ((mass > 0) & (self.low[1:] > GAP)))

    def people(self, codes: Codes) -> Cells:
        zeros = np.zeros(codes.shape)
        return Cells(self.axis.places[codes], self.axis.places[codes], zeros, zeros)

    def rows(self, codes: Codes) -> Cells:
        low, high = self.low[codes], self.high[codes]
        mass = np.maximum(self.axis.mass(low, high), 1e-3 / len(self.original.codes))
        outside = np.full(codes.shape, NEVER)
        if self.noisy:
            near = self.axis.mass_near(low, self.sigma)
            if (wide := low < high).any():
                # Half a bell stands at each end of a band.
                near = (near + self.axis.mass_near(high, self.sigma)) / 2 + mass * wide
            outside = np.log(np.maximum(near, mass) / self.noisy)
        return Cells(low, high, np.log(mass / self.kept), outside)

    def least(self, codes: Codes) -> Floats:
        """No row costs these people less."""
        return np.asarray(np.log(self.original.counts[codes] / len(self.original.codes)))

    def costs(self, people: Codes, rows: Codes) -> Floats:
        inside, outside, _ = self._ways(people, rows)
        return np.maximum(np.minimum(np.minimum(inside, outside), self.ceiling), self.least(people))

    def fit(self, people: Codes, rows: Codes, weights: Floats) -> Self:
        """One step of EM on weighted links."""
        inside, outside, misses = self._ways(people, rows)
        odds = np.exp(-inside), np.exp(-outside), np.exp(-self.ceiling)
        kept, noisy, other = (weights * each / sum(odds) for each in odds)
        counts = np.array([kept.sum(), noisy.sum(), other.sum()]) + UNSEEN
        counts[1] *= self.noisy > 0
        fitted = replace(self, kept=counts[0] / counts.sum(), noisy=counts[1] / counts.sum())
        if noisy.sum() < 1:
            return fitted
        sigma = self.sigma * np.sqrt(2 * np.average(misses, weights=noisy))
        fitted = replace(fitted, sigma=max(float(sigma), 1e-9 * self.axis.spread))
        return fitted.aligned(people, rows, noisy + kept) if self.rescaled else fitted

    def aligned(self, people: Codes, rows: Codes, weights: Floats) -> Self:
        """With the released values shifted and stretched to the linked people's."""
        people, rows = np.broadcast_arrays(people, rows)
        if not (both := (people > 0) & (rows > 0) & (weights > 1e-9)).any():
            return self
        x, y, weights = self.axis.places[people[both]], self.low[rows[both]], weights[both]
        (mean_x, spread_x), (mean_y, spread_y) = moments(x, weights), moments(y, weights)
        if not (spread_x and spread_y):
            return self
        sign = 1 if weights @ ((x - mean_x) / spread_x * (y - mean_y)) >= 0 else -1
        moved = (self.low[1:] - mean_y) * (sign * spread_x / spread_y) + mean_x
        return replace(self, low=np.r_[self.low[0], moved], high=np.r_[self.high[0], moved])

    def _ways(self, people: Codes, rows: Codes) -> tuple[Floats, Floats, Floats]:
        cells, places = self.rows(rows), self.axis.places[people]
        gaps = np.maximum(np.maximum(cells.low - places, places - cells.high), 0)
        misses = np.minimum(gaps * self.scale, NEVER) ** 2
        return np.where(gaps > 0, NEVER, cells.inside), cells.outside + misses, misses


@dataclass(frozen=True, eq=False)
class Plain(Intervals):
    """Nothing is learnt or weighed: squared misses add up or, with `noisy` 0, are counted."""

    @property
    def ceiling(self) -> float:
        return NEVER if self.noisy else 1.0

    def rows(self, codes: Codes) -> Cells:
        outside = np.full(codes.shape, 0.0 if self.noisy else NEVER)
        return Cells(self.low[codes], self.high[codes], np.zeros(codes.shape), outside)

    def least(self, codes: Codes) -> Floats:
        return np.zeros(codes.shape)


@dataclass(frozen=True, eq=False)
class Lookup:
    """Any cost for any pair: for sets of values, and for groups that have names of their own."""

    original: Column
    released: Column
    groups: Codes = field(repr=False)
    """The table's row for each original code."""
    table: Floats = field(repr=False)
    coverage: float = 0.0

    def people(self, codes: Codes) -> Cells:
        return self.rows(self.groups[codes])

    def rows(self, codes: Codes) -> Cells:
        return Cells(
            codes.astype(float), codes.astype(float), np.zeros(codes.shape), np.zeros(codes.shape)
        )

    def least(self, codes: Codes) -> Floats:
        return np.asarray(self.table.min(axis=1)[self.groups[codes]])

    def costs(self, people: Codes, rows: Codes) -> Floats:
        return self.table[self.groups[people], rows]

    def fit(self, people: Codes, rows: Codes, weights: Floats) -> Self:
        return self


type Channel = Intervals | Lookup
