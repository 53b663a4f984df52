"""Recover a column's distribution from values with additive noise, by the iterative Bayes update.

Columns are scaled to [0, 1] by their range, which is published along with the noise.
"""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from scipy.special import ndtr

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.perturbation.matrices import as_matrix
from unmask.perturbation.mechanisms import INTERVAL_WIDTH, Noise

# The ends of the range are bin centres, since discrete columns have their mass there.
CENTRES = np.linspace(0, 1, 21)
NOISY_BINS = 40
# Keeps ratios and logarithms finite where uniform noise cannot reach.
FLOOR = 1e-9
FOLDS = 4
CHECKPOINTS = [2**power for power in range(11)]
# In nats, over all held-out values: a gain so small that chance explains it.
MIN_GAIN = 0.25


def bin_of(values: Floats) -> Ints:
    """The nearest of `CENTRES`."""
    return np.rint(np.clip(values, 0, 1) * (len(CENTRES) - 1)).astype(np.int64)


def histograms(values: Floats) -> Floats:
    """(columns, bins): the share of records in each bin."""
    return _counts(bin_of(values), len(CENTRES)) / len(values)


def bayes_updates(noisy: Floats, noise: Noise, level: float) -> Iterator[Floats]:
    """The histograms (columns, bins) after each step without end, from flat ones on."""
    edges, channel = _channel(noise, level)
    counts = _counts(np.searchsorted(edges, as_matrix(noisy)), NOISY_BINS)
    observed, shares = counts / len(noisy), _flat(len(counts))
    while True:
        yield shares
        shares = _update(shares, observed, channel)


def reconstruct(noisy: Floats, noise: Noise, level: float) -> tuple[Floats, Ints]:
    """Each column's histogram and steps taken.

    The steps double for as long as that makes held-out noisy values more likely.
    """
    return reconstruct_all([noisy], noise, level)


def reconstruct_all(tables: Iterable[Floats], noise: Noise, level: float) -> tuple[Floats, Ints]:
    """The same for the columns of several tables in turn, at little more than the cost of one."""
    edges, channel = _channel(noise, level)
    held_out = np.concatenate([_by_fold(edges.searchsorted(as_matrix(each))) for each in tables])
    columns = len(held_out)
    training = held_out.sum(axis=1, keepdims=True) - held_out
    observed = training / np.maximum(training.sum(axis=2, keepdims=True), 1)
    result, steps = _flat(columns), np.zeros(columns, np.int64)
    running, shares = np.arange(columns), _flat(columns, 1 + FOLDS)
    before = np.full(columns, -np.inf)
    for done, checkpoint in zip([0, *CHECKPOINTS], CHECKPOINTS, strict=False):
        flat, seen = shares.reshape(-1, len(CENTRES)), observed[running].reshape(-1, NOISY_BINS)
        for _ in range(checkpoint - done):
            flat = _update(flat, seen, channel)
        shares = flat.reshape(shares.shape)
        likelihood = (held_out[running] * np.log(shares @ channel + FLOOR)).sum(axis=(1, 2))
        gaining = likelihood > before + MIN_GAIN
        running, shares, before = running[gaining], shares[gaining], likelihood[gaining]
        result[running], steps[running] = shares[:, 0], checkpoint
        if not len(running):
            break
    return result, steps


def reassign(noisy: Floats, shares: Floats) -> Floats:
    """Move records to bins in the order of their noisy values, so that columns match `shares`."""
    ranks = (noisy.argsort(axis=0).argsort(axis=0) + 0.5) / len(noisy)
    bins: Ints = (ranks[..., None] > shares.cumsum(axis=1)[:, :-1]).sum(axis=2)
    return CENTRES[bins]


@cache
def _channel(noise: Noise, level: float) -> tuple[Floats, Floats]:
    """The inner edges of the noisy bins, and the chance of each noisy bin given each true one."""
    if not 0 < level < np.inf:
        raise UnmaskError(f"The privacy level is {level}. Give a finite number above 0.")
    sigma = level / INTERVAL_WIDTH[noise]
    reach = (3**0.5 if noise == "uniform" else 3) * sigma
    edges = np.linspace(-reach, 1 + reach, NOISY_BINS + 1)[1:-1]
    # A value lies anywhere in its bin, which matters once the noise is narrower than the bins.
    inside = CENTRES[:, None] + CENTRES[1] * np.linspace(-0.45, 0.45, 10)
    gaps = (edges - inside[..., None]) / sigma
    below = np.clip(gaps / 12**0.5 + 0.5, 0, 1) if noise == "uniform" else ndtr(gaps)
    return edges, np.diff(below.mean(axis=1), axis=1, prepend=0, append=1)


def _by_fold(bins: Ints) -> Floats:
    """(columns, folds, noisy bins). The first fold holds nothing out, and so gives the result."""
    parts = [bins[:0], *(bins[fold::FOLDS] for fold in range(FOLDS))]
    return np.stack([_counts(part, NOISY_BINS) for part in parts], axis=1)


def _flat(*shape: int) -> Floats:
    return np.full((*shape, len(CENTRES)), 1 / len(CENTRES))


def _update(shares: Floats, observed: Floats, channel: Floats) -> Floats:
    return shares * ((observed / (shares @ channel + FLOOR)) @ channel.T)


def _counts(bins: Ints, size: int) -> Floats:
    columns = bins.shape[1]
    flat = np.bincount((bins + size * np.arange(columns)).ravel(), minlength=size * columns)
    return flat.reshape(columns, size).astype(float)
