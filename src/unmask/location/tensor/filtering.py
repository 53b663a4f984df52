"""Sum-product recursions over a trace, taken between the chain's components and not its regions.

A move i -> j passes through a component k, with weight scale[i] * left[k, i] * right[k, j]. So a
slot lies between two components, and its `core[k, l]` sums the regions that join them. A missing
slot has the chain's own core, which makes a step cost rank^2 whatever the number of regions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine

STRIDE = np.uint64(32)


class Block(NamedTuple):
    """Some traces with their chains."""

    left: Floats
    right: Floats
    """(components, regions). The recursions put each chain's `leave` and `enter` into them."""
    leave: Floats
    enter: Floats
    scale: Floats
    cores: Floats
    """[chain, to, from]"""
    settled: Floats
    """(chains, components) the weights that lead into the first slot."""
    chain: Ints
    """(traces,)"""
    reports: Ints
    """(traces, length)"""
    likelihood: Floats
    """[report, region]; the last row, that of MISSING, is how many regions each stands for."""
    spans: Ints
    """[report] the first region in which the report is possible, and one past the last."""


def sample_paths(block: Block, samples: int, rng: np.random.Generator) -> Ints:
    """Forward filtering, backward sampling: (traces, samples, length) regions.

    It is fastest if likely regions come first.
    """
    traces, length = block.reports.shape
    paths = np.empty((traces, samples, length), np.int64)
    uniform = rng.random((traces, length + 1, 2, samples))
    _sample(block, *_workspace(block), uniform, np.empty(samples, np.uint64), paths)
    return paths


@kernel
def _sample(
    block: Block,
    cores: Floats,
    forward: Floats,
    totals: Floats,
    uniform: Floats,
    component: NDArray[np.uint64],
    paths: Ints,
) -> None:
    left, right, scale, reports = block.left, block.right, block.scale, block.reports
    likelihood, spans = block.likelihood, block.spans
    traces, samples, length = paths.shape
    for trace in range(traces):
        _filter(block, trace, cores, forward, totals)
        c = block.chain[trace]
        for slot in range(length, -1, -1):
            report = reports[trace, slot] if slot < length else 0
            own = 0 if report < 0 else slot + 1
            first, last = np.uint64(spans[report, 0]), np.uint64(spans[report, 1])
            for s in range(samples):
                # The component before the slot, given the one after it.
                target, passed = component[s] * np.uint64(slot < length), 0
                remaining = uniform[trace, slot, 0, s] * forward[slot + 1, target] * totals[slot]
                for k in range(len(left) - 1):
                    remaining -= forward[slot, k] * cores[own, target, k]
                    passed += remaining >= 0
                component[s] = source = np.uint64(passed)
                if slot == length:
                    continue
                # The region between the two: skip whole strides, then walk.
                remaining = uniform[trace, slot, 1, s] * cores[own, target, source]
                start = first
                while start + STRIDE < last:
                    stride = 0.0
                    for i in range(start, start + STRIDE):
                        weight = likelihood[report, i] * scale[c, i]
                        stride += weight * right[source, i] * left[target, i]
                    if stride > remaining:
                        break
                    remaining -= stride
                    start += STRIDE
                for i in range(start, last):
                    weight = likelihood[report, i] * scale[c, i]
                    remaining -= weight * right[source, i] * left[target, i]
                    if remaining < 0:
                        break
                paths[trace, s, slot] = i


def smooth_paths(block: Block) -> tuple[Floats, Floats, Floats, Floats]:
    """Forward-backward: two messages, the slots' norms, and the chance to leave each region.

    The messages are (traces, length, components). The posterior of a region in a slot is
    (into @ right) * scale * likelihood * norm * (out_of @ left).
    """
    (traces, length), (components, regions) = block.reports.shape, block.left.shape
    into, out_of = np.empty((2, traces, length, components))
    norms, visited = np.empty((traces, length)), np.zeros((traces, regions))
    marks, first = np.empty((2, components, regions)), np.empty(regions)
    _smooth(block, *_workspace(block), marks, first, into, out_of, norms, visited)
    return into, out_of, norms, visited


