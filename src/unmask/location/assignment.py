"""The assignment step: share the released traces out among the users, so many to each."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from unmask.arrays import Floats, Ints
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
    columns = np.exp(column_peaks)
    for _ in range(SINKHORN_ROUNDS):
        rows = quotas / (weights @ columns)
        rows /= rows.max()
        columns = 1 / (rows @ weights)
    return np.asarray(np.log(rows) - peaks)
