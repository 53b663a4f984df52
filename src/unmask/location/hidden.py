"""A user's chain as a hidden Markov model, whose outputs are the reports of a defence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.attacks import PROBABILITY_FLOOR, Profiles
from unmask.location.grid import MISSING

# Beside the floor of every transition, a chance this small changes no score.
NEGLIGIBLE = 1e-6 * PROBABILITY_FLOOR


def report_likelihoods(reports: Ints, emission: Floats | None, regions: int) -> tuple[Floats, Ints]:
    """(symbols, regions) chances of each distinct report, and the symbol of each of `reports`."""
    distinct, symbols = np.unique(reports, return_inverse=True)
    if emission is None:
        likelihoods = (distinct[:, None] == np.arange(regions)).astype(np.float64)
    else:
        likelihoods = np.ascontiguousarray(emission.T[distinct])
    likelihoods[distinct == MISSING] = 1
    return likelihoods, symbols.reshape(reports.shape)


class HiddenChain(NamedTuple):
    """A profile's factors, with two more components.

    Component 0 adds PROBABILITY_FLOOR to every transition, which keeps the rank low and differs
    from a clean score's floor by a factor of 2 at most. Its column of `left` is all ones, so it
    also holds a state's total. The last component is the start, and leads to the first location.
    """

    left: Floats
    """(regions, components)"""
    right: Floats
    """(components, regions)"""

    @classmethod
    def each(cls, profiles: Profiles, users: slice) -> Iterator[HiddenChain]:
        for user, initial in enumerate(profiles.initial(users), users.start):
            left, right = profiles.factors(user)
            ones = np.ones(len(left))
            yield cls(
                np.column_stack([ones, left, 0 * ones]),
                np.vstack([PROBABILITY_FLOOR * ones, right, initial.clip(PROBABILITY_FLOOR)]),
            )

    def forward(self, likelihoods: Floats, symbols: Ints) -> Iterator[tuple[Floats, Floats]]:
        """For each slot of (traces, length) symbols, given the reports before it: the chance of
        each region and its report (traces, regions), and that of its report (traces,)."""
        predicted = self.right[-1]
        for slot in symbols.T:
            joint = likelihoods[slot]
            joint *= predicted
            state = joint @ self.left
            yield joint, state[:, 0]
            predicted = (state / state[:, :1]) @ self.right

    def posteriors(self, likelihoods: Floats, symbols: Ints) -> Floats:
        """(traces, length, regions) chances of the true locations, by forward-backward."""
        joints = np.array([joint for joint, _ in self.forward(likelihoods, symbols)])
        later = np.ones(joints.shape[1:])
        for slot in range(len(joints) - 1, 0, -1):
            state = (likelihoods[symbols[:, slot]] * later) @ self.right.T
            later = (state / state.max(axis=1, keepdims=True)) @ self.left.T
            joints[slot - 1] *= later
        joints /= joints.sum(axis=2, keepdims=True)
        return joints.swapaxes(0, 1)
