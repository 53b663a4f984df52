"""The models that measure utility, and their score on one fold."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import ThreadpoolController

from unmask.arrays import Floats
from unmask.perturbation.folds import Fold, Target

# A kernel machine's time grows with the square of its training records, or faster.
MAX_KERNEL_RECORDS = 2000
# Rounding may still break a tie in distance, for kNN and k-means.
SAME_SCORE = 0.01
# Found once, since that takes longer than most fits.
OPENMP = ThreadpoolController().select(user_api="openmp")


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
    # OpenMP's limit holds only in the thread that sets it.
    with OPENMP.limit(limits=1), config_context(assume_finite=True, skip_parameter_validation=True):
        guess = estimator.fit(records[train], target[train]).predict(records[fold.test])
        return float(METRICS[model.metric](target[fold.test], guess))
