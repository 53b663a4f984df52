"""EM for the weights of a mixture of ratios, when nobody says which pairs are right."""

from collections.abc import Iterable

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.linkage.nearness import Block
from unmask.location.linkage.outcomes import Shortlist
from unmask.location.linkage.sites import Singles

ROUNDS = 25
LEAST_BACKGROUND = 0.002


def with_others(found: Shortlist, count: int, rng: np.random.Generator) -> Shortlist:
    """The best candidates and a few at random, scored by how many of all `count` each stands for.

    Without the others, chance matches among the best would pass for a narrow mixture.
    """
    best = found.candidates
    others = rng.integers(count, size=(len(best), best.shape[1] // 3 + 1))
    unlisted = (others[..., None] != best[:, None]).all(axis=2)
    stand_for = np.c_[np.ones(best.shape), unlisted * count / others.shape[1]]
    return Shortlist(np.c_[best, others], stand_for)


def gather(blocks: Iterable[Block]) -> tuple[Singles, Ints]:
    """All rows, and the number of rows of each pair."""
    parts = [(block.ratios, np.diff(block.starts)) for block in blocks]
    return np.concatenate([a for a, _ in parts]), np.concatenate([b for _, b in parts])


def fit_mixture(ratios: Singles, lengths: Ints, stand_for: Floats) -> Floats:
    """The weight of each column of `ratios`; what is left of 1 is the population's.

    `stand_for` is (queries, pairs of each), and one candidate is right for each query.
    """
    starts = np.cumsum(lengths) - lengths
    points = lengths.sum() / stand_for.shape[1]
    weights = np.full(ratios.shape[1], 0.5 / ratios.shape[1])
    for _ in range(ROUNDS):
        likelihood = ratios @ weights.astype(np.float32) + np.float32(1 - weights.sum())
        scores = np.add.reduceat(np.log(likelihood), starts).reshape(stand_for.shape)
        odds = stand_for * np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-40))
        posterior = (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)
        shares = np.repeat(posterior.ravel(), lengths) / likelihood
        counts = weights * (shares @ ratios) + 0.1 / len(weights)
        weights = counts / (points + 1) * (1 - LEAST_BACKGROUND)
    return weights


def quantile(weights: Floats, share: float) -> int:
    """The first position by which the weights have reached a share of their sum."""
    return int(np.searchsorted(np.cumsum(weights), share * weights.sum()))
