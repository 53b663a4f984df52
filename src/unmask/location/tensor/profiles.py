"""The profiles that a set of factors stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unmask.arrays import Bools, Floats, Ints
from unmask.location.attacks import Profiles
from unmask.location.tensor.chains import Chains, average_chain
from unmask.location.tensor.classes import Classes
from unmask.location.tensor.factors import Factors

# Entries of a (users, regions) array that are worked on at once; these stay in the cache.
BLOCK_ENTRIES = 1 << 17


@dataclass(frozen=True, eq=False)
class TensorProfiles(Profiles):
    parameters: Factors
    observed: Bools
    """(users,) who has an observed row. The others get the average matrix of these."""
    previous: TensorProfiles | None = None
    """The profiles of the EM cycle before."""
    classes: Classes | None = None
    """If given, the parameters have a column for each of these, and not for each region."""
    precision = np.float32

    @property
    def regions(self) -> int:
        return int(self.parameters.origin.shape[1])

    @cached_property
    def sizes(self) -> Floats:
        return self.classes.sizes if self.classes else np.ones(self.regions)

    def merged(self, classes: Classes) -> TensorProfiles:
        """The same chains, for an E-step. The regions of a class must have equal parameters."""
        return TensorProfiles(
            self.parameters.of_regions(classes.representatives), self.observed, classes=classes
        )

    def history(self) -> list[TensorProfiles]:
        """The profiles after 0, 1, ... EM cycles, up to these."""
        return [*(self.previous.history() if self.previous else []), self]

    def blocks(self, users: Ints) -> Iterator[tuple[Chains, Ints, Ints]]:
        """Chains, the positions in `users` that they serve, and the chain of each position."""
        for own in self._split(np.flatnonzero(self.observed[users])):
            yield Chains.of(self.parameters, users[own], self.sizes), own, np.arange(len(own))
        for others in self._split(np.flatnonzero(~self.observed[users])):
            yield self._average, others, np.zeros_like(others)

    def factors(self, user: int) -> tuple[Floats, Floats]:
        if not self.observed[user]:
            return self._average.factors(0)
        return Chains.of(self.parameters, np.array([user]), self.sizes).factors(0)

    def initial(self, users: slice) -> Floats:
        initial = np.empty((users.stop - users.start, self.regions))
        for chains, served, _ in self.blocks(np.arange(users.start, users.stop)):
            initial[served] = chains.stationary()
        return initial

    def transitions(self, origins: Ints, destinations: Ints, users: slice) -> Floats:
        members = np.arange(users.start, users.stop)
        entries = Chains.of(self.parameters, members, self.sizes).entries(origins, destinations)
        if not self.observed[members].all():
            entries[:, ~self.observed[members]] = self._average.entries(origins, destinations)
        return entries

    @cached_property
    def _average(self) -> Chains:
        # With no observed row at all, every user's matrix is uniform, and so is their mean.
        users = np.flatnonzero(self.observed) if self.observed.any() else np.arange(1)
        return average_chain(self.parameters, self._split(users), self.sizes)

    def _split(self, users: Ints) -> list[Ints]:
        size = max(64, BLOCK_ENTRIES // self.regions)
        return [users[first : first + size] for first in range(0, len(users), size)]
