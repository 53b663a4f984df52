"""Recover a column's distribution from values with additive noise, by the iterative Bayes update.

Columns are scaled to [0, 1] by their range, which is published along with the noise.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.special import ndtr

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.perturbation.matrices import as_matrix
from unmask.perturbation.mechanisms import INTERVAL_WIDTH, Noise

# The ends of the range are bin centres, since discrete columns have their mass there.
CENTRES = np.linspace(0, 1, 21)
NOISY_BINS = 80
# Log-likelihood of all the records together, in nats: far below what chance alone could give.
MIN_GAIN = 0.01
MAX_STEPS = 2000


def bin_of(values: Floats) -> Ints:
    """The nearest of `CENTRES`."""
    return np.rint(np.clip(values, 0, 1) * (len(CENTRES) - 1)).astype(np.int64)


def histograms(values: Floats) -> Floats:
    """(columns, bins): the share of records in each bin."""
    return _counts(bin_of(values), len(CENTRES)) / len(values)


def bayes_updates(noisy: Floats, noise: Noise, level: float) -> Iterator[tuple[Floats, Floats]]:
    """Without end: the histograms (columns, bins), and their log-likelihoods, from flat ones on."""
    if not 0 < level < np.inf:
        raise UnmaskError(f"The privacy level is {level}. Give a finite number above 0.")
    sigma = level / INTERVAL_WIDTH[noise]
    reach = (3**0.5 if noise == "uniform" else 3) * sigma
    edges = np.linspace(-reach, 1 + reach, NOISY_BINS + 1)[1:-1]
    counts = _counts(np.searchsorted(edges, as_matrix(noisy)), NOISY_BINS)
    # A value lies anywhere in its bin, which matters once the noise is narrower than the bins.
    inside = CENTRES[:, None] + CENTRES[1] * np.linspace(-0.45, 0.45, 10)
    gaps = (edges - inside[..., None]) / sigma
    below = np.clip(gaps / 12**0.5 + 0.5, 0, 1) if noise == "uniform" else ndtr(gaps)
    channel = np.diff(below.mean(axis=1), axis=1, prepend=0, append=1)
    shares = np.full((len(counts), len(CENTRES)), 1 / len(CENTRES))
    while True:
        expected = np.maximum(shares @ channel, 1e-300)
        yield shares, (counts * np.log(expected)).sum(axis=1)
        shares = shares * ((counts / expected) @ channel.T) / len(noisy)


def reconstruct(noisy: Floats, noise: Noise, level: float) -> tuple[Floats, Ints]:
    """Each column's histogram and steps taken. It stops once a step gains under `MIN_GAIN`."""
    updates = bayes_updates(noisy, noise, level)
    result, before = next(updates)
    steps, running = np.zeros(len(result), np.int64), np.ones(len(result), bool)
    for shares, likelihood in islice(updates, MAX_STEPS):
        result = np.where(running[:, None], shares, result)
        steps += running
        running &= likelihood - before >= MIN_GAIN
        if not running.any():
            break
        before = likelihood
    return result, steps


def reassign(noisy: Floats, shares: Floats) -> Floats:
    """Move records to bins in the order of their noisy values, so that columns match `shares`."""
    ranks = (noisy.argsort(axis=0).argsort(axis=0) + 0.5) / len(noisy)
    return CENTRES[(ranks[..., None] > shares.cumsum(axis=1)[:, :-1]).sum(axis=2)]


def _counts(bins: Ints, size: int) -> Floats:
    columns = bins.shape[1]
    flat = np.bincount((bins + size * np.arange(columns)).ravel(), minlength=size * columns)
    return flat.reshape(columns, size).astype(float)
