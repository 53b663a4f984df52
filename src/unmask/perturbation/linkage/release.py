"""Run the attacks on a release, and score them. Only this file sees who each row is."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.parallel import parallel_map
from unmask.perturbation.linkage.attacks import Attacker, Linkage
from unmask.perturbation.linkage.classes import classes_of
from unmask.perturbation.linkage.columns import Columns
from unmask.perturbation.linkage.learning import Pairs
from unmask.perturbation.linkage.scan import Index
from unmask.perturbation.linkage.ties import copies, namesake
from unmask.seeding import stream

GUESSES = 10
KNOWN_PAIRS = 100
MAX_PAIRS = 50_000
# Each attack is scored on this many people, and then on as many as WORK compared cells allow.
FIRST_PEOPLE = 1000
WORK = 200_000_000


class Linked(NamedTuple):
    attack: str
    knowledge: str
    pairs: int
    """How many people were given away."""
    people: Ints
    """The rows of the original that were assessed."""
    above: Ints
    tied: Ints
    """Released rows that fit better than the person's own, up to GUESSES, and just as well."""

    def hits(self, k: int) -> Floats:
        """The chance that the person's row is among k guesses, with ties in random order."""
        return np.asarray(np.clip((k - self.above) / self.tied, 0, 1))


def link_release(
    original: Columns,
    release: Columns,
    row_of: Ints,
    known: Sequence[str],
    seed: int = 0,
    *,
    pairs: int = KNOWN_PAIRS,
    attacks: Collection[str] | None = None,
    at_least: int = FIRST_PEOPLE,
    work: int = WORK,
    threads: int | None = 1,
    progress: str | None = None,
) -> list[Linked]:
    """What each attack achieves. `row_of` is each person's released row, or -1 if they have none.

    Only people who have a row are assessed, and never those who were given away as known pairs.
    """
    people, rows = len(row_of), len(next(iter(release.values())).codes)
    # Both tables are put in the order of their content, so that their own order tells nothing.
    row_classes = classes_of(release[name] for name in sorted(release))
    row_order = np.argsort(row_classes, kind="stable")
    person_classes = classes_of(original[name] for name in sorted(known))
    person_order = np.lexsort((np.r_[row_classes, -1][row_of], person_classes))
    own = np.r_[np.argsort(row_order), -1][row_of[person_order]]
    unknown = {name: column for name, column in original.items() if name not in known}
    sources = {name: namesake(name, original) for name in release}
    others = [name for name, source in sources.items() if source in unknown]
    idle = [name for name in others if copies(unknown[str(sources[name])], release[name])]
    attacker = Attacker(
        {n: original[n].reordered(person_order) for n in known if len(original[n].labels)},
        {n: c.reordered(row_order) for n, c in release.items() if len(c.labels) and n not in idle},
        others,
        seed,
    )
    present = stream(seed, "people").permutation(np.arange(people)[own >= 0])

    def first(count: int) -> Pairs | None:
        return Pairs(present[:count], own[present[:count]]) if count >= 5 else None

    few = min(pairs, len(present) // 3)
    many = min(MAX_PAIRS, len(present) // 2) if pairs else 0

    def score(linkage: Linkage) -> Linked:
        given = len(linkage.pairs.people) if linkage.pairs else 0
        targets = present[given:]
        above, tied = np.zeros(len(targets), np.int64), np.full(len(targets), rows)
        if channels := linkage.channels():
            index, done, end = Index(channels), 0, at_least
            while len(batch := targets[done:end]):
                found = index.cheapest(channels, batch, GUESSES, own[batch])
                above[done:end], tied[done:end] = found.sizes.sum(axis=1), found.tied
                done, end = end, end if done else max(end, end * work // found.work)
            targets, above, tied = targets[:done], above[:done], tied[:done]
        return Linked(linkage.attack, linkage.knowledge, given, person_order[targets], above, tied)

    linkages = attacker.linkages(first(few), first(many) if many > few else None)
    chosen = [each for each in linkages if attacks is None or each.attack in attacks]
    return parallel_map(score, chosen, threads, progress)
