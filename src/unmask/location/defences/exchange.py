"""Tighten groups by exchanging members between neighbours, as k-medians would at fixed sizes."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine

ROUNDS, NEIGHBOURS = 4, 12
# Neighbours are sought along so many random directions at most: a tree is of no use for more.
DIRECTIONS = 12


def tightened(
    values: Floats, group: Ints, person: Ints, people: int, rng: np.random.Generator
) -> Ints:
    """A new group for each row of `values`. Nobody comes to hold more than one in `people`."""
    names, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    members, offsets = np.argsort(group, kind="stable"), np.r_[0, np.cumsum(sizes)]
    directions = np.linalg.qr(rng.normal(size=(values.shape[1], DIRECTIONS))).Q
    work = np.empty(len(group)), np.zeros((2, person.max() + 1), np.int64)
    # Rows move with their members, so that each group's lie side by side in memory.
    values, person, group = values.take(members, axis=0), person[members], group[members]
    for _ in range(ROUNDS if len(names) > 1 else 0):
        middles = np.array(pd.DataFrame(values, copy=False).groupby(group).median(), order="C")
        tree = KDTree(middles @ directions)
        near = tree.query(tree.data, min(NEIGHBOURS + 1, len(names)), eps=1)[1]
        _exchange(values, middles, near, members, offsets, person, sizes // people, *work)
    found = np.empty_like(names, shape=len(group))
    found[members] = names[group]
    return found


@kernel
def _exchange(
    values: Floats,
    middles: Floats,
    near: Ints,
    members: Ints,
    offsets: Ints,
    person: Ints,
    most: Ints,
    gain: Floats,
    held: Ints,
) -> None:
    """Each pair of `near` groups exchanges `members` while that brings them nearer to `middles`.

    `values` and `person` are in the order of `members`, and are exchanged with them.
    `held` (2, persons) counts each person's members on either side, which stay within `most`.
    """
    for a in range(len(near)):
        for b in near[a]:
            if a == b:
                continue
            for side, own, other in ((0, a, b), (1, b, a)):
                for row in range(np.uint64(offsets[own]), np.uint64(offsets[own + 1])):
                    here = there = 0.0
                    for axis in range(values.shape[1]):
                        here += (values[row, axis] - middles[own, axis]) ** 2
                        there += (values[row, axis] - middles[other, axis]) ** 2
                    gain[row] = np.sqrt(here) - np.sqrt(there)
                    held[side, person[row]] += 1
            while True:
                i = _keenest(offsets[a], offsets[a + 1], gain, person, held[1], most[b])
                j = _keenest(offsets[b], offsets[b + 1], gain, person, held[0], most[a])
                if min(i, j) < 0 or gain[i] + gain[j] < 1e-9:
                    break
                members[i], members[j] = members[j], members[i]
                person[i], person[j] = person[j], person[i]
                gain[i], gain[j] = -gain[j], -gain[i]
                for axis in range(values.shape[1]):
                    values[i, axis], values[j, axis] = values[j, axis], values[i, axis]
                for side, row in ((0, i), (1, j)):
                    held[side, person[row]] += 1
                    held[1 - side, person[row]] -= 1
            for side, own in ((0, a), (1, b)):
                for row in range(np.uint64(offsets[own]), np.uint64(offsets[own + 1])):
                    held[side, person[row]] = 0


@subroutine
def _keenest(start: int, stop: int, gain: Floats, person: Ints, held: Ints, most: int) -> int:
    """The slot of the member who gains most, of those whom the other group has room for; or -1."""
    best, highest = -1, -1e300
    for row in range(start, stop):
        if gain[row] > highest and held[person[row]] < most:
            best, highest = row, gain[row]
    return best
