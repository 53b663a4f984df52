"""Ragged traces on exact places and times: a release, what an attacker knows, and the key."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from unmask.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Traces:
    """The points of all traces end to end, each trace in order of time. It holds no labels.

    A release has a trace for each pseudonym, and an attacker's knowledge one for each person.
    Traces that are compared share the codes of their places and columns. A trace may be empty.
    """

    offsets: Ints
    """(traces + 1,) trace t has the points from offsets[t] to offsets[t + 1]."""
    coordinates: Floats | None = None
    """(points, 2) latitude and longitude."""
    times: Ints | None = None
    """(points,) seconds since 1970, in UTC."""
    places: Ints | None = None
    """(points,) codes of place ids, from 0; negative where there is none."""
    columns: Mapping[str, Ints] = field(default_factory=dict)
    """Codes of further columns, such as a venue's category; negative where there is none."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def trace(self) -> Ints:
        """(points,) the trace of each point."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def place(self) -> Ints:
        """`places`, of traces that are known to have them."""
        assert self.places is not None
        return self.places

    @property
    def time(self) -> Ints:
        """`times`, of traces that are known to have them."""
        assert self.times is not None
        return self.times

    def gather(self, points: Ints, lengths: Ints) -> Self:
        """New traces of these `lengths`, filled in turn with the points at the given indices."""
        return replace(
            self,
            offsets=np.r_[0, np.cumsum(lengths)],
            coordinates=None if self.coordinates is None else self.coordinates[points],
            times=None if self.times is None else self.times[points],
            places=None if self.places is None else self.places[points],
            columns={name: codes[points] for name, codes in self.columns.items()},
        )

    def where(self, kept: Bools) -> Self:
        """The same traces, with only some of their points."""
        return self.gather(np.flatnonzero(kept), np.bincount(self.trace[kept], minlength=len(self)))

    def head(self, count: int) -> Self:
        """The first points of each trace."""
        return self.where(positions(self.lengths) < count)

    def shuffled(self, rng: np.random.Generator) -> Self:
        """Each trace's points in random order."""
        return self.gather(np.argsort(self.trace + rng.random(len(self.trace))), self.lengths)

    def take(self, traces: Ints) -> Self:
        """Some of the traces, in the order given."""
        lengths = self.lengths[traces]
        return self.gather(np.repeat(self.offsets[traces], lengths) + positions(lengths), lengths)

    def join(self, other: Self) -> Self:
        """These traces, and then those of `other`, which holds the same kinds of values."""
        values = {
            name: np.concatenate([getattr(self, name), getattr(other, name)])
            for name in ("coordinates", "times", "places")
            if getattr(self, name) is not None
        }
        columns = {name: np.r_[codes, other.columns[name]] for name, codes in self.columns.items()}
        offsets = np.r_[self.offsets, self.offsets[-1] + other.offsets[1:]]
        return replace(self, offsets=offsets, columns=columns, **values)

    def regroup(self, trace: Ints, count: int) -> tuple[Self, Ints]:
        """`count` traces, given the new one of each point; and where each point came from."""
        order = np.lexsort((trace,) if self.times is None else (self.times, trace))
        return self.gather(order, np.bincount(trace, minlength=count)), order


@dataclass(frozen=True, eq=False)
class Key:
    """Whose each released trace is. It is for scoring, and no attack sees it."""

    owner: Ints
    """(traces,) the person, or NOBODY for someone who is not among the candidates."""
    people: int


def positions(counts: Ints) -> Ints:
    """0, 1, ... within each of the runs whose lengths are `counts`."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
