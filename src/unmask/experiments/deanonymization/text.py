"""De-anonymization accuracy as Markdown."""

from collections.abc import Mapping

import pandas as pd

from unmask.claims.claim import Absent, percent, rows
from unmask.experiments.deanonymization.orderings import ORDERINGS, TOP_TEN, Ordering
from unmask.figures.accuracy import measure_title
from unmask.figures.theme import method_label
from unmask.location.profiles import is_attack
from unmask.markdown import markdown_table
from unmask.scoring.strongest import strongest


def summary_in_words(summary: pd.DataFrame) -> str:
    """A table of percentages. Columns: method, measure, accuracy, low, high."""
    lines = [
        [method_label(str(method)), *(percent(*ends) for ends in found.to_numpy())]
        for method, found in summary.groupby("method", sort=False)[["accuracy", "low", "high"]]
    ]
    return markdown_table(["Method", *map(measure_title, summary["measure"].unique())], lines)


def orderings_in_words(gains: Mapping[str, pd.DataFrame]) -> str:
    """A table of each ordering's verdict, with a column for each named `gain_table`."""
    lines = [[each.words, *(_verdict(each, g) for g in gains.values())] for each in ORDERINGS]
    return markdown_table(["Ordering", *gains], lines)


def risk_in_words(summary: pd.DataFrame) -> str:
    """How well the strongest attack does with ten candidates."""
    found = strongest(rows(summary, measure=TOP_TEN), name="method", is_attack=is_attack)
    if found.empty:
        return "This run has no attack among its methods, so it says nothing about the risk."
    best = found.iloc[0]
    doubt = " That is not clearly above chance, but an attacker who knows more may do better."
    return (
        f"The strongest attack ({method_label(best['method'])}) has the right user among ten "
        f"candidates for {percent(*best[['accuracy', 'low', 'high']])} of the traces, where a "
        f"random guess has {best['chance']:.1%}.{'' if best['low'] > best['chance'] else doubt}"
    )


def _verdict(ordering: Ordering, gains: pd.DataFrame) -> str:
    try:
        return ordering.judge(gains).verdict
    except Absent:
        return "not run"
