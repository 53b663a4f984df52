"""Where the true user of each trace ranks, found without holding traces x users."""

from dataclasses import dataclass

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.attacks import Attack

# Log scores this close are equal; rounding, which differs between processors, is far smaller.
TIE_TOLERANCE = 1e-9
BLOCK_SCORES = 1 << 23


@dataclass(frozen=True, eq=False)
class Ranks:
    """For each test trace: its user, how many users score higher, and how many the same."""

    users: int
    owner: Ints
    above: Ints
    tied: Ints
    """Counts the true user too."""

    def hits(self, k: int) -> Floats:
        """The chance that the true user is among the top k, with ties in random order."""
        return np.clip((k - self.above) / self.tied, 0, 1)

    def mean_hits(self) -> Floats:
        """`hits` averaged over every k."""
        return np.asarray(1 - (self.above + (self.tied - 1) / 2) / self.users)


def rank_owners(attack: Attack, owner: Ints, users: int) -> Ranks:
    width = max(1, BLOCK_SCORES // len(owner))
    blocks = [slice(first, min(first + width, users)) for first in range(0, users, width)]
    everything = np.arange(len(owner))
    own = np.empty(len(owner))
    # A block is scored once the true scores are known; the first one yields its own on the way.
    for block in blocks[1:]:
        traces = np.flatnonzero((owner >= block.start) & (owner < block.stop))
        own[traces] = attack.scores(traces, block)[
            np.arange(len(traces)), owner[traces] - block.start
        ]
    above, tied = np.zeros((2, len(owner)), np.int64)
    for block in blocks:
        scores = np.ascontiguousarray(attack.scores(everything, block), np.float64)
        if block.start == 0:
            traces = np.flatnonzero(owner < block.stop)
            own[traces] = scores[traces, owner[traces]]
        _count(scores, own, above, tied)
    return Ranks(users, owner, above, tied)


@kernel
def _count(scores: Floats, own: Floats, above: Ints, tied: Ints) -> None:
    for trace in range(len(scores)):
        higher = not_lower = 0
        for user in range(scores.shape[1]):
            higher += scores[trace, user] > own[trace] + TIE_TOLERANCE
            not_lower += scores[trace, user] >= own[trace] - TIE_TOLERANCE
        above[trace] += higher
        tied[trace] += not_lower - higher
