"""Means over test traces, with 95% intervals that resample both users and repeats."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.scoring.ranking import Ranks
from unmask.seeding import stream

RESAMPLES = 1000
RESAMPLES_AT_ONCE = 50
QUANTILES = (0.025, 0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def estimate_mean(values: Sequence[Floats], owners: Sequence[Ints]) -> Estimate:
    """The mean of a value per trace. Both arguments hold one array for each repeat."""
    users = 1 + max(int(owner.max()) for owner in owners)
    sums = np.array([np.bincount(o, v, users) for o, v in zip(owners, values, strict=True)])
    sizes = np.array([np.bincount(owner, minlength=users) for owner in owners])
    means = [
        ((by_repeat @ sums) * by_user).sum(axis=1) / ((by_repeat @ sizes) * by_user).sum(axis=1)
        for by_repeat, by_user in _resamples(len(owners), users)
    ]
    low, high = np.quantile(np.concatenate(means), QUANTILES)
    return Estimate(float(sums.sum() / sizes.sum()), float(low), float(high))


def accuracy_at(repeats: Sequence[Ranks], k: int | None) -> Estimate:
    """Top-k accuracy, or with k None its mean over every k."""
    return estimate_mean([_hits(ranks, k) for ranks in repeats], [r.owner for r in repeats])


def paired_gain(repeats: Sequence[Ranks], baseline: Sequence[Ranks], k: int | None) -> Estimate:
    """How far `accuracy_at` exceeds that of a baseline on the same trials."""
    gains = [_hits(a, k) - _hits(b, k) for a, b in zip(repeats, baseline, strict=True)]
    return estimate_mean(gains, [ranks.owner for ranks in repeats])


def accuracy_curve(repeats: Sequence[Ranks]) -> pd.DataFrame:
    """Columns k, accuracy, low and high, for every k."""
    users = repeats[0].users
    bends = sparse.hstack([_bends(ranks) for ranks in repeats], format="csr")

    def curves(weights: Floats) -> Floats:
        hits = (bends @ weights).cumsum(axis=0).cumsum(axis=0)[:users]
        return np.asarray(hits / hits[-1]).round(12)

    resampled = np.empty((users, RESAMPLES))
    for chunk, (by_repeat, by_user) in enumerate(_resamples(len(repeats), users)):
        weights = (by_repeat.T[:, None] * by_user.T).reshape(-1, RESAMPLES_AT_ONCE)
        resampled[:, chunk * RESAMPLES_AT_ONCE : (chunk + 1) * RESAMPLES_AT_ONCE] = curves(weights)
    low, high = np.quantile(resampled, QUANTILES, axis=1, overwrite_input=True)
    accuracy = curves(np.ones(bends.shape[1]))
    return pd.DataFrame(
        {"k": np.arange(1, users + 1), "accuracy": accuracy, "low": low, "high": high}
    )


def _hits(ranks: Ranks, k: int | None) -> Floats:
    return ranks.mean_hits() if k is None else ranks.hits(k)


def _bends(ranks: Ranks) -> sparse.csr_array:
    """(k, user) second differences of the hits: a trace's curve is a ramp, with two bends."""
    slopes = np.r_[1 / ranks.tied, -1 / ranks.tied]
    where = np.r_[ranks.above, ranks.above + ranks.tied], np.r_[ranks.owner, ranks.owner]
    return sparse.csr_array((slopes, where), shape=(ranks.users + 1, ranks.users))


def _resamples(repeats: int, users: int) -> Iterator[tuple[Floats, Floats]]:
    """How often each repeat and each user is drawn; the same for every method."""
    for by_repeat, by_user in _draws(repeats, users):
        yield by_repeat.astype(np.float64), by_user.astype(np.float64)


@lru_cache(maxsize=2)
def _draws(repeats: int, users: int) -> list[tuple[NDArray[np.uint8], NDArray[np.uint8]]]:
    rng = stream(0, "bootstrap")

    def draw(size: int) -> NDArray[np.uint8]:
        return rng.multinomial(size, np.full(size, 1 / size), RESAMPLES_AT_ONCE).astype(np.uint8)

    return [(draw(repeats), draw(users)) for _ in range(RESAMPLES // RESAMPLES_AT_ONCE)]
