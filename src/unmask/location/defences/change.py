"""What a defence is given, and what it returns."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unmask.arrays import Bools, Floats, Ints
from unmask.location.grid import Grid
from unmask.location.traces import Traces


class Context(NamedTuple):
    """What the data's owner has beside the release."""

    rng: np.random.Generator
    person: Ints
    """(points,) whose each point is."""
    grid: Grid | None = None
    """The grid of Murakami's protocol, if there is one."""


class Changed(NamedTuple):
    release: Traces
    source: Ints
    """(points,) where each point stood before. It must not be published."""


def keep(release: Traces, kept: Bools) -> Changed:
    """Only some of the points."""
    return Changed(release.where(kept), np.flatnonzero(kept))


def alter(release: Traces, **fields: Floats | Ints | None) -> Changed:
    """The same points with other values."""
    return Changed(replace(release, **fields), np.arange(release.offsets[-1]))  # type: ignore[arg-type]


def move(release: Traces, coordinates: Floats) -> Changed:
    """The points elsewhere, without the place ids and columns that would tell where they were."""
    return alter(replace(release, places=None, columns={}), coordinates=coordinates)


def cut(release: Traces, starts: Bools, rng: np.random.Generator) -> Changed:
    """A new trace from each point where `starts` holds, with the traces in random order."""
    piece = np.cumsum(starts | (np.diff(release.trace, prepend=-1) != 0)) - 1
    count = int(piece.max(initial=-1)) + 1
    return Changed(*release.regroup(rng.permutation(count)[piece], count))
