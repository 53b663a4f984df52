"""What the claims about perturbation share.

A rule is applied to each table of the run. A claim holds if it is true of all, and partly if of
some.
"""

import operator

import pandas as pd

from unmask.claims.claim import Finding, rows, verdict_of

# Rounding may still break a tie in distance, for kNN and k-means.
SAME_SCORE = 0.01
MEAN_COLUMN = "Strict guarantee of the mean column at sigma 0.1"
RELATIONS = {
    "under": operator.lt,
    "at most": operator.le,
    "at least": operator.ge,
    "over": operator.gt,
}


def each_is(
    what: str, values: pd.Series, relation: str, limit: float, cases: str = "tables"
) -> Finding:
    """Test each value against the limit, and say so with the range of the values."""
    passed = RELATIONS[relation](values, limit)
    verdict = verdict_of(passed)
    names = [", ".join(name) if isinstance(name, tuple) else name for name in values.index]
    numbers = values.to_numpy().round(3) + 0  # Adding 0 turns -0 into 0.
    low, high = numbers.argmin(), numbers.argmax()
    span = f"{numbers[low]:.3f}"
    if low != high:
        span += f" ({names[low]}) to {numbers[high]:.3f} ({names[high]})"
    count = f"{passed.sum()} of {len(passed)} {cases}"
    return Finding(f"{what}: {span}. That is {relation} {limit:g} for {count}.", verdict)


def loss_of(utility: pd.DataFrame) -> pd.Series:
    return utility["original"] - utility["perturbed"]


def by_rotation(rotations: pd.DataFrame, attack: str, measure: str) -> pd.DataFrame:
    return rows(rotations, attack=attack).pivot_table(measure, "dataset", "perturbation")


def best_defended(privacy: pd.DataFrame, sigma: float, attack: str, knowledge: str) -> pd.DataFrame:
    """By table, under the rotation that the attack did worst on."""
    attacked = rows(privacy, sigma=sigma, attack=attack, knowledge=knowledge)
    return (
        attacked.groupby("dataset")[["minimum", "mean", "plain_minimum"]]
        .max()
        .join(attacked.groupby("dataset")["exact"].min())
    )
