"""`group`: similar traces of at least k people are all replaced by their group's typical trace.

This is microaggregation. Nobody holds more than a kth of a group, and its traces are identical, so
no attacker names the person behind one more than once in k guesses. Long traces have no likes:
cut them first, as with `pieces`.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from unmask.arrays import Bools, Floats, Ints
from unmask.location.defences.cells import cells, centres, codes, in_space
from unmask.location.defences.change import Changed, Context, alter, cut
from unmask.location.defences.costs import typical_radius
from unmask.location.defences.exchange import tightened
from unmask.location.linkage.cells import DAY, HOUR, combine, exact_places
from unmask.location.traces import Traces, positions

# The reach within which points count as alike grows by steps, in radii of a typical person.
# Small steps close a group as soon as it is large enough.
REACHES = 2.0 ** np.arange(-7, 2.1, 1 / 8)
# Published places lie on the coarsest of these lattices, in metres, that is fine for the data.
LATTICES = np.array([10, 20, 50, 100])
LATTICES_PER_RADIUS = 100
SHORT_PAUSE = 12 * HOUR


def defend(
    release: Traces, people: float, context: Context, hours: float = 192, periods: float = 1
) -> Changed:
    """Points a typical radius apart are as unlike as points `hours` of the day apart, or
    `periods` times the whole period of the data."""
    if not len(context.person):
        return alter(release)
    radius = typical_radius(release.regroup(context.person, int(context.person.max()) + 1)[0])
    lattice = LATTICES[max(LATTICES[0], radius / LATTICES_PER_RADIUS) >= LATTICES][-1]
    days = periods * (1 if release.times is None else np.ptp(release.times) / DAY + 1)
    source, group = np.arange(len(context.person)), np.full(len(context.person), -1)
    # The points of a trace that finds no group try again, each alone.
    for alone in (False, True):
        release, step = cut(release, alone & (group < 0), context.rng)
        source, group = source[step], group[step]
        waiting = np.flatnonzero(np.bincount(release.trace[group < 0]))
        rest = release.take(waiting)
        at = release.offsets[waiting][rest.trace] + positions(rest.lengths)
        for reach in REACHES:
            if len(rest) < people:
                break
            bins = _bins(rest, max(lattice, reach * radius), reach * hours, reach * days)
            alike = _alike(rest, *bins)
            taken = np.bincount(alike)[alike] >= people
            person = context.person[source[at[rest.offsets[:-1][taken]]]]
            taken[taken] = admitted(alike[taken], person, int(people))
            if taken.any():
                points = taken[rest.trace]
                group[at[points]] = group.max() + 1 + alike[rest.trace[points]]
                rest, at = rest.take(np.flatnonzero(~taken)), at[~points]
    kept = group >= 0
    release, source, group = release.where(kept), source[kept], group[kept]
    if release.coordinates is not None:
        values = in_space(release.coordinates) * 1000 / radius
        if release.times is not None:
            clock = _clock(release.times) * 24 / (2 * np.pi * hours)
            values = np.column_stack([values, clock, release.times / DAY / days])
        for length in np.flatnonzero(np.bincount(release.lengths[release.trace])):
            at = np.flatnonzero(release.lengths[release.trace] == length)
            whole, first = values[at].reshape(len(at) // length, -1), at[::length]
            person = context.person[source[first]]
            group[at] = tightened(whole, group[first], person, int(people), context.rng).repeat(
                length
            )
    return Changed(_typical(release, group, lattice), source)


def admitted(group: Ints, person: Ints, people: int) -> Bools:
    """The most members that leave nobody with more than one in `people` of their group."""
    nth = pd.Series(group).groupby(combine(group, person), sort=False).cumcount().to_numpy()
    # Members are let in by rounds, each person's nth in round n, while rounds average `people`.
    rounds, round_of, sizes = np.unique(group << 32 | nth, return_inverse=True, return_counts=True)
    surplus = pd.Series(sizes - people).groupby(rounds >> 32).cumsum().to_numpy()
    return np.asarray(surplus[round_of] >= 0)


def largest_share(release: Traces, owner: Ints) -> float:
    """The most that one person holds of a set of identical traces.

    If pseudonyms and order are random, no attacker's first guess is right more often, for anyone.
    """
    if not len(release):
        return 0.0
    times = () if release.times is None else (release.times,)
    same = _alike(release, exact_places(release), *times)
    own = codes(same, owner)
    return float((np.bincount(own)[own] / np.bincount(same)[same]).max())


def _bins(traces: Traces, metres: float, hours: float, days: float) -> Iterator[Ints]:
    """Each point's cell, its part of the day, and its run of dates."""
    if traces.coordinates is not None:
        yield cells(traces.coordinates, metres)
    elif traces.places is not None:
        yield traces.places
    if traces.times is not None:
        if hours < 24:
            yield traces.times % DAY // (HOUR * math.ceil(hours))
        # Runs start from the first date that is left, so that a long one takes in all of them.
        dates = traces.times // DAY
        yield (dates - dates.min(initial=np.iinfo(np.int64).max)) // math.ceil(days)


