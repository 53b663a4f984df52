"""Which released column came from which known one. A name is a hint, and no proof."""

import re
from typing import NamedTuple

import numpy as np

from unmask.perturbation.linkage.channels import Axis, Channel
from unmask.perturbation.linkage.columns import Column, Columns
from unmask.perturbation.linkage.learning import Pairs, association
from unmask.perturbation.linkage.readings import NEARLY_ALL, distance, intervals, readings

# Columns are compared by this many rows, to see whether one is the other renamed.
SAMPLE_ROWS = 2000
MAX_DISTANCE = 0.15


class Tie(NamedTuple):
    original: str
    readings: list[Channel]

    @property
    def legible(self) -> bool:
        """Whether the release shows original values, or bands, sets or masks of them."""
        return len(self.readings) == 1 and self.readings[0].coverage > 0.5


def namesake(name: str, among: Columns) -> str | None:
    """The column of the same name, but perhaps for case and punctuation."""
    plain = {re.sub(r"[\W_]", "", each).casefold(): each for each in among}
    return name if name in among else plain.get(re.sub(r"[\W_]", "", name).casefold())


def copies(original: Column, released: Column) -> bool:
    """Whether nearly every released value is one of the original's, or a band."""
    found = original.labels.get_indexer(released.labels) >= 0
    return released.banded or bool(released.shares @ found >= NEARLY_ALL)


def tie_columns(known: Columns, release: Columns) -> dict[str, Tie]:
    """By released column. Those without a namesake go to the column that they look most like."""
    sources = {name: source for name in release if (source := namesake(name, known))}
    spare = {name: _sampled(known[name]) for name in known if name not in sources.values()}
    renamed = {name: _sampled(release[name]) for name in release if name not in sources}
    likeness = [
        (_unlikeness(original, released), name, source)
        for name, released in renamed.items()
        for source, original in spare.items()
    ]
    for unlikeness, name, source in sorted(likeness):
        if unlikeness <= MAX_DISTANCE and name not in sources and source not in sources.values():
            sources[name] = source
    return {name: Tie(s, readings(known[s], release[name])) for name, s in sources.items()}


def tie_by_pairs(
    known: Columns, release: Columns, ties: dict[str, Tie], pairs: Pairs
) -> dict[str, Tie]:
    """Known pairs may overrule `ties`, and may tie several released columns to one."""
    found, doubt = dict(ties), 3.5 / np.sqrt(len(pairs.people))
    for name, released in release.items():
        strengths = {source: association(known[source], released, pairs) for source in known}
        source = max(strengths, key=strengths.__getitem__)
        if strengths[source] > min(doubt, 0.9) + (
            strengths[ties[name].original] if name in ties else 0
        ):
            found[name] = Tie(source, readings(known[source], released))
    return found


def _sampled(column: Column) -> Column:
    """Words are all kept, since they are matched one by one."""
    if not column.numeric or len(column.labels) <= SAMPLE_ROWS:
        return column
    filled = np.sort(column.codes[column.codes > 0])
    used, codes = np.unique(filled[:: len(filled) // SAMPLE_ROWS], return_inverse=True)
    return Column(codes + 1, column.labels[used - 1])


def _unlikeness(original: Column, released: Column) -> float:
    """From 0 for the same distribution to 1."""
    if original.numeric and released.numeric:
        axis = Axis(original, original.middles)
        return distance(intervals(axis, released, *released.ends, noisy=False))
    shared = original.labels.get_indexer(released.labels)
    if released.shares @ (shared >= 0) < 0.5:
        return 1.0
    return float(np.abs(original.shares[shared] - released.shares)[shared >= 0].sum() / 2)
