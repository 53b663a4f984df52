"""The attacker who has seen a person at a few of the very points that were released."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product, starmap

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.linkage.alignment import align_places, align_times
from unmask.location.linkage.baselines import SIGHTING_METRES
from unmask.location.linkage.cells import HOUR, centres
from unmask.location.linkage.index import Product
from unmask.location.linkage.mixture import fit_mixture, gather, quantile, with_others
from unmask.location.linkage.nearness import ONE_GROUP, WIDTH, ratios
from unmask.location.linkage.outcomes import Shortlist, keep_ties
from unmask.location.linkage.population import locate
from unmask.location.linkage.shapes import Shapes
from unmask.location.linkage.sites import SCALES, Sites
from unmask.location.traces import Traces

type Family = tuple[int, int]
"""A scale, and a span in hours or 0 for any time: the cells of one index."""

LISTED = 24
PILOT = 400
"""People on whose sightings the attacker learns how far points have moved."""
HOURS = np.array([0, 1, 3, 8, 24, 72, 240, 1000])
"""Gaps in time within which a sighting may have been released. Two more groups follow."""
SAME_TIME_OF_DAY, ANY_TIME = len(HOURS), len(HOURS) + 1
CELL, WORLD = int(np.abs(SCALES - SIGHTING_METRES).argmin()), WIDTH - 1
WIDE_SEARCH: list[Family] = [
    *((scale, span) for scale in (CELL, CELL + 3, CELL + 6) for span in (1, 24, 480)),
    *((CELL + step, 0) for step in (0, 2, 3, 5)),
    (WORLD, 1),
]
"""Where candidates are sought before anything is learnt."""
OWN_OFFSET = "Each person's {} seem shifted by an offset of their own."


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
    split: bool
    """Whether people seem to have many traces each."""
    mass: Floats
    groups: Ints
    """The group of each gap in hours."""
    windows: Floats
    """(groups, windows) one over the share of the release that a window holds, or 0."""
    weights: Floats
    """(windows, scales)"""
    notes: list[str]
    shapes: Mapping[bool, Shapes] = field(default_factory=dict)
    """Without and with times, where an offset for each person has left only the traces' shapes."""
    dated: bool = True
    """False if the times have such an offset."""

    @property
    def unmoved(self) -> bool:
        """Whether sightings were released in their own cell and hour."""
        return bool(self.weights[0, : CELL + 1].sum() >= 0.9)

    def shortlist(self, people: Ints, points: int, timed: bool) -> Shortlist:
        """The traces that best fit the first few sightings of each of some people."""
        asked = self.sightings.take(people).head(points)
        shapes = self.shapes.get(timed) if points > 1 else None
        timed &= self.dated
        weights = self.windows @ self.weights if timed else self.weights.sum(axis=0)
        weights, background = weights.ravel().astype(np.float32), 1 - self.weights.sum()
        if shapes:
            found = shapes.shortlist(people, points, 3 * LISTED)
        else:
            found = self._search(asked, self.families(timed), LISTED // (1 + self.unmoved))
        pairs = found.pairs
        groups = self.groups if timed else ONE_GROUP
        scores = np.empty(len(pairs[0]))
        for block in ratios(self.sites, asked, self.release, self.mass, pairs, groups):
            logs = np.log(block.ratios @ weights + background, dtype=float)
            scores[block.pairs] = np.add.reduceat(logs, block.starts[:-1])
        if self.split:
            scores -= 100 * (self.release.lengths[pairs[1]] == 1)
        scores = scores.reshape(found.scores.shape) + (found.scores if shapes else 0)
        return Shortlist(found.candidates, keep_ties(scores))

    def refit(self, pilot: Traces, families: list[Family], rng: np.random.Generator) -> Likelihood:
        """With the weights that best explain some people's sightings."""
        found = with_others(self._search(pilot, families, LISTED // 2), len(self.release), rng)
        values, lengths = gather(
            ratios(self.sites, pilot, self.release, self.mass, found.pairs, self.groups)
        )
        values = values.reshape(len(values), -1, WIDTH)[..., CELL - 1 :]
        values = self.windows.T.astype(np.float32) @ values
        values[:, -1, -1] = 0  # Anywhere at any time is the population itself.
        fitted = fit_mixture(values.reshape(len(values), -1), lengths, found.scores)
        weights = np.pad(fitted.reshape(values.shape[1:]), ((0, 0), (CELL - 1, 0)))
        return replace(self, weights=weights)

    def families(self, timed: bool) -> list[Family]:
        """Where to seek candidates, given the weights."""
        by_scale, by_window = self.weights.sum(axis=0), self.weights.sum(axis=1)
        least, middle = (max(quantile(by_scale, share), CELL) for share in (0.12, 0.5))
        wider = (middle + 1, middle + 2) if middle > CELL else (least + 2,)
        scales = sorted({min(scale, WORLD) for scale in (least, middle, *wider)})
        windows = {quantile(by_window, share) for share in (0.12, 0.6)} if timed else set()
        spans = sorted(int(4 * HOURS[window]) + 1 for window in windows if window < len(HOURS))
        if not spans or len(self.groups) == 1:
            return [(scale, 0) for scale in scales]
        in_time = [(scale, span) for scale in scales for span in spans]
        return [*in_time, (scales[-1], 3 * spans[-1]), (WORLD, spans[0]), (least, 0)]

    def _search(self, asked: Traces, families: list[Family], listed: int) -> Shortlist:
        parts, ones = [], np.ones(len(asked.trace))
        for family in families:
            queries, index = self.sites.index(asked, ones, self.release, self.mass, *family)
            parts.append((queries, (10 * index).log1p()))
        # Cells alone are a poor guide to places that have moved.
        vague = len(families) > 2 and not any(span for _, span in families)
        return Product.of(parts, np.zeros(len(self.release))).shortlist(listed * (1 + 2 * vague))


def learn_sightings(
    sightings: Traces, release: Traces, rng: np.random.Generator
) -> list[Likelihood]:
    """The attacker, given a few sightings of each person in random order.

    Noise can pass for an offset for each person, so there is one with each suspected and without.
    """
    given = blur(sightings), release
    sightings, release, notes = align_places(*given, SIGHTING_METRES)
    sightings, release, time_notes = align_times(sightings, release)
    sites, sightings, release = locate(blur(sightings), blur(release))
    groups, windows = ONE_GROUP, np.ones((1, 1))
    if sightings.times is not None and release.times is not None:
        gaps = rng.choice(sightings.times, 200_000) - rng.choice(release.times, 200_000)
        groups, windows = _windows(np.abs(gaps) // HOUR)
        sightings, release = (replace(t, times=t.time // HOUR) for t in (sightings, release))
    lengths = release.lengths[release.trace]
    # Where people have many traces, one of a single point tells the attacker nothing new.
    split = len(release) > 1.5 * len(sightings)
    mass = (1.05 - 1 / lengths if split else 1) / lengths
    model = Likelihood(sites, sightings, release, split, mass, groups, windows, np.empty(0), [])
    order = rng.permutation(len(sightings))
    order = order[np.argsort(-sightings.lengths[order], kind="stable")]
    pilot = sightings.take(order[:PILOT])
    timed = len(groups) > 1
    model = model.refit(pilot, [family for family in WIDE_SEARCH if timed or not family[1]], rng)
    if not model.unmoved:
        model = model.refit(pilot, model.families(timed), rng)
    places, times = _describe(model.weights, 0.1 * min(len(release) / len(sightings), 1))
    places = [] if given[0].coordinates is None else places

    def assuming(in_time: bool, in_space: bool) -> Likelihood:
        shapes = {False: Shapes.of(*given, False, True)} if in_space else {}
        if in_time or in_space:
            exact_hours = timed and model.weights[0].sum() > 0.5
            shapes[True] = Shapes.of(*given, in_time or exact_hours, in_space)
        found = [OWN_OFFSET.format("places")] if in_space else notes or places
        found = found + ([OWN_OFFSET.format("times")] if in_time else time_notes or times)
        return replace(model, notes=found, shapes=shapes, dated=not in_time)

    suspected = (
        (True, False) if it else (False,) for it in _own_offsets(model.weights, *given, order)
    )
    return list(starmap(assuming, product(*suspected)))


def _own_offsets(
    weights: Floats, sightings: Traces, release: Traces, pilot: Ints
) -> tuple[bool, bool]:
    """Whether times have one, and places. Sought only where few points are where they were seen."""
    points = int(sightings.lengths.max())
    in_time = len(weights) > 1 and weights[:2].sum() < 0.1
    in_space = sightings.coordinates is not None and weights[:, : CELL + 2].sum() < 0.1
    return (
        bool(in_time) and Shapes.of(sightings, release, True, False).survive(pilot, points),
        bool(in_space) and Shapes.of(sightings, release, False, True).survive(pilot, points),
    )


def _windows(gaps: Ints) -> tuple[Ints, Floats]:
    every = np.arange(min(int(gaps.max()) + 2, 1 << 20))
    groups = np.searchsorted(HOURS, every)
    groups[every > HOURS[-1]] = ANY_TIME
    groups[(every > HOURS[-3]) & (every % 24 == 0)] = SAME_TIME_OF_DAY
    groups = np.r_[groups, ANY_TIME]
    holds = np.triu(np.ones((ANY_TIME + 1, ANY_TIME + 1)))
    holds[1:SAME_TIME_OF_DAY, SAME_TIME_OF_DAY] = 0
    counts = np.bincount(groups[gaps.clip(max=len(groups) - 1)], minlength=len(holds)) + 1
    return groups, holds / (counts / counts.sum() @ holds)


def _describe(weights: Floats, few: float) -> tuple[list[str], list[str]]:
    """What the weights say of places, and of times, if so `few` are where they were seen."""
    by_scale, by_window = weights.sum(axis=0), weights.sum(axis=1)
    scale, window = quantile(by_scale, 0.5), quantile(by_window, 0.5)
    places, times = [], []
    if by_scale[: CELL + 1].sum() < few and scale < WORLD:
        metres = float(f"{SCALES[scale] / 2:.1g}")
        places.append(f"Places seem to have moved, by something like {metres:,.0f} m.")
    if by_window[0] < few and 0 < window < len(HOURS):
        times.append(f"Times seem to have moved, by something like {HOURS[window]} h.")
    return places, times
