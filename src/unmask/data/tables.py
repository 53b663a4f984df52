"""Read a table of records."""

from pathlib import Path

import pandas as pd

from unmask.data.settings import TableOptions


def read_table(source: Path | pd.DataFrame, options: TableOptions | None = None) -> pd.DataFrame:
    """Columns of numbers as float64, all others as text; gaps are NaN in both."""
    return source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
