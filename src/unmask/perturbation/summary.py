"""Privacy under the strongest attack at each level of knowledge, beside utility."""

import pandas as pd

from unmask.perturbation.attacks.knowledge import LEVELS

RELEASE = ["dataset", "perturbation", "sigma"]
# The models that only use distances and inner products, and whose scores can be averaged.
INVARIANT_PREDICTORS = ["knn", "svm", "linear", "ridge"]


def summary_table(privacy: pd.DataFrame, utility: pd.DataFrame, perturbation: str) -> pd.DataFrame:
    """One row for each sigma and level, and for each `dataset` if the tables have that column.

    The strongest attack leaves the lowest strict minimum, of all that the knowledge allows.
    `original` and `perturbed` are the mean score of the invariant predictors.
    """
    key = [name for name in RELEASE if name in privacy]
    rows = privacy[privacy["perturbation"] == perturbation].reset_index(drop=True)
    strongest = []
    for level in LEVELS:
        allowed = rows[rows["level"].isin([k.level for k in LEVELS if issubclass(level, k)])]
        best = allowed.loc[allowed.groupby(key, sort=False)["minimum"].idxmin()]
        strongest.append(best.assign(level=level.level))
    kept = [*key, "level", "attack", "knowledge", "minimum", "mean", "exact", "exposed"]
    predictors = utility[utility["model"].isin(INVARIANT_PREDICTORS)]
    scores = predictors.groupby([*key, "metric"], as_index=False)[["original", "perturbed"]].mean()
    table = pd.concat(strongest)[kept].merge(scores, on=key)
    return table.sort_values(key, kind="stable", ignore_index=True)
