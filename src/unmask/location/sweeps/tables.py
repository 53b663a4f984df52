"""Read the table of the sweeps."""

import pandas as pd

from unmask.location.sweeps.plan import Setting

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
