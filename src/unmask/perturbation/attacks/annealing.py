"""Anneal a population of rotations towards one whose columns have the known distributions.

Matching sorted columns to their quantiles and then turning towards that match stalls within a few
steps. Momentum and heat carry a rotation out of such dips, and the fitter replace the less fit.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from unmask.arrays import Floats
from unmask.compiled import aligned, kernel, subroutine
from unmask.perturbation.attacks.matching import match_components
from unmask.perturbation.matrices import single

# In standard deviations. Values are ranked by counting them into bins, several times as fast as
# a sort, and values in one bin tie.
BIN_WIDTH = 0.06
MARGIN = 0.3
STRIDE = 2.0
MOMENTUM = 0.95
STAGE_STEPS = 50
REPLACED_SHARE = 1 / 8
# The part of a matrix product that is summed in registers. More rows would not fit in AVX2's.
ROWS, LANES = 5, 16

type Tally = tuple[Any, Any, Any, Any]
"""Room for each cell's bin, and for each bin's count, sum of lower quantiles and mean quantile."""


class Landscape:
    """`points` is (records, principal axes), and `quantiles` (columns, records).

    Both are centred, with a variance of about 1 a column.
    """

    def __init__(self, points: Floats, quantiles: Floats) -> None:
        self.points, self.quantiles = single(points), single(quantiles)
        self._transposed = single(points.T)
        # Bins and ranks are numbered on from one column to the next.
        sizes = (np.ptp(quantiles, axis=1) + 2 * MARGIN) // BIN_WIDTH + 1
        self._starts = np.cumulative_sum(sizes.astype(np.int32), include_initial=True)
        cumulative = np.cumulative_sum(quantiles.ravel(), include_initial=True)
        scales = single(quantiles[:, 0] - MARGIN), self._starts, cumulative
        self._data = _padded(points), self._transposed, scales
        variances = self.points.var(axis=0)
        # Turning two axes into each other moves the columns by the sum of their variances.
        self._mobility = 2 / (variances[:, None] + variances + 0.2)

    def rematched(self, rotations: Floats) -> Floats:
        """Each rotation with its rows in the order, and with the signs, that fit best."""
        matches = (match_components(each @ self._transposed, self.quantiles) for each in rotations)
        return np.stack(
            [r[rows] * signs[:, None] for r, (rows, signs) in zip(rotations, matches, strict=True)]
        )

    def walk(
        self,
        rotations: Floats,
        velocity: Floats,
        temperature: float,
        softening: float,
        rng: np.random.Generator,
    ) -> Floats:
        """Move in place for one stage. Returns each column's misfit over its second half."""
        misfits = np.zeros(rotations.shape[:2])
        momentum = MOMENTUM if temperature else 0.75
        # Uniform kicks are quicker to draw than Gaussian ones, and the momentum sums many of them.
        kicks = single(np.sqrt(24 * temperature * (1 - momentum) / STRIDE * self._mobility))
        dynamics = self._mobility, kicks, momentum, softening
        size, columns, bins = len(kicks), np.empty_like(self._transposed), self._starts[-1]
        tally = (
            np.empty(columns.shape, np.uint32),
            np.zeros(bins, np.uint32),
            np.zeros(bins + 1),
            np.empty(bins, np.float32),
        )
        work = columns, np.empty_like(kicks), _padded(kicks), _padded(kicks), np.empty(size)
        places, speeds = _padded(rotations), _padded(velocity)
        for place, speed, misfit in zip(places, speeds, misfits, strict=True):
            luck = rng.random((STAGE_STEPS, size * (size - 1) // 2))
            _walk(place, speed, misfit, self._data, dynamics, tally, work, luck)
        rotations[:], velocity[:] = places[..., :size], speeds[..., :size]
        return misfits


def _padded(values: Floats) -> Floats:
    """A copy in single precision, with zeros that fill its rows up to whole, aligned vectors."""
    *shape, width = values.shape
    padded = aligned((*shape, width + -width % LANES), np.float32)
    padded[..., :width], padded[..., width:] = values, 0
    return padded


def anneal(
    landscape: Landscape,
    rotations: Floats,
    temperatures: Floats,
    softening: float,
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """The lowest mean squared misfit in the population once it has cooled, and its rotation.

    Each temperature lasts one stage. The objective is the sum of the logarithms of the columns'
    misfits: the lower `softening` is, the more one right column counts against many fair ones.
    """
    rotations = single(rotations)
    velocity = np.zeros_like(rotations)
    for stage, temperature in enumerate([*temperatures.tolist(), 0.0]):
        if stage < 8 or stage % 2 == 0:
            rotations = landscape.rematched(rotations)
        misfits = landscape.walk(rotations, velocity, temperature, softening, rng)
        if stage % 2 and temperature:
            _select(
                rotations, velocity, np.log(misfits + softening * misfits.mean() + 1e-4).sum(axis=1)
            )
    best = misfits.mean(axis=1).argmin()
    return float(misfits[best].mean()), rotations[best]


def _select(rotations: Floats, velocity: Floats, unfitness: Floats) -> None:
    """Overwrite the least fit with copies of the fittest, which set off the opposite way."""
    order = unfitness.argsort(kind="stable")
    count = int(np.ceil(REPLACED_SHARE * (len(order) - 1)))
    fittest, weakest = order[:count], order[::-1][:count]
    rotations[weakest], velocity[weakest] = rotations[fittest], -velocity[fittest]


@subroutine
def _residuals(columns: Floats, scales: tuple[Any, ...], tally: Tally, squares: Floats) -> None:
    """Replace each value by the quantile of its rank less itself, and note their mean squares."""
    lowest, starts, cumulative = scales
    bins, counts, sums, targets = tally
    (size, records), zero = columns.shape, np.float32(0)
    for j in range(size):
        low, first, last = lowest[j], starts[j], np.float32(starts[j + 1] - starts[j] - 1)
        for record in range(records):
            place = (columns[j, record] - low) * np.float32(1 / BIN_WIDTH)
            bins[j, record] = first + np.int32(min(max(place, zero), last))
    # Across the columns, so that no count waits for the one before.
    for record in range(records):
        for j in range(size):
            counts[bins[j, record]] += 1
    below = np.uint64(0)  # Unsigned indices need no check for wrapping around.
    for b in range(len(counts)):
        below += counts[b]
        sums[b + 1] = cumulative[below]
    for b in range(len(counts)):
        targets[b] = np.float32(sums[b + 1] - sums[b]) / np.float32(max(counts[b], 1))
        counts[b] = 0
    for j in range(size):
        for record in range(records):
            columns[j, record] = targets[bins[j, record]] - columns[j, record]
        total = zero
        for record in range(records):
            total += columns[j, record] * columns[j, record]
        squares[j] = total / records


@kernel
def _walk(
    rotation: Floats,
    velocity: Floats,
    misfits: Floats,
    data: tuple[Any, ...],
    dynamics: tuple[Floats, Floats, float, float],
    tally: Tally,
    work: tuple[Floats, ...],
    luck: Floats,
) -> None:
    points, transposed, scales = data
    mobility, kicks, momentum, softening = dynamics
    columns, unpadded, pull, force, weights = work
    (size, width), records = rotation.shape, len(points)
    for step in range(STAGE_STEPS):
        for j in range(size):
            for a in range(size):
                unpadded[j, a] = rotation[j, a]
        np.dot(unpadded, transposed, columns)
        _residuals(columns, scales, tally, weights)
        total = 0.0
        for j in range(size):
            total += weights[j]
            if step >= STAGE_STEPS // 2:
                misfits[j] += weights[j] / (STAGE_STEPS // 2)
        floor, total = softening * total / size + 1e-4, 0.0
        for j in range(size):
            weights[j] = 1 / (weights[j] + floor)
            total += weights[j]
        _multiply(columns, False, points, pull)
        for j in range(size):
            weight = np.float32(weights[j] * size / total / records)
            for a in range(width):
                pull[j, a] *= weight
        _multiply(rotation, True, pull, force)
        angle = 0
        for a in range(size):
            for b in range(a):
                kick = kicks[a, b] * (luck[step, angle] - 0.5)
                push = mobility[a, b] * (force[a, b] - force[b, a]) + kick
                speed = momentum * velocity[a, b] + STRIDE / 2 * push
                velocity[a, b], velocity[b, a] = speed, -speed
                angle += 1
        _turn(rotation, velocity, force, pull)


@subroutine
def _turn(rotation: Floats, velocity: Floats, gram: Floats, moved: Floats) -> None:
    """`matrices.turned` in place, with a brake: a long step would leave the orthogonal group."""
    (size, width), longest = rotation.shape, 0.0
    for a in range(size):
        length = 0.0
        for b in range(size):
            length += velocity[a, b] ** 2
        longest = max(longest, length)
    brake = np.float32(1 / max(1, 2 * np.sqrt(longest)))
    _multiply(rotation, False, velocity, moved)
    for a in range(size):
        for b in range(width):
            velocity[a, b] *= brake
            rotation[a, b] += brake * moved[a, b]
    for _ in range(2):
        _multiply(rotation, True, rotation, gram)
        _multiply(rotation, False, gram, moved)
        for a in range(size):
            for b in range(width):
                rotation[a, b] += np.float32(0.5) * (rotation[a, b] - moved[a, b])


@subroutine
def _multiply(left: Floats, transpose: bool, right: Floats, out: Floats) -> None:
    """out = left @ right, with the last two padded. At this size BLAS mostly packs its input."""
    height, width = out.shape
    down, along = (1, left.shape[1]) if transpose else (left.shape[1], 1)
    for top in range(0, height, ROWS):
        for lane in range(0, width, LANES):
            _tile(left, right, out, down, along, top, lane, height - 1, width, len(right))


def _lower_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """ROWS x LANES of a product. Rows past the last one repeat it."""
    left, right, out = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args[:3], arguments, strict=False)
    )
    down, along, top, lane, last, width, depth = arguments[3:]
    vector = ir.VectorType(ir.FloatType(), LANES)
    zeros, lane_zero = vector(None), ir.VectorType(ir.IntType(32), LANES)(None)

    def vector_at(array: Any, row: Any) -> Any:
        place = builder.gep(array, [builder.add(builder.mul(row, width), lane)])
        return builder.bitcast(place, vector.as_pointer())

    rows = [builder.add(top, top.type(row)) for row in range(ROWS)]
    rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
    totals = [cgutils.alloca_once_value(builder, zeros) for _ in rows]  # type: ignore[no-untyped-call]
    with cgutils.for_range(builder, depth) as loop:
        factor = builder.load(vector_at(right, loop.index), align=4)
        for row, total in zip(rows, totals, strict=True):
            place = builder.add(builder.mul(row, down), builder.mul(loop.index, along))
            value = builder.load(builder.gep(left, [place]))
            lone = builder.insert_element(zeros, value, cgutils.int32_t(0))
            term = builder.fmul(builder.shuffle_vector(lone, zeros, lane_zero), factor)
            builder.store(builder.fadd(builder.load(total), term), total)
        body = builder.block
    # Unrolled, the loop runs out of registers for its addresses.
    module = builder.module
    hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    node = ir.MDValue(module, [], name=str(len(module.metadata)))
    node.operands = node, hint
    body.terminator.set_metadata("llvm.loop", node)
    for row, total in zip(rows, totals, strict=True):
        builder.store(builder.load(total), vector_at(out, row), align=4)


_tile: Any = intrinsic(
    lambda _, a, b, c, d, e, f, g, h, i, j: (types.void(a, b, c, d, e, f, g, h, i, j), _lower_tile)
)
