"""The attacker who has seen a person at a few of the very points that were released."""

from dataclasses import dataclass, replace

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.linkage.alignment import align_places, align_times
from unmask.location.linkage.baselines import SIGHTING_METRES
from unmask.location.linkage.cells import HOUR, centres
from unmask.location.linkage.index import Product
from unmask.location.linkage.mixture import fit_mixture, gather, quantile
from unmask.location.linkage.nearness import ONE_GROUP, WIDTH, ratios
from unmask.location.linkage.outcomes import Shortlist
from unmask.location.linkage.sites import SCALES, Sites, locate
from unmask.location.traces import Traces

LISTED = 24
PILOT = 400
"""People on whose sightings the attacker learns how far points have moved."""
HOURS = np.array([0, 1, 3, 8, 24, 72, 240, 1000])
"""Gaps in time within which a sighting may have been released. Two more groups follow."""
SAME_TIME_OF_DAY, ANY_TIME = len(HOURS), len(HOURS) + 1
CELL, WORLD = int(np.abs(SCALES - SIGHTING_METRES).argmin()), WIDTH - 1
WIDE_SEARCH = [
    *((scale, span) for scale in (CELL, CELL + 3, CELL + 6) for span in (1, 24, 480)),
    *((CELL, 0), (CELL + 3, 0), (WORLD, 1)),
]
"""Scales, and spans in hours, at which candidates are sought before anything is learnt."""


