"""Transition matrices in factorised form."""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.attacks import POWER_STEPS
from unmask.location.tensor.factors import Factors

SMOOTHING = 1e-8


class Chains(NamedTuple):
    """P[c, i, j] = scale[c, i] * (origin[:, i] @ destination[:, j] + leave[c, i] + enter[c, j])

    `origin` and `destination` are (rank, regions), the others (chains, regions). So each matrix
    has rank + 2 components: the shared ones, then that of `leave`, then that of `enter`.
    """

    origin: Floats
    destination: Floats
    leave: Floats
    enter: Floats
    scale: Floats

    @classmethod
    def of(cls, factors: Factors, users: Ints) -> "Chains":
        leave = factors.leave_user[:, users].T @ factors.leave_region
        leave += SMOOTHING
        enter = factors.enter_user[:, users].T @ factors.enter_region
        totals = leave * leave.shape[1]
        totals += factors.destination.sum(axis=1) @ factors.origin
        totals += enter.sum(axis=1, keepdims=True)
        return cls(factors.origin, factors.destination, leave, enter, np.reciprocal(totals, totals))

    def factors(self, chain: int) -> tuple[Floats, Floats]:
        ones = np.ones(self.scale.shape[1])
        left = np.vstack([self.origin, self.leave[chain], ones]) * self.scale[chain]
        return left.T, np.vstack([self.destination, ones, self.enter[chain]])

    def entries(self, origins: Ints, destinations: Ints) -> Floats:
        """(pairs, chains)"""
        shared = np.einsum("ke,ke->e", self.origin[:, origins], self.destination[:, destinations])
        entries = self.leave.T.copy()[origins]
        entries += self.enter.T.copy()[destinations]
        entries += shared[:, None]
        entries *= self.scale.T.copy()[origins]
        return entries

    def stationary(self) -> Floats:
        """(chains, regions) after POWER_STEPS steps from uniform, taken between components."""
        rank, regions = self.origin.shape
        ones = np.ones(regions)
        left, right = np.vstack([self.origin, ones]), np.vstack([self.destination, ones])
        scaled_leave, scaled_enter = self.scale * self.leave, self.scale * self.enter
        # core[k, l, c] = sum over i of (right factor)[k, i] * (left factor)[i, l].
        core = np.empty((rank + 2, rank + 2, len(self.scale)))
        fixed = np.r_[:rank, rank + 1]
        products = (right[:, None] * left).reshape(-1, regions) @ self.scale.T
        core[:-1, fixed] = products.reshape(rank + 1, rank + 1, -1)
        core[:-1, rank] = right @ scaled_leave.T
        core[-1, fixed] = left @ scaled_enter.T
        core[-1, rank] = np.einsum("ci,ci->c", scaled_leave, self.enter)
        # The right factor of the `leave` component is constant, as the uniform start is.
        weights = _power(core[rank] / regions, core, POWER_STEPS - 1)
        stationary = weights[:-1].T @ right
        stationary += np.multiply(weights[-1, :, None], self.enter, out=scaled_enter)
        return np.asarray(stationary)


def average_chain(factors: Factors, blocks: list[Ints]) -> Chains:
    """The mean matrix of the users in `blocks`, as one chain of twice the rank."""
    scale, leave = np.zeros((2, 1, factors.origin.shape[1]))
    enter = np.zeros_like(factors.enter_region)
    for users in blocks:
        chains = Chains.of(factors, users)
        scale += chains.scale.sum(axis=0)
        leave += (chains.scale * chains.leave).sum(axis=0)
        enter += factors.enter_user[:, users] @ chains.scale
    return Chains(
        np.vstack([factors.origin * scale, enter]),
        np.vstack([factors.destination, factors.enter_region]),
        leave,
        np.zeros_like(leave),
        np.full_like(leave, 1 / sum(map(len, blocks))),
    )


@kernel
def _power(weights: Floats, core: Floats, steps: int) -> Floats:
    components, chains = weights.shape
    for _ in range(steps):
        following = np.zeros((components, chains))
        for target in range(components):
            for source in range(components):
                for chain in range(chains):
                    following[target, chain] += weights[source, chain] * core[source, target, chain]
        weights = following
    return weights
