"""How much likelier a point is under a profile than under the population, at every scale."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending
from numpy.typing import NDArray

from unmask.arrays import Floats, Ints
from unmask.compiled import aligned, kernel, subroutine
from unmask.location.linkage.sites import SCALES, Singles, Sites
from unmask.location.traces import Traces, positions

WIDTH = len(SCALES)
"""Also the length of a vector, and the number of points that are taken at once."""
BLOCK_VALUES = 1 << 20
# The first bits of a float are its logarithm, so they index a table of the squared distance.
DROPPED_BITS = 21
_SQUARES = ((np.arange(1020, dtype=np.int32) * 2 + 1) << DROPPED_BITS - 1).view(np.float32)
_EXPONENTS = np.pi * _SQUARES.astype(float)[:, None] / SCALES**2
BELLS = np.where(_EXPONENTS < 20, np.exp(-_EXPONENTS), 0).astype(np.float32)
"""(distances, scales) Gaussian kernels, each with the area of its scale's cell."""
ONE_GROUP = np.zeros(1, np.int64)


@dataclass(frozen=True, eq=False)
class Block:
    """A row for each point of each of some pairs."""

    pairs: slice
    starts: Ints
    """(pairs + 1,) the first row of each."""
    point: Ints
    ratios: Singles
    """(rows, groups * scales)"""


def ratios(
    sites: Sites,
    points: Traces,
    profiles: Traces,
    mass: Floats,
    pairs: tuple[Ints, Ints],
    groups: Ints = ONE_GROUP,
) -> Iterator[Block]:
    """The ratios of a trace of `points` under one of `profiles`, for each pair, in blocks.

    The profile's points are kept apart by `groups[gap in time]`; the last holds for longer gaps.
    """
    width = WIDTH * (int(groups.max()) + 1)
    lengths = points.lengths[pairs[0]]
    block = np.cumsum(lengths) // (BLOCK_VALUES // width)
    edges = np.r_[0, np.flatnonzero(np.diff(block)) + 1, len(lengths)]
    given, nothing = _arrays(sites, points, profiles, mass, groups), np.empty((0, 0), np.float32)
    for part in map(slice, edges[:-1], edges[1:], strict=True):
        asked, held = (side[part] for side in pairs)
        point = np.repeat(points.offsets[asked], lengths[part]) + positions(lengths[part])
        starts = np.r_[0, np.cumsum(lengths[part])]
        found = aligned((len(point), width), np.float32)
        # Pairs of one profile go together, so that it stays in the cache.
        order = np.argsort(held)
        _add(*given, asked[order], held[order], starts[order], found, nothing, nothing, nothing)
        yield Block(part, starts, point, found)


def add_logs(
    sites: Sites,
    points: Traces,
    profiles: Traces,
    mass: Floats,
    pairs: tuple[Ints, Ints],
    pooling: Singles,
    weights: Singles,
    sums: Singles,
    starts: Ints,
) -> None:
    """Add up `weights @ log(1 + ratios @ pooling)` for each pair, without holding the ratios.

    `weights` is (kinds, points) and `pooling` (scales, at most WIDTH mixtures). A pair has (kinds,
    mixtures + 2) values, from its place among the `starts` in the flat `sums`. The further two are
    the first mixture on the profile's points of time 0 alone, and the sum of the weights. At least
    WIDTH values must follow the last of them.
    """
    given, flat = _arrays(sites, points, profiles, mass, np.arange(2)), sums.reshape(1, -1)
    _add(*given, *pairs, starts, aligned((WIDTH, 2 * WIDTH), np.float32), pooling, weights, flat)


