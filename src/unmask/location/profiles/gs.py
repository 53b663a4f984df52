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
        paths, shares = _sweep(start, reports, likelihood, uniform, models.gibbs_prior, exact)
        user = np.repeat(np.arange(len(reports)), shares[0].size)
        moves = paths[..., :-1].ravel(), paths[..., 1:].ravel()
        block = CountedProfiles.of(user, *moves, shares.ravel() / sweeps, len(reports), regions)
        blocks.append(block.shares)
    return CountedProfiles(sparse.vstack(blocks, format="csr"), regions)


@kernel
def _sweep(
    state: Ints, reports: Ints, likelihood: Floats, uniform: Floats, row_prior: float, exact: bool
) -> tuple[Ints, Floats]:
    """(users, sweeps, traces, length) paths, and each move's share of its row's posterior mean."""
    users, sweeps, traces, length = uniform.shape
    regions = likelihood.shape[1]
    prior = row_prior / regions
    paths = np.empty(uniform.shape, np.int64)
    shares = np.empty((users, sweeps, traces, length - 1))
    # Counts over a user's other moves: leaving a region, into it from a, and from it to b.
    departures, from_a, to_b = np.zeros(regions), np.zeros(regions), np.zeros(regions)
    weight, listed, everywhere = np.full(regions, -1.0), np.arange(regions), np.arange(regions)
    for user in range(users):
        x = state[user]
        for sweep in range(sweeps):
            for trace in range(traces):
                for slot in range(length):
                    gap = reports[user, trace, slot] == MISSING
                    if exact and not gap:
                        paths[user, sweep, trace, slot] = x[trace, slot]
                        continue
                    seen = likelihood[reports[user, trace, slot]]
                    a = x[trace, slot - 1] if slot > 0 else -1
                    b = x[trace, slot + 1] if slot < length - 1 else -1
                    for other in range(traces):
                        for t in range(length - 1):
                            if other != trace or (t != slot and t != slot - 1):
                                departures[x[other, t]] += 1
                                from_a[x[other, t + 1]] += x[other, t] == a
                                to_b[x[other, t]] += x[other, t + 1] == b
                    if a >= 0:
                        # Through a, the move a -> a is counted before the move a -> b.
                        departures[a] += 1
                        to_b[a] += a == b
                    # Only regions on the user's paths have counts. For a gap, the rest weigh alike.
                    size, total = 0, 0.0
                    for i in x.ravel() if gap else everywhere:
                        if weight[i] < 0:
                            onward = (to_b[i] + prior) / (departures[i] + row_prior)
                            weight[i] = seen[i] * (from_a[i] + prior) * (onward if b >= 0 else 1.0)
                            total += weight[i]
                            _insert(listed, size, int(i))
                            size += 1
                    alike = prior / regions if b >= 0 else prior
                    rest = uniform[user, sweep, trace, slot] * (total + (regions - size) * alike)
                    x[trace, slot] = _draw(rest, listed[:size], weight, alike)
                    for i in listed[:size]:
                        departures[i] = from_a[i] = to_b[i] = 0.0
                        weight[i] = -1.0
                    paths[user, sweep, trace, slot] = x[trace, slot]
            for trace in range(traces):
                for t in range(length - 1):
                    departures[x[trace, t]] += 1
            for trace in range(traces):
                for t in range(length - 1):
                    shares[user, sweep, trace, t] = 1 / (departures[x[trace, t]] + row_prior)
            for i in x.ravel():
                departures[i] = 0.0
    return paths, shares


@subroutine
def _insert(ascending: Ints, size: int, value: int) -> None:
    while size > 0 and ascending[size - 1] > value:
        ascending[size] = ascending[size - 1]
        size -= 1
    ascending[size] = value


@subroutine
def _draw(rest: float, listed: Ints, weight: Floats, alike: float) -> int:
    """The region at which the running total passes `rest`. Those not `listed` weigh `alike`."""
    first = last = 0
    for i in listed:
        if rest < (i - first) * alike:
            break
        rest -= (i - first) * alike + weight[i]
        first, last = i + 1, i if weight[i] > 0 else last
        if rest < 0:
            return last
    # Rounding may leave a little over.
    return last if first == len(weight) else min(first + int(rest / alike), len(weight) - 1)
