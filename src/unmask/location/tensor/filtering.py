"""Sum-product recursions over a trace, taken between the chain's components and not its regions.

A move i -> j passes through a component k, with weight scale[i] * left[k, i] * right[k, j]. So a
slot lies between two components, and its `core[k, l]` sums the regions that join them. A missing
slot has the chain's own core, which makes a step cost rank^2 whatever the number of regions.
"""

from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel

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
    """(components, components, chains)"""
    settled: Floats
    """(components, chains) the weights that lead into the first slot."""
    chain: Ints
    """(traces,)"""
    reports: Ints
    """(traces, length)"""
    likelihood: Floats
    """[report, region]; the last row, that of MISSING, is how many regions each stands for."""
    spans: Ints
    """[report] the first region in which the report is possible, and one past the last."""


@kernel
def sample_paths(block: Block, uniform: Floats) -> Ints:
    """Forward filtering, backward sampling: (traces, samples, length) regions.

    `uniform` is (traces, length + 1, 2, samples). It is fastest if likely regions come first.
    """
    left, right, scale, reports = block.left, block.right, block.scale, block.reports
    likelihood, spans = block.likelihood, block.spans
    (traces, length), samples = reports.shape, uniform.shape[3]
    components, regions = left.shape
    paths = np.empty((traces, samples, length), np.int64)
    cores, forward, totals = _workspace(components, length)
    after, before = np.empty(samples, np.int64), np.empty(samples, np.int64)
    weight = np.empty(regions)
    for trace in range(traces):
        _filter(block, trace, cores, forward, totals)
        c = block.chain[trace]
        before[:] = 0
        for slot in range(length, -1, -1):
            report = reports[trace, slot] if slot < length else 0
            own = 0 if report < 0 else slot + 1
            # The component before the slot, given the one after it.
            for s in range(samples):
                after[s], passed, target = before[s], 0, np.uint64(before[s])
                remaining = uniform[trace, slot, 0, s] * forward[slot + 1, target] * totals[slot]
                for k in range(components - 1):
                    remaining -= forward[slot, k] * cores[own, target, k]
                    passed += remaining >= 0
                before[s] = passed
            if slot == length:
                continue
            # The region between the two: skip whole strides, then walk.
            first, last = np.uint64(spans[report, 0]), np.uint64(spans[report, 1])
            for i in range(first, last):
                weight[i] = likelihood[report, i] * scale[c, i]
            for s in range(samples):
                source, target = np.uint64(before[s]), np.uint64(after[s])
                remaining = uniform[trace, slot, 1, s] * cores[own, target, source]
                start = first
                while start + STRIDE < last:
                    stride = 0.0
                    for i in range(start, min(start + STRIDE, last)):
                        stride += weight[i] * right[source, i] * left[target, i]
                    if stride > remaining:
                        break
                    remaining -= stride
                    start += STRIDE
                for i in range(start, last):
                    remaining -= weight[i] * right[source, i] * left[target, i]
                    if remaining < 0:
                        break
                paths[trace, s, slot] = i
    return paths


@kernel
def smooth_paths(block: Block) -> tuple[Floats, Floats, Floats, Floats]:
    """Forward-backward: two messages, the slots' norms, and the chance to leave each region.

    The messages are (traces, length, components). The posterior of a region in a slot is
    (into @ right) * scale * likelihood * norm * (out_of @ left).
    """
    left, right, reports = block.left, block.right, block.reports
    (traces, length), (components, regions) = reports.shape, left.shape
    into, out_of = np.empty((traces, length, components)), np.empty((traces, length, components))
    norms, visited = np.empty((traces, length)), np.zeros((traces, regions))
    cores, forward, totals = _workspace(components, length)
    # The part of forward[slot + 1] whose paths have been in each region.
    marked, moved = np.empty((components, regions)), np.empty((components, regions))
    first, single = np.empty(regions), 1 / block.likelihood[-1]
    for trace in range(traces):
        _filter(block, trace, cores, forward, totals)
        for k in range(components):
            out_of[trace, -1, k] = cores[-1, 0, k]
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

        marked[:] = 0.0
        scale = block.scale[block.chain[trace]]
        for slot in range(length - 1):
            core = cores[0 if reports[trace, slot] < 0 else slot + 1]
            seen, norm = block.likelihood[reports[trace, slot]], norms[trace, slot]
            first[:] = 0.0
            for k in range(components):
                everyone = forward[slot, k]
                for i in range(regions):
                    first[i] += right[k, i] * (everyone - marked[k, i])
            for i in range(regions):
                first[i] *= scale[i] * seen[i] * single[i]
            np.dot(core, marked, moved)
            for k in range(components):
                for i in range(regions):
                    marked[k, i] = (moved[k, i] + first[i] * left[k, i]) * norm
        for k in range(components):
            onward = out_of[trace, -2, k]
            for i in range(regions):
                visited[trace, i] += onward * marked[k, i]
    return into, out_of, norms, visited


@kernel
def _workspace(components: int, length: int) -> tuple[Floats, Floats, Floats]:
    cores = np.empty((length + 2, components, components))
    return cores, np.ones((length + 2, components)), np.ones(length + 1)


@kernel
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
        forward[0, k] = block.settled[k, c]
        mass = 0.0
        for i in range(regions):
            mass += right[k, i] * likelihood[-1, i]
        cores[-1, 0, k] = mass
        for after in range(components):
            cores[0, after, k] = shared[k, after, c]
    for slot in range(len(totals) - 1):
        report, own, following = block.reports[trace, slot], 0, slot + 1
        if report >= 0:
            own = following
            cores[own] = 0.0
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
