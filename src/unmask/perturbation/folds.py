"""Folds for cross-validation, and intervals over them."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy
from scipy.stats import t as student
from sklearn.model_selection import KFold, StratifiedKFold

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.seeding import stream

Target = Ints | Floats


class Fold(NamedTuple):
    train: Ints
    test: Ints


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


def margin_of(scores: SeriesGroupBy[Any, Any]) -> pd.Series:
    """Half the width of Student's 95% interval for each group's mean."""
    margins: pd.Series = student.ppf(0.975, scores.size() - 1) * scores.sem()
    return margins
