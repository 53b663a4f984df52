"""Open a file, whose first bytes tell its format, or a data frame."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from unmask.data.delimited import open_delimited
from unmask.data.options import FileOptions
from unmask.data.source import Source
from unmask.data.workbook import read_sheet
from unmask.errors import UnmaskError

Input = str | Path | pd.DataFrame

BATCH_CELLS = 2_000_000


@contextmanager
def opened(given: Input, options: FileOptions) -> Iterator[Source]:
    """Errors that are raised while a file is open come to name it."""
    if isinstance(given, pd.DataFrame):
        yield _from_pandas(given)
        return
    if not isinstance(given, str | os.PathLike):
        kind = f"{type(given).__module__.partition('.')[0]}.{type(given).__name__}"
        raise UnmaskError(f"Give a pandas data frame or the path of a file, not a {kind}.")
    try:
        yield _from_file(Path(given), options)
    except UnmaskError as error:
        raise UnmaskError(f"{given}: {error}") from None
    except OSError as error:
        raise UnmaskError(f"{given}: {error.strerror or error}. Check the path.") from None


def _from_file(path: Path, options: FileOptions) -> Source:
    if path.exists() and not path.is_file():
        raise UnmaskError("This is a folder or a pipe. Give the path of a file.")
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        with _parquet_errors():
            rows = pl.scan_parquet(path.resolve(), glob=False)
            return _from_polars(rows.collect_schema().names(), rows)
    if magic == b"PK\x03\x04":
        header, sheet = read_sheet(path, options)
        return _from_polars(header, sheet.lazy())
    return open_delimited(path, options)


@contextmanager
def _parquet_errors() -> Iterator[None]:
    try:
        yield
    except pl.exceptions.ComputeError:
        raise UnmaskError("The Parquet file is cut off or damaged. Get a new copy.") from None


def _from_polars(header: Sequence[str], rows: pl.LazyFrame) -> Source:
    height = rows.select(pl.len()).collect().item()

    def read(columns: Sequence[int], _: Collection[int]) -> Iterator[pl.DataFrame]:
        step = BATCH_CELLS // max(len(columns), 1)
        wanted = rows.select(pl.nth(at).alias(str(at)) for at in columns)
        for start in range(0, height, step):
            with _parquet_errors():
                batch = wanted.slice(start, step).collect()
            yield pl.DataFrame([_plain(column) for column in batch])

    return Source([name.strip() for name in header], height, read)


def _plain(column: pl.Series) -> pl.Series:
    """Numbers, dates and times as they are, and everything else as text."""
    if column.dtype == pl.Binary:
        try:
            return column.cast(pl.String)
        except pl.exceptions.PolarsError:
            return column.bin.encode("hex")
    if column.dtype.is_nested() or column.dtype == pl.Duration:
        text = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, text, pl.String)
    kept = column.dtype.is_numeric() or column.dtype.is_temporal()
    return column if kept else column.cast(pl.String)


def _from_pandas(frame: pd.DataFrame) -> Source:
    columns = {str(at): _converted(column) for at, (_, column) in enumerate(frame.items())}
    return _from_polars([str(name) for name in frame.columns], pl.LazyFrame(columns))


def _converted(column: pd.Series[Any]) -> pl.Series:
    """`polars.from_pandas` would need pyarrow."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(column.to_numpy("datetime64[us]"))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(f"{column.dtype.kind}8"), nan_to_null=True)
    text = column.astype("string").astype(object)
    return pl.Series(text.where(text.notna(), None).tolist(), dtype=pl.String)


def to_pandas(rows: pl.DataFrame) -> pd.DataFrame:
    return rows.to_pandas()
