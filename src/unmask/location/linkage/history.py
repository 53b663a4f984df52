"""The attacker who knows where a person went in another period.

It lists candidates through the index, describes each pair by `features`, and weighs those as
it has learnt on puzzles: traces that it holds, cut in two. It needs no labels for that.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from unmask.arrays import Floats, Ints
from unmask.location.linkage.alignment import align_places
from unmask.location.linkage.cells import HOUR
from unmask.location.linkage.choice import fit_softmax, meet_quotas, share_out
from unmask.location.linkage.features import Comparison, Pairs, compare, learn_comparison
from unmask.location.linkage.outcomes import Shortlist
from unmask.location.linkage.population import locate
from unmask.location.linkage.puzzles import Task, puzzles
from unmask.location.traces import Traces

CLOCK = "time of day"
FEW = 10
"""Known points, of which so few say little about how many traces a person has."""


@dataclass(frozen=True, eq=False)
class Learned:
    comparison: Comparison
    task: Task

    def find_traces(
        self, people: Ints, points: int | None, rng: np.random.Generator
    ) -> dict[bool, Shortlist]:
        """The released traces of some people, from so many of their known points or from all.

        Scores are log chances, without and with the time of day.
        """
        task = replace(self.task, chosen=people, points=points)
        pairs = compare(self.comparison, *task.sides(rng))
        return {
            timed: _listed(pairs, share_out(pairs.logs(weights), pairs.candidates, len(task.later)))
            for timed, weights in self._train(task, pairs, rng).items()
        }

    def name_people(
        self, traces: Ints, people: int, rng: np.random.Generator
    ) -> dict[bool, Shortlist]:
        """The same for the people of some released traces. The release is of so many `people`."""
        task = replace(self.task, chosen=traces, by_trace=True)
        pairs = compare(self.comparison, *task.sides(rng))
        trained, sizes = self._train(task, pairs, rng), task.earlier.lengths + FEW

        def assign(logs: Floats) -> Floats:
            if len(task.later) <= people:
                return share_out(logs, pairs.candidates, len(sizes))
            return meet_quotas(logs, pairs.candidates, sizes)

        return {
            timed: _listed(pairs, assign(pairs.logs(weights))) for timed, weights in trained.items()
        }

    def _train(self, task: Task, real: Pairs, rng: np.random.Generator) -> dict[bool, Floats]:
        """The weights of the features, without and with the time of day."""
        moved = self.comparison.as_released if self.comparison.finest else None
        solved = [
            (compare(self.comparison, *puzzle.sides(rng)), puzzle.chosen)
            for puzzle in puzzles(task, moved, rng)
        ]
        weights, columns = real.prior, len(real.columns)
        if solved:
            parts = [pairs.features for pairs, _ in solved]
            features = np.concatenate(parts) if len(parts) > 1 else parts[0]
            right = np.concatenate([pairs.position_of(owner) for pairs, owner in solved])
            weights = fit_softmax(features, right, real.prior)
            weights[columns] = 0
            # A column that the release has garbled no longer agrees with the places.
            found, usual = (_agreement(pairs, weights) for pairs in (real, solved[0][0]))
            weights[:columns] *= np.where(usual > 0.2, found / usual.clip(0.2), 1).clip(0, 1)
        untimed = weights.copy()
        untimed[[at for at, name in enumerate(real.columns) if name == CLOCK]] = 0
        return {False: untimed, True: weights}


def learn_history(
    known: Traces, release: Traces, in_order: bool, rng: np.random.Generator
) -> Learned:
    """The attacker. `in_order` says that the known period came just before the released one."""
    known, release, _ = align_places(known, release, 1)
    shared = sorted(known.columns.keys() & release.columns.keys())
    sides = [
        replace(side, columns={name: side.columns[name] for name in shared})
        for side in (known, release)
    ]
    if known.times is not None and release.times is not None:
        in_order |= bool(release.times.mean() - known.times.mean() > known.times.std() / 4)
        sides = [replace(t, columns={**t.columns, CLOCK: t.time // HOUR % 24}) for t in sides]
    sites, known, release = locate(*(replace(side, times=None) for side in sides))
    task = Task(known, release, in_order, np.empty(0, np.int64))
    return Learned(learn_comparison(sites, task, rng), task)


def _listed(pairs: Pairs, logs: Floats) -> Shortlist:
    return Shortlist(pairs.candidates, logs[:, :-1])


def _agreement(pairs: Pairs, weights: Floats) -> Floats:
    """By how many deviations each column favours the candidates that the places favour."""
    columns = len(pairs.columns)
    chances = softmax(pairs.logs(np.r_[np.zeros(columns), weights[columns:]])[:, :-1], axis=1)
    values = pairs.features[:, :-1, :columns]
    values = values - values.mean(axis=1, keepdims=True)
    lead = np.einsum("qc,qcf->f", chances, values) / len(values)
    return np.asarray(lead / values.std(axis=(0, 1)).clip(1e-6))
