"""A trace as its distinct sites, with how often and how lately each was visited."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unmask.arrays import Floats
from unmask.location.traces import Traces, positions

RECENT = 8
"""Points this close to the other period are near it."""


@dataclass(frozen=True, eq=False)
class Visits:
    traces: Traces
    """Its `times` are 0 for a site that was visited near the other period, and else 1."""
    counts: Floats
    nearness: Floats
    """From 1, for a site visited right next to the other period, to 0."""
    rows: Traces
    """Every point, with its further columns."""
    whole: bool = True
    """False for a few points of a trace."""

    @classmethod
    def of(cls, rows: Traces, towards: int, most: int) -> Visits:
        """The other period is later (`towards` 1), earlier (-1) or either (0)."""
        steps = positions(rows.lengths)
        steps = rows.lengths[rows.trace] - 1 - steps if towards > 0 else steps
        nearness = abs(towards) / (1 + steps / RECENT)
        pairs, inverse, counts = np.unique(
            rows.trace << 32 | rows.place, return_inverse=True, return_counts=True
        )
        nearest = np.zeros(len(pairs))
        np.maximum.at(nearest, inverse, nearness)
        trace, site = np.divmod(pairs, 1 << 32)
        lengths = np.bincount(trace, minlength=len(rows))
        kept = np.arange(len(pairs))
        if lengths.max() > most:
            # The golden ratio spreads the sites that are kept over those visited equally often.
            kept = np.lexsort((site * 0.618034 % 1 - counts, trace))[positions(lengths) < most]
        offsets = np.r_[0, np.cumsum(lengths.clip(max=most))]
        far = (nearest[kept] <= 0.5).astype(np.int64)
        return cls(Traces(offsets, None, far, site[kept]), counts[kept] * 1.0, nearest[kept], rows)

    @cached_property
    def mass(self) -> Floats:
        """Each site's share of its trace. A short trace leaves much to sites not yet seen."""
        weights = self.counts**0.75
        return weights / (np.bincount(self.traces.trace, weights) + 2)[self.traces.trace]

    @cached_property
    def untimed(self) -> Traces:
        return Traces(self.traces.offsets, places=self.traces.places)
