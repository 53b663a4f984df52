"""What the claims about perturbation share.

A rule is applied to each table of the run, by the 95% interval over its repeats or folds. A claim
holds if it is true of all tables, and partly if it is true of some and false of others.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from unmask.claims.claim import (
    Absent,
    Claim,
    Finding,
    above,
    below,
    mean_interval,
    rows,
    verdict_of,
)
from unmask.markdown import markdown_table

# Rounding may still break a tie in distance, for kNN and k-means.
SAME_SCORE = 0.01
SCALE = "(0 is fully recovered, 0.71 a blind guess)"
CERTAINTY = {True: "clearly", False: "clearly not", None: "too uncertain to be called"}


def each_is(
    what: str, found: pd.Series | pd.DataFrame, side: str, limit: float, cases: str = "tables"
) -> Finding:
    """Test whether each case is "under" or "over" the limit, and say so after `what`.

    `found` has the columns value, low and high, or is a series of values that have no error.
    """
    if isinstance(found, pd.Series):
        found = around(found, 0)
    if found.empty:
        raise Absent(cases)
    checks = {"under": below, "over": above}[side](found, limit)
    names = [", ".join(name) if isinstance(name, tuple) else name for name in found.index]
    numbers = found["value"].to_numpy().round(3) + 0  # Adding 0 turns -0 into 0.
    low, high = numbers.argmin(), numbers.argmax()
    span = f"{numbers[low]:.3f}"
    if low != high:
        span = f"between {span} ({names[low]}) and {numbers[high]:.3f} ({names[high]})"
    count = f"That is clearly {side} {limit:g} for {checks.count(True)} of {len(checks)} {cases}"
    if len(checks) == 1:
        if 0 < (ends := found.iloc[0])["high"] - ends["low"] < np.inf:
            span += f" ({ends['low']:.3f} to {ends['high']:.3f})"
        count = f"That is {CERTAINTY[checks[0]]} {side} {limit:g}"
    elif undecided := checks.count(None):
        count += f", and too close to call for {undecided}"
    return Finding(f"{what} {span}. {count}.", verdict_of(checks))


def around(value: pd.Series, margin: pd.Series | float) -> pd.DataFrame:
    return pd.DataFrame({"value": value, "low": value - margin, "high": value + margin})


def over_repeats(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Student's interval for each `dataset`, by its standard error. One repeat decides nothing."""
    table = table.set_index("dataset")
    margin = stdtrit(table["repeats"] - 1, 0.975) * table[f"{measure}_se"]
    return around(table[measure], margin.fillna(np.inf))


def over_tables(values: pd.Series, by: list[str] | None = None) -> pd.DataFrame:
    """Student's interval for the mean of all values, or of each group of the index."""
    if by is None:
        return pd.DataFrame([mean_interval(values)])
    groups = values.groupby(level=by)
    return pd.DataFrame([mean_interval(each) for _, each in groups], index=groups.size().index)


def difference(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """For intervals from independent draws."""
    margins = [each["high"] - each["value"] for each in (first, second)]
    return around(first["value"] - second["value"], (margins[0] ** 2 + margins[1] ** 2) ** 0.5)


def loss_of(utility: pd.DataFrame) -> pd.DataFrame:
    """The score that each row loses, with its interval over the folds."""
    return around(
        utility["original"] - utility["perturbed"], utility["high"] - utility["perturbed"]
    )


def by_rotation(rotations: pd.DataFrame, kind: str, attack: str, measure: str) -> pd.DataFrame:
    return over_repeats(rows(rotations, attack=attack, perturbation=kind), measure)


def left_by(
    privacy: pd.DataFrame, sigma: float, attack: str, knowledge: str, measure: str
) -> pd.DataFrame:
    """A measure for each table, under the rotation that is studied at every sigma."""
    attacked = rows(privacy, sigma=sigma, attack=attack, knowledge=knowledge)
    swept = rows(privacy, attack="marginals")["perturbation"].iloc[0]
    return over_repeats(rows(attacked, perturbation=swept), measure)


def verdicts(claims: Iterable[Claim], tables: Mapping[str, pd.DataFrame]) -> str:
    """A Markdown table of the claims that these tables, by name, can decide."""
    found = []
    for claim in claims:
        with suppress(Absent):
            measured, verdict = claim.rule(*(tables[name] for name in claim.tables))
            source = "Ours" if claim.source == "ours" else "Xiong"
            found.append([f"{source}: {claim.claim}", measured, verdict])
    return markdown_table(["Claim", "Measured", "Verdict"], found)
