"""Sum-product recursions over a trace, at a cost of O(rank * regions) a step.

A step i -> j passes through one of the chain's components k, with weight left[k, i] * right[k, j].
`likelihood[report]` is the chance of a report in each region; its last row, for MISSING, is ones.
"""

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel


@kernel
def sample_paths(
    left: Floats,
    right: Floats,
    leave: Floats,
    enter: Floats,
    scale: Floats,
    initial: Floats,
    chain: Ints,
    reports: Ints,
    likelihood: Floats,
    order: Ints,
    uniform: Floats,
) -> Ints:
    """Forward filtering, backward sampling: (traces, samples, length) regions.

    `uniform` is (traces, samples, length, 2). Regions are tried in `order`: likely ones first.
    """
    traces, samples, length = uniform.shape[:3]
    components, regions = left.shape
    paths = np.empty((traces, samples, length), np.int64)
    forward, leaving = np.empty((length, regions)), np.empty((length, components))
    for trace in range(traces):
        c = chain[trace]
        _load(left, right, leave[c], enter[c])
        _filter(left, right, scale[c], initial[c], reports[trace], likelihood, forward, leaving)
        # Beyond the last slot, a component weighs as much as all its destinations.
        beyond = np.empty(components)
        _project(right, likelihood[-1], beyond)
        for sample in range(samples):
            region = 0
            for slot in range(length - 1, -1, -1):
                total = 0.0
                for k in range(components):
                    total += leaving[slot, k] * (
                        beyond[k] if slot == length - 1 else right[k, region]
                    )
                rest = uniform[trace, sample, slot, 0] * total
                via = 0
                for k in range(components):
                    share = leaving[slot, k] * (
                        beyond[k] if slot == length - 1 else right[k, region]
                    )
                    if share > 0:
                        via = k
                        rest -= share
                        if rest < 0:
                            break
                rest = uniform[trace, sample, slot, 1] * leaving[slot, via]
                for position in range(regions):
                    i = order[position]
                    share = forward[slot, i] * left[via, i]
                    if share > 0:
                        region = i
                        rest -= share
                        if rest < 0:
                            break
                paths[trace, sample, slot] = region
    return paths


@kernel
def smooth_paths(
    left: Floats,
    right: Floats,
    leave: Floats,
    enter: Floats,
    scale: Floats,
    initial: Floats,
    chain: Ints,
    reports: Ints,
    likelihood: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Forward-backward: messages `before` and `after` each move, and the chance to leave a region.

    The posterior of move t from i to j is before[trace, t, i] * a^[i, j] * after[trace, t, j].
    """
    traces, length = reports.shape
    components, regions = left.shape
    moves = length - 1
    before, after = np.empty((traces, moves, regions)), np.empty((traces, moves, regions))
    visited = np.empty((traces, regions))
    forward, leaving = np.empty((length, regions)), np.empty((length, components))
    entering, backward = np.empty((moves, components)), np.empty(regions)
    for trace in range(traces):
        c = chain[trace]
        _load(left, right, leave[c], enter[c])
        totals = _filter(
            left, right, scale[c], initial[c], reports[trace], likelihood, forward, leaving
        )
        for i in range(regions):
            backward[i] = 1 / scale[c, i]
        for t in range(moves - 1, -1, -1):
            seen = likelihood[reports[trace, t + 1]]
            for i in range(regions):
                backward[i] *= scale[c, i] * seen[i]
            _project(right, backward, entering[t])
            total = 0.0
            for k in range(components):
                total += leaving[t, k] * entering[t, k]
            for k in range(components):
                entering[t, k] /= total
            for i in range(regions):
                before[trace, t, i] = forward[t, i]
                after[trace, t, i] = backward[i] / total
            _mix(entering[t], left, backward)
        marked = _first_visits(left, right, scale[c], reports[trace], likelihood, forward, totals)
        _mix(entering[moves - 1], marked, visited[trace])
    return before, after, visited


@kernel
def _first_visits(
    left: Floats,
    right: Floats,
    scale: Floats,
    reports: Ints,
    likelihood: Floats,
    forward: Floats,
    totals: Floats,
) -> Floats:
    """[k, i]: the part of the last move's message `leaving[k]` whose paths have been in region i."""
    components, regions = left.shape
    marked, moved = np.zeros((components, regions)), np.zeros((components, regions))
    core = np.zeros((components, components))
    weight, weighted, first = np.empty(regions), np.empty(regions), np.empty(regions)
    for slot in range(len(reports) - 1):
        seen = likelihood[reports[slot]]
        for i in range(regions):
            weight[i] = seen[i] * scale[i] / totals[slot]
            first[i] = forward[slot, i]
        for k in range(components):
            for i in range(regions):
                first[i] -= weight[i] * right[k, i] * marked[k, i]
        if slot > 0:
            for k in range(components):
                for i in range(regions):
                    weighted[i] = weight[i] * left[k, i]
                _project(right, weighted, core[k])
        for k in range(components):
            _mix(core[k], marked, moved[k])
            for i in range(regions):
                moved[k, i] += first[i] * left[k, i]
        marked, moved = moved, marked
    return marked


@kernel
def _load(left: Floats, right: Floats, leave: Floats, enter: Floats) -> None:
    """Put one chain's own components beside the shared ones."""
    for i in range(len(leave)):
        left[-2, i] = leave[i]
        right[-1, i] = enter[i]


@kernel
def _filter(
    left: Floats,
    right: Floats,
    scale: Floats,
    initial: Floats,
    reports: Ints,
    likelihood: Floats,
    forward: Floats,
    leaving: Floats,
) -> Floats:
    """Fill forward[t] = scale * Pr(region | reports to t) and leaving[t] = left @ forward[t].

    Returns each report's chance given the earlier ones.
    """
    totals = np.empty(len(reports))
    for slot in range(len(reports)):
        belief, seen = forward[slot], likelihood[reports[slot]]
        if slot == 0:
            for i in range(len(belief)):
                belief[i] = initial[i]
        else:
            _mix(leaving[slot - 1], right, belief)
        total = 0.0
        for i in range(len(belief)):
            total += belief[i] * seen[i]
        for i in range(len(belief)):
            belief[i] *= seen[i] * scale[i] * (1 / total)
        totals[slot] = total
        _project(left, belief, leaving[slot])
    return totals


@kernel
def _mix(weights: Floats, rows: Floats, out: Floats) -> None:
    """out = weights @ rows, two rows to a pass."""
    odd = len(rows) % 2
    lone = weights[0] * odd
    for i in range(len(out)):
        out[i] = lone * rows[0, i]
    for k in range(odd, len(rows), 2):
        first, second = weights[k], weights[k + 1]
        for i in range(len(out)):
            out[i] += first * rows[k, i] + second * rows[k + 1, i]


@kernel
def _project(rows: Floats, vector: Floats, out: Floats) -> None:
    """out = rows @ vector"""
    for k in range(len(rows)):
        total = 0.0
        for i in range(len(vector)):
            total += rows[k, i] * vector[i]
        out[k] = total
