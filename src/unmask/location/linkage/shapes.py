"""Sightings in a release that shifts each person's dates, or places, by an offset of their own.

The gaps between a person's points survive that, so a trace is asked for the sightings' shape.
"""

from dataclasses import dataclass

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.linkage.baselines import SIGHTING_METRES
from unmask.location.linkage.cells import HOUR, METRES_PER_DEGREE, wrap
from unmask.location.traces import Traces

PILOT = 30
NO_FIT = -60.0


@dataclass(frozen=True, eq=False)
class Shapes:
    """Points as (points, 2), in units of what a sighting leaves open: a cell or an hour."""

    starts: Ints
    seen: Floats
    offsets: Ints
    released: Floats
    """Each trace in order of the first column."""

    @classmethod
    def in_time(cls, sightings: Traces, release: Traces) -> Shapes:
        seen, released = (np.outer(side.time, [1 / HOUR, 0]) for side in (sightings, release))
        return cls(sightings.offsets, seen, release.offsets, released)

    @classmethod
    def in_space(cls, sightings: Traces, release: Traces) -> Shapes:
        assert sightings.coordinates is not None
        assert release.coordinates is not None
        north, east = np.median(sightings.coordinates, axis=0)
        scale = np.array([1, np.cos(np.radians(north))]) * METRES_PER_DEGREE / SIGHTING_METRES
        seen, released = (
            wrap(side - (0, east)) * scale for side in (sightings.coordinates, release.coordinates)
        )
        order = np.lexsort((released[:, 0], release.trace))
        return cls(sightings.offsets, seen, release.offsets, released[order])

    def scores(self, person: int, points: int, mirror: int = 1) -> Floats:
        """For each trace, the log chance that as many of its points have the sightings' shape."""
        seen = self.seen[self.starts[person] : self.starts[person + 1]][:points]
        fits = np.zeros(len(self.offsets) - 1)
        _fit(mirror * (seen[1:] - seen[0]), self.offsets, self.released, fits)
        return np.log(fits / np.diff(self.offsets) ** float(len(seen)) + np.exp(NO_FIT))

    def survive(self, people: Ints, points: int) -> bool:
        """Whether these people's shapes fit clearly better than their mirror images."""
        best = np.array(
            [[self.scores(p, points, mirror).max() for mirror in (1, -1)] for p in people[:PILOT]]
        )
        lead = best[:, 0] - best[:, 1]
        return bool((lead > 1).mean() - (lead < -1).mean() > 0.4)


@kernel
def _fit(gaps: Floats, offsets: Ints, released: Floats, fits: Floats) -> None:
    """Try each point as the first sighting, and count the points that lie at each gap from it."""
    for trace in range(len(fits)):
        first, end = offsets[trace], offsets[trace + 1]
        for anchor in range(first, end):
            fit = 1.0
            for gap in range(len(gaps)):
                x, y = released[anchor, 0] + gaps[gap, 0], released[anchor, 1] + gaps[gap, 1]
                low, high = first, end
                if not released[first, 0] - 1 < x < released[end - 1, 0] + 1:
                    low = end
                while low < high:
                    middle = (low + high) >> 1
                    before = released[middle, 0] <= x - 1
                    low, high = (middle + 1, high) if before else (low, middle)
                near = 0.0
                # Two values that are each rounded differ by an error that is shaped like a tent.
                while low < end and released[low, 0] < x + 1:
                    near += (1 - abs(released[low, 0] - x)) * max(1 - abs(released[low, 1] - y), 0)
                    low += 1
                fit *= near
                if fit == 0:
                    break
            fits[trace] += fit
