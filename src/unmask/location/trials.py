"""One repeat of the protocol: who trains on which trace, and which locations are deleted."""

from dataclasses import dataclass

import numpy as np

from unmask.arrays import Bools, Floats, Ints
from unmask.errors import UnmaskError
from unmask.location.evidence import Evidence
from unmask.location.fragments import Fragments
from unmask.location.grid import Grid
from unmask.location.settings import Protocol
from unmask.location.traces import positions
from unmask.seeding import stream


@dataclass(frozen=True, eq=False)
class Trial:
    """The evaluator's view of a repeat. Attacks get only its `evidence`."""

    cohort: Fragments
    grid: Grid
    training: Ints
    """(users, training traces) rows of `cohort.points`."""
    deleted: Bools
    """(users, training traces, length)"""
    test: Ints
    """(test traces,) rows of `cohort.points`, shuffled."""
    seed: int
    repeat: int

    @property
    def owner(self) -> Ints:
        """(test traces,) the labels."""
        return self.cohort.owner[self.test]

    @property
    def training_points(self) -> Floats:
        """(users, training traces, length, 2), NaN where deleted."""
        return np.where(self.deleted[..., None], np.nan, self.cohort.points[self.training])

    @property
    def release_points(self) -> Floats:
        """(test traces, length, 2)"""
        return self.cohort.points[self.test]

    @property
    def evidence(self) -> Evidence:
        locate = self.grid.locate
        return Evidence(self.grid, locate(self.training_points), locate(self.release_points))

    def rng(self, *labels: object) -> np.random.Generator:
        return stream(self.seed, self.repeat, *labels)


def draw_trials(
    cohort: Fragments,
    grid: Grid,
    protocol: Protocol,
    seed: int,
    training_traces: int = 1,
    earliest: bool = False,
) -> list[Trial]:
    """The repeats. Each trains on random traces of each user, or on the `earliest`."""
    if cohort.counts.min() <= training_traces:
        raise UnmaskError(
            f"Some users have only {cohort.counts.min()} traces, which leaves none to test after "
            f"{training_traces} for training. Use fewer training traces."
        )
    trains = positions(cohort.counts) < training_traces
    trials = []
    for repeat in range(protocol.repeats):
        rng = stream(seed, repeat, "split")
        shuffled = np.lexsort((rng.random(len(cohort.owner)), cohort.owner))
        order = np.arange(len(shuffled)) if earliest else shuffled
        training = order[trains].reshape(cohort.users, training_traces)
        # One draw per location of the cohort, so that settings of a sweep share their deletions.
        deleted = rng.random(cohort.points.shape[:2])[training] < protocol.deletion
        test = rng.permutation(order[~trains])
        trials.append(Trial(cohort, grid, training, deleted, test, seed, repeat))
    return trials
