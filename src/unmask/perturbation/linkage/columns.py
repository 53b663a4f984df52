"""A column as its distinct values, and for each row the number of its value."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from unmask.arrays import Floats, Ints

type Codes = NDArray[np.integer]
type Columns = Mapping[str, Column]

# Stands for the open end of a band, since the kernel takes finite numbers only.
FAR = 1e99


@dataclass(frozen=True, eq=False)
class Column:
    codes: Codes
    """0 for a gap, and otherwise 1 + the place among the labels."""
    labels: pd.Index[Any]
    """Sorted numbers, words, or bands as low + high * 1j."""

    @classmethod
    def of(cls, cells: ArrayLike) -> Self:
        """Dates become seconds."""
        series: Any = pd.Series(cells)
        if series.dtype.kind == "M":
            series = (series - pd.Timestamp(0, tz=series.dt.tz)).dt.total_seconds()
        codes, labels = pd.factorize(series, sort=True)
        return cls((codes + 1).astype(np.int32), labels)

    @classmethod
    def of_bands(cls, low: Floats, high: Floats) -> Self:
        """Both ends belong to a band. One that is open on both sides is a gap."""
        bands = np.clip(low, -FAR, FAR) + 1j * np.clip(high, -FAR, FAR)
        filled = np.isfinite(low) | np.isfinite(high)
        codes = np.zeros(len(bands), np.int32)
        labels, places = np.unique(bands[filled], return_inverse=True)
        codes[filled] = places + 1
        return cls(codes, pd.Index(labels))

    @property
    def numeric(self) -> bool:
        return self.labels.dtype.kind in "iufc"

    @property
    def banded(self) -> bool:
        return self.labels.dtype.kind == "c"

    @cached_property
    def whole(self) -> bool:
        return self.numeric and not (self.banded or (self.middles % 1).any())

    @cached_property
    def counts(self) -> Ints:
        """Rows by code."""
        return np.bincount(self.codes, minlength=len(self.labels) + 1)

    @cached_property
    def shares(self) -> Floats:
        """Each label's share of the filled rows."""
        return np.asarray(self.counts[1:] / max(1, int(self.counts[1:].sum())))

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        """The lowest and highest number of each label. Words are numbered in sorted order."""
        if self.banded:
            return self.labels.to_numpy().real, self.labels.to_numpy().imag
        values = np.asarray(self.labels if self.numeric else range(len(self.labels)), float)
        return values, values

    @cached_property
    def middles(self) -> Floats:
        """An open band stands at its one end."""
        low, high = self.ends
        if not self.banded:
            return low
        return np.where(low <= -FAR, high, np.where(high >= FAR, low, (low + high) / 2))

    def numbers(self) -> Floats:
        """For each row, with the median for a gap."""
        median = self.middles[np.searchsorted(self.shares.cumsum(), 0.5)]
        return squarable(np.r_[median, self.middles])[self.codes]

    def text(self, places: Codes | slice = slice(None)) -> list[str]:
        """Some labels, or all, as they would be typed."""
        if self.numeric:
            return [f"{value:.15g}" for value in self.middles[places]]
        return list(self.labels[places].astype(str))

    def reordered(self, order: Ints) -> Column:
        return Column(self.codes[order], self.labels)


def squarable(values: Floats) -> Floats:
    """In another unit, for each column whose squares would underflow or overflow."""
    exponents = np.frexp(np.abs(values).max(axis=0))[1]
    return np.asarray(np.ldexp(values, np.where(np.abs(exponents) > 200, -exponents, 0)))


def moments(values: Floats, weights: Floats) -> tuple[float, float]:
    """Mean and standard deviation, also of numbers whose squares would underflow."""
    mean = float(np.average(values, weights=weights))
    unit = float(np.abs(values - mean).max()) or 1.0
    return mean, unit * float(np.average(((values - mean) / unit) ** 2, weights=weights)) ** 0.5
