"""The attacker who knows where a person went in another period.

It lists candidates through the index, describes each pair by `features`, and weighs those as
it has learnt on puzzles: traces that it holds, cut in two. It needs no labels for that.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax, softmax

from unmask.arrays import Floats, Ints
from unmask.location.linkage.alignment import align_places
from unmask.location.linkage.cells import HOUR
from unmask.location.linkage.choice import fit_softmax, meet_quotas, share_out
from unmask.location.linkage.features import Comparison, compare, learn_comparison
from unmask.location.linkage.outcomes import Shortlist
from unmask.location.linkage.population import locate
from unmask.location.linkage.puzzles import Task, puzzles
from unmask.location.linkage.sites import Singles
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
        found, chances = self._link(replace(self.task, chosen=people, points=points), rng)
        count = len(self.task.later)
        return {
            timed: Shortlist(found, share_out(logs, found, count)[:, :-1])
            for timed, logs in chances.items()
        }

    def name_people(
        self, traces: Ints, people: int, rng: np.random.Generator
    ) -> dict[bool, Shortlist]:
        """The same for the people of some released traces. The release is of so many `people`."""
        found, chances = self._link(replace(self.task, chosen=traces, by_trace=True), rng)
        known = self.task.earlier

        def assign(logs: Floats) -> Floats:
            if len(self.task.later) <= people:
                return share_out(logs, found, len(known))
            return meet_quotas(logs, found, known.lengths + FEW)

        return {timed: Shortlist(found, assign(logs)[:, :-1]) for timed, logs in chances.items()}

    def _link(self, task: Task, rng: np.random.Generator) -> tuple[Ints, dict[bool, Floats]]:
        real = compare(self.comparison, *task.sides(rng))
        solved = [
            (compare(self.comparison, *puzzle.sides(rng)), puzzle.chosen)
            for puzzle in puzzles(
                task, self.comparison.as_released if self.comparison.finest else None, rng
            )
        ]
        weights = real.prior
        if solved:
            features = np.concatenate([pairs.features for pairs, _ in solved])
            right = np.concatenate([pairs.position_of(owner) for pairs, owner in solved])
            weights = fit_softmax(features, right, real.prior)
            weights[len(real.columns)] = 0
            # A column that the release has garbled no longer agrees with the places.
            columns = list(range(len(real.columns)))
            agreed = [_agreement(side, weights, columns) for side in (real.features, features)]
            weights[columns] *= (agreed[0] / agreed[1].clip(1e-9)).clip(0, 1)
        untimed = weights.copy()
        untimed[[at for at, name in enumerate(real.columns) if name == CLOCK]] = 0
        return real.candidates, {
            timed: log_softmax(_scores(real.features, chosen), axis=1)
            for timed, chosen in {False: untimed, True: weights}.items()
        }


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


def _scores(features: Singles, weights: Floats) -> Floats:
    # Single precision must not settle a tie.
    return np.asarray(features @ weights.astype(np.float32), float).round(4)


def _agreement(features: Singles, weights: Floats, columns: list[int]) -> Floats:
    """How far each column favours the candidates that the places favour."""
    places = weights.copy()
    places[columns] = 0
    chances = softmax(_scores(features, places)[:, :-1], axis=1)
    lead = chances - chances.mean()
    return np.asarray(np.einsum("qc,qcf->f", lead, features[:, :-1, columns]) / len(features))
