"""Spectral filtering: drop the directions that vary no more than noise alone would."""

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.matrices import centred, covariance_of, principal_axes


def noise_edge(variance: float, records: int, columns: int) -> float:
    """The upper edge of the Marchenko-Pastur law: the largest eigenvalue of pure noise."""
    return float(variance * (1 + np.sqrt(columns / records)) ** 2)


def estimate_noise_variance(eigenvalues: Floats, records: int) -> float:
    """The mean of the longest tail of the falling spectrum that could be pure noise."""
    # With fewer records than columns, the eigenvalues beyond the rank are 0 whatever the noise.
    rank, columns = max(1, min(len(eigenvalues), records - 1)), len(eigenvalues)
    for signal in range(rank):
        variance = float(eigenvalues[signal:].mean())
        if eigenvalues[signal] <= noise_edge(variance, records, columns):
            break
    return variance


def spectral_filter(released: Floats, variance: float | None = None) -> Floats:
    """Noise must have one `variance` in all columns. It is estimated if not given."""
    eigenvalues, axes = principal_axes(covariance_of(released))
    if variance is None:
        variance = estimate_noise_variance(eigenvalues, len(released))
    signal = axes[:, eigenvalues > noise_edge(variance, *released.shape)]
    return np.asarray(centred(released) @ signal @ signal.T + released.mean(axis=0))
