"""The assignment step: share the released traces out among the users, so many to each."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.scoring.attack import Attack

SINKHORN_ROUNDS = 30
# Past these sizes a sample stands in for the rest, which keeps the cost linear in the users.
SAMPLED_TRACES = 8192
USERS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class AssignedAttack(Attack):
    """An attack whose scores are raised or lowered user by user."""

    attack: Attack
    offsets: Floats
    """(users,)"""

    @property
    def by_trace(self) -> bool:
        return self.attack.by_trace

    def scores(self, traces: Ints, users: slice) -> Floats:
        return self.attack.scores(traces, users) + self.offsets[users]


@dataclass(frozen=True, eq=False)
class Scored(Attack):
    table: Floats
    """(traces, users)"""

    def scores(self, traces: Ints, users: slice) -> Floats:
        return self.table[traces, users]


def assign(attack: Attack, release: Ints, quotas: Floats) -> AssignedAttack:
    """Shift the scores until the traces that each user can expect are in proportion to `quotas`."""
    sample = canonical_order(release)[:: -(-len(release) // SAMPLED_TRACES)]
    blocks = [
        slice(first, min(first + USERS_AT_ONCE, len(quotas)))
        for first in range(0, len(quotas), USERS_AT_ONCE)
    ]
    scores = attack.scores(sample, blocks[0])
    offsets = [sinkhorn_offsets(scores.T.copy(), quotas[blocks[0]])]
    if len(blocks) > 1:
        # The first users settle how much each trace is in demand; then every user meets a quota.
        demand = logsumexp(scores + offsets[0], axis=1, keepdims=True)
        offsets = [
            np.log(quotas[block]) - logsumexp(attack.scores(sample, block) - demand, axis=0)
            for block in blocks
        ]
    elif len(sample) == len(release):
        # Every score is known by now, and ranking need not work it out again.
        attack = Scored(scores[np.argsort(sample)])
    return AssignedAttack(attack, np.concatenate(offsets))


def canonical_order(release: Ints) -> Ints:
    """The rows of the release, in an order that depends on their content alone."""
    return np.lexsort(release.T)


def sinkhorn_offsets(scores: Floats, quotas: Floats | float = 1.0) -> Floats:
    """What to add to each row of `scores`, which is overwritten, to balance their exponentials.

    Each round scales the rows to sums in proportion to `quotas`, then the columns to 1.
    """
    peaks = scores.max(axis=1)
    scores -= peaks[:, None]
    column_peaks = scores.max(axis=0)
    scores -= column_peaks
    weights = np.exp(scores, out=scores)
    # Taking out the peaks leaves a 1 in every row and column, so no sum can underflow.
    columns, rows = np.exp(column_peaks), np.empty(len(weights))
    given = np.ascontiguousarray(weights), np.full(len(rows), quotas, np.float64)
    _balance(*given, rows, columns, np.empty(len(columns)))
    return np.asarray(np.log(rows / rows.max()) - peaks)


@kernel
def _balance(weights: Floats, quotas: Floats, rows: Floats, columns: Floats, sums: Floats) -> None:
    """A round reads the weights once: each row is scaled, and added up while it is in the cache."""
    height, width = weights.shape
    for _ in range(SINKHORN_ROUNDS):
        for j in range(width):
            sums[j] = 0.0
        largest = 0.0
        # Four rows to a pass; past the last, it is read again with no weight.
        for a in range(0, height, 4):
            b, c, d = min(a + 1, height - 1), min(a + 2, height - 1), min(a + 3, height - 1)
            ta = tb = tc = td = 0.0
            for j in range(width):
                ta += weights[a, j] * columns[j]
                tb += weights[b, j] * columns[j]
                tc += weights[c, j] * columns[j]
                td += weights[d, j] * columns[j]
            ta, tb, tc, td = quotas[a] / ta, quotas[b] / tb, quotas[c] / tc, quotas[d] / td
            rows[a], rows[b], rows[c], rows[d] = ta, tb, tc, td
            largest = max(largest, ta, tb, tc, td)
            tb, tc, td = tb * (b - a), tc * (c - b), td * (d - c)
            for j in range(width):
                sums[j] += (
                    ta * weights[a, j]
                    + tb * weights[b, j]
                    + tc * weights[c, j]
                    + td * weights[d, j]
                )
        for j in range(width):
            columns[j] = largest / sums[j]
