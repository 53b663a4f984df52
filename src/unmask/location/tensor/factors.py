"""The parameters of the pairwise interaction tensor factorization."""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Bools, Floats, Ints

# At exactly 0, a component that dies would never return.
FLOOR = 1e-16


class Factors(NamedTuple):
    """Counts a[n, i, j] are modelled as leave[n, i] + shared[i, j] + enter[n, j].

    Each term is the product of two factors of shape (rank, users) or (rank, regions).
    """

    leave_user: Floats
    leave_region: Floats
    origin: Floats
    destination: Floats
    enter_user: Floats
    enter_region: Floats

    @classmethod
    def random(cls, rank: int, users: int, regions: int, rng: np.random.Generator) -> Factors:
        sizes = (users, regions, regions, regions, users, regions)
        return cls(*(rng.random((rank, size)) for size in sizes))

    def fitted_regions(self) -> Bools:
        """(regions,) which have a parameter above the floor."""
        factors = self.leave_region, self.origin, self.destination, self.enter_region
        return np.asarray(np.max(factors, axis=(0, 1)) > FLOOR)

    def regions_by_popularity(self) -> Ints:
        """Most entered first."""
        arrivals = self.origin.sum(axis=1) @ self.destination / self.origin.shape[1]
        arrivals += self.enter_user.mean(axis=1) @ self.enter_region
        return np.argsort(-arrivals, kind="stable")

    def of_regions(self, regions: Ints) -> Factors:
        """A copy with only these regions, in this order."""
        return Factors(
            *(
                factor.copy() if name.endswith("user") else factor.take(regions, axis=1)
                for name, factor in self._asdict().items()
            )
        )

    def among(self, regions: Ints, total: int) -> Factors:
        """The inverse of `of_regions`, with the other regions at the floor."""
        floor = np.full((len(self.origin), 1), FLOOR)
        where = np.full(total, -1)
        where[regions] = np.arange(len(regions))
        return (
            Factors(*(np.hstack([factor, floor]) for factor in self))
            .of_regions(where)
            ._replace(leave_user=self.leave_user, enter_user=self.enter_user)
        )