def _alike(traces: Traces, *bins: Ints) -> Ints:
    """A code for each trace, shared by those whose points fall in the same bins in turn."""
    sums = np.r_[0, np.cumsum(combine(positions(traces.lengths), *bins))]
    return codes(combine(traces.lengths, np.diff(sums[traces.offsets])))


def _typical(release: Traces, group: Ints, lattice: float) -> Traces:
    """The nth points of a group's traces all get their median place and one typical time."""
    slot = codes(group, positions(release.lengths))
    release = replace(release, columns={})
    if release.coordinates is not None:
        wrapped = np.where(release.coordinates == 180, -180, release.coordinates)
        median = pd.DataFrame(wrapped).groupby(slot).transform("median").to_numpy()
        release = replace(release, coordinates=centres(median, lattice), places=None)
    if release.times is not None and len(slot):
        release = replace(release, times=_typical_times(release, slot))
    return release


def _typical_times(release: Traces, slot: Ints) -> Ints:
    """The usual hour of the day on the typical date; or, if it is short, the typical pause."""
    times, position = release.time, positions(release.lengths)

    def mean(values: Floats | Ints) -> Floats:
        return np.asarray(np.bincount(slot, values) / np.bincount(slot))

    def spread(means: Floats, values: Ints) -> Ints:
        """Means crowd to the middle. These keep their order, and are spread as the values are."""
        order = np.argsort(means, kind="stable")
        sizes = np.bincount(slot)[order]
        middles: Ints = np.sort(values)[np.cumsum(sizes) - (sizes + 1) // 2]
        return middles[np.argsort(order)][slot]

    hours = times // HOUR % 24
    # The clock is cut open at its quietest hour.
    start = np.bincount(hours, minlength=24).argmin()
    usual = np.arctan2(*map(mean, _clock(times).T)) * 12 / np.pi
    hour = (spread((usual - start) % 24, (hours - start) % 24) + start) * HOUR
    typical = (spread(mean(times), times) - hour + DAY // 2) // DAY * DAY + hour
    pauses = np.diff(times, prepend=0).clip(0) * (position > 0)
    pause = spread(mean(np.log1p(pauses)), pauses)
    follows = (position > 0) & (pause < SHORT_PAUSE)
    leader = np.maximum.accumulate(np.where(follows, 0, np.arange(len(times))))
    since = np.cumsum(pause // 60 * 60 * follows)
    typical = typical[leader] + since - since[leader]
    # A minute for each step keeps the order of a trace for those who sort by time.
    ordered: Ints = pd.Series(typical).groupby(release.trace).cummax().to_numpy(np.int64)
    return ordered + 60 * position


def _clock(times: Ints) -> Floats:
    """(points, 2) the sine and cosine of the time of day."""
    angle = times % DAY * (2 * np.pi / DAY)
    return np.column_stack([np.sin(angle), np.cos(angle)])
