"""The two things that a method can return, and the Bayesian attack that links them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.evidence import Evidence

PROBABILITY_FLOOR = 1e-8
POWER_STEPS = 30


class Attack(ABC):
    """Scores for (released trace, user) pairs, asked for in blocks. Higher is more likely."""

    @abstractmethod
    def scores(self, traces: Ints, users: slice) -> Floats:
        """(traces, users), on a log scale, for some rows of the release and a range of users."""


class Profiles(ABC):
    """One Markov chain over the regions for each user, learnt from the training traces."""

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
        release = self.evidence.release[traces]
        regions = self.evidence.grid.regions
        pairs, column = np.unique(release[:, :-1] * regions + release[:, 1:], return_inverse=True)
        table = np.vstack(
            [
                self.profiles.initial(users).T,
                self.profiles.transitions(pairs // regions, pairs % regions, users),
            ]
        )
        np.log(np.maximum(table, PROBABILITY_FLOOR, out=table), out=table)
        terms = np.column_stack([release[:, 0], regions + column.reshape(len(release), -1)])
        starts = np.arange(0, terms.size + 1, terms.shape[1])
        picks = sparse.csr_array(
            (np.ones(terms.size), terms.ravel(), starts), shape=(len(terms), len(table))
        )
        return np.asarray(picks @ table)
