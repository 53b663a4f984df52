"""Run an experiment on several tables."""

from collections.abc import Callable, Mapping

import pandas as pd


def by_dataset[Table](
    tables: Mapping[str, Table], experiment: Callable[[Table], pd.DataFrame]
) -> pd.DataFrame:
    """The experiment's rows for each table, under its name in a first column `dataset`."""
    results = pd.concat({name: experiment(table) for name, table in tables.items()})
    return results.rename_axis(["dataset", None]).reset_index("dataset").reset_index(drop=True)
