"""Transition matrices in factorised form."""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.attacks import POWER_STEPS
from unmask.location.tensor.factors import Factors

SMOOTHING = 1e-8
TILE = 64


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
        shared = np.einsum("ke,ke->e", self.origin[:, origins], self.destination[:, destinations])
        own = (np.ascontiguousarray(array.T) for array in (self.leave, self.enter, self.scale))
        return _entries(origins, destinations, shared, *own)

    def cores(self) -> Floats:
        """[k, l, chain] the weight of a step from component k to l, through any region."""
        rank, regions = self.origin.shape
        ones = np.ones(regions)
        left, right = np.vstack([self.origin, ones]), np.vstack([self.destination, ones])
        right *= self.sizes
        scaled_leave, scaled_enter = self.scale * self.leave, self.scale * self.enter
        scaled_enter *= self.sizes
        cores = np.empty((rank + 2, rank + 2, len(self.scale)))
        fixed = np.r_[:rank, rank + 1]
        products = (right[:, None] * left).reshape(-1, regions) @ self.scale.T
        cores[:-1, fixed] = products.reshape(rank + 1, rank + 1, -1)
        cores[:-1, rank] = right @ scaled_leave.T
        cores[-1, fixed] = left @ scaled_enter.T
        cores[-1, rank] = np.einsum("ci,ci->c", scaled_enter, self.leave)
        return cores

    def settled(self, cores: Floats) -> Floats:
        """(components, chains) weights of the last of POWER_STEPS steps from uniform."""
        # The `leave` component spreads evenly over the regions, as the start does.
        return np.asarray(_power(cores, POWER_STEPS) / self.sizes.sum())

    def stationary(self) -> Floats:
        """(chains, regions)"""
        weights = self.settled(self.cores())
        stationary = weights[:-1].T @ np.vstack([self.destination, np.ones(self.enter.shape[1])])
        stationary += weights[-1, :, None] * self.enter
        return np.asarray(stationary)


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


@kernel
def _entries(
    origins: Ints, destinations: Ints, shared: Floats, leave: Floats, enter: Floats, scale: Floats
) -> Floats:
    entries = np.empty((len(origins), leave.shape[1]))
    for pair in range(len(origins)):
        i, j, common = origins[pair], destinations[pair], shared[pair]
        for chain in range(leave.shape[1]):
            entries[pair, chain] = scale[i, chain] * (common + leave[i, chain] + enter[j, chain])
    return entries


@kernel
def _power(cores: Floats, steps: int) -> Floats:
    """Steps from the `leave` component, for TILE chains at a time, which stay in the cache."""
    components, _, chains = cores.shape
    result = np.empty((components, chains))
    # Padded to whole vectors, and to whole groups of three sources.
    sources = (components + 2) // 3 * 3
    tile = np.zeros((components, sources, TILE))
    weights = np.zeros((2, sources, TILE))
    lanes = tile.shape[2]
    for first in range(0, chains, TILE):
        size = min(TILE, chains - first)
        for k in range(components):
            for target in range(components):
                row = cores[k, target, first : first + size]
                for c in range(size):
                    tile[target, k, c] = row[c]
        weights[0] = 0.0
        weights[0, components - 2] = 1.0
        for step in range(steps):
            now, then = weights[step % 2], weights[1 - step % 2]
            for target in range(components):
                core = tile[target]
                for c in range(lanes):
                    then[target, c] = 0.0
                for k in range(0, sources, 3):
                    for c in range(lanes):
                        then[target, c] += (
                            now[k, c] * core[k, c]
                            + now[k + 1, c] * core[k + 1, c]
                            + now[k + 2, c] * core[k + 2, c]
                        )
        for k in range(components):
            for c in range(size):
                result[k, first + c] = weights[steps % 2, k, c]
    return result