def _arrays(
    sites: Sites, points: Traces, profiles: Traces, mass: Floats, groups: Ints
) -> tuple[Any, Any, Any, Any, Any]:
    """What `_add` needs of both sides, and its work space."""
    bells = aligned(BELLS.shape, np.float32)
    where = np.zeros((3, len(points.place) + WIDTH), np.float32)
    bells[:], where[:, :-WIDTH] = BELLS, sites.xyz.take(points.place, axis=0).T
    mine = points.place[:0] if points.times is None or len(groups) == 1 else points.times
    theirs = profiles.place * 0 if profiles.times is None else profiles.times
    return (
        (sites.xyz, sites.rarity, bells, groups),
        (points.offsets, where, mine),
        (profiles.offsets, profiles.place, theirs, mass.astype(np.float32)),
        np.empty(WIDTH, np.uint32),
        aligned((WIDTH + 2, WIDTH), np.float32),
    )


@kernel
def _add(
    tables: tuple[Singles, Singles, Singles, Ints],
    points: tuple[Ints, Singles, Ints],
    profiles: tuple[Ints, Ints, Ints, Singles],
    rings: NDArray[np.uint32],
    work: Singles,
    asked: Ints,
    held: Ints,
    starts: Ints,
    found: Singles,
    pooling: Singles,
    weights: Singles,
    sums: Singles,
) -> None:
    """Fill `found` with the ratios. Given `weights`, it holds a few at a time for `_add_logs`."""
    xyz, rarity, bells, groups = tables
    offsets, where, time = points
    their_offsets, their_site, their_time, mass = profiles
    width, stride, longest = found.shape[1], where.shape[1], len(groups) - 1
    mixtures = pooling.shape[1]
    for scale in range(len(pooling)):
        _store(work, scale * WIDTH, _all(0))
        for mixture in range(mixtures):
            work[scale, mixture] = pooling[scale, mixture]
        work[WIDTH, scale] = pooling[scale, 0]
    for pair in range(len(asked)):
        begin, end = offsets[asked[pair]], offsets[asked[pair] + 1]
        for first in range(begin, end, WIDTH):
            count = min(end - first, WIDTH)
            out = 0 if len(weights) else (starts[pair] + first - begin) * width
            for vector in range(count * width // WIDTH):
                _store(found, out + vector * WIDTH, _all(0))
            x, y = _load(where, first), _load(where, stride + first)
            z = _load(where, 2 * stride + first)
            for point in range(
                np.uint64(their_offsets[held[pair]]), np.uint64(their_offsets[held[pair] + 1])
            ):
                there, then = np.uint64(their_site[point]), their_time[point]
                dx, dy = x - _all(xyz[there, 0]), y - _all(xyz[there, 1])
                dz = z - _all(xyz[there, 2])
                _store_rings(rings, dx * dx + dy * dy + dz * dz)
                height = _all(mass[point]) * _load(rarity, np.int64(there) * WIDTH)
                group = groups[np.uint64(min(abs(then), longest))]
                for row in range(count):
                    if len(time):
                        gap = abs(time[np.uint64(first + row)] - then)
                        group = groups[np.uint64(min(gap, longest))]
                    at = out + row * width + group * WIDTH
                    bell = _load(bells, rings[np.uint64(row)])
                    _store(found, at, _load(found, at) + height * bell)
            if len(weights):
                _add_logs(found, count, work, mixtures, weights, first, sums, starts[pair])


@subroutine
def _add_logs(
    found: Singles,
    count: int,
    work: Singles,
    mixtures: int,
    weights: Singles,
    first: int,
    sums: Singles,
    start: int,
) -> None:
    """`work` holds the pooling, then its first column, and then a row to spare."""
    spare = WIDTH + 1
    for row in range(count):
        at = 2 * row * WIDTH
        work[spare, row] = 1 + _sum(_load(found, at) * _load(work, WIDTH * WIDTH))
        _store(found, at, _load(found, at) + _load(found, at + WIDTH))
    for row in range(count):
        pooled = _all(1)
        for scale in range(WIDTH):
            pooled = pooled + _all(found[row, scale]) * _load(work, scale * WIDTH)
        _store(found, 2 * row * WIDTH, _log(pooled))
    _store(work, spare * WIDTH, _log(_load(work, spare * WIDTH)))
    for kind in range(len(weights)):
        at = start + kind * (mixtures + 2)
        # Past the mixtures, the vector adds logs of 1.
        logs, near, total = _load(sums, at), np.float32(0), np.float32(0)
        for row in range(count):
            weight = weights[kind, np.uint64(first + row)]
            logs = logs + _all(weight) * _load(found, 2 * row * WIDTH)
            near, total = near + weight * work[spare, row], total + weight
        _store(sums, at, logs)
        sums[0, at + mixtures] += near
        sums[0, at + mixtures + 1] += total


# numba leaves loops of WIDTH values scalar, so they get a type of their own, with +, - and *.
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(32), WIDTH)


