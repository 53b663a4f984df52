"""The forward algorithm for many traces under several users' chains, one in each vector lane.

A report's chance between two components is tabulated once, so a step costs rank^2 whatever the
number of regions. Every lane is summed in the same order: users with equal chains tie exactly.
numba does not vectorise a loop as short as one over the lanes, so two loops are written for LLVM.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from unmask.arrays import Bools, Floats, Ints
from unmask.compiled import aligned, kernel
from unmask.location.hidden import NEGLIGIBLE, HiddenChain

VECTOR_BYTES = 64
# So many sums are held in registers at once.
SYMBOLS_AT_ONCE, COMPONENTS_AT_ONCE = 8, 5
CACHE_BYTES, MOST_PAIRS = 1 << 19, 64
# A slot's chance is at least the floor, so a product of this many cannot underflow.
SLOTS_BETWEEN_LOGS = 25


class Forward:
    """Scores (traces, length) `symbols`, whose `likelihoods` (symbols, regions) peak at 1."""

    def __init__(self, likelihoods: Floats, symbols: Ints, precision: DTypeLike) -> None:
        self.lanes = VECTOR_BYTES // np.dtype(precision).itemsize
        padded = np.pad(likelihoods, ((0, -len(likelihoods) % SYMBOLS_AT_ONCE), (0, 0)))
        tiles = padded.reshape(-1, SYMBOLS_AT_ONCE, padded.shape[1]).swapaxes(1, 2)
        self._tiles = tiles.astype(precision, order="C")
        # Merged cells come from a few regions, so each tile sums only from its first to its last.
        possible = self._tiles.any(axis=2)
        stops = possible.shape[1] - possible[:, ::-1].argmax(axis=1)
        self._spans = np.column_stack([possible.argmax(axis=1), stops])
        self._symbols = symbols.T.copy()
        self._orders = self._symbols.argsort()

    def log_likelihoods(self, chains: Sequence[HiddenChain]) -> Floats:
        """(chains, traces) for at most `lanes` chains of one rank."""
        steps = self._tabulate([chains[lane % len(chains)] for lane in range(self.lanes)])
        (length, traces), components = self._symbols.shape, steps.shape[2]
        # A last row holds each trace's next state on the way to its place.
        states = self._vectors(traces + 1, components)
        steps[:, -1].take(self._symbols[0], axis=0, out=states[:-1], mode="clip")
        scores, chances = np.zeros(1), states[:-1, 0].astype(np.float64)
        for slot in range(1, length):
            if slot % SLOTS_BETWEEN_LOGS == 0:
                scores, chances = scores + np.log(chances), np.ones_like(chances)
            # Component 0 holds the report's chance, and after the last slot nothing else is needed.
            needed = components if slot < length - 1 else 1
            rows = states.reshape(traces + 1, -1)
            _advance(steps, self._symbols[slot], self._orders[slot], rows, needed, chances)
        return np.asarray(scores + np.log(chances)).T[: len(chains)]

    def _tabulate(self, chains: list[HiddenChain]) -> Floats:
        """[symbol, from, to, lane]. Nothing leads to the last component, the start."""
        precision = self._tiles.dtype
        left = np.array([chain.left.T[:-1] for chain in chains], precision)
        right = np.array([chain.right for chain in chains], precision)
        # Most entries of EMTF's factors are at their floor.
        right[:, :-1] *= right[:, :-1] * left.max(axis=2, keepdims=True) > NEGLIGIBLE
        left *= left * right[:, :-1].max(axis=2, keepdims=True) > NEGLIGIBLE
        used = left.any(axis=0), right.any(axis=0)
        left, right = (np.moveaxis(side, 0, -1).copy() for side in (left, right))
        steps = self._vectors(len(self._tiles) * SYMBOLS_AT_ONCE, len(right), len(left))
        # Likelihoods that outgrow the cache are read once for several pairs of components.
        pairs, regions = min(1 + self._tiles.nbytes // CACHE_BYTES, MOST_PAIRS), left.shape[1]
        listed, before = np.zeros((2, pairs, regions + 1), np.int64)
        given = left, right, *used, self._tiles, self._spans
        _fill(*given, listed, before, self._vectors(pairs, regions), steps)
        return steps

    def _vectors(self, *shape: int) -> Floats:
        """(*shape, lanes), with no vector across two cache lines, and room to run over the end."""
        return aligned((*shape, self.lanes), self._tiles.dtype, COMPONENTS_AT_ONCE)


@kernel
def _fill(
    left: Floats,
    right: Floats,
    leaves: Bools,
    enters: Bools,
    tiles: Floats,
    spans: Ints,
    regions: Ints,
    before: Ints,
    weights: Floats,
    steps: Floats,
) -> None:
    """steps[s, k, l] = sum over i of likelihood[s, i] * right[k, i] * left[l, i]"""
    pairs = len(right) * len(left)
    at_once, width, lanes = weights.shape
    for group in range(0, pairs, at_once):
        size = min(at_once, pairs - group)
        for p in range(size):
            source, to, count = (group + p) // len(left), (group + p) % len(left), 0
            for i in range(width):
                regions[p, count] = i
                count += enters[source, i] & leaves[to, i]
                before[p, i + 1] = count
            for k in range(count):
                i = regions[p, k]
                for lane in range(lanes):
                    weights[p, k, lane] = right[source, i, lane] * left[to, i, lane]
        for tile in range(len(tiles)):
            for p in range(size):
                first, skip = tile * SYMBOLS_AT_ONCE * pairs + group + p, before[p, spans[tile, 0]]
                row, terms = tile * width, before[p, spans[tile, 1]] - skip
                _mix(steps, weights[p, skip:], tiles, regions[p, skip:], row, terms, first, pairs)


@kernel
def _advance(
    steps: Floats, symbols: Ints, order: Ints, states: Floats, needed: int, chances: Floats
) -> None:
    """Multiply each trace's state by the matrix of its symbol, which the order keeps cached."""
    _, sources, components, lanes = steps.shape
    spare = (len(states) - 1) * components
    for trace in order:
        matrix = symbols[trace] * sources * components
        for to in range(0, needed, COMPONENTS_AT_ONCE):
            _step(steps, states, matrix + to, trace * components, spare + to, components)
        for entry in range(needed * lanes):
            states[trace, entry] = states[-1, entry]
        for lane in range(lanes):
            chances[trace, lane] *= states[-1, lane]


