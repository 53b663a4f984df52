"""The one place in which the strongest attack is chosen."""

from collections.abc import Callable, Sequence

import pandas as pd


def strongest(
    rows: pd.DataFrame,
    by: Sequence[str] = (),
    *,
    measures: Sequence[str] = ("accuracy",),
    name: str = "attack",
    is_attack: Callable[[str], bool] = lambda name: True,
) -> pd.DataFrame:
    """For each group `by`, in order of appearance, the row of the attack that measures highest.

    Later `measures` settle ties, and then the first row wins. Chance and oracles, which
    `is_attack` tells by the column `name`, are never chosen: a group without an attack has no row.
    """
    attacks = rows[rows[name].map(is_attack).astype(bool)]
    # Rounding, which differs between processors, must not settle a tie.
    values = attacks[list(measures)].round(12).reset_index(drop=True)
    order = values.sort_values(list(measures), ascending=False, kind="stable").index.to_numpy()
    if not by:
        return attacks.iloc[order[:1]]
    groups = attacks.groupby(list(by), sort=False, dropna=False).ngroup().to_numpy()
    return attacks.iloc[pd.Series(order).groupby(groups[order]).first().to_numpy()]
