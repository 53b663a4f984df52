"""The Bayesian attack on a release whose locations are hidden or noisy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.attacks import PROBABILITY_FLOOR, Profiles
from unmask.location.evidence import Evidence
from unmask.location.forward import VECTOR_BYTES, Forward
from unmask.location.hidden import NEGLIGIBLE, HiddenChain, report_likelihoods
from unmask.location.smoothing import count_visits, sparse_if_faster
from unmask.scoring.attack import Attack

# A table of rank^2 vectors for each report may take this much memory. Past it, each step goes
# through the regions, which is several times slower.
MAX_TABLE_BYTES = 1 << 28
TRACES_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class NoisyAttack(Attack):
    """Score reports by their log-likelihood under each user's chain, summed over true paths."""

    profiles: Profiles
    evidence: Evidence

    def scores(self, traces: Ints, users: slice) -> Floats:
        likelihoods, symbols = report_likelihoods(
            self.evidence.release[traces],
            self.evidence.release_emission,
            self.evidence.grid.regions,
        )
        if self.profiles.memoryless:
            shares = self.profiles.initial(users).T.clip(PROBABILITY_FLOOR)
            chances = sparse_if_faster(likelihoods) @ shares
            return np.asarray(count_visits(symbols, len(likelihoods)) @ np.log(chances))

        # Each report's likeliest region gets 1, and what that takes out is put back in the scores.
        peaks = likelihoods.max(axis=1).clip(np.finfo(float).tiny)
        likelihoods /= peaks[:, None]
        likelihoods[likelihoods < NEGLIGIBLE] = 0
        scores = np.tile(np.log(peaks)[symbols].sum(axis=1), (users.stop - users.start, 1))
        forward = Forward(likelihoods, symbols, self.profiles.precision)
        for rows, batch in _batches(HiddenChain.each(self.profiles, users), forward.lanes):
            if len(likelihoods) * len(batch[0].right) ** 2 * VECTOR_BYTES <= MAX_TABLE_BYTES:
                scores[rows] += forward.log_likelihoods(batch)
                continue
            for row, chain in zip(rows, batch, strict=True):
                for first in range(0, len(traces), TRACES_AT_ONCE):
                    part = slice(first, first + TRACES_AT_ONCE)
                    slots = chain.forward(likelihoods, symbols[part])
                    scores[row, part] += sum(np.log(chance) for _, chance in slots)
        return scores.T


def _batches(
    chains: Iterable[HiddenChain], size: int
) -> Iterator[tuple[list[int], list[HiddenChain]]]:
    """The positions and the chains of groups of one rank. Only a few groups' worth ever wait."""
    waiting: dict[int, dict[int, HiddenChain]] = {}
    for position, chain in enumerate(chains):
        waiting.setdefault(len(chain.right), {})[position] = chain
        rank, batch = max(waiting.items(), key=lambda group: len(group[1]))
        if len(batch) == size or sum(map(len, waiting.values())) > 4 * size:
            yield list(batch), list(waiting.pop(rank).values())
    for batch in waiting.values():
        yield list(batch), list(batch.values())
