"""Where the true user of each trace ranks, found without holding traces x users."""

from dataclasses import dataclass

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.scoring.attack import Attack

# Log scores this close are equal; rounding, which differs between processors, is far smaller.
TIE_TOLERANCE = 1e-9
BLOCK_SCORES = 1 << 23
NOBODY = -1
"""The owner of a trace whose person is not among the candidates."""


@dataclass(frozen=True, eq=False)
class Ranks:
    """For each test trace: its user, how many users score higher, and how many the same."""

    users: int
    owner: Ints
    above: Ints
    tied: Ints
    """Counts the true user too. A trace of NOBODY ranks below every user, and is never a hit."""

    def hits(self, k: int) -> Floats:
        """The chance that the true user is among the top k, with ties in random order."""
        return np.clip((min(k, self.users) - self.above) / self.tied, 0, 1)

    def mean_hits(self) -> Floats:
        """`hits` averaged over every k."""
        return np.asarray(1 - (self.above + (self.tied - 1) / 2) / self.users)


def rank_owners(attack: Attack, owner: Ints, users: int) -> Ranks:
    height = max(1, BLOCK_SCORES // users) if attack.by_trace else len(owner)
    width = max(1, BLOCK_SCORES // height)
    # Whole vectors, where the block is not the only one.
    width -= width % 32 if 32 < width < users else 0
    blocks = [slice(first, min(first + width, users)) for first in range(0, users, width)]
    parts = np.split(np.arange(len(owner)), range(height, len(owner), height))
    above, tied = np.hstack([_rank(attack, traces, owner[traces], blocks) for traces in parts])
    above[owner == NOBODY], tied[owner == NOBODY] = users, 1
    return Ranks(users, owner, above, tied)


def _rank(attack: Attack, traces: Ints, owner: Ints, blocks: list[slice]) -> Ints:
    own = np.zeros(len(owner))
    # A block is counted once the true scores are known; the first one yields its own on the way.
    for block in blocks[1:]:
        if len(rows := np.flatnonzero((owner >= block.start) & (owner < block.stop))):
            scores = attack.scores(traces[rows], block)
            own[rows] = scores[np.arange(len(rows)), owner[rows] - block.start]
    counts = np.zeros((2, len(owner)), np.int64)
    for block in blocks:
        scores = np.ascontiguousarray(attack.scores(traces, block), np.float64)
        if block.start == 0:
            rows = np.flatnonzero((owner != NOBODY) & (owner < block.stop))
            own[rows] = scores[rows, owner[rows]]
        _count(scores, own, counts[0], counts[1])
    return counts


@kernel
def _count(scores: Floats, own: Floats, above: Ints, tied: Ints) -> None:
    for trace in range(len(scores)):
        higher = not_lower = 0
        for user in range(scores.shape[1]):
            higher += scores[trace, user] > own[trace] + TIE_TOLERANCE
            not_lower += scores[trace, user] >= own[trace] - TIE_TOLERANCE
        above[trace] += higher
        tied[trace] += not_lower - higher