def blur(traces: Traces) -> Traces:
    """Only what a sighting tells: the centre of the cell and of the hour."""
    where, when = traces.coordinates, traces.times
    return Traces(
        traces.offsets,
        None if where is None else centres(where, SIGHTING_METRES),
        None if when is None else when // HOUR * HOUR + HOUR // 2,
        traces.places if where is None else None,
    )


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Each sighting is a point of the trace, moved in space and time by a mixture of distances,
    or else is missing from it. EM learns the mixture from sightings without labels."""

    sites: Sites
    sightings: Traces
    release: Traces
    mass: Floats
    groups: Ints
    """The group of each gap in hours."""
    windows: Floats
    """(groups, windows) one over the share of the release that a window holds, or 0."""
    weights: Floats
    """(windows, scales)"""
    notes: list[str]

    def shortlist(self, people: Ints, points: int, timed: bool) -> Shortlist:
        """The traces that best fit the first few sightings of each of some people."""
        asked = self.sightings.take(people).head(points)
        weights = self.windows @ self.weights if timed else self.weights.sum(axis=0)
        weights, background = weights.ravel().astype(np.float32), 1 - self.weights.sum()
        found, pairs = self._search(asked, self._families(timed))
        groups = self.groups if timed else ONE_GROUP
        for block in ratios(self.sites, asked, self.release, self.mass, pairs, groups):
            logs = np.log(block.ratios @ weights + background, dtype=float)
            # Single precision must not settle a tie.
            found.scores.ravel()[block.pairs] = np.add.reduceat(logs, block.starts[:-1]).round(4)
        return found

    def refit(self, pilot: Traces, families: list[tuple[int, int]]) -> Likelihood:
        found, pairs = self._search(pilot, families)
        values, lengths = gather(
            ratios(self.sites, pilot, self.release, self.mass, pairs, self.groups)
        )
        values = (
            self.windows.T.astype(np.float32)
            @ values.reshape(len(values), -1, WIDTH)[..., CELL - 1 :]
        )
        values[:, -1, -1] = 0  # Anywhere at any time is the population itself.
        listed = found.scores.shape[1]
        fitted = fit_mixture(
            values.reshape(len(values), -1), lengths, listed, len(self.release) - listed
        )
        return replace(
            self, weights=np.pad(fitted.reshape(values.shape[1:]), ((0, 0), (CELL - 1, 0)))
        )

    def moved(self) -> tuple[int, int]:
        """The scale and the window within which much of the weight lies."""
        timed = self.weights[:-1] if self.weights[:-1].sum() > 0.05 else self.weights
        return quantile(timed.sum(axis=0), 0.4), quantile(
            self.weights.sum(axis=1), 0.4 * timed.sum() / self.weights.sum()
        )

    def _families(self, timed: bool) -> list[tuple[int, int]]:
        scale, window = self.moved()
        steps = (0, 2) if scale <= CELL else (0, 1, 2)
        scales = sorted({min(max(scale, CELL) + step, WORLD) for step in steps})
        families = [(scale, 0) for scale in scales]
        if timed and window < len(HOURS):
            span = int(4 * HOURS[window]) + 1
            families = [*((scale, span) for scale in scales), (scales[-1], 3 * span), families[0]]
        return families

    def _search(
        self, asked: Traces, families: list[tuple[int, int]]
    ) -> tuple[Shortlist, tuple[Ints, Ints]]:
        parts = []
        for family in families:
            ones = np.ones(len(asked.trace))
            queries, index = self.sites.index(asked, ones, self.release, self.mass, *family)
            parts.append((queries, (10 * index).log1p()))
        found = Product.of(parts, np.zeros(len(self.release))).shortlist(LISTED)
        return found, found.pairs


def learn_sightings(sightings: Traces, release: Traces, rng: np.random.Generator) -> Likelihood:
    """The attacker, given a few sightings of each person in random order."""
    sightings, release, notes = align_places(blur(sightings), release, SIGHTING_METRES)
    sightings, release, time_notes = align_times(sightings, release)
    sites, (sightings, release) = locate([blur(sightings), blur(release)], population=[1])
    groups, windows = ONE_GROUP, np.ones((1, 1))
    if sightings.times is not None and release.times is not None:
        gaps = rng.choice(sightings.times, 200_000) - rng.choice(release.times, 200_000)
        groups, windows = _windows(np.abs(gaps) // HOUR)
        sightings, release = (replace(t, times=t.times // HOUR) for t in (sightings, release))  # type: ignore[operator]
    lengths = release.lengths[release.trace]
    # Where people have many traces, a short one is no likelier, and one of one point is no use.
    split = len(release) > 1.5 * len(sightings)
    mass = (1.05 - 1 / lengths) / release.lengths.mean() if split else 1 / lengths
    model = Likelihood(sites, sightings, release, mass, groups, windows, np.empty(0), [])
    order = rng.permutation(len(sightings))
    pilot = sightings.take(order[np.argsort(-sightings.lengths[order], kind="stable")[:PILOT]])
    timed = len(groups) > 1
    model = model.refit(pilot, [family for family in WIDE_SEARCH if timed or not family[1]])
    if model.weights[0, : CELL + 1].sum() < 0.9:
        model = model.refit(pilot, model._families(timed))
    return replace(model, notes=notes + time_notes + _describe(model))


def _windows(gaps: Ints) -> tuple[Ints, Floats]:
    every = np.arange(min(gaps.max() + 2, 1 << 20))
    groups = np.searchsorted(HOURS, every)
    groups[every > HOURS[-1]] = ANY_TIME
    groups[(every > HOURS[-3]) & (every % 24 == 0)] = SAME_TIME_OF_DAY
    groups = np.r_[groups, ANY_TIME]
    holds = np.triu(np.ones((ANY_TIME + 1, ANY_TIME + 1)))
    holds[1:SAME_TIME_OF_DAY, SAME_TIME_OF_DAY] = 0
    counts = np.bincount(groups[gaps.clip(max=len(groups) - 1)], minlength=len(holds)) + 1
    return groups, holds / (counts / counts.sum() @ holds)


def _describe(model: Likelihood) -> list[str]:
    scale, window = model.moved()
    if model.weights.sum() < 0.05:
        return ["The sightings fit no trace much better than they fit the release as a whole."]
    notes = []
    if CELL < scale < WORLD:
        notes.append(f"Places seem to have moved, by roughly {SCALES[scale] / 2000:.1g} km.")
    if 0 < window < len(HOURS):
        notes.append(f"Times seem to have moved, by up to {HOURS[window]} hours or so.")
    return notes
