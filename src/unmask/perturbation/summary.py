"""Privacy under the strongest attack at each level of knowledge, beside utility."""

import pandas as pd

from unmask.perturbation.attacks.knowledge import LEVELS
from unmask.scoring.strongest import strongest

RELEASE = ["dataset", "perturbation", "sigma"]
# The models that only use distances and inner products, and whose scores can be averaged.
INVARIANT_PREDICTORS = ["knn", "svm", "linear", "ridge"]


def strongest_attacks(
    privacy: pd.DataFrame, by: list[str], measure: str = "minimum"
) -> pd.DataFrame:
    """For each group, the row that leaves the lowest guarantee."""
    negated = privacy.assign(exposure=-privacy[measure])
    return strongest(negated, by, measures=["exposure"]).drop(columns="exposure")


def summary_table(privacy: pd.DataFrame, utility: pd.DataFrame, perturbation: str) -> pd.DataFrame:
    """One row for each sigma and level, and for each `dataset` if the tables have that column.

    The strongest attack leaves the lowest strict minimum, of all that the knowledge allows.
    `original` and `perturbed` are the mean score of the invariant predictors.
    """
    key = [name for name in RELEASE if name in privacy]
    rows = privacy[privacy["perturbation"] == perturbation].reset_index(drop=True)
    chosen = []
    for level in LEVELS:
        allowed = rows[rows["level"].isin([k.level for k in LEVELS if issubclass(level, k)])]
        chosen.append(strongest_attacks(allowed, key).assign(level=level.level))
    kept = [*key, "level", "attack", "knowledge", "minimum", "mean", "exact", "exposed"]
    predictors = utility[utility["model"].isin(INVARIANT_PREDICTORS)]
    scores = predictors.groupby([*key, "metric"], as_index=False)[["original", "perturbed"]].mean()
    table = pd.concat(chosen)[kept].merge(scores, on=key)
    return table.sort_values(key, kind="stable", ignore_index=True)