class _Vector(numba.types.Type):
    pass


_VECTOR = _Vector("vector of scales")
_extend: Any = extending
_extend.register_model(_Vector)(partial(_extend.models.PrimitiveModel, be_type=_FLOATS))
for _operator, _code in (operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul"):
    _extend.type_callable(_operator)(lambda _: lambda a, b: a if a == b == _VECTOR else None)
    _extend.lower_builtin(_operator, _Vector, _Vector)(
        lambda _, builder, __, args, code=_code: getattr(builder, code)(*args)
    )


def _instruction(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make callable in a kernel a function of LLVM's builder and values. Arrays are pointers."""

    def define(build: Callable[..., Any]) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = (
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, numba.types.Array)
                else value
                for kind, value in zip(signature.args, args, strict=True)
            )
            return build(builder, *values)

        typers = (
            lambda _, a: (result(a), lower),
            lambda _, a, b: (result(a, b), lower),
            lambda _, a, b, c: (result(a, b, c), lower),
        )
        return _extend.intrinsic(typers[build.__code__.co_argcount - 2])

    return define


@_instruction(lambda _: _VECTOR(numba.float32))
def _all(builder: Any, value: Any) -> Any:
    one = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, _INTS(None))


@_instruction(lambda array, _: _VECTOR(array, numba.int64))
def _load(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(array, [at]), _FLOATS.as_pointer()), align=4)


@_instruction(numba.void)
def _store(builder: Any, array: Any, at: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(builder.gep(array, [at]), _FLOATS.as_pointer()), align=4)


@_instruction(numba.void)
def _store_rings(builder: Any, rings: Any, squares: Any) -> None:
    """Where each squared distance has its row in the flat BELLS."""
    rows = builder.lshr(builder.bitcast(squares, _INTS), _INTS(DROPPED_BITS))
    builder.store(builder.mul(rows, _INTS(WIDTH)), builder.bitcast(rings, _INTS.as_pointer()), 4)


@_instruction(numba.float32)
def _sum(builder: Any, vector: Any) -> Any:
    for step in 8, 4, 2, 1:
        others = _INTS([lane ^ step for lane in range(WIDTH)])
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, others))
    return builder.extract_element(vector, ir.IntType(32)(0))


@_instruction(_VECTOR)
def _log(builder: Any, vector: Any) -> Any:
    """To single precision: the power of two, and a series for what is left, which is near 1."""
    bits, root = builder.bitcast(vector, _INTS), int(np.float32(0.5**0.5).view(np.int32))
    power = builder.ashr(builder.sub(bits, _INTS(root)), _INTS(23))
    left = builder.bitcast(builder.sub(bits, builder.shl(power, _INTS(23))), _FLOATS)
    s = builder.fdiv(builder.fsub(left, _FLOATS(1)), builder.fadd(left, _FLOATS(1)))
    series = _FLOATS(2 / 7)
    for odd in 5, 3, 1:
        series = builder.fadd(builder.fmul(series, builder.fmul(s, s)), _FLOATS(2 / odd))
    whole = builder.fmul(builder.sitofp(power, _FLOATS), _FLOATS(math.log(2)))
    return builder.fadd(whole, builder.fmul(series, s))