class _Loop:
    """Writes an intrinsic whose first two arrays hold vectors, and are indexed by vector."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = signature.args[0].dtype
        self.builder, self.lanes = builder, VECTOR_BYTES * 8 // kind.bitwidth
        self.vector = ir.VectorType(context.get_value_type(kind), self.lanes)
        self.arguments = [
            context.make_array(t)(context, builder, v).data if isinstance(t, types.Array) else v
            for t, v in zip(signature.args, values, strict=True)
        ]
        self.arguments[:2] = (
            builder.bitcast(a, self.vector.as_pointer()) for a in self.arguments[:2]
        )

    def at(self, array: Any, first: Any, count: Any = 0, stride: Any = 1) -> Any:
        """The address of array[first + count * stride]."""
        count, stride = (first.type(n) if isinstance(n, int) else n for n in (count, stride))
        return self.builder.gep(array, [self.builder.add(first, self.builder.mul(count, stride))])

    def sums(self, size: int, terms: Any, factors: Callable[[Any, int], Any]) -> list[Any]:
        """For each t under `size`, the sum over k under `terms` of the product of factors(k, t)."""
        b, zeros = self.builder, self.vector(None)
        totals = [cgutils.alloca_once_value(b, zeros) for _ in range(size)]  # type: ignore[no-untyped-call]
        with cgutils.for_range(b, terms) as loop:
            for t, total in enumerate(totals):
                term = b.fmul(*factors(loop.index, t), flags=["contract"])
                b.store(b.fadd(b.load(total), term, flags=["contract"]), total)
        return [b.load(total) for total in totals]


def _lower_mix(context: Any, b: Any, signature: Any, values: Any) -> None:
    """steps[first + t * stride] = sum of weights[k] * tiles[tile + regions[k], t]"""
    loop = _Loop(context, b, signature, values)
    steps, weights, tiles, regions, tile, count, first, stride = loop.arguments
    zeros, lane_zero = loop.vector(None), ir.VectorType(ir.IntType(32), loop.lanes)(None)

    def factors(k: Any, t: int) -> tuple[Any, Any]:
        row = b.add(tile, b.load(loop.at(regions, k)))
        chance = b.load(loop.at(tiles, k.type(t), row, SYMBOLS_AT_ONCE))
        spread = b.shuffle_vector(b.insert_element(zeros, chance, k.type(0)), zeros, lane_zero)
        return spread, b.load(loop.at(weights, k))

    for t, total in enumerate(loop.sums(SYMBOLS_AT_ONCE, count, factors)):
        b.store(total, loop.at(steps, first, t, stride))


def _lower_step(context: Any, b: Any, signature: Any, values: Any) -> None:
    """states[out + t] = sum of steps[first + t + k * size] * states[state + k] / states[state]"""
    loop = _Loop(context, b, signature, values)
    steps, states, first, state, out, size = loop.arguments

    def factors(k: Any, t: int) -> tuple[Any, Any]:
        step = loop.at(steps, b.add(first, k.type(t)), k, size)
        return b.load(step), b.load(loop.at(states, state, k))

    scale = b.fdiv(loop.vector([1.0] * loop.lanes), b.load(loop.at(states, state)))
    for t, total in enumerate(loop.sums(COMPONENTS_AT_ONCE, size, factors)):
        b.store(b.fmul(total, scale), loop.at(states, out, t))


_mix: Any = intrinsic(
    lambda _, a, b, c, d, e, f, g, h: (types.void(a, b, c, d, e, f, g, h), _lower_mix)
)
_step: Any = intrinsic(lambda _, a, b, c, d, e, f: (types.void(a, b, c, d, e, f), _lower_step))