@kernel
def _smooth(
    block: Block,
    cores: Floats,
    forward: Floats,
    totals: Floats,
    marks: Floats,
    first: Floats,
    into: Floats,
    out_of: Floats,
    norms: Floats,
    visited: Floats,
) -> None:
    left, right, reports, likelihood = block.left, block.right, block.reports, block.likelihood
    (traces, length), (components, regions) = reports.shape, left.shape
    for trace in range(traces):
        _filter(block, trace, cores, forward, totals)
        for k in range(components):
            out_of[trace, -1, k] = cores[-1, 0, k]
            for i in range(regions):
                marks[0, k, i] = 0.0
        for slot in range(length - 1, -1, -1):
            own = 0 if reports[trace, slot] < 0 else slot + 1
            norms[trace, slot] = 1 / totals[slot]
            for k in range(components):
                into[trace, slot, k] = forward[slot, k]
                if slot > 0:
                    total = 0.0
                    for after in range(components):
                        total += out_of[trace, slot, after] * cores[own, after, k]
                    out_of[trace, slot - 1, k] = total * norms[trace, slot]

        scale = block.scale[block.chain[trace]]
        for slot in range(length - 1):
            core = cores[0 if reports[trace, slot] < 0 else slot + 1]
            seen, norm = likelihood[reports[trace, slot]], norms[trace, slot]
            # The part of forward[slot] whose paths have been in each region, and that of the next.
            marked, moved = marks[slot % 2], marks[1 - slot % 2]
            for i in range(regions):
                first[i] = 0.0
            for k in range(components):
                everyone = forward[slot, k]
                for i in range(regions):
                    first[i] += right[k, i] * (everyone - marked[k, i])
            for i in range(regions):
                first[i] *= scale[i] * seen[i] / likelihood[-1, i]
            np.dot(core, marked, moved)
            for k in range(components):
                for i in range(regions):
                    moved[k, i] = (moved[k, i] + first[i] * left[k, i]) * norm
        for k in range(components):
            onward = out_of[trace, -2, k]
            for i in range(regions):
                visited[trace, i] += onward * moved[k, i]


def _workspace(block: Block) -> tuple[Floats, Floats, Floats]:
    components, length = len(block.left), block.reports.shape[1]
    cores = np.empty((length + 2, components, components))
    return cores, np.ones((length + 2, components)), np.ones(length + 1)


@subroutine
def _filter(block: Block, trace: int, cores: Floats, forward: Floats, totals: Floats) -> None:
    """The forward pass: forward[t + 1] = core @ forward[t] / totals[t].

    Fills `cores`, transposed: the chain's own at 0, and that of a reported slot t at t + 1. The
    last one ends the trace: its row 0 is each component's mass, and takes forward[t] to 1.
    """
    left, right, c = block.left, block.right, block.chain[trace]
    likelihood, shared = block.likelihood, block.cores
    components, regions = left.shape
    leave, enter = block.leave[c], block.enter[c]
    for i in range(regions):
        left[components - 2, i] = leave[i]
        right[components - 1, i] = enter[i]
    for k in range(components):
        forward[0, k] = block.settled[c, k]
        mass = 0.0
        for i in range(regions):
            mass += right[k, i] * likelihood[-1, i]
        cores[-1, 0, k] = mass
        for after in range(components):
            cores[0, after, k] = shared[c, after, k]
    for slot in range(len(totals) - 1):
        report, own, following = block.reports[trace, slot], 0, slot + 1
        if report >= 0:
            own = following
            for after in range(components):
                for k in range(components):
                    cores[own, after, k] = 0.0
            for i in range(block.spans[report, 0], block.spans[report, 1]):
                weight = likelihood[report, i] * block.scale[c, i]
                if weight > 0:
                    for k in range(components):
                        forward[following, k] = right[k, i] * weight
                    for after in range(components):
                        onward = left[after, i]
                        for k in range(components):
                            cores[own, after, k] += forward[following, k] * onward
        total = 0.0
        for after in range(components):
            weight = 0.0
            for k in range(components):
                weight += forward[slot, k] * cores[own, after, k]
            forward[following, after] = weight
            total += weight * cores[-1, 0, after]
        totals[slot] = total
        for after in range(components):
            forward[following, after] *= 1 / total
