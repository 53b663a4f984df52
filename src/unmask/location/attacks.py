"""Profiles of users, and the Bayesian attack that scores traces under them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.evidence import Evidence
from unmask.location.row_sums import add_row_sums
from unmask.location.smoothing import count_visits
from unmask.scoring.attack import Attack

PROBABILITY_FLOOR = 1e-8
POWER_STEPS = 30


class Profiles(ABC):
    """One Markov chain over the regions for each user, learnt from the training traces."""

    memoryless = False
    """Whether every row of a matrix is the same."""
    precision: type[np.floating] = np.float64
    """For scoring noisy traces. Single is faster, but keeps only the ties of equal chains."""

    @abstractmethod
    def factors(self, user: int) -> tuple[Floats, Floats]:
        """(regions, r) and (r, regions), non-negative; their product is the transition matrix."""

    def initial(self, users: slice) -> Floats:
        """(users, regions) stationary distributions: POWER_STEPS steps from uniform."""
        distributions = []
        for user in range(users.start, users.stop):
            left, right = self.factors(user)
            core = np.linalg.matrix_power(right @ left, POWER_STEPS - 1)
            distributions.append(left.mean(axis=0) @ core @ right)
        return np.array(distributions)

    def transitions(self, origins: Ints, destinations: Ints, users: slice) -> Floats:
        """(pairs, users) entries of the transition matrices, in a new array."""
        factors = map(self.factors, range(users.start, users.stop))
        return np.column_stack(
            [
                np.einsum("ek,ke->e", left[origins], right[:, destinations])
                for left, right in factors
            ]
        )


@dataclass(frozen=True, eq=False)
class BayesianAttack(Attack):
    """Score a trace by its log-likelihood under each user's chain."""

    profiles: Profiles
    evidence: Evidence

    def scores(self, traces: Ints, users: slice) -> Floats:
        everything = np.array_equal(traces, np.arange(len(self.evidence.release)))
        starts, moves, origins, destinations = (
            self._all_terms if everything else self._terms(traces)
        )
        scores = np.zeros((len(traces), users.stop - users.start))
        for terms, chances in (
            (starts, self.profiles.initial(users).T.copy()),
            (moves, self.profiles.transitions(origins, destinations, users)),
        ):
            np.maximum(chances, PROBABILITY_FLOOR, out=chances)
            add_row_sums(terms, np.log(chances, out=chances), scores)
        return scores

    @cached_property
    def _all_terms(self) -> tuple[sparse.csr_array, sparse.csr_array, Ints, Ints]:
        return self._terms(slice(None))

    def _terms(self, traces: Ints | slice) -> tuple[sparse.csr_array, sparse.csr_array, Ints, Ints]:
        """Counts of each trace's first region and of its distinct moves, and those moves."""
        release, regions = self.evidence.release[traces], self.evidence.grid.regions
        origins = 0 if self.profiles.memoryless else release[:, :-1]
        pairs, column = np.unique(origins * regions + release[:, 1:], return_inverse=True)
        moves = count_visits(column.reshape(len(release), -1), len(pairs))
        return count_visits(release[:, :1], regions), moves, pairs // regions, pairs % regions
