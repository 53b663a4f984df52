"""Profiles that are sparse counts plus a constant in each row."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.attacks import POWER_STEPS, Profiles


@dataclass(frozen=True, eq=False)
class CountedProfiles(Profiles):
    """What a row's counted shares leave of 1 is spread evenly over the regions."""

    shares: sparse.csr_array
    """(users, regions * regions) with transition i -> j in column i * regions + j."""
    regions: int

    @classmethod
    def of(
        cls, user: Ints, origin: Ints, destination: Ints, share: Floats, users: int, regions: int
    ) -> CountedProfiles:
        where = user, origin * regions + destination
        if 8 * len(share) > (cells := users * regions**2):
            # Faster than sorting, unless the entries are few.
            dense = np.bincount(user * regions**2 + where[1], share, cells)
            return cls(sparse.csr_array(dense.reshape(users, -1)), regions)
        return cls(sparse.csr_array((share, where), shape=(users, regions**2)), regions)

    def factors(self, user: int) -> tuple[Floats, Floats]:
        own = slice(*self.shares.indptr[user : user + 2])
        origins, destinations = np.divmod(self.shares.indices[own], self.regions)
        rows, row = np.unique(origins, return_inverse=True)
        left, right = (
            np.zeros((self.regions, len(rows) + 1)),
            np.zeros((len(rows) + 1, self.regions)),
        )
        left[rows, np.arange(len(rows))] = right[-1] = 1
        right[row, destinations] = self.shares.data[own]
        left[:, -1] = (1 - np.bincount(origins, self.shares.data[own], self.regions)).clip(0)
        left[:, -1] /= self.regions
        return left, right

    def initial(self, users: slice) -> Floats:
        counted, rest = self._matrices(users)
        step = counted.T
        belief = np.full(rest.shape, 1 / self.regions)
        for _ in range(POWER_STEPS):
            spread = np.einsum("ui,ui->u", belief, rest)
            belief = (step @ belief.ravel()).reshape(rest.shape) + spread[:, None]
        return belief

    def transitions(self, origins: Ints, destinations: Ints, users: slice) -> Floats:
        counted = self.shares[users][:, origins * self.regions + destinations]
        return np.asarray(self._matrices(users)[1].T[origins] + counted.T.toarray())

    def _matrices(self, users: slice) -> tuple[sparse.csr_array, Floats]:
        """The users' shares as one block-diagonal matrix, and (users, regions) row constants."""
        block = self.shares[users]
        size = block.shape[0] * self.regions
        offset = np.repeat(np.arange(0, size, self.regions), np.diff(block.indptr))
        origins = block.indices // self.regions
        # Columns ascend within a user, so the entries are already in the order of the new rows.
        starts = (offset + origins).searchsorted(np.arange(size + 1))
        destinations = offset + (block.indices - origins * self.regions)
        counted = sparse.csr_array((block.data, destinations, starts), shape=(size, size))
        rest = (1 - counted.sum(axis=1)).clip(0) / self.regions
        return counted, rest.reshape(-1, self.regions)
