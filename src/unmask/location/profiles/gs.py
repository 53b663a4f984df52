"""`gs`: Shokri et al.'s Gibbs sampler, each user alone, with the transition matrix integrated out.

The profile is the posterior mean of the matrix, averaged over the sweeps.
"""

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING
from unmask.location.profiles.counted import CountedProfiles
from unmask.location.settings import Models

DRAWS_AT_ONCE = 1 << 20


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> CountedProfiles:
    regions, sweeps = evidence.grid.regions, models.gibbs_sweeps
    likelihood = evidence.training_likelihood()
    size = max(1, DRAWS_AT_ONCE // (sweeps * evidence.training[0].size))
    blocks = []
    for first in range(0, evidence.users, size):
        reports = evidence.training[first : first + size]
        start = np.where(reports == MISSING, rng.integers(0, regions, reports.shape), reports)
        uniform = rng.random((len(reports), sweeps, *reports.shape[1:]))
        paths, shares = _sweep(start, reports, likelihood, uniform, models.gibbs_prior)
        user = np.repeat(np.arange(len(reports)), shares[0].size)
        moves = paths[..., :-1].ravel(), paths[..., 1:].ravel()
        block = CountedProfiles.of(user, *moves, shares.ravel() / sweeps, len(reports), regions)
        blocks.append(block.shares)
    return CountedProfiles(sparse.vstack(blocks, format="csr"), regions)


@kernel
def _sweep(
    state: Ints, reports: Ints, likelihood: Floats, uniform: Floats, row_prior: float
) -> tuple[Ints, Floats]:
    """(users, sweeps, traces, length) paths, and each move's share of its row's posterior mean."""
    users, sweeps, traces, length = uniform.shape
    regions = likelihood.shape[1]
    prior = row_prior / regions
    paths = np.empty(uniform.shape, np.int64)
    shares = np.empty((users, sweeps, traces, length - 1))
    # Counts over a user's other moves: leaving a region, into it from a, and from it to b.
    departures, from_a, to_b = np.zeros(regions), np.zeros(regions), np.zeros(regions)
    weight = np.empty(regions)
    for user in range(users):
        x = state[user]
        for sweep in range(sweeps):
            for trace in range(traces):
                for slot in range(length):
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
                    total = 0.0
                    for i in range(regions):
                        onward = (to_b[i] + prior) / (departures[i] + row_prior) if b >= 0 else 1.0
                        weight[i] = seen[i] * (from_a[i] + prior) * onward
                        total += weight[i]
                        departures[i] = from_a[i] = to_b[i] = 0.0
                    rest = uniform[user, sweep, trace, slot] * total
                    for i in range(regions):
                        if weight[i] > 0:
                            x[trace, slot] = i
                            rest -= weight[i]
                            if rest < 0:
                                break
                    paths[user, sweep, trace, slot] = x[trace, slot]
            for trace in range(traces):
                for t in range(length - 1):
                    departures[x[trace, t]] += 1
            for trace in range(traces):
                for t in range(length - 1):
                    shares[user, sweep, trace, t] = 1 / (departures[x[trace, t]] + row_prior)
            for i in range(regions):
                departures[i] = 0.0
    return paths, shares
