"""Experiments with spectral filtering: how much of the noise is left in the filtered table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from unmask.arrays import Floats
from unmask.perturbation.attacks.spectral import noise_edge, spectral_filter
from unmask.perturbation.matrices import covariance_of, principal_axes, random_rotations, z_scores
from unmask.perturbation.mechanisms import AdditiveNoise, GeometricPerturbation
from unmask.seeding import stream

RECORDS, COLUMNS, SIGMA = 1000, 40, 0.5
RANKS = [1, 2, 5, 10, 20, 30, COLUMNS]
ADDITIVE_LEVEL = 1.0


def rank_tables(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated tables of each rank, with unit variance a column: their spectra, and the errors."""
    spectra, errors = [], []
    for rank in RANKS:
        rng = stream(seed, "spectral", rank)
        basis = random_rotations(1, COLUMNS, rng)[0, :rank] * np.sqrt(COLUMNS / rank)
        clean = rng.standard_normal((RECORDS, rank)) @ basis
        noisy = clean + SIGMA * rng.standard_normal(clean.shape)
        edge = noise_edge(SIGMA**2, RECORDS, COLUMNS)
        eigenvalues = principal_axes(covariance_of(noisy))[0]
        spectra += [(rank, place + 1, value, edge) for place, value in enumerate(eigenvalues)]
        errors += [(rank, *row) for row in _errors(clean, noisy, SIGMA)]
    return (
        pd.DataFrame(spectra, columns=["rank", "component", "eigenvalue", "edge"]),
        pd.DataFrame(errors, columns=["rank", "variance", "error"]),
    )


def filtering_table(values: Floats, sigma: float, seed: int) -> pd.DataFrame:
    """The error on one table, under additive noise and in a geometric release with this `sigma`."""
    truth, rng = z_scores(values), stream(seed, "filtering")
    additive = AdditiveNoise(ADDITIVE_LEVEL, "gaussian", rng).fit(truth)
    geometric = GeometricPerturbation(sigma, "random", scaling=None, random_state=rng).fit(truth)
    noisy = geometric.transform(truth)
    # The filter needs one noise variance for all columns; the additive noise's are published.
    releases = {
        "additive": (truth / additive.sigma_, additive.transform(truth) / additive.sigma_, 1.0),
        "geometric": (geometric.set_params(sigma=0).transform(truth), noisy, sigma),
    }
    rows = [(name, *row) for name, release in releases.items() for row in _errors(*release)]
    return pd.DataFrame(rows, columns=["release", "variance", "error"])


def _errors(clean: Floats, noisy: Floats, sigma: float) -> Iterator[tuple[str, float]]:
    """Root mean squared error after the filter, over that before it."""
    for name, variance in (("known", sigma**2), ("estimated", None)):
        left = spectral_filter(noisy, variance) - clean
        yield name, float(np.linalg.norm(left) / np.linalg.norm(noisy - clean))
