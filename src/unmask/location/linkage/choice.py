"""A softmax over each query's candidates, and the sharing out of candidates among queries."""

import numpy as np
from scipy.special import log_softmax

from unmask.arrays import Floats, Ints
from unmask.location.linkage.sites import Singles

PENALTY = 10.0
NEWTON_STEPS = 12
ROUNDS = 30
STRICTNESS = 3


def fit_softmax(features: Singles, right: Ints, prior: Floats) -> Floats:
    """Weights for (queries, options, features), drawn towards `prior`; by Newton's method."""
    flat = features.reshape(-1, len(prior))
    chosen = features[np.arange(len(right)), right].sum(axis=0, dtype=float)
    spread = (features[:, :-1] - features[:, :-1].mean(axis=1, keepdims=True)).var(axis=(0, 1))
    penalty = PENALTY * np.where(spread > 1e-6, spread, 0.1)

    def evaluate(weights: Floats) -> tuple[float, Singles]:
        logs = log_softmax((flat @ weights.astype(np.float32)).reshape(len(right), -1), axis=1)
        loss = -logs[np.arange(len(right)), right].sum(dtype=float)
        return loss + penalty @ (weights - prior) ** 2 / 2, np.exp(logs.clip(-30))

    weights = prior
    loss, chances = evaluate(weights)
    for _ in range(NEWTON_STEPS):
        means = (chances[:, None] @ features)[:, 0]
        gradient = means.sum(axis=0, dtype=float) - chosen + penalty * (weights - prior)
        query, option = np.nonzero(chances > 1e-3)
        centred = (features[query, option] - means[query]) * np.sqrt(chances[query, option, None])
        step = np.linalg.solve(centred.T @ centred + np.diag(penalty), gradient)
        if gradient @ step < 0.5:
            break
        for size in 0.5 ** np.arange(12):
            if (tried := evaluate(weights - size * step))[0] < loss:
                weights, (loss, chances) = weights - size * step, tried
                break
    return weights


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
