"""What models lose when they are trained and tested on perturbed records."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.parallel import parallel_map
from unmask.perturbation.folds import Fold, margin_of, split
from unmask.perturbation.matrices import as_matrix
from unmask.perturbation.mechanisms import GeometricPerturbation, Scaling
from unmask.perturbation.models import CLASSIFIERS, REGRESSORS, fold_score
from unmask.perturbation.optimiser import choose_rotation
from unmask.perturbation.protocol import Study
from unmask.seeding import stream

# Discrete columns give equal distances. Left to rounding, a rotation would break them anew.
TIE_BREAK = 1e-10


def utility_table(
    values: ArrayLike,
    target: ArrayLike,
    study: Study = Study(),  # noqa: B008  It is immutable.
    seed: int = 0,
    models: Iterable[str] | None = None,
    scaling: Scaling = "z-score",
    threads: int | None = 1,
    progress: str | None = None,
) -> pd.DataFrame:
    """Cross-validated scores for each perturbation, sigma and model. Float targets are regressed.

    Scaling and rotation are fitted on the training fold. `low` and `high` bound `perturbed` by the
    95% interval of its difference from `original` over the folds.
    """
    matrix, labels = as_matrix(values), np.asarray(target)
    if labels.shape != (len(matrix),) or pd.isna(labels).any():
        raise UnmaskError(f"Give one target for each of the {len(matrix)} rows, with no gaps.")
    available = REGRESSORS if labels.dtype.kind == "f" else CLASSIFIERS
    names = list(models or available)
    if unknown := set(names) - set(available):
        raise UnmaskError(
            f"No model {min(unknown)!r} fits here. Choose from {', '.join(available)}."
        )

    def run(numbered: tuple[int, Fold]) -> list[dict[str, Any]]:
        number, fold = numbered
        scaler = GeometricPerturbation(0, "random", scaling=scaling, random_state=0)
        scaled = scaler.fit(matrix[fold.train]).scaled(matrix)
        scaled += TIE_BREAK * stream(seed, "ties").standard_normal(scaled.shape)

        def scores(records: Floats) -> list[float]:
            return [fold_score(available[n], records, scaled, labels, fold, seed) for n in names]

        releases = _releases(scaled, fold, study, stream(seed, "utility", number))
        original = scores(scaled)
        return [
            {**key, "model": n, "metric": available[n].metric, "original": a, "perturbed": b}
            for key, released in releases
            for n, a, b in zip(names, original, scores(released), strict=True)
        ]

    # k-means finds fewer clusters than asked when there are fewer distinct records. Filters
    # are shared by all threads, so this comes before any starts.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        folds = enumerate(split(labels, study.folds, seed))
        rows = [row for rows in parallel_map(run, folds, threads, progress) for row in rows]
    return _over_folds(pd.DataFrame(rows))


def _releases(
    scaled: Floats, fold: Fold, study: Study, rng: np.random.Generator
) -> Iterator[tuple[dict[str, Any], Floats]]:
    for name in study.perturbations:
        rotation = choose_rotation(name, scaled[fold.train], rng, study.candidates)
        for sigma in study.sigmas_of(name):
            mechanism = GeometricPerturbation(sigma, rotation, scaling=None, random_state=rng)
            released = mechanism.fit(scaled[fold.train]).transform(scaled)
            yield {"perturbation": name, "sigma": float(sigma)}, released


def _over_folds(rows: pd.DataFrame) -> pd.DataFrame:
    rows["change"] = rows["perturbed"] - rows["original"]
    groups = rows.groupby(["perturbation", "sigma", "model"], sort=False)
    table = groups[["original", "perturbed"]].mean()
    margin = margin_of(groups["change"])
    table["low"], table["high"] = table["perturbed"] - margin, table["perturbed"] + margin
    table["metric"] = groups["metric"].first()
    return table.reset_index()
