"""The direct identifiers that a release still shows, and whom they give away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unmask.arrays import Ints
from unmask.audit.table.measured import listing
from unmask.audit.table.reading import Records
from unmask.audit.table.standing import singling_out
from unmask.perturbation.linkage.columns import Column
from unmask.perturbation.linkage.derived import derived
from unmask.perturbation.linkage.release import Linked, link_release
from unmask.perturbation.linkage.ties import copies, namesake

# A released column with fewer values is no identifier, nor a telling part of one.
MIN_VALUES = 10


class Kept(NamedTuple):
    identifier: str
    shown: str
    """The released column."""
    before: Column
    after: Column
    """Both columns, in the form in which they agree."""


def kept_identifiers(original: Records, release: Records, row_of: Ints) -> list[Kept]:
    """Under whatever name. A second copy of the id counts too."""
    people, key = np.flatnonzero(row_of >= 0), str(original.id)
    kept = []
    for shown, column in release.columns.items():
        if len(column.labels) < MIN_VALUES or (column.numeric and not column.whole):
            continue
        if source := _copied(original, release, shown):
            sources = [source] * (original.kinds.get(source) == "identifier")
        else:
            sources = original.named("identifier") + [key] * (shown in release.kinds)
        for name in sources:
            own = Column.of(original.table.rows[key]) if name == key else original.columns[name]
            if both := derived(own, column, people, row_of[people]):
                kept.append(Kept(name, shown, *both))
    return kept


def link_kept(
    original: Records, release: Records, row_of: Ints, kept: Sequence[Kept], known: Sequence[str]
) -> Linked:
    """By someone who knows these identifiers, and the `known` columns."""
    forms = {f"{each.shown} from {each.identifier}": each for each in kept}
    before = {**original.columns, **{name: each.before for name, each in forms.items()}}
    after = {name: each.after for name, each in forms.items()}
    if known:
        after |= {n: c for n, c in release.columns.items() if n not in {e.shown for e in kept}}
    return link_release(before, after, row_of, [*forms, *known], pairs=0, attacks=["likelihood"])[0]


def lead(original: Records, release: Records, kept: Sequence[Kept]) -> list[str]:
    lines, shown = [], list(dict.fromkeys(each.shown for each in kept))
    if kept:
        sources = list(dict.fromkeys(each.identifier for each in kept))
        lines.append(
            f"The release keeps direct identifiers: {listing(shown)}. They show "
            f"{listing(sources)} in full, in part or as a hash. Remove them."
        )
    if release.left_out:
        lines.append(
            f"The release still has {listing(list(release.left_out))}, which was not assessed. "
            "Remove it before you publish."
        )
    exact = [n for n in release.named("measurement") if _copied(original, release, n)]
    return [*lines, *singling_out([name for name in exact if name not in shown])]


def doubts(release: Records, kept: Sequence[Kept]) -> list[str]:
    """Nothing in the two files tells a random pseudonym from a name that the original lacks."""
    shown = {each.shown for each in kept}
    if not (codes := [name for name in release.named("identifier") if name not in shown]):
        return []
    return [
        f"The release may hold direct identifiers: {listing(codes)}. Names, or codes that someone "
        "can look up or work out, give everyone away. Remove them; or, if they are random "
        "pseudonyms, leave them out of the audit with --drop."
    ]


def _copied(original: Records, release: Records, shown: str) -> str | None:
    """The original column of that name, if the release shows its values."""
    name = namesake(shown, original.columns)
    return name if name and copies(original.columns[name], release.columns[shown]) else None
