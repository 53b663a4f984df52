"""Every attack that applies to a release. Each gives the costs of linking a person to a row.

An attack sees the known columns of the original, the release, and at most some known pairs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from unmask.perturbation.linkage import maps
from unmask.perturbation.linkage.channels import Axis, Channel, Intervals, Plain
from unmask.perturbation.linkage.columns import Column, Columns
from unmask.perturbation.linkage.learning import Pairs, learn, learn_from_pairs
from unmask.perturbation.linkage.readings import intervals
from unmask.perturbation.linkage.ties import copies, tie_by_pairs, tie_columns
from unmask.perturbation.matrices import z_scores
from unmask.seeding import stream


class Linkage(NamedTuple):
    attack: str
    knowledge: str
    """Beside the person's own values."""
    channels: Callable[[], list[Channel]]
    """Does the work. No channel means that the attack found nothing to go by."""
    pairs: Pairs | None = None


class Attacker:
    def __init__(self, known: Columns, release: Columns, others: Sequence[str], seed: int) -> None:
        """`others` are released columns that bear the name of a column that is not known."""
        self.known, self.seed = known, seed
        self.release = {name: release[name] for name in release if name not in others}
        self.ties = tie_columns(known, self.release)
        self.mixed = {
            name: column
            for name, column in release.items()
            if column.numeric
            and len(column.labels) > 1
            and not column.banded
            and not (name in self.ties and copies(known[self.ties[name].original], column))
        }
        """Columns of numbers that may each hold something of several original ones."""
        self.kept = {name: tie for name, tie in self.ties.items() if name not in self.mixed}
        shown = {tie.original for tie in self.kept.values()}
        self.hidden = [column for name, column in known.items() if name not in shown]

    def linkages(self, few: Pairs | None, many: Pairs | None) -> Iterator[Linkage]:
        """From `many` pairs an attacker learns a recoding or a wide map, as if it were public."""
        yield Linkage("matching", "values", partial(self._plain, noisy=False))
        if self.ties:
            if self.mixed:
                yield Linkage("nearest", "values", partial(self._plain, noisy=True))
            yield Linkage("likelihood", "values", self._learnt)
        rotated = self._rotated and not self._only_noisy(few)
        if rotated:
            for attack in maps.WITHOUT_PAIRS:
                knowledge = "covariance" if attack == "pca" else "distributions"
                yield Linkage(attack, knowledge, partial(self._undone, attack, None))
        for pairs in filter(None, [few, many if self._recoded or self._too_wide(few) else None]):
            knowledge = f"{len(pairs.people)} paired rows"
            if pairs is few or self._recoded:
                yield Linkage("likelihood", knowledge, partial(self._taught, pairs), pairs)
            if self.mixed and self.hidden:
                yield Linkage("regression", knowledge, partial(self._regressed, pairs), pairs)
            if pairs is few and rotated and len(pairs.people) > len(self.mixed):
                for attack in maps.WITH_PAIRS:
                    yield Linkage(attack, knowledge, partial(self._undone, attack, pairs), pairs)
                nearest = partial(self._undone, "procrustes", pairs, plain=True)
                yield Linkage("procrustes-nearest", knowledge, nearest, pairs)

    @cached_property
    def _rotated(self) -> maps.Space | None:
        """Both sides of a rotation, if as many columns went missing as came out mixed."""
        hidden = [column for column in self.hidden if len(column.labels) > 1]
        namesakes = [
            self.known[self.ties[name].original] for name in self.mixed if name in self.ties
        ]
        for sources in (
            [c for c in hidden if c.numeric],
            hidden,
            [c for c in namesakes if c in hidden],
        ):
            if len(sources) == len(self.mixed) > 1:
                return maps.scaled_like(maps.matrix(sources), maps.matrix([*self.mixed.values()]))
        return None

    def _only_noisy(self, pairs: Pairs | None) -> bool:
        """Whether the pairs show that most columns closely follow their namesakes."""
        if not pairs or len(pairs.people) < 30 or not self.mixed.keys() <= self.ties.keys():
            return False
        before = maps.matrix([self.known[self.ties[name].original] for name in self.mixed])
        after = maps.matrix([*self.mixed.values()])
        alike = z_scores(before[pairs.people]) * z_scores(after[pairs.rows])
        return bool(np.quantile(alike.mean(axis=0), 0.25) > 0.9)

    def _too_wide(self, pairs: Pairs | None) -> bool:
        """Whether new columns may mix more numbers and indicators than these pairs can sort out."""
        if not pairs or self._rotated or self.mixed.keys() <= self.ties.keys():
            return False
        return maps.PAIRS_EACH * maps.width(self.hidden) > len(pairs.people)

    @cached_property
    def _recoded(self) -> bool:
        """Whether a column has few values, or words, that are not all the original's."""
        return any(
            not (name in self.ties and self.ties[name].readings[0].coverage > 0.999)
            or not self.ties[name].legible
            or not (column.numeric or copies(self.known[self.ties[name].original], column))
            for name, column in self.release.items()
            if not column.numeric or 2 * len(column.labels) <= len(column.codes)
        )

    def _plain(self, noisy: bool) -> list[Channel]:
        """Count the columns that do not fit, or add up squared misses in standard deviations."""
        channels = (tie.readings[0] for tie in self.ties.values())
        return [_unweighed(c, noisy) if isinstance(c, Intervals) else c for c in channels]

    def _learnt(self) -> list[Channel]:
        options = [tie.readings for tie in self.ties.values()]
        return learn(options, stream(self.seed, "likelihood"))

    def _taught(self, pairs: Pairs, release: Columns | None = None) -> list[Channel]:
        release = self.release if release is None else release
        ties = tie_by_pairs(self.known, release, self.ties, pairs)
        learnt = (learn_from_pairs(ties[name].readings, pairs) for name in release if name in ties)
        return [channel for channel in learnt if channel]

    def _undone(self, attack: str, pairs: Pairs | None, plain: bool = False) -> list[Channel]:
        assert self._rotated
        rng = stream(self.seed, attack)
        channels = _channels(maps.undo(attack, self._rotated, pairs, rng))
        if plain:
            return [replace(_unweighed(each, True), sigma=0.01) for each in channels]
        return learn([*([c] for c in channels), *(t.readings for t in self.kept.values())], rng)

    def _regressed(self, pairs: Pairs) -> list[Channel]:
        people = maps.features(self.hidden, room=len(pairs.people) // maps.PAIRS_EACH)
        if not (space := maps.regress(people, maps.matrix([*self.mixed.values()]), pairs)):
            return []
        rest = self._taught(pairs, {n: c for n, c in self.release.items() if n not in self.mixed})
        return learn([[c] for c in (*_channels(space), *rest)], stream(self.seed, "regression"))


def _channels(space: maps.Space) -> list[Intervals]:
    columns = ((Column.of(x), Column.of(y)) for x, y in zip(space[0].T, space[1].T, strict=True))
    return [intervals(Axis(x, x.middles), y, *y.ends, noisy=True) for x, y in columns]


def _unweighed(channel: Intervals, noisy: bool) -> Plain:
    """Misses are measured in hundredths, which keeps small ones apart from ties."""
    if noisy and not channel.noisy:
        # A word that does not fit counts as a miss of one standard deviation at least.
        return Plain(channel.axis, channel.released, channel.low, channel.high, 0, 1, 0.01)
    sigma = 0.01 * channel.axis.spread or 1.0
    return Plain(channel.axis, channel.released, channel.low, channel.high, 0, noisy, sigma)
