"""What models lose when they are trained and tested on perturbed records."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.typing import SeriesGroupBy
from scipy.stats import t as student
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.parallel import parallel_map
from unmask.perturbation.convergence import unconverged_is_fine
from unmask.perturbation.matrices import as_matrix
from unmask.perturbation.mechanisms import GeometricPerturbation, Scaling
from unmask.perturbation.optimiser import choose_rotation
from unmask.perturbation.settings import Study
from unmask.seeding import stream

Target = Ints | Floats
# A kernel machine's time grows with the square of its training records, or faster.
MAX_KERNEL_RECORDS = 2000
# Discrete columns give equal distances. Left to rounding, a rotation would break them anew.
TIE_BREAK = 1e-10


class Fold(NamedTuple):
    train: Ints
    test: Ints


class Model(NamedTuple):
    metric: str
    build: Callable[[Floats, Target, int], Any]
    """From the original training records, their targets and a seed, so that no setting of the
    model depends on the perturbation."""
    max_records: int | None = None


def _svm(values: Floats, target: Target, seed: int) -> Any:
    # scikit-learn's default gamma pools the columns' means, and so changes with the translation.
    return SVC(gamma=1 / (values.var(axis=0).sum() or 1))


CLASSIFIERS = {
    "knn": Model(
        "accuracy", lambda x, y, _: KNeighborsClassifier(min(5, len(y)), algorithm="brute")
    ),
    "svm": Model("accuracy", _svm, MAX_KERNEL_RECORDS),
    "linear": Model("accuracy", lambda x, y, _: RidgeClassifier()),
    "kmeans": Model(
        "adjusted Rand index",
        lambda x, y, seed: KMeans(len(np.unique(y)), n_init=3, random_state=seed),
    ),
    "tree": Model("accuracy", lambda x, y, seed: DecisionTreeClassifier(random_state=seed)),
}
REGRESSORS = {
    "ridge": Model("R2", lambda x, y, _: Ridge()),
    "tree": Model(
        "R2", lambda x, y, seed: DecisionTreeRegressor(min_samples_leaf=20, random_state=seed)
    ),
}
METRICS: dict[str, Callable[[Target, Target], float]] = {
    "accuracy": lambda truth, guess: float(np.mean(truth == guess)),
    "adjusted Rand index": adjusted_rand_score,
    "R2": r2_score,
}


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
        # OpenMP's limit holds only in the thread that sets it.
        with threadpool_limits(1, "openmp"):
            original = scores(scaled)
            return [
                {**key, "model": n, "metric": available[n].metric, "original": a, "perturbed": b}
                for key, released in releases
                for n, a, b in zip(names, original, scores(released), strict=True)
            ]

    # k-means finds fewer clusters than asked when there are fewer distinct records.
    with unconverged_is_fine():
        folds = enumerate(split(labels, study.folds, seed))
        rows = [row for rows in parallel_map(run, folds, threads, progress) for row in rows]
    return _over_folds(pd.DataFrame(rows))


def scaling_table(values: Floats, target: Target, study: Study, seed: int) -> pd.DataFrame:
    """kNN and the SVM at the reference sigma under each scaling, and whether the table is Boolean.

    A third value is allowed in a Boolean column, as for a blank square or an abstention.
    """
    one = Study(perturbations=["random"], sigmas=[study.reference_sigma], folds=study.folds)
    scalings: list[Scaling] = ["z-score", "range"]
    table = pd.concat(
        utility_table(values, target, one, seed, ["knn", "svm"], scaling).assign(scaling=scaling)
        for scaling in scalings
    )
    return table.assign(boolean=all(len(np.unique(column)) <= 3 for column in values.T))


def split(target: Target, folds: int, seed: int) -> list[Fold]:
    """Shuffled folds, stratified if the target holds classes."""
    if len(target) < 2 * folds:
        raise UnmaskError(f"{len(target)} rows are too few for {folds} folds. Give {2 * folds}.")
    rng, kind = stream(seed, "folds"), KFold
    if target.dtype.kind != "f":
        sizes = np.sort(np.unique(target, return_counts=True)[1])
        if len(sizes) < 2 or sizes[-2] < 2 or sizes[-1] < folds:
            raise UnmaskError(
                f"The classes are too small for {folds} folds. "
                f"Give one with {folds} rows or more, and another with at least 2."
            )
        kind = StratifiedKFold
    splitter = kind(folds, shuffle=True, random_state=int(rng.integers(2**32)))
    with warnings.catch_warnings():
        # A class with fewer records than folds is simply absent from some test folds.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return [
            Fold(rng.permutation(train), test) for train, test in splitter.split(target, target)
        ]


def fold_score(
    model: Model, records: Floats, original: Floats, target: Target, fold: Fold, seed: int
) -> float:
    """Train and test on `records`, with the settings that the model has on the `original`."""
    train = fold.train
    if model.max_records and len(train) > model.max_records:
        # One record of each class comes first, so that a rare class survives the cut.
        firsts = np.unique(target[train], return_index=True)[1]
        train = np.concatenate([train[firsts], np.delete(train, firsts)])[: model.max_records]
    estimator = model.build(original[train], target[train], seed % 2**32)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        guess = estimator.fit(records[train], target[train]).predict(records[fold.test])
        return float(METRICS[model.metric](target[fold.test], guess))


def margin_of(scores: "SeriesGroupBy[Any, Any]") -> pd.Series:
    """Half the width of Student's 95% interval for each group's mean."""
    margins: pd.Series = student.ppf(0.975, scores.size() - 1) * scores.sem()
    return margins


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
