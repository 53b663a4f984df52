"""Read the table of the sweeps."""

import pandas as pd

# The column that each sweep changes.
VARIED = {
    "deletion": "deletion",
    "sporadic training": "training_traces",
    "complete training": "training_traces",
    "split": "split",
    "regular grid": "grid",
    "equal-frequency grid": "grid",
    "users": "users",
}


def at_top_k(table: pd.DataFrame) -> pd.DataFrame:
    """The rows at the sweeps' own k."""
    return table.query("k == k.max()")


def stalled(table: pd.DataFrame) -> dict[str, list[str]]:
    """For each sweep of the training traces, the methods that more traces do not clearly help."""
    found: dict[str, list[str]] = {}
    training = at_top_k(table).loc[lambda rows: rows["sweep"].map(VARIED) == "training_traces"]
    for (sweep, method), rows in training.sort_values("training_traces").groupby(
        ["sweep", "method"]
    ):
        if len(rows) > 1 and rows["low"].iloc[-1] <= rows["accuracy"].iloc[0]:
            found.setdefault(str(sweep), []).append(str(method))
    return found
