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
DRAWS = 5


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
    """The error on one table under additive noise, and in two geometric releases.

    One has this `sigma`, and the other as much noise as the additive release, so that they compare.
    """
    truth, rng, rows = z_scores(values), stream(seed, "filtering"), []
    for _ in range(DRAWS):
        additive = AdditiveNoise(ADDITIVE_LEVEL, "gaussian", rng).fit(truth)
        # The filter needs one noise variance for all columns; the additive noise's are published.
        scale = additive.sigma_
        releases = {"additive": (truth / scale, additive.transform(truth) / scale, 1.0)}
        equal = float(np.sqrt(np.mean(scale**2)))
        for name, amount in (("geometric", sigma), ("geometric, equal noise", equal)):
            geometric = GeometricPerturbation(amount, "random", scaling=None, random_state=rng)
            noisy = geometric.fit_transform(truth)
            releases[name] = geometric.set_params(sigma=0).transform(truth), noisy, amount
        rows += [(name, *row) for name, release in releases.items() for row in _errors(*release)]
    draws = pd.DataFrame(rows, columns=["release", "variance", "error"])
    errors = draws.groupby(["release", "variance"], sort=False)["error"]
    return errors.agg(error="mean", error_se="sem", repeats="size").reset_index()


def _errors(clean: Floats, noisy: Floats, sigma: float) -> Iterator[tuple[str, float]]:
    """Root mean squared error after the filter, over that before it."""
    for name, variance in (("known", sigma**2), ("estimated", None)):
        left = spectral_filter(noisy, variance) - clean
        yield name, float(np.linalg.norm(left) / np.linalg.norm(noisy - clean))
