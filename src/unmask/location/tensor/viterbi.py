"""The most probable path, exactly, by branch and bound.

A max-product gains nothing from low rank, but its upper bound does: taking the maximum inside each
component costs O(rank * regions). A region is expanded only if its bound can beat a greedy path.
The first arguments are those of `Chains`; `shared` is the dense matrix of the shared term.
"""

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine

# Paths this close in probability are tied. The lowest region wins, on any processor.
TIE = 1 - 1e-9


@kernel
def best_paths(
    origin: Floats,
    destination: Floats,
    leave: Floats,
    enter: Floats,
    scale: Floats,
    initial: Floats,
    chain: Ints,
    reports: Ints,
    likelihood: Floats,
    shared: Floats,
) -> Ints:
    """(traces, length) regions."""
    traces, length = reports.shape
    regions = len(shared)
    paths = np.empty((traces, length), np.int64)
    bound, growth = np.empty((length, regions)), np.empty(length)
    best, leaving = np.empty((length, regions)), np.empty((length, regions))
    open_, opened = np.empty((length, regions), np.int64), np.empty(length, np.int64)
    for trace in range(traces):
        c = chain[trace]
        own_leave, own_enter, own_scale, seen = leave[c], enter[c], scale[c], reports[trace]
        _bound(
            origin, destination, own_leave, own_enter, own_scale, seen, likelihood, bound, growth
        )

        # A first pass follows the best bound alone; the second needs to beat what that found.
        needed = 0.0
        for greedy in (True, False):
            for i in range(regions):
                best[0, i] = initial[c, i]
            for slot in range(length):
                here, promise, evidence = best[slot], bound[slot], likelihood[seen[slot]]
                top = _largest(here, promise)
                if greedy:
                    needed = top
                count = 0
                for i in range(regions):
                    if here[i] * promise[i] >= needed * TIE**2:
                        open_[slot, count] = i
                        count += 1
                opened[slot] = 1 if greedy else count
                if slot == length - 1:
                    break
                following = best[slot + 1]
                for j in range(regions):
                    following[j] = 0.0
                for position in range(opened[slot]):
                    i = open_[slot, position]
                    reach = here[i] * evidence[i] * own_scale[i] / growth[slot]
                    leaving[slot, i], row, constant = reach, shared[i], own_leave[i]
                    for j in range(regions):
                        following[j] = max(following[j], reach * (row[j] + own_enter[j] + constant))

        region = 0
        for slot in range(length - 1, -1, -1):
            for position in range(opened[slot]):
                i = open_[slot, position]
                if slot == length - 1:
                    found = best[slot, i] * bound[slot, i] >= top * TIE
                else:
                    step = shared[i, region] + own_enter[region] + own_leave[i]
                    found = leaving[slot, i] * step >= best[slot + 1, region] * TIE
                if found:
                    region = i
                    break
            paths[trace, slot] = region
    return paths


@subroutine
def _bound(
    origin: Floats,
    destination: Floats,
    leave: Floats,
    enter: Floats,
    scale: Floats,
    reports: Ints,
    likelihood: Floats,
    bound: Floats,
    growth: Floats,
) -> None:
    """bound[t, i] * prod(growth[t:-1]) is at least the best chance of the reports from t on."""
    regions = len(scale)
    last = likelihood[reports[-1]]
    for i in range(regions):
        bound[-1, i] = last[i]
    for slot in range(len(reports) - 2, -1, -1):
        later, here, seen = bound[slot + 1], bound[slot], likelihood[reports[slot]]
        top, entered = _largest(likelihood[-1], later), _largest(enter, later)
        for i in range(regions):
            here[i] = leave[i] * top + entered
        for k in range(len(origin)):
            reached = _largest(destination[k], later)
            for i in range(regions):
                here[i] += origin[k, i] * reached
        # Rescaled, so that a long trace does not underflow.
        growth[slot] = top
        for i in range(regions):
            here[i] = min(1.0, here[i] * scale[i] * (1 / top)) * seen[i]


@subroutine
def _largest(first: Floats, second: Floats) -> float:
    """max(first * second). Non-negative floats order as their bits do, and that is vectorised."""
    bits = np.int64(0)
    for i in range(len(first)):
        bits = np.maximum(bits, np.float64(first[i] * second[i]).view(np.int64))
    return np.int64(bits).view(np.float64)
