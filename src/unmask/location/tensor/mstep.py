"""The M-step of `tf` and of every EMTF variant: coordinate descent on the expected squared error.

The objective is sum w[n, i] a^[n, i, j]^2 - 2 sum E[a] a^ + penalty |factors|^2. Each of the three
terms of a^ meets only one two-way marginal of E[a], so no row of the tensor is ever built.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats
from unmask.compiled import kernel
from unmask.location.settings import Models
from unmask.location.tensor.factors import FLOOR, Factors
from unmask.location.tensor.statistics import Statistics

LANES = 16

# Unsigned, since numba's test for negative indices keeps loops from being vectorised.
type Indices = NDArray[np.uint64]
type Rows = tuple[Indices, Indices, Floats]


def maximise(
    start: Factors, statistics: Statistics, models: Models, sizes: Floats | None = None
) -> Factors:
    """Sweep from `start` until the mean relative change is under the tolerance.

    A column may stand for `sizes` alike regions: its factors are those of each, and its statistics
    the sums over them.
    """
    (rank, users), width = start.leave_user.shape, statistics.pairs.shape[0]
    sizes = np.ones(width) if sizes is None else sizes
    # The factors of a region that no trace touches are best at the floor: leave them out.
    used = np.flatnonzero(statistics.pairs.sum(axis=0) + statistics.pairs.sum(axis=1))
    if not len(used):
        return Factors(*(np.full_like(factor, FLOOR) for factor in start))
    if len(used) < width:
        statistics = Statistics(*(matrix[:, used] for matrix in statistics))
        statistics = statistics._replace(pairs=statistics.pairs[used])
    factors = start.of_regions(used)
    enough = models.tolerance * rank * (2 * users + 4 * sizes.sum())
    _sweep(factors, statistics, sizes[used], sizes.sum(), models, enough)
    return factors.among(used, width)


def _sweep(
    f: Factors, statistics: Statistics, sizes: Floats, regions: float, models: Models, enough: float
) -> None:
    weights, weights_t = _both_ways(statistics.weights)
    arrivals, pairs = _both_ways(statistics.arrivals), _both_ways(statistics.pairs)
    by_user, by_region = statistics.weights.sum(axis=1), statistics.weights.sum(axis=0)
    starts, columns, values = weights
    owners = np.repeat(np.arange(len(by_user)), np.diff(statistics.weights.indptr))
    leave = values * sum(u[owners] * v[columns] for u, v in zip(*f[:2], strict=True))
    # Without columns, the loops over full rows are compiled to vector instructions.
    gathered = None if _is_full(statistics.weights) else columns.astype(np.uint16)
    entries = starts, gathered, values, statistics.departures.data, leave, np.empty_like(leave)
    shared = *f[2:4], sizes, *pairs, by_region, weights_t, *f[4:]
    enter = *f[4:], np.ones(len(by_user)), *arrivals, by_user, weights, *f[2:4]
    penalty = models.penalty
    for _ in range(models.sweeps):
        change, leave_by_user, leave_by_region = _fit_leave(*f, *entries, sizes, regions, penalty)
        change += _fit_term(*shared, leave_by_region, sizes, penalty)
        change += _fit_term(*enter, leave_by_user, sizes, penalty)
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
    leave_user: Floats,
    leave_region: Floats,
    origin: Floats,
    destination: Floats,
    enter_user: Floats,
    enter_region: Floats,
    starts: Indices,
    columns: NDArray[np.uint16] | None,
    weights: Floats,
    departures: Floats,
    leave: Floats,
    residual: Floats,
    sizes: Floats,
    regions: float,
    penalty: float,
) -> tuple[float, Floats, Floats]:
    """Update the two factors of the leave term, one component at a time.

    `leave` holds weight * leave[n, i] for each entry, and is kept up to date. Returns the change,
    and the sums of `leave` by user and by region.
    """
    (rank, users), width = leave_user.shape, leave_region.shape[1]
    shared = _row_totals(origin, destination, sizes)
    enter = _row_totals(enter_user, enter_region, sizes)
    for n in range(users):
        first = starts[n]
        for e in range(first, starts[n + 1]):
            i = e - first if columns is None else columns[e]
            target = (departures[e] - weights[e] * (shared[i] + enter[n])) * (1 / regions)
            residual[e], leave[e] = target - leave[e], target
    penalty /= regions
    change = 0.0
    # The last region factor's step reaches the residual on the next pass.
    step, slope, curvature = np.zeros(width), np.zeros(width), np.zeros(width)
    # One pass over the entries for each component, since in a large fit they outgrow the cache.
    for k in range(rank):
        v = leave_region[k]
        for n in range(users):
            first, last = starts[n], starts[n + 1]
            earlier, old = leave_user[k - 1, n], leave_user[k, n]
            # Most users stay at the floor. They count as 0 in the regions' update, and are skipped.
            gain = 0.0
            if earlier > FLOOR:
                for e in range(first, last):
                    i = e - first if columns is None else columns[e]
                    residual[e] -= weights[e] * earlier * step[i]
                    gain += residual[e] * v[i]
            else:
                for e in range(first, last):
                    gain += residual[e] * v[e - first if columns is None else columns[e]]
            if old <= FLOOR and gain <= FLOOR * penalty:
                continue
            size = 0.0
            for e in range(first, last):
                size += weights[e] * v[e - first if columns is None else columns[e]] ** 2
            leave_user[k, n] = new = max(FLOOR, (gain + old * size) / (size + penalty))
            change += abs(new - old) / old
            above = new * (new > FLOOR)
            for e in range(first, last):
                i = e - first if columns is None else columns[e]
                weight = weights[e]
                residual[e] = rest = residual[e] - weight * (new - old) * v[i]
                slope[i] += rest * above
                curvature[i] += weight * new * new
        for j in range(width):
            new = max(FLOOR, (slope[j] + v[j] * curvature[j]) / (curvature[j] + penalty * sizes[j]))
            step[j] = new - v[j]
            change += sizes[j] * abs(step[j]) / v[j]
            v[j] = new
            slope[j] = curvature[j] = 0.0
    user_sums, region_sums = np.zeros(users), np.zeros(width)
    for n in range(users):
        first, earlier, total = starts[n], leave_user[rank - 1, n], 0.0
        for e in range(first, starts[n + 1]):
            i = e - first if columns is None else columns[e]
            leave[e] = fitted = leave[e] - residual[e] + weights[e] * earlier * step[i]
            total += fitted
            region_sums[i] += fitted
        user_sums[n] = total
    return change, user_sums, region_sums


@kernel
def _fit_term(
    left: Floats,
    right: Floats,
    row_sizes: Floats,
    counts: Rows,
    counts_t: Rows,
    weight: Floats,
    weights: Rows,
    other_left: Floats,
    other_right: Floats,
    leave: Floats,
    sizes: Floats,
    penalty: float,
) -> float:
    """Update the shared or the enter term, left[:, row] @ right[:, destination].

    Its rows have a total `weight`. It fits what the leave term and the other term have left of
    `counts`; `weights` joins its rows to those of the other term.
    """
    rank = len(left)
    other = _product(weights, other_left)

    summed = np.empty(right.shape)
    for k in range(rank):
        for j in range(len(sizes)):
            summed[k, j] = right[k, j] * sizes[j]
    target = _product(counts, right)
    explained = np.dot(np.dot(summed, other_right.T), other)
    for k in range(rank):
        total = _total(right[k], sizes)
        for row in range(left.shape[1]):
            target[k, row] -= explained[k, row] + total * leave[row]
    change = _descend(left, target, np.dot(summed, right.T), weight, row_sizes, penalty)

    target = _product(counts_t, left)
    explained = np.dot(np.dot(left, other.T), other_right)
    weighted = np.empty(left.shape)
    for k in range(rank):
        total = 0.0
        for row in range(left.shape[1]):
            total += left[k, row] * leave[row]
            weighted[k, row] = left[k, row] * weight[row]
        for j in range(right.shape[1]):
            target[k, j] -= sizes[j] * (explained[k, j] + total)
    gram = np.dot(weighted, left.T)
    return change + _descend(right, target, gram, sizes, sizes, penalty)


@kernel
def _descend(
    factor: Floats, target: Floats, gram: Floats, weight: Floats, sizes: Floats, penalty: float
) -> float:
    """One pass on weight x'Gx - 2 target'x + size penalty x'x, for every column x of `factor`."""
    rank, size = factor.shape
    others, overlap = np.zeros(size), np.zeros(rank + 3)
    change = 0.0
    for k in range(rank):
        for other in range(rank):
            overlap[other] = gram[k, other] * (other != k)
        # Four components to a pass; those past the last have no overlap.
        for first in range(0, rank, 4):
            a, b, c, d = overlap[first], overlap[first + 1], overlap[first + 2], overlap[first + 3]
            fa, fb = factor[first], factor[min(first + 1, rank - 1)]
            fc, fd = factor[min(first + 2, rank - 1)], factor[min(first + 3, rank - 1)]
            for x in range(size):
                others[x] += a * fa[x] + b * fb[x] + c * fc[x] + d * fd[x]
        own = gram[k, k]
        for x in range(size):
            curvature = weight[x] * own + penalty * sizes[x]
            new = max(FLOOR, (target[k, x] - weight[x] * others[x]) / curvature)
            change += sizes[x] * abs(new - factor[k, x]) / factor[k, x]
            factor[k, x] = new
            others[x] = 0.0
    return change


