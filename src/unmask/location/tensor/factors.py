"""The parameters of the pairwise interaction tensor factorization."""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats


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
    def random(cls, rank: int, users: int, regions: int, rng: np.random.Generator) -> "Factors":
        sizes = (users, regions, regions, regions, users, regions)
        return cls(*(rng.random((rank, size)) for size in sizes))
