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

SCALE = "(0 is fully recovered, 0.71 a blind guess)"
WORDS = {
    "knn": "nearest neighbours",
    "svm": "support vector machine",
    "linear": "linear classifier",
    "kmeans": "k-means",
    "ridge": "ridge regression",
    "tree": "decision tree",
    "naive-bayes": "naive Bayes",
    "gaussian": "Gaussian noise",
    "uniform": "uniform noise",
    "range": "scaled to its range",
    "z-score": "z-scored",
    "naive-optimised": "Chen and Liu's reordering",
    "lecture-optimised": "Chen and Liu's optimiser",
    "optimised": "our optimiser",
}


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
    numbers = found["value"].to_numpy().round(3) + 0  # Adding 0 turns -0 into 0.
    low, high = numbers.argmin(), numbers.argmax()
    span, undecided = f"{numbers[low]:.3f}", checks.count(None)
    if low != high:
        least, most = (_in_words(found.index[int(place)]) for place in (low, high))
        span = f"between {span} ({least}) and {numbers[high]:.3f} ({most})"
    passing = {"under": found["value"] < limit, "over": found["value"] > limit}[side].sum()
    if len(found) == 1:
        if 0 < (ends := found.iloc[0])["high"] - ends["low"] < np.inf:
            span += f" (interval {ends['low']:.3f} to {ends['high']:.3f})"
        count, doubt = f"{'' if passing else 'not '}{side} {limit:g}", "its interval"
    else:
        every = "both" if len(found) == 2 else f"all {len(found)}"
        some = every if passing == len(found) else f"{passing} of {len(found)}"
        count, doubt = f"{side} {limit:g} for {some} {cases}", f"for {undecided} the interval"
    doubt = f", but {doubt} spans that limit" if undecided else ""
    return Finding(f"{what} {span}. That is {count}{doubt}.", verdict_of(checks))


def _in_words(case: str | tuple[str, ...]) -> str:
    return ", ".join(WORDS.get(part, part) for part in ([case] if isinstance(case, str) else case))


def around(value: pd.Series, margin: pd.Series | float) -> pd.DataFrame:
    return pd.DataFrame({"value": value, "low": value - margin, "high": value + margin})


def over_repeats(table: pd.DataFrame, measure: str, case: str = "dataset") -> pd.DataFrame:
    """Student's interval for each case, by its standard error. One repeat decides nothing."""
    table = table.set_index(case)
    margin = stdtrit(table["repeats"] - 1, 0.975) * table[f"{measure}_se"]
    return around(table[measure], margin.fillna(np.inf))


def over_tables(values: pd.Series, by: list[str] | None = None) -> pd.DataFrame:
    """Student's interval for the mean of all values, or of each group of the index."""
    if by is None:
        return pd.DataFrame([mean_interval(values)])
    groups = values.groupby(level=by)
    return pd.DataFrame([mean_interval(each) for _, each in groups], index=groups.size().index)


def loss_of(utility: pd.DataFrame) -> pd.DataFrame:
    """The score that each row loses, with its interval over the folds."""
    return around(
        utility["original"] - utility["perturbed"], utility["high"] - utility["perturbed"]
    )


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
