"""Turn rotations towards the most likely one under the densities of a sample's columns.

A sample gives each value's frequency only roughly, which misleads a comparison of quantiles. Which
values occur it gives exactly, and a narrow kernel density makes use of that.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from unmask.arrays import Floats, Ints
from unmask.perturbation.matrices import single, turned

# In standard deviations. Values beyond the reach fall into the outermost bins.
BINS, REACH = 256, 6.0
WIDTH = 2 * REACH / BINS
BANDWIDTHS = 0.07 * 1.5 ** np.arange(6)
# In standard errors: how far the sample's mean may lie from that of the released records.
SHIFTS = np.linspace(-2, 2, 7)
STAGES, STEPS = 5, 10
# Likelihood alone would rather have narrow columns on a mode than columns of the right spread.
SPREAD_WEIGHT = 0.5


def refine(rotations: Floats, points: Floats, sample: Floats) -> tuple[Floats, Floats]:
    """The refined rotations, and each one's log-likelihood for a record.

    `points` is (records, principal axes) and `sample` (columns, any); both are centred.
    """
    records, columns = points.shape
    rotations, points, variances = single(rotations), single(points), points.var(axis=0)
    logs, slopes, information = _densities(sample, np.sqrt(1 / records + 1 / sample.shape[1]))
    logs -= single(SHIFTS**2 / 2 / records)[:, None]
    known, every = sample.var(axis=1) + 1e-3, np.arange(columns)
    for _ in range(STAGES):
        rotations, kernels, _ = _matched(rotations, points, logs)
        first_bins = (every * logs[0, ..., 0].size + kernels) * BINS
        stiffness = information.reshape(columns, -1)[every, kernels] + 4 * SPREAD_WEIGHT
        velocity = np.zeros_like(rotations)
        for _ in range(STEPS):
            spreads = rotations**2 @ variances + 1e-3
            pull = slopes.ravel()[first_bins[..., None] + _bins(rotations @ points.T)] @ points
            narrowness = 4 * SPREAD_WEIGHT * np.log(known / spreads) / spreads
            pull = pull / records + narrowness[..., None] * rotations * variances
            force = rotations.mT @ pull
            stiff = (stiffness[:, None] @ rotations**2).mT * variances + 0.1
            velocity = single(0.6 * velocity + 0.8 * (force - force.mT) / (stiff + stiff.mT))
            longest = np.linalg.norm(velocity, axis=2).max(axis=1)
            velocity /= np.maximum(1, 3 * longest)[:, None, None]
            rotations = turned(rotations, velocity)
    rotations, _, likelihoods = _matched(rotations, points, logs)
    misspread = np.log(known / (rotations**2 @ variances + 1e-3)) ** 2
    return rotations, likelihoods - SPREAD_WEIGHT * misspread.sum(axis=1)


def _densities(sample: Floats, error: float) -> tuple[Floats, Floats, Floats]:
    """By column, bandwidth, shift and bin: log-densities and their slopes; Fisher information."""
    places = np.arange(BINS) * WIDTH
    gaps = places - places[:, None] - error * SHIFTS[:, None, None]
    widths = BANDWIDTHS[:, None, None, None]
    kernels = np.exp(-0.5 * single(gaps / widths) ** 2) / single(widths * np.sqrt(2 * np.pi))
    # Some released values lie where the sample has none.
    densities = np.moveaxis(_shares(sample) @ kernels, 2, 0) + 0.2 / sample.shape[1]
    logs = single(np.log(densities))
    slopes = np.gradient(logs, WIDTH, axis=-1)
    return logs, slopes, (densities * slopes**2).sum(axis=-1) * WIDTH


def _matched(rotations: Floats, points: Floats, logs: Floats) -> tuple[Floats, Ints, Floats]:
    """Give each row the place, sign, bandwidth and shift under which it is most likely."""
    matched, kernels, likelihoods = [], [], []
    size = len(logs)
    for rotation in rotations:
        shares = _shares(rotation @ points.T)
        fits = np.vstack([shares, shares[:, ::-1]]) @ logs.reshape(-1, BINS).T
        # (column, row, sign and kernel)
        fits = fits.reshape(2, size, size, -1).transpose(2, 1, 0, 3).reshape(size, size, -1)
        places, rows = linear_sum_assignment(fits.max(axis=2), maximize=True)
        chosen = fits[places, rows]
        flipped, kernel = np.divmod(chosen.argmax(axis=1), fits.shape[2] // 2)
        matched.append(rotation[rows] * (1 - 2 * flipped)[:, None])
        kernels.append(kernel)
        likelihoods.append(chosen.max(axis=1).sum())
    return single(np.stack(matched)), np.stack(kernels), np.array(likelihoods)


def _bins(values: Floats) -> Ints:
    return np.clip((values + REACH) / WIDTH, 0, BINS - 1).astype(np.intp)


def _shares(columns: Floats) -> Floats:
    bins = _bins(columns) + BINS * np.arange(len(columns))[:, None]
    counts = np.bincount(bins.ravel(), minlength=BINS * len(columns))
    return single(counts.reshape(-1, BINS) / columns.shape[1])