@kernel
def _total(values: Floats, sizes: Floats) -> float:
    total = 0.0
    for index in range(len(values)):
        total += values[index] * sizes[index]
    return total


@kernel
def _row_totals(left: Floats, right: Floats, sizes: Floats) -> Floats:
    """The row sums of left.T @ right."""
    totals = np.zeros(left.shape[1])
    for k in range(len(left)):
        mass = _total(right[k], sizes)
        for row in range(len(totals)):
            totals[row] += left[k, row] * mass
    return totals


@kernel
def _product(matrix: Rows, factor: Floats) -> Floats:
    """factor @ matrix.T"""
    starts, columns, values = matrix
    (rank, width), rows = factor.shape, len(starts) - 1
    product = np.empty((rank, rows))
    if len(values) == rows * width:
        np.dot(factor, values.reshape(rows, width).T, product)
        return product
    table, total = np.empty((width, LANES)), np.empty((rows, LANES))
    for first in range(0, rank, LANES):
        for k in range(LANES):
            component = factor[min(first + k, rank - 1)]
            for column in range(width):
                table[column, k] = component[column]
        for row in range(rows):
            _sum_rows(starts[row], starts[row + 1], columns, values, table, total, row)
        for k in range(min(LANES, rank - first)):
            for row in range(rows):
                product[first + k, row] = total[row, k]
    return product


