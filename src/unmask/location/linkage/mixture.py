"""EM for the weights of a mixture of ratios, when nobody says which pairs are right."""

from collections.abc import Iterable

import numpy as np

from unmask.arrays import Floats
from unmask.location.linkage.nearness import Block
from unmask.location.linkage.sites import Singles

ROUNDS = 25
LEAST_BACKGROUND = 0.002


def gather(blocks: Iterable[Block]) -> tuple[Singles, np.typing.NDArray[np.int64]]:
    """All rows, and the number of rows of each pair."""
    parts = [(block.ratios, np.diff(block.starts)) for block in blocks]
    return np.concatenate([a for a, _ in parts]), np.concatenate([b for _, b in parts])


def fit_mixture(
    ratios: Singles, lengths: np.typing.NDArray[np.int64], listed: int, unlisted: int = 0
) -> Floats:
    """The weight of each column of `ratios`; what is left of 1 is the population's.

    Each query has `listed` pairs in a row, of which one may be right. Its `unlisted` candidates
    are taken to explain nothing, so that a chance match on the list earns no weight.
    """
    starts = np.cumsum(lengths) - lengths
    sizes = lengths[::listed]
    weights = np.full(ratios.shape[1], 0.5 / ratios.shape[1])
    for _ in range(ROUNDS):
        background = 1 - weights.sum()
        likelihood = ratios @ weights.astype(np.float32) + np.float32(background)
        scores = np.add.reduceat(np.log(likelihood), starts).reshape(-1, listed)
        rest = np.log(unlisted + 1e-300) + sizes * np.log(background)
        top = np.maximum(scores.max(axis=1), rest)
        odds = np.exp((scores - top[:, None]).clip(-50))
        posterior = odds / (odds.sum(axis=1) + np.exp(rest - top))[:, None]
        shares = np.repeat(posterior.ravel().astype(np.float32), lengths) / likelihood
        counts = weights * (shares @ ratios) + 0.1 / len(weights)
        weights = counts / (sizes.sum() + 1) * (1 - LEAST_BACKGROUND)
    return weights


def quantile(weights: Floats, share: float) -> int:
    """The first position by which the weights have reached a share of their sum."""
    return int(np.searchsorted(np.cumsum(weights), share * weights.sum()))
