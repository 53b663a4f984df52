"""The summary of de-anonymization accuracy, as Markdown."""

import pandas as pd

from unmask.markdown import markdown_table


def summary_in_words(summary: pd.DataFrame) -> str:
    """A table of percentages. Columns: method, measure, accuracy, low, high."""
    lines = []
    for method, rows in summary.groupby("method", sort=False):
        shares = 100 * rows[["accuracy", "low", "high"]].to_numpy()
        lines.append([f"`{method}`", *("{:.1f} ({:.1f} to {:.1f})".format(*s) for s in shares)])
    return markdown_table(["Method", *summary["measure"].unique()], lines)


def ordering_in_words(summary: pd.DataFrame) -> str:
    """For each measure, the methods from best to worst, and how their intervals lie to chance."""
    lines = []
    ranked = summary[summary["method"] != "random"].sort_values("accuracy", ascending=False)
    for measure in summary["measure"].unique()[::-1]:
        rows = ranked[ranked["measure"] == measure]
        above, below = rows["low"] > rows["chance"], rows["high"] < rows["chance"]
        sides = {"above chance": above, "level with chance": ~above & ~below, "below chance": below}
        parts = [
            f"{', '.join(f'`{method}`' for method in rows.loc[chosen, 'method'])} {side}"
            for side, chosen in sides.items()
            if chosen.any()
        ]
        lines.append(f"- **{measure}**, best first: {'; '.join(parts)}.")
    return "\n".join(lines)
