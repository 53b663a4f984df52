"""Readings of the defence tables that notebooks, figures and claims share."""

from collections.abc import Sequence

import pandas as pd

from unmask.location.profiles import is_oracle

SETTING = ["target", "defence", "strength"]
# Our own line between a density map that is still of use and one that is not.
USABLE_DENSITY_ERROR = 0.25


def strongest(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """In each group, the row of the attacker with the highest share; a yardstick only if alone."""
    strength = table["value"] - 2 * table["method"].map(is_oracle).astype(int)
    return table.loc[table.assign(value=strength).groupby(list(by), sort=False)["value"].idxmax()]


def chance_of(table: pd.DataFrame) -> float:
    """The top-k accuracy of a random guess."""
    return min(1.0, float(table["k"].iloc[0] / table["users"].iloc[0]))


def risks(table: pd.DataFrame) -> pd.DataFrame:
    """For each setting of `defences.csv`, its costs and what the strongest attackers achieve.

    `value`, `low` and `high` are for re-identification; `unaware` is NaN if no noise is added.
    """
    named = table[table["measure"] == "reidentified"]
    located = table[table["measure"] == "located"]
    best = strongest(named, SETTING).set_index(SETTING)
    return best.assign(
        unaware=strongest(named[~named["aware"]], SETTING).set_index(SETTING)["value"],
        located=located.groupby(SETTING)["value"].max(),
    ).reset_index()
