"""What models score on a release of any kind, beside their score on the original."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from unmask.parallel import parallel_map
from unmask.perturbation.folds import Fold, Target, margin_of, split
from unmask.perturbation.linkage.columns import Column
from unmask.perturbation.linkage.maps import MAX_INDICATORS
from unmask.perturbation.matrices import z_scores
from unmask.perturbation.models import CLASSIFIERS, REGRESSORS, fold_score


def model_scores(
    columns: Sequence[Column],
    target: Target,
    folds: int,
    seed: int,
    *,
    models: Sequence[str] | None = None,
    taught: Target | None = None,
    threads: int | None = 1,
) -> pd.DataFrame:
    """Columns model, metric, fold and score. Models learn `taught` if the label was changed."""
    available = REGRESSORS if target.dtype.kind == "f" else CLASSIFIERS
    names = models or [name for name in available if name != "kmeans"]
    records = np.column_stack([np.zeros(len(target)), *map(_features, columns)])

    def run(numbered: tuple[int, Fold]) -> list[tuple[str, str, int, float]]:
        number, fold = numbered
        labels = target.copy()
        if taught is not None and np.ptp(taught[fold.train]):
            labels[fold.train] = taught[fold.train]
        scores = (fold_score(available[n], records, records, labels, fold, seed) for n in names)
        return [(n, available[n].metric, number, s) for n, s in zip(names, scores, strict=True)]

    parts = parallel_map(run, enumerate(split(target, folds, seed)), threads)
    rows = [row for part in parts for row in part]
    return pd.DataFrame(rows, columns=["model", "metric", "fold", "score"])


def beside(original: pd.DataFrame, released: pd.DataFrame) -> pd.DataFrame:
    """Two tables of `model_scores` as one. `low` and `high` bound the change over the folds."""
    both = original.assign(original=original["score"], perturbed=released["score"])
    groups = both.assign(change=released["score"] - original["score"]).groupby(
        ["model", "metric"], sort=False
    )
    table, margin = groups[["original", "perturbed"]].mean(), margin_of(groups["change"])
    scores = table["perturbed"]
    return table.assign(low=scores - margin, high=scores + margin).reset_index()


def _features(column: Column) -> np.ndarray:
    """Words become indicators of their commonest values, so that their spelling does not count."""
    if column.numeric and len(column.labels):
        return z_scores(column.numbers())
    common = np.argsort(-column.counts, kind="stable")[:MAX_INDICATORS]
    return np.asarray(column.codes[:, None] == common, float)
