"""How much likelier a point is under a profile than under the population, at every scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.linkage.sites import SCALES, Singles, Sites
from unmask.location.traces import Traces, positions

WIDTH = len(SCALES)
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
    asked, held = pairs
    width = WIDTH * (int(groups.max()) + 1)
    lengths = points.lengths[asked]
    block = np.cumsum(lengths) // (BLOCK_VALUES // width)
    edges = np.r_[0, np.flatnonzero(np.diff(block)) + 1, len(asked)]
    mine, theirs = (
        side.place * 0 if side.times is None else side.times for side in (points, profiles)
    )
    weights = mass.astype(np.float32)
    for part in map(slice, edges[:-1], edges[1:], strict=True):
        point = np.repeat(points.offsets[asked[part]], lengths[part]) + positions(lengths[part])
        starts = np.r_[0, np.cumsum(lengths[part])]
        found = np.zeros((len(point), width), np.float32)
        _add(
            (sites.xyz, sites.rarity, BELLS),
            (starts, points.place[point], mine[point]),
            (
                profiles.offsets[held[part]],
                profiles.offsets[held[part] + 1],
                profiles.place,
                theirs,
            ),
            weights,
            groups,
            found,
        )
        yield Block(part, starts, point, found)


@kernel
def _add(
    tables: tuple[Singles, Singles, Singles],
    points: tuple[Ints, Ints, Ints],
    profiles: tuple[Ints, Ints, Ints, Ints],
    mass: Singles,
    groups: Ints,
    found: Singles,
) -> None:
    xyz, rarity, bells = tables
    starts, site, time = points
    firsts, ends, their_site, their_time = profiles
    width = np.uint64(found.shape[1])
    for pair in range(len(firsts)):
        for held in range(firsts[pair], ends[pair]):
            there, weight, then = np.uint64(their_site[held]), mass[held], their_time[held]
            x, y, z = xyz[there, 0], xyz[there, 1], xyz[there, 2]
            for row in range(np.uint64(starts[pair]), np.uint64(starts[pair + 1])):
                here = np.uint64(site[row])
                dx, dy, dz = xyz[here, 0] - x, xyz[here, 1] - y, xyz[here, 2] - z
                ring = np.float32(dx * dx + dy * dy + dz * dz).view(np.uint32) >> DROPPED_BITS
                gap = np.uint64(min(abs(time[row] - then), len(groups) - 1))
                out = np.int64(row * width) + groups[gap] * WIDTH
                _add_product(
                    found,
                    out,
                    weight,
                    rarity,
                    np.int64(there) * WIDTH,
                    bells,
                    np.int64(ring) * WIDTH,
                )


def _lower_add_product(
    _: Any, out: Any, at: Any, weight: Any, a: Any, i: Any, b: Any, j: Any
) -> Any:
    """`out.flat[at:] += weight * a.flat[i:] * b.flat[j:]` for WIDTH values, as one vector.

    numba leaves so short a loop scalar.
    """
    vector = ir.VectorType(ir.FloatType(), WIDTH)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(arg: int) -> Any:
            data = context.make_array(signature.args[arg])(context, builder, args[arg]).data
            return builder.bitcast(builder.gep(data, [args[arg + 1]]), vector.as_pointer())

        total, first, second = (builder.load(address(arg), align=4) for arg in (0, 3, 5))
        one = builder.insert_element(vector(None), args[2], ir.IntType(32)(0))
        weights = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), WIDTH)(None))
        product = builder.fmul(builder.fmul(weights, first), second)
        builder.store(builder.fadd(total, product), address(0), align=4)

    return numba.void(out, at, weight, a, i, b, j), build


_add_product: Any = intrinsic(_lower_add_product)
