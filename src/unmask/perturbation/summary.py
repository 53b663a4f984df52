"""Privacy under the strongest attack at each level of knowledge, beside utility."""

import pandas as pd

from unmask.perturbation.attacks.knowledge import LEVELS
from unmask.scoring.strongest import strongest

RELEASE = ["dataset", "perturbation", "sigma"]
# The models that only use distances and inner products, and whose scores can be averaged.
INVARIANT_PREDICTORS = ["knn", "svm", "linear", "ridge"]


def strongest_attacks(privacy: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group, the row with the lowest strict minimum, and then the lowest mean."""
    # Without noise several attacks recover a column, and differ there only by rounding.
    negated = privacy.assign(first=-privacy["minimum"].round(6), second=-privacy["mean"])
    return strongest(negated, by, measures=["first", "second"])[list(privacy)]


def summary_table(privacy: pd.DataFrame, utility: pd.DataFrame, perturbation: str) -> pd.DataFrame:
    """One row for each sigma and level, and for each `dataset` if the tables have that column.

    The strongest attack leaves the lowest strict minimum, of all that the knowledge allows.
    `lowest_mean` may be another attack's. `original` and `perturbed` are the mean score of the
    invariant predictors. `sampled_minimum` and `sampled_mean` are the lowest that is left if the
    distributions are only those of a sample.
    """
    key = [name for name in RELEASE if name in privacy]
    rows = privacy[privacy["perturbation"] == perturbation].reset_index(drop=True)
    chosen = []
    for level in LEVELS:
        allowed = rows[rows["level"].isin([k.level for k in LEVELS if issubclass(level, k)])]
        lowest = allowed.assign(lowest_mean=allowed.groupby(key)["mean"].transform("min"))
        chosen.append(strongest_attacks(lowest, key).assign(level=level.level))
    kept = [*key, "level", "attack", "knowledge", "minimum", "mean", "exact", "exposed"]
    predictors = utility[utility["model"].isin(INVARIANT_PREDICTORS)]
    scores = predictors.groupby([*key, "metric"], as_index=False)[["original", "perturbed"]].mean()
    table = pd.concat(chosen)[[*kept, "lowest_mean"]].merge(scores, on=key)
    # Exact distributions are the attacker's best case, so the other is given beside it.
    inexact = rows[rows["knowledge"].isin(["nothing", "sampled distributions"])]
    sampled = inexact.groupby(key)[["minimum", "mean"]].min().add_prefix("sampled_").reset_index()
    table = table.merge(sampled.assign(level="distributions"), "left", on=[*key, "level"])
    return table.sort_values(key, kind="stable", ignore_index=True)
