"""The attacker's task, and puzzles like it whose answers the attacker knows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from unmask.arrays import Ints
from unmask.location.linkage.visits import Visits
from unmask.location.traces import Traces, positions

PUZZLES = 1500
MOST_ROUNDS = 5
POINT_PAIRS = 2e7
"""Long traces keep only their most visited sites, so that each listed candidate costs no more."""


@dataclass(frozen=True, eq=False)
class Task:
    """Some traces of one period, to be found among all traces of the other."""

    earlier: Traces
    later: Traces
    in_order: bool
    """Whether they really are earlier and later, or only from different times."""
    chosen: Ints
    by_trace: bool = False
    """Whether the queries are of the later period."""
    points: int | None = None
    """How many points each query keeps, if not all."""

    def sides(self, rng: np.random.Generator) -> tuple[Visits, Visits]:
        """The queries and the candidates."""
        queries, candidates = (self.earlier, self.later)[:: -1 if self.by_trace else 1]
        queries = queries.take(self.chosen)
        if self.points:
            queries = queries.shuffled(rng).head(self.points)
        most, asked = 1024, len(queries) + min(MOST_ROUNDS * len(queries), PUZZLES)
        while most > 64 and asked * _sites(queries, most) * _sites(candidates, most) > POINT_PAIRS:
            most //= 2
        towards = self.in_order * (-1 if self.by_trace else 1)
        return (
            replace(Visits.of(queries, 0 if self.points else towards, most), whole=not self.points),
            Visits.of(candidates, -towards, most),
        )


def _sites(traces: Traces, most: int) -> float:
    return float(traces.lengths.clip(max=most).mean())


def puzzles(
    task: Task,
    as_released: Callable[[Traces, np.random.Generator], Traces] | None,
    rng: np.random.Generator,
) -> Iterator[Task]:
    """Tasks cut from the side with the longer traces. Query i is the person of candidate i."""
    known, released = task.earlier.lengths.mean(), task.later.lengths.mean()
    from_known = known > (released / 1.5 if as_released else released * 1.5)
    source = task.earlier if from_known else task.later
    source = source.take(np.flatnonzero(source.lengths >= 2))
    if len(source) < 2:
        return
    lengths, trace = source.lengths, source.trace
    odds = np.clip(known / released, 0.1, 10) if not task.points or from_known else 0.4
    for _ in range(min(round(PUZZLES / len(source)) or 1, MOST_ROUNDS)):
        cut = lengths - lengths / (1 + odds * rng.lognormal(0, 0.6, len(source)))
        cut = cut.round().clip(1, lengths - 1)[trace]
        step = positions(lengths)
        first = step < cut
        if not task.in_order:
            # Any stretch may be held out, and its neighbours go too: they may be of the same trip.
            step = (step + rng.integers(lengths)[trace]) % lengths[trace]
            margin = np.minimum(lengths[trace] - cut, cut // 4)
            first = (margin <= step) & (step < cut - margin)
        later = source.where(step >= cut)
        if from_known and as_released:
            later = as_released(later, rng)
        chosen = rng.permutation(len(source))[:PUZZLES]
        yield replace(task, earlier=source.where(first), later=later, chosen=chosen)
