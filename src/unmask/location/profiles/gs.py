"""`gs`: Shokri et al.'s Gibbs sampler, each user alone, with the transition matrix integrated out.

The profile is the posterior mean of the matrix, averaged over the sweeps.
"""

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING
from unmask.location.profiles.counted import CountedProfiles
from unmask.location.settings import Models

DRAWS_AT_ONCE = 1 << 20


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> CountedProfiles:
    regions, sweeps = evidence.grid.regions, models.gibbs_sweeps
    likelihood = evidence.training_likelihood()
    exact = evidence.training_emission is None
    size = max(1, DRAWS_AT_ONCE // (sweeps * evidence.training[0].size))
    blocks = []
    for first in range(0, evidence.users, size):
        reports = evidence.training[first : first + size]
        start = np.where(reports == MISSING, rng.integers(0, regions, reports.shape), reports)
        uniform = rng.random((len(reports), sweeps, *reports.shape[1:]))
        paths, shares = np.empty(uniform.shape, np.int64), np.empty(uniform[..., 1:].shape)
        visited = np.sort(start.reshape(len(start), -1))
        given = start, visited, reports, likelihood, uniform, models.gibbs_prior, exact
        _sweep(*given, np.arange(regions + 1), np.zeros((4, regions)), paths, shares)
        user = np.repeat(np.arange(len(reports)), shares[0].size)
        moves = paths[..., :-1].ravel(), paths[..., 1:].ravel()
        block = CountedProfiles.of(user, *moves, shares.ravel() / sweeps, len(reports), regions)
        blocks.append(block.shares)
    return CountedProfiles(sparse.vstack(blocks, format="csr"), regions)


@kernel
def _sweep(
    state: Ints,
    visited: Ints,
    reports: Ints,
    likelihood: Floats,
    uniform: Floats,
    row_prior: float,
    exact: bool,
    listed: Ints,
    scratch: Floats,
    paths: Ints,
    shares: Floats,
) -> None:
    """Fill (users, sweeps, traces, length) paths, and each move's share of its row's mean.

    `visited` holds each user's state in ascending order.
    """
    users, sweeps, traces, length = uniform.shape
    regions = likelihood.shape[1]
    prior = row_prior / regions
    # Counts over a user's other moves: leaving a region, into it from a, and from it to b.
    departures, from_a, to_b, totals = scratch[0], scratch[1], scratch[2], scratch[3]
    for user in range(users):
        x, own = state[user], visited[user]
        for i in range(regions):
            departures[i] = 0.0
        for trace in range(traces):
            for t in range(length - 1):
                departures[x[trace, t]] += 1
        for sweep in range(sweeps):
            for trace in range(traces):
                for slot in range(length):
                    report, old = reports[user, trace, slot], x[trace, slot]
                    paths[user, sweep, trace, slot] = old
                    if exact and report != MISSING:
                        continue
                    a = x[trace, slot - 1] if slot > 0 else -1
                    b = x[trace, slot + 1] if slot < length - 1 else -1
                    departures[old] -= b >= 0
                    for other in range(traces):
                        for t in range(length - 1):
                            kept = (other != trace) | ((t != slot) & (t != slot - 1))
                            here, there = np.uint64(x[other, t]), np.uint64(x[other, t + 1])
                            from_a[there] += kept & (x[other, t] == a)
                            to_b[here] += kept & (x[other, t + 1] == b)
                    if a >= 0:
                        # Through a, the move a -> a is counted before the move a -> b.
                        to_b[a] += a == b
                    # Only regions on the user's paths have counts. For a gap, the rest weigh alike.
                    size, last = 0, -1
                    for k in range(len(own) if report == MISSING else regions):
                        listed[np.uint64(size)] = i = own[k] if report == MISSING else k
                        size, last = size + (i != last), i
                    alike = prior / regions if b >= 0 else prior
                    total = 0.0
                    for k in range(size):
                        j = np.uint64(listed[k])
                        onward = (to_b[j] + prior) / (departures[j] + row_prior) if b >= 0 else 1.0
                        total += likelihood[report, j] * (from_a[j] + prior) * onward
                        totals[k], from_a[j], to_b[j] = total, 0.0, 0.0
                    rest = uniform[user, sweep, trace, slot] * (total + (regions - size) * alike)
                    # The region at which the running total over all regions passes `rest`.
                    passed = 0
                    for k in range(size):
                        passed += totals[k] + (listed[k] - k) * alike <= rest
                    new = passed + int((rest - (totals[passed - 1] if passed else 0.0)) / alike)
                    new = min(new, listed[passed] if passed < size else regions - 1)
                    paths[user, sweep, trace, slot] = x[trace, slot] = new
                    departures[new] += b >= 0
                    _replace(own, old, new)
            for trace in range(traces):
                for t in range(length - 1):
                    shares[user, sweep, trace, t] = 1 / (departures[x[trace, t]] + row_prior)


@subroutine
def _replace(ascending: Ints, old: int, new: int) -> None:
    """Keep the order, with no branch that depends on the values."""
    before, last = -1, len(ascending) - 1
    for k in range(last):
        kept = ascending[k] if ascending[k] < old else ascending[k + 1]
        ascending[k], before = max(before, min(kept, new)), kept
    ascending[last] = max(before, new)
