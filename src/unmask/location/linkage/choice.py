"""A softmax over each query's candidates, and the sharing out of candidates among queries."""

from collections.abc import Iterator

import numpy as np
from scipy.special import log_softmax

from unmask.arrays import Floats, Ints
from unmask.location.linkage.sites import Singles

PENALTY = 10.0
NEWTON_STEPS = 12
ROUNDS = 30
STRICTNESS = 3
CACHED_VALUES = 1 << 17


def fit_softmax(features: Singles, right: Ints, prior: Floats) -> Floats:
    """Weights for (queries, options, features), drawn towards `prior`; by Newton's method."""
    flat = features.reshape(-1, len(prior))
    chosen = features[np.arange(len(right)), right].sum(axis=0, dtype=float)
    evenly = np.ones(features.shape[:2], np.float32) / (features.shape[1] - 1)
    evenly[:, -1] = 0
    spread = sum(np.einsum("of,of->f", c, c) for _, c in _centred(features, evenly)) / len(right)
    penalty = PENALTY * np.where(spread > 1e-6, spread, 0.1)

    def scores(weights: Floats) -> Singles:
        return np.asarray(flat @ weights.astype(np.float32)).reshape(len(right), -1)

    def evaluate(weights: Floats, scores: Singles) -> tuple[float, Singles]:
        logs = scores - scores.max(axis=1, keepdims=True)
        odds = np.exp(logs.clip(-30))
        totals = odds.sum(axis=1)
        loss = (np.log(totals) - logs[np.arange(len(right)), right]).sum(dtype=float)
        return loss + penalty @ (weights - prior) ** 2 / 2, odds / totals[:, None]

    weights, now = prior, scores(prior)
    loss, chances = evaluate(weights, now)
    for _ in range(NEWTON_STEPS):
        gradient, curvature = penalty * (weights - prior) - chosen, np.diag(penalty).astype(float)
        for means, centred in _centred(features, chances):
            gradient += means.sum(axis=0, dtype=float)
            curvature += centred.T @ centred
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 0.5:
            break
        change = scores(step)
        for size in 0.5 ** np.arange(12):
            moved = weights - size * step, now - np.float32(size) * change
            if (tried := evaluate(*moved))[0] < loss:
                (weights, now), (loss, chances) = moved, tried
                break
    return weights


def _centred(features: Singles, chances: Singles) -> Iterator[tuple[Singles, Singles]]:
    """For a few queries at a time: their mean features, and each likely option's weighted rest."""
    size = CACHED_VALUES // features[0].size + 1
    for first in range(0, len(features), size):
        part, shares = features[first : first + size], chances[first : first + size]
        means = (shares[:, None] @ part)[:, 0]
        likely = np.flatnonzero(shares > 1e-3)
        centred = part.reshape(shares.size, -1).take(likely, axis=0)
        centred -= means.take(likely // shares.shape[1], axis=0)
        centred *= np.sqrt(shares.take(likely))[:, None]
        yield means, centred


def share_out(logs: Floats, candidates: Ints, count: int) -> Floats:
    """Log chances, given that no candidate is right for two queries; by belief propagation.

    `logs` is (queries, listed + 1), and its last column is for a candidate that is not listed.
    """
    odds = np.exp(logs.clip(-25))
    listed, unlisted = odds[:, :-1], odds[:, -1:]
    free = max(1 - listed.sum() / count, 0.05)
    offers = listed
    for _ in range(ROUNDS):
        rivals = np.bincount(candidates.ravel(), offers.ravel(), count)[candidates] - offers
        room = 1 / (free + rivals.clip(0))
        wanted = listed * room
        offers = listed / (unlisted + (wanted.sum(axis=1, keepdims=True) - wanted).clip(0))
    return np.asarray(log_softmax(logs + np.log(np.c_[room, np.ones(len(room))]), axis=1))


def meet_quotas(logs: Floats, candidates: Ints, sizes: Ints) -> Floats:
    """The same, where a candidate is right for many queries: roughly in proportion to its size."""
    quotas = sizes / sizes.sum() * len(logs)
    offsets = np.zeros(len(sizes))
    for _ in range(ROUNDS):
        shifted = log_softmax(logs + np.c_[offsets[candidates], np.zeros(len(logs))], axis=1)
        loads = np.bincount(candidates.ravel(), np.exp(shifted[:, :-1]).ravel(), len(sizes))
        offsets += (STRICTNESS * np.log((quotas + 2) / (loads + 2)) - offsets) / STRICTNESS
    return np.asarray(shifted)
