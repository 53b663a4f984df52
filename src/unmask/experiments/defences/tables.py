"""Readings of the tables on Murakami's protocol that notebooks, figures and claims share."""

from collections.abc import Sequence

import pandas as pd

from unmask.location.profiles import is_attack
from unmask.scoring.strongest import strongest

SETTING = ["target", "defence", "strength"]


def strongest_of(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """In each group, the row of the attack with the highest `value`."""
    return strongest(
        table,
        by,
        measures=["value"],
        name="method",
        is_attack=lambda method: method in ("population", "linked") or is_attack(method),
    )


def chance_of(table: pd.DataFrame) -> float:
    """The top-k accuracy of a random guess."""
    return min(1.0, float(table["k"].iloc[0] / table["users"].iloc[0]))


def risks(table: pd.DataFrame) -> pd.DataFrame:
    """For each setting of `defences.csv`, its costs and what the strongest attackers achieve.

    `value`, `low` and `high` are for re-identification; `unaware` is NaN if no noise is added.
    """
    named = table[table["measure"] == "reidentified"]
    best, unaware, located = (
        strongest_of(rows, SETTING).set_index(SETTING)
        for rows in (named, named[~named["aware"]], table[table["measure"] == "located"])
    )
    return best.assign(unaware=unaware["value"], located=located["value"]).reset_index()
