"""Means over test traces, with 95% intervals that resample both users and repeats.

A trace of NOBODY has no right answer, and is left out: counted as a miss, it would make a release
look safer for every stranger in it.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.scoring.ranking import NOBODY, Ranks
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
    _check_owned(owners)
    users = 1 + max(int(owner.max(initial=0)) for owner in owners)
    # NOBODY falls in the first bin.
    pairs = zip(owners, values, strict=True)
    sums = np.array([np.bincount(owner + 1, value, users + 1)[1:] for owner, value in pairs])
    sizes = np.array([np.bincount(owner + 1, minlength=users + 1)[1:] for owner in owners])
    totals, counts = np.hstack(
        [
            [np.vecdot(by_repeat @ part, by_user) for part in (sums, sizes)]
            for by_repeat, by_user in _resamples(len(owners), users)
        ]
    )
    # Where few users have a trace, a resample may hold none.
    low, high = np.quantile(totals[counts > 0] / counts[counts > 0], QUANTILES)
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
    _check_owned([ranks.owner for ranks in repeats])
    users = repeats[0].users
    bends = sparse.hstack([_bends(ranks) for ranks in repeats], format="csr")

    def curves(weights: Floats) -> Floats:
        hits = (bends @ weights).cumsum(axis=0).cumsum(axis=0)[:users]
        # A resample that holds no trace has no curve.
        return np.asarray(hits[:, hits[-1] > 0] / hits[-1, hits[-1] > 0]).round(12)

    resampled, done = np.empty((users, RESAMPLES)), 0
    for by_repeat, by_user in _resamples(len(repeats), users):
        chunk = curves((by_repeat.T[:, None] * by_user.T).reshape(-1, RESAMPLES_AT_ONCE))
        resampled[:, done : done + chunk.shape[1]] = chunk
        done += chunk.shape[1]
    low, high = np.quantile(resampled[:, :done], QUANTILES, axis=1, overwrite_input=True)
    accuracy = curves(np.ones((bends.shape[1], 1)))[:, 0]
    return pd.DataFrame(
        {"k": np.arange(1, users + 1), "accuracy": accuracy, "low": low, "high": high}
    )


def _check_owned(owners: Sequence[Ints]) -> None:
    if all((owner == NOBODY).all() for owner in owners):
        raise UnmaskError(
            "No released trace belongs to a person whom the attacker knows, so there is nothing "
            "to score. Check that the ids in the files match."
        )


def _hits(ranks: Ranks, k: int | None) -> Floats:
    return ranks.mean_hits() if k is None else ranks.hits(k)


def _bends(ranks: Ranks) -> sparse.csr_array:
    """(k, user) second differences of the hits: a trace's curve is a ramp, with two bends."""
    owner, above, tied = np.array([ranks.owner, ranks.above, ranks.tied])[:, ranks.owner != NOBODY]
    slopes, where = np.r_[1 / tied, -1 / tied], (np.r_[above, above + tied], np.r_[owner, owner])
    return sparse.csr_array((slopes, where), shape=(ranks.users + 1, ranks.users))


def _resamples(repeats: int, users: int) -> Iterator[tuple[Floats, Floats]]:
    """How often each repeat and each user is drawn; the same for every method."""
    for by_repeat, by_user in _draws(repeats, users):
        yield by_repeat.astype(np.float64), by_user.astype(np.float64)


@lru_cache(maxsize=8)
def _draws(repeats: int, users: int) -> list[tuple[NDArray[np.uint8], NDArray[np.uint8]]]:
    rng = stream(0, "bootstrap")

    def draw(size: int) -> NDArray[np.uint8]:
        return rng.multinomial(size, np.full(size, 1 / size), RESAMPLES_AT_ONCE).astype(np.uint8)

    return [(draw(repeats), draw(users)) for _ in range(RESAMPLES // RESAMPLES_AT_ONCE)]
