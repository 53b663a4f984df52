"""The sweeps of the risk, as Markdown."""

import pandas as pd

from unmask.experiments.sweeps.tables import VARIED, at_top_k
from unmask.figures.theme import method_label
from unmask.location.profiles import is_attack
from unmask.markdown import markdown_table
from unmask.scoring.strongest import strongest

WORDING = {
    "deletion": "{:.0%} deleted",
    "training_traces": "{} per user",
    "split": "{} training trace",
    "grid": "{} cells a side",
    "users": "{:,} users",
}


def ends_in_words(table: pd.DataFrame) -> str:
    """A table of each method's accuracy at both ends of each sweep."""
    lines = []
    for sweep, rows in at_top_k(table).groupby("sweep", sort=False):
        ends = 100 * rows.groupby("method", sort=False)["accuracy"].agg(["first", "last"])
        span = " to ".join(_value(row) for _, row in rows.iloc[[0, -1]].iterrows())
        lines.append([f"{sweep}: {span}", *(f"{a:.0f}% to {b:.0f}%" for a, b in ends.to_numpy())])
    return markdown_table(["Sweep", *map(method_label, table["method"].unique())], lines)


def best_attack(table: pd.DataFrame) -> pd.DataFrame:
    """For each setting of each sweep, the row of the best attack."""
    setting = ["sweep", *dict.fromkeys(VARIED.values())]
    return strongest(at_top_k(table), setting, name="method", is_attack=is_attack)


def changes_in_words(best: pd.DataFrame) -> str:
    """A list of the lowest and the highest risk in each sweep, the widest range first."""
    lines = []
    for sweep, rows in best.groupby("sweep", sort=False):
        low, high = (row for _, row in rows.sort_values("accuracy").iloc[[0, -1]].iterrows())
        ends = " to ".join(
            f"{row['accuracy']:.0%} ({_value(row)}, where chance is {row['chance']:.1%})"
            for row in (low, high)
        )
        lines.append((high["accuracy"] - low["accuracy"], f"- **{sweep}**: from {ends}"))
    return "\n".join(line for _, line in sorted(lines, reverse=True))


def _value(row: pd.Series) -> str:
    column = VARIED[row["sweep"]]
    return WORDING[column].format(row[column])
