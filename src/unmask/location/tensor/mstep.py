"""The M-step of `tf` and of every EMTF variant: coordinate descent on the expected squared error.

The objective is sum w[n, i] a^[n, i, j]^2 - 2 sum E[a] a^ + penalty |factors|^2. Each of the three
terms of a^ meets only one two-way marginal of E[a], so no row of the tensor is ever built.

From a random start, plain descent creeps along the objective's valleys. Two changes, neither of
which can raise the objective, get further in 25 sweeps than it does in 200: every step is
over-relaxed, and the two factors of a component are rescaled to equal norms.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.settings import Models
from unmask.location.tensor.factors import FLOOR, Factors
from unmask.location.tensor.leave import fit_leave
from unmask.location.tensor.products import Rows
from unmask.location.tensor.statistics import Statistics

# A step goes this many times the way to its coordinate's minimum; any factor under 2 descends.
RELAXATION = 1.8
# The leave term is small and dear. It is updated, and the norms balanced, once in so many sweeps.
FULL_SWEEP_EVERY = 6
# Columns of a factor that are updated together, and stay in the cache.
TILE = 256


class Term(NamedTuple):
    """The shared or the enter term, left[:, row] @ right[:, destination], and what it fits."""

    left: Floats
    right: Floats
    row_sizes: Floats
    counts: Rows
    """(rows, destinations)"""
    counts_by_destination: Rows
    weights: Rows
    """(rows, rows of the other term)"""
    weight: Floats
    """(rows,) the sums of `weights`."""


def maximise(
    start: Factors, statistics: Statistics, models: Models, sizes: Floats | None = None
) -> Factors:
    """Sweep from `start` until the mean relative change is under the tolerance.

    A column may stand for `sizes` alike regions: its factors are those of each, and its statistics
    the sums over them.
    """
    weights, departures, arrivals, pairs = statistics
    (rank, users), width = start.leave_user.shape, pairs.shape[0]
    sizes = np.ones(width) if sizes is None else sizes
    regions, penalty = sizes.sum(), models.penalty
    enough = models.tolerance * rank * (2 * users + 4 * regions)
    # The factors of a region that no trace touches are best at the floor: leave them out.
    used = np.flatnonzero(np.diff(pairs.indptr) + np.bincount(pairs.indices, minlength=width))
    if not len(used):
        return Factors(*(np.full_like(factor, FLOOR) for factor in start))
    f, sizes, everyone, each = start.of_regions(used), sizes[used], np.arange(users), np.ones(users)

    def both_ways(matrix: sparse.csr_array, rows: Ints) -> tuple[Rows, Rows]:
        return Rows.of(matrix, rows, used), Rows.of(matrix.T.tocsr(), used, rows)

    by_user, by_region = both_ways(weights, everyone)
    shared = Term(*f[2:4], sizes, *both_ways(pairs, used), by_region, (each @ weights)[used])
    enter = Term(*f[4:], each, *both_ways(arrivals, everyone), by_user, weights @ np.ones(width))
    for sweep in range(models.sweeps):
        # Far from a minimum, an over-relaxed step would send every factor to the floor.
        relaxation = RELAXATION if 0 < sweep < models.sweeps - 1 else 1.0
        # Only a full sweep can end the descent.
        change = np.inf
        if sweep % FULL_SWEEP_EVERY == 0:
            for left, right, row_sizes in (*f[:2], each), shared[:3], enter[:3]:
                _balance(left, right, row_sizes, sizes)
            change, left_by_user, left_by_region = fit_leave(
                f, by_user, departures.data, sizes, regions, penalty, relaxation
            )
        change += _fit_term(shared, enter, left_by_region, sizes, penalty, relaxation)
        change += _fit_term(enter, shared, left_by_user, sizes, penalty, relaxation)
        if change < enough:
            break
    return f.among(used, width)


def _balance(left: Floats, right: Floats, row_sizes: Floats, sizes: Floats) -> None:
    """Of all the factors with the same product, those of equal norm have the least penalty."""
    scale = ((left**2 @ row_sizes) / (right**2 @ sizes))[:, None] ** 0.25
    for factor, by in (left, 1 / scale), (right, scale):
        # What lies at the floor stands for 0, and stays there.
        np.maximum(factor * by * (factor > FLOOR), FLOOR, out=factor)


def _fit_term(
    term: Term, other: Term, leave: Floats, sizes: Floats, penalty: float, relaxation: float
) -> float:
    """Update both factors of `term`, to fit what the leave term and the other have left over."""
    left, right = term.left, term.right
    # The leave term is one more component of the other term, equal in every destination.
    rest_left = np.concatenate([term.weights.times(other.left), leave[None]])
    rest_right = np.concatenate([other.right, np.ones((1, len(sizes)))])
    rest_right *= sizes

    target = term.counts.times(right)
    target -= right @ rest_right.T @ rest_left
    gram = (right * sizes) @ right.T
    change = _descend(left, target, gram, term.weight, term.row_sizes, penalty, relaxation)

    target = term.counts_by_destination.times(left)
    target -= left @ rest_left.T @ rest_right
    gram = (left * term.weight) @ left.T
    return change + _descend(right, target, gram, sizes, sizes, penalty, relaxation)


@kernel
def _descend(
    factor: Floats,
    target: Floats,
    gram: Floats,
    weight: Floats,
    sizes: Floats,
    penalty: float,
    relaxation: float,
) -> float:
    """One pass on weight x'Gx - 2 target'x + size penalty x'x, for every column x of `factor`.

    Returns the sum of the relative changes, and overwrites `target`.
    """
    rank, size = factor.shape
    change = 0.0
    for first in range(0, size, TILE):
        tile = range(np.uint64(first), np.uint64(min(first + TILE, size)))
        for k in range(rank):
            # Four components to a pass; past the last, it is read again with no overlap.
            for a in range(0, rank, 4):
                b, c, d = min(a + 1, rank - 1), min(a + 2, rank - 1), min(a + 3, rank - 1)
                ga, gb = gram[k, a], gram[k, b] * (b - a)
                gc, gd = gram[k, c] * (c - b), gram[k, d] * (d - c)
                for x in tile:
                    target[k, x] -= weight[x] * (
                        ga * factor[a, x]
                        + gb * factor[b, x]
                        + gc * factor[c, x]
                        + gd * factor[d, x]
                    )
            own = gram[k, k]
            for x in tile:
                old, pull = factor[k, x], penalty * sizes[x]
                step = (target[k, x] - pull * old) / (weight[x] * own + pull)
                factor[k, x] = new = max(FLOOR, old + relaxation * step)
                change += sizes[x] * abs(new - old) / old
    return change