def _lower_sum_rows(
    _: Any, first: Any, last: Any, columns: Any, values: Any, table: Any, out: Any, row: Any
) -> Any:
    """out[row] = values[first:last] @ table[columns[first:last]], for rows of LANES numbers.

    numba does not vectorise a loop this short. Here a row is one vector, summed in registers.
    """
    signature = types.void(first, last, columns, values, table, out, row)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        first, last, *arrays, row = arguments
        columns, values, table, out = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[2:6], arrays, strict=True)
        )
        vector = ir.VectorType(ir.DoubleType(), LANES)
        zeros, lane_zero = vector(None), ir.VectorType(ir.IntType(32), LANES)(None)
        table, out = (builder.bitcast(data, vector.as_pointer()) for data in (table, out))
        total = cgutils.alloca_once_value(builder, zeros)  # type: ignore[no-untyped-call]
        with cgutils.for_range(builder, last, first) as loop:
            column, value = (builder.load(builder.gep(a, [loop.index])) for a in (columns, values))
            lone = builder.insert_element(zeros, value, cgutils.int32_t(0))
            term = builder.fmul(
                builder.shuffle_vector(lone, zeros, lane_zero),
                builder.load(builder.gep(table, [column]), align=8),
            )
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), builder.gep(out, [row]), align=8)

    return signature, generate


_sum_rows: Any = intrinsic(_lower_sum_rows)
