"""Profiles under which a user's locations are independent of each other."""

from dataclasses import dataclass

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.attacks import Profiles


@dataclass(frozen=True, eq=False)
class IndependentProfiles(Profiles):
    shares: Floats
    """(users, regions), each row summing to 1."""
    memoryless = True

    def factors(self, user: int) -> tuple[Floats, Floats]:
        return np.ones((self.shares.shape[1], 1)), self.shares[user, None]

    def initial(self, users: slice) -> Floats:
        return self.shares[users]

    def transitions(self, origins: Ints, destinations: Ints, users: slice) -> Floats:
        return np.ascontiguousarray(self.shares[users].T)[destinations]
