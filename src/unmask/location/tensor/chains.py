"""Transition matrices in factorised form."""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.attacks import POWER_STEPS
from unmask.location.tensor.factors import Factors

SMOOTHING = 1e-8


class Chains(NamedTuple):
    """P[c, i, j] = scale[c, i] * (origin[:, i] @ destination[:, j] + leave[c, i] + enter[c, j])

    `origin` and `destination` are (rank, regions), the others (chains, regions). So each matrix
    has rank + 2 components: the shared ones, then that of `leave`, then that of `enter`.
    A column may stand for several alike regions, and then holds the values of each.
    """

    origin: Floats
    destination: Floats
    leave: Floats
    enter: Floats
    scale: Floats
    sizes: Floats
    """(regions,) how many regions each column stands for."""

    @classmethod
    def of(cls, factors: Factors, users: Ints, sizes: Floats) -> Chains:
        leave = factors.leave_user[:, users].T @ factors.leave_region
        leave += SMOOTHING
        enter = factors.enter_user[:, users].T @ factors.enter_region
        totals = leave * sizes.sum()
        totals += factors.destination @ sizes @ factors.origin
        totals += (enter @ sizes)[:, None]
        scale = np.reciprocal(totals, totals)
        return cls(factors.origin, factors.destination, leave, enter, scale, sizes)

    def factors(self, chain: int) -> tuple[Floats, Floats]:
        ones = np.ones(self.scale.shape[1])
        left = np.vstack([self.origin, self.leave[chain], ones]) * self.scale[chain]
        return left.T, np.vstack([self.destination, ones, self.enter[chain]])

    def entries(self, origins: Ints, destinations: Ints) -> Floats:
        """(pairs, chains)"""
        entries = self.leave.T.copy()[origins]
        entries += self.enter.T.copy()[destinations]
        shared = np.einsum("ke,ke->e", self.origin[:, origins], self.destination[:, destinations])
        entries += shared[:, None]
        entries *= self.scale.T.copy()[origins]
        return entries

    def ends(self) -> tuple[Floats, Floats]:
        """(components, regions) twice: the factors of a move, with ones for a chain's own."""
        ones = np.ones((2, len(self.sizes)))
        return np.concatenate([self.origin, ones]), np.concatenate([self.destination, ones])

    def cores(self) -> Floats:
        """[chain, l, k] the weight of a step from component k to l, through any region."""
        left, right = self.ends()
        right *= self.sizes
        cores = self.scale @ (left[:, None] * right).reshape(-1, len(self.sizes)).T
        cores = cores.reshape(-1, len(left), len(left))
        scaled_leave, entered = self.scale * self.leave, self.enter * self.sizes
        cores[:, -2] = scaled_leave @ right.T
        cores[:, :, -1] = (self.scale * entered) @ left.T
        cores[:, -2, -1] = np.vecdot(scaled_leave, entered)
        return cores

    def settled(self, cores: Floats) -> Floats:
        """(chains, components) weights of the last of POWER_STEPS steps from uniform."""
        # The `leave` component spreads evenly over the regions, as the start does.
        weights = cores[:, :, -2] / self.sizes.sum()
        for _ in range(POWER_STEPS - 1):
            weights = np.matvec(cores, weights)
        return weights

    def stationary(self) -> Floats:
        """(chains, regions)"""
        weights = self.settled(self.cores())
        return weights[:, :-1] @ self.ends()[1][:-1] + weights[:, -1:] * self.enter


def average_chain(factors: Factors, blocks: list[Ints], sizes: Floats) -> Chains:
    """The mean matrix of the users in `blocks`, as one chain of twice the rank."""
    scale, leave = np.zeros((2, 1, factors.origin.shape[1]))
    enter = np.zeros_like(factors.enter_region)
    for users in blocks:
        chains = Chains.of(factors, users, sizes)
        scale += chains.scale.sum(axis=0)
        leave += (chains.scale * chains.leave).sum(axis=0)
        enter += factors.enter_user[:, users] @ chains.scale
    return Chains(
        np.vstack([factors.origin * scale, enter]),
        np.vstack([factors.destination, factors.enter_region]),
        leave,
        np.zeros_like(leave),
        np.full_like(leave, 1 / sum(map(len, blocks))),
        sizes,
    )
