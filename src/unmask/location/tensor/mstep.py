"""The M-step of `tf` and of every EMTF variant: coordinate descent on the expected squared error.

The objective is sum w[n, i] a^[n, i, j]^2 - 2 sum E[a] a^ + penalty |factors|^2. Each of the three
terms of a^ meets only one two-way marginal of E[a], so no row of the tensor is ever built.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats
from unmask.compiled import kernel
from unmask.location.settings import Models
from unmask.location.tensor.factors import Factors
from unmask.location.tensor.statistics import Statistics

# At exactly 0, a component that dies would never return.
FLOOR = 1e-16

# Unsigned, since numba's test for negative indices keeps loops from being vectorised.
Indices: TypeAlias = NDArray[np.uint64]
Rows: TypeAlias = tuple[Indices, Indices, Floats]


def maximise(start: Factors, statistics: Statistics, models: Models) -> Factors:
    """Sweep from `start` until the mean relative change is under the tolerance."""
    regions = statistics.pairs.shape[0]
    # The factors of a region that no trace touches are best at the floor: leave them out.
    used = np.flatnonzero(statistics.pairs.sum(axis=0) + statistics.pairs.sum(axis=1))
    columns = [slice(None) if name.endswith("user") else used for name in Factors._fields]
    compact = Factors(*(factor[:, c].copy() for factor, c in zip(start, columns, strict=True)))
    if len(used):
        weights, departures, arrivals = (matrix[:, used] for matrix in statistics[:3])
        enough = models.tolerance * sum(factor.size for factor in start)
        statistics = Statistics(weights, departures, arrivals, statistics.pairs[used][:, used])
        _sweep(compact, statistics, regions, models, enough)
    fitted = Factors(*(np.full_like(factor, FLOOR) for factor in start))
    for factor, c, values in zip(fitted, columns, compact, strict=True):
        factor[:, c] = values
    return fitted


def _sweep(f: Factors, statistics: Statistics, regions: int, models: Models, enough: float) -> None:
    weights, weights_t = _both_ways(statistics.weights)
    arrivals, pairs = _both_ways(statistics.arrivals), _both_ways(statistics.pairs)
    by_user, by_region = statistics.weights.sum(axis=1), statistics.weights.sum(axis=0)
    starts, columns, values = weights
    departures = statistics.departures.data
    owners = np.repeat(np.arange(len(by_user)), np.diff(statistics.weights.indptr))
    leave = values * sum(u[owners] * v[columns] for u, v in zip(*f[:2], strict=True))
    # Without columns, the loops over full rows are compiled to vector instructions.
    gathered = None if _is_full(statistics.weights) else columns
    penalty = models.penalty
    for _ in range(models.sweeps):
        shared = np.dot(f.destination.sum(axis=1), f.origin)
        enter = np.dot(f.enter_region.sum(axis=1), f.enter_user)
        change, leave_by_user, leave_by_region = _fit_leave(
            *f[:2], starts, gathered, values, departures, leave, shared, enter, regions, penalty
        )
        change += _fit_term(*f[2:4], *pairs, by_region, leave_by_region, weights_t, *f[4:], penalty)
        change += _fit_term(*f[4:], *arrivals, by_user, leave_by_user, weights, *f[2:4], penalty)
        if change < enough:
            break


def _is_full(matrix: sparse.csr_array) -> bool:
    return bool(matrix.nnz == matrix.shape[0] * matrix.shape[1])


def _both_ways(matrix: sparse.csr_array) -> tuple[Rows, Rows]:
    def rows(m: sparse.csr_array) -> Rows:
        return m.indptr.astype(np.uint64), m.indices.astype(np.uint64), m.data

    return rows(matrix), rows(matrix.T.tocsr())


@kernel
def _fit_leave(
    by_user: Floats,
    by_region: Floats,
    starts: Indices,
    columns: Indices | None,
    weights: Floats,
    departures: Floats,
    leave: Floats,
    shared: Floats,
    enter: Floats,
    regions: int,
    penalty: float,
) -> tuple[float, Floats, Floats]:
    """Update the two factors of the leave term, one component at a time.

    `leave` holds weight * leave[n, i] for each entry, and is kept up to date; `shared` and `enter`
    are the other terms summed over destinations. Returns the change, and the sums of `leave`.
    """
    (rank, users), width = by_user.shape, by_region.shape[1]
    target = np.empty(len(weights))
    for n in range(users):
        first = starts[n]
        for e in range(first, starts[n + 1]):
            i = e - first if columns is None else columns[e]
            target[e] = (departures[e] - weights[e] * (shared[i] + enter[n])) / regions
    penalty /= regions
    change = 0.0
    # The step of the last region factor, which reaches `leave` on the next pass over the entries.
    step = np.zeros(width)
    slope, curvature = np.zeros(width), np.zeros(width)
    for k in range(rank):
        v = by_region[k]
        for n in range(users):
            first, last = starts[n], starts[n + 1]
            earlier, old = by_user[k - 1, n], by_user[k, n]
            gain = size = 0.0
            for e in range(first, last):
                i = e - first if columns is None else columns[e]
                leave[e] += weights[e] * earlier * step[i]
                gain += (target[e] - leave[e]) * v[i]
                size += weights[e] * v[i] * v[i]
            new = max(FLOOR, (gain + old * size) / (size + penalty))
            by_user[k, n] = new
            change += abs(new - old) / old
            for e in range(first, last):
                i = e - first if columns is None else columns[e]
                leave[e] += weights[e] * (new - old) * v[i]
                slope[i] += (target[e] - leave[e]) * new
                curvature[i] += weights[e] * new * new
        for j in range(width):
            new = max(FLOOR, (slope[j] + v[j] * curvature[j]) / (curvature[j] + penalty))
            step[j] = new - v[j]
            change += abs(step[j]) / v[j]
            v[j] = new
            slope[j] = curvature[j] = 0.0
    user_sums, region_sums = np.zeros(users), np.zeros(width)
    for n in range(users):
        first, earlier, total = starts[n], by_user[rank - 1, n], 0.0
        for e in range(first, starts[n + 1]):
            i = e - first if columns is None else columns[e]
            leave[e] += weights[e] * earlier * step[i]
            total += leave[e]
            region_sums[i] += leave[e]
        user_sums[n] = total
    return change, user_sums, region_sums


@kernel
def _fit_term(
    left: Floats,
    right: Floats,
    counts: Rows,
    counts_t: Rows,
    weight: Floats,
    leave: Floats,
    weights: Rows,
    other_left: Floats,
    other_right: Floats,
    penalty: float,
) -> float:
    """Update the shared or the enter term, left[:, row] @ right[:, destination].

    Its rows have a total `weight`. It fits what the leave term and the other term have left of
    `counts`; `weights` joins its rows to those of the other term.
    """
    rank = len(left)
    other = _product(weights, other_left)

    target = _product(counts, right)
    explained = np.dot(np.dot(right, other_right.T), other)
    for k in range(rank):
        total = 0.0
        for j in range(right.shape[1]):
            total += right[k, j]
        for row in range(left.shape[1]):
            target[k, row] -= explained[k, row] + total * leave[row]
    change = _descend(left, target, np.dot(right, right.T), weight, penalty)

    target = _product(counts_t, left)
    explained = np.dot(np.dot(left, other.T), other_right)
    weighted = np.empty(left.shape)
    for k in range(rank):
        total = 0.0
        for row in range(left.shape[1]):
            total += left[k, row] * leave[row]
            weighted[k, row] = left[k, row] * weight[row]
        for j in range(right.shape[1]):
            target[k, j] -= explained[k, j] + total
    gram = np.dot(weighted, left.T)
    return change + _descend(right, target, gram, np.ones(right.shape[1]), penalty)


@kernel
def _descend(factor: Floats, target: Floats, gram: Floats, weight: Floats, penalty: float) -> float:
    """One pass on weight x'Gx - 2 target'x + penalty x'x, for every column x of `factor`."""
    rank, size = factor.shape
    others = np.zeros(size)
    change = 0.0
    for k in range(rank):
        for other in range(rank):
            if other != k:
                overlap = gram[k, other]
                for c in range(size):
                    others[c] += overlap * factor[other, c]
        own = gram[k, k]
        for c in range(size):
            new = max(FLOOR, (target[k, c] - weight[c] * others[c]) / (weight[c] * own + penalty))
            change += abs(new - factor[k, c]) / factor[k, c]
            factor[k, c] = new
            others[c] = 0.0
    return change


@kernel
def _product(matrix: Rows, factor: Floats) -> Floats:
    """factor @ matrix.T"""
    starts, columns, values = matrix
    (rank, width), rows = factor.shape, len(starts) - 1
    if len(values) == rows * width:
        return np.dot(factor, values.reshape(rows, width).T)
    product = np.empty((rank, rows))
    # Four components at a time share the loads of an entry; past the last, it is done again.
    for k0 in range(0, rank, 4):
        k1, k2, k3 = min(k0 + 1, rank - 1), min(k0 + 2, rank - 1), min(k0 + 3, rank - 1)
        f0, f1, f2, f3 = factor[k0], factor[k1], factor[k2], factor[k3]
        for row in range(rows):
            s0 = s1 = s2 = s3 = 0.0
            for e in range(starts[row], starts[row + 1]):
                c, value = columns[e], values[e]
                s0 += value * f0[c]
                s1 += value * f1[c]
                s2 += value * f2[c]
                s3 += value * f3[c]
            product[k0, row], product[k1, row] = s0, s1
            product[k2, row], product[k3, row] = s2, s3
    return product
