"""Read the table of the sweeps."""

import pandas as pd

from unmask.experiments.sweeps.plan import Setting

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


def course(table: pd.DataFrame, sweep: str, method: str) -> pd.DataFrame:
    """One method along one sweep, indexed by the value that changes."""
    found = at_top_k(table).set_index("sweep").loc[[sweep]].set_index("method")
    return found.loc[[method]].set_index(VARIED[sweep], drop=False)


def distinct_gains(table: pd.DataFrame, method: str) -> pd.DataFrame:
    """A method's row for each setting, once, though several sweeps may share the setting."""
    found = at_top_k(table).set_index("method").loc[[method]]
    return found.drop_duplicates(list(Setting._fields))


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
