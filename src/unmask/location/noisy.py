"""The Bayesian attack on a release whose locations are hidden or noisy."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel
from unmask.location.attacks import PROBABILITY_FLOOR, Profiles
from unmask.location.evidence import Evidence
from unmask.location.hidden import HiddenChain, report_likelihoods
from unmask.location.smoothing import count_visits
from unmask.scoring.attack import Attack

# Above this rank, a matrix for each report saves little time and takes much memory.
MAX_TABULATED_RANK = 48
# Below this share of non-zero likelihoods, a sparse product is the faster one.
SPARSE_SHARE = 0.1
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
        few = np.count_nonzero(likelihoods) < SPARSE_SHARE * likelihoods.size
        mixer = sparse.csr_array(likelihoods) if few else likelihoods
        if self.profiles.memoryless:
            chances = mixer @ self.profiles.initial(users).T.clip(PROBABILITY_FLOOR)
            return np.asarray(count_visits(symbols, len(likelihoods)) @ np.log(chances))

        scores = np.empty((users.stop - users.start, len(traces)))
        for row, chain in zip(scores, HiddenChain.each(self.profiles, users), strict=True):
            rank = len(chain.right)
            if rank <= MAX_TABULATED_RANK:
                by_region = np.einsum("il,ki->ilk", chain.left, chain.right, order="C")
                steps = mixer @ by_region.reshape(-1, rank * rank)
                _multiply_steps(steps.reshape(-1, rank, rank), symbols, row)
            else:
                for first in range(0, len(traces), TRACES_AT_ONCE):
                    part = slice(first, first + TRACES_AT_ONCE)
                    slots = chain.forward(likelihoods, symbols[part])
                    row[part] = sum(np.log(chance) for _, chance in slots)
        return scores.T


@kernel
def _multiply_steps(steps: Floats, symbols: Ints, scores: Floats) -> None:
    """The forward pass between components; `steps` is (symbols, to, from)."""
    rank = steps.shape[1]
    state, following = np.empty(rank), np.empty(rank)
    for trace in range(len(symbols)):
        score = 0.0
        for to in range(rank):
            following[to] = steps[symbols[trace, 0], to, rank - 1]
        for slot in range(1, symbols.shape[1]):
            score += np.log(following[0])
            scale = 1 / following[0]
            for source in range(rank):
                state[source] = following[source] * scale
            step = steps[symbols[trace, slot]]
            for to in range(rank):
                total = 0.0
                for source in range(rank):
                    total += step[to, source] * state[source]
                following[to] = total
        scores[trace] = score + np.log(following[0])
