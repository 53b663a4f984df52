"""Sightings in a release that shifts each person's dates, or places, by an offset of their own.

The gaps between a person's points survive that, so a trace is asked for the sightings' shape.
"""

import math
from dataclasses import dataclass

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.linkage.baselines import SIGHTING_METRES
from unmask.location.linkage.cells import HOUR, METRES_PER_DEGREE, wrap
from unmask.location.linkage.outcomes import Shortlist
from unmask.location.traces import Traces

PILOT = 200
NO_FIT = -60.0


@dataclass(frozen=True, eq=False)
class Shapes:
    """Points as (points, 3), in units of what a sighting leaves open: an hour or a cell."""

    starts: Ints
    seen: Floats
    offsets: Ints
    released: Floats
    """Each trace in order of the first column."""

    @classmethod
    def of(cls, sightings: Traces, release: Traces, in_time: bool, in_space: bool) -> Shapes:
        def values(side: Traces) -> Floats:
            columns = [side.time / HOUR] if in_time else []
            if in_space:
                assert sightings.coordinates is not None
                north, east = np.median(sightings.coordinates, axis=0)
                scale = np.array([1, np.cos(np.radians(north))]) * METRES_PER_DEGREE
                columns += list(
                    (wrap(side.coordinates - np.array([0, east])) * scale).T / SIGHTING_METRES
                )
            return np.pad(np.column_stack(columns), ((0, 0), (0, 3 - len(columns))))

        released = values(release)
        order = np.lexsort((released[:, 0], release.trace))
        return cls(sightings.offsets, values(sightings), release.offsets, released[order])

    def scores(self, person: int, points: int, mirror: int = 1) -> Floats:
        """For each trace, the log chance that as many of its points have the sightings' shape."""
        seen = self.seen[self.starts[person] : self.starts[person + 1]][:points]
        fits = np.zeros(len(self.offsets) - 1)
        _fit(mirror * (seen[1:] - seen[0]), self.offsets, self.released, fits)
        chances: Floats = fits / np.diff(self.offsets) ** float(len(seen))
        return np.log(chances + math.exp(NO_FIT))

    def shortlist(self, people: Ints, points: int, length: int) -> Shortlist:
        candidates, scores = [], []
        for person in people:
            fits = self.scores(person, points).round(4)
            candidates.append(np.argsort(-fits, kind="stable")[:length].copy())
            scores.append(fits[candidates[-1]])
        return Shortlist(np.array(candidates), np.array(scores))

    def survive(self, people: Ints, points: int) -> bool:
        """Whether these people's shapes fit clearly better than their mirror images."""
        wins = losses = 0
        for tried, person in enumerate(people[:PILOT]):
            lead = self.scores(person, points).max() - self.scores(person, points, -1).max()
            wins, losses = wins + int(lead > 0.1), losses + int(lead < -0.1)
            # A sign test, which ends as soon as the answer is plain.
            if wins - losses > 3.3 * np.sqrt(wins + losses):
                return True
            if wins - losses < (tried - 20) / 5:
                break
        return False


@kernel
def _fit(gaps: Floats, offsets: Ints, released: Floats, fits: Floats) -> None:
    """Try each point as the first sighting, and count the points that lie at each gap from it."""
    for trace in range(len(fits)):
        first, end = offsets[trace], offsets[trace + 1]
        passed = first
        for anchor in range(first, end):
            fit = 1.0
            for gap in range(len(gaps)):
                x, y = released[anchor, 0] + gaps[gap, 0], released[anchor, 1] + gaps[gap, 1]
                z = released[anchor, 2] + gaps[gap, 2]
                low, high = first, end
                if gap == 0:
                    # Most anchors fail here, and this search only ever moves on.
                    while passed < end and released[passed, 0] <= x - 1:
                        passed += 1
                    low = high = passed
                elif not released[first, 0] - 1 < x < released[end - 1, 0] + 1:
                    low = end
                while low < high:
                    middle = (low + high) >> 1
                    before = released[middle, 0] <= x - 1
                    low, high = (middle + 1, high) if before else (low, middle)
                near = 0.0
                # Two values that are each rounded differ by an error that is shaped like a tent.
                while low < end and released[low, 0] < x + 1:
                    tent = (1 - abs(released[low, 0] - x)) * max(1 - abs(released[low, 1] - y), 0)
                    near += tent * max(1 - abs(released[low, 2] - z), 0)
                    low += 1
                fit *= near
                if fit == 0:
                    break
            fits[trace] += fit
