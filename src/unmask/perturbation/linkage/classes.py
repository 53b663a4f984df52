"""Equivalence classes: the rows that agree in some columns, with a gap as a value of its own."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.perturbation.linkage.columns import Codes, Column

MAX_SET = 4
# For each size of set, the search counts the classes of this many cells, and sets, at most.
SEARCH_CELLS = 300_000_000
SEARCH_SETS = 10_000
# Sets of one size that get a bound: enough for every set of 4 among 30 columns.
MAX_CANDIDATES = 125_000
# A numeric label with more values is guessed by its fifth.
MAX_LABEL_VALUES = 20


class Telling(NamedTuple):
    columns: tuple[int, ...]
    classes: int
    proven: bool
    """Whether no set of this size has more classes, rather than none that was tried."""


class Disclosure(NamedTuple):
    """What a person's class says of their label."""

    diversity: int
    """The l of l-diversity: the fewest different labels in any class."""
    certain: float
    """The share of people whose class holds one label only."""
    certain_unfound: float
    """The same, counting only classes of several rows."""
    guessed: float
    """The share for whom the commonest label of their class is right."""
    blind: float
    """The same for the commonest label of the table."""


def classes_of(columns: Iterable[Column]) -> Ints:
    """Each row's class, numbered in the order of the columns' values."""
    return np.unique(_keys(columns)[0], return_inverse=True)[1]


def hits_in(classes: Ints, k: int) -> Floats:
    """The chance that each person's row is among k drawn from their class."""
    return np.asarray(np.minimum(1, k / np.bincount(classes))[classes])


def most_telling(columns: Sequence[Column], largest: int = MAX_SET) -> list[Telling]:
    """For each size, the set with the most classes, and so with the most people found.

    A column multiplies a set's classes by at most its own number of values. Sets are counted in
    the order of that bound, until none that is left can win or the budget is spent.
    """
    rows = len(columns[0].codes)
    values = [int(np.count_nonzero(column.counts)) for column in columns]
    budget = int(np.clip(SEARCH_CELLS // rows, len(columns), SEARCH_SETS))
    bounds: dict[tuple[int, ...], int] = {(at,): count for at, count in enumerate(values)}
    found = [Telling(max(bounds, key=bounds.__getitem__), max(values), True)]
    extended, complete = MAX_CANDIDATES // len(columns), True
    while len(found) < min(largest, len(columns)) and found[-1].classes < rows:
        parents = sorted(bounds, key=bounds.__getitem__, reverse=True)
        complete &= len(parents) <= extended
        best = _greedy_step(columns, found[-1].columns)
        children = {
            tuple(sorted((*parent, at)))
            for parent in parents[:extended]
            for at in range(len(columns))
            if at not in parent
        }
        bounds = {child: _bound(child, bounds, values, rows) for child in sorted(children)}
        hopeful = sorted(bounds, key=bounds.__getitem__, reverse=True)
        for tried, child in enumerate(hopeful):
            proven = min(bounds[child], rows) <= best[1]
            if proven or tried == budget:
                break
            bounds[child] = count_classes([columns[at] for at in child])
            best = max(best, (child, bounds[child]), key=lambda each: each[1])
        else:
            proven = True
        found.append(Telling(*best, best[1] == rows or (proven and complete)))
    return found


def count_classes(columns: Iterable[Column]) -> int:
    keys, span = _keys(columns)
    if span <= 4 * len(keys):
        seen = np.zeros(span, bool)
        seen[keys] = True
        return int(np.count_nonzero(seen))
    keys = np.sort(keys)
    return 1 + int(np.count_nonzero(keys[1:] != keys[:-1]))


def disclosure(classes: Ints, label: Column) -> Disclosure:
    """Among the rows that have a label."""
    if label.numeric and len(label.labels) > MAX_LABEL_VALUES:
        fifths = (5 * (label.shares.cumsum() - label.shares / 2)).astype(int)
        label = Column.of(np.r_[np.nan, fifths][label.codes])
    filled, width = label.codes > 0, len(label.counts)
    cells, counts = np.unique(classes[filled] * width + label.codes[filled], return_counts=True)
    starts = np.flatnonzero(np.diff(cells // width, prepend=-1))
    kinds, sizes = np.diff(starts, append=len(cells)), np.add.reduceat(counts, starts)
    return Disclosure(
        int(kinds.min()),
        float(sizes[kinds == 1].sum() / sizes.sum()),
        float(sizes[(kinds == 1) & (sizes > 1)].sum() / sizes.sum()),
        float(np.maximum.reduceat(counts, starts).sum() / sizes.sum()),
        float(label.shares.max()),
    )


def _keys(columns: Iterable[Column]) -> tuple[Codes, int]:
    """A number for each row that is equal within a class, and a bound on those numbers."""
    first, *others = columns
    keys, span = first.codes, len(first.labels) + 1
    for column in others:
        width = len(column.labels) + 1
        if span * width >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            if (span := len(distinct)) == len(keys):
                break
        span *= width
        # Short keys sort twice as fast.
        keys = np.multiply(keys, width, dtype=np.int32 if span < 2**31 else np.int64)
        keys += column.codes
    return keys, span


def _greedy_step(columns: Sequence[Column], parent: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
    """The best set that holds the winner of the size before."""
    children = (tuple(sorted((*parent, at))) for at in range(len(columns)) if at not in parent)
    counted = ((child, count_classes([columns[at] for at in child])) for child in children)
    return max(counted, key=lambda each: each[1])


def _bound(
    child: tuple[int, ...], bounds: dict[tuple[int, ...], int], values: list[int], rows: int
) -> int:
    """May exceed the rows, and then still says which sets to count first."""
    parents = combinations(child, len(child) - 1)
    return min(
        min(bounds.get(parent, rows), rows) * values[at]
        for parent, at in zip(parents, reversed(child), strict=True)
    )
