"""Open a file, whose first bytes tell its format, or a data frame."""

import io
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import polars as pl
lazy import arff
lazy from pyarrow import parquet

from unmask.data.files.archives import unpacked, whole
from unmask.data.files.delimited import open_delimited
from unmask.data.options import FileOptions
from unmask.data.source import Source, unless_damaged
from unmask.errors import UnmaskError
lazy from unmask.data.files.workbook import read_sheet

Input = str | Path | pd.DataFrame

BATCH_CELLS = 2_000_000
STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")
READSTAT = """
import io, pickle, sys, pyreadstat
columns, about = pyreadstat.{}(io.BytesIO(sys.stdin.buffer.read()), output_format="dict")
for name, labels in about.variable_value_labels.items():
    columns[name] = [labels.get(cell, cell) for cell in columns[name]]
pickle.dump(columns, sys.stdout.buffer)
"""
ARFF = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s*%.*\n)*\s*@relation\s")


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
    with unpacked(path) as (file, _):
        start = file.read(1 << 16)
    if start.startswith(b"PAR1"):
        return _from_parquet(whole(path))
    if start.startswith(b"PK\x03\x04"):
        header, sheet = read_sheet(whole(path), options)
        return _from_batches(header, len(sheet), lambda: [sheet])
    if start.startswith((b"$FL2", b"$FL3")) or STATA.match(start):
        return _from_readstat("read_sav" if start.startswith(b"$") else "read_dta", whole(path))
    if ARFF.match(start):
        with unpacked(path) as (file, _), unless_damaged("ARFF file"):
            return _from_arff(io.TextIOWrapper(file, options.encoding, "replace").read())
    return open_delimited(path, options)


def _from_parquet(source: Path | IO[bytes]) -> Source:
    def batches() -> Iterator[pl.DataFrame]:
        with unless_damaged("Parquet file"), parquet.ParquetFile(source) as file:
            for batch in file.iter_batches(BATCH_CELLS // len(header)):
                batch.validate(full=True)
                yield pl.DataFrame([pl.Series(str(at), it) for at, it in enumerate(batch.columns)])

    with unless_damaged("Parquet file"), parquet.ParquetFile(source) as file:
        header = file.schema_arrow.names
        return _from_batches(header, file.metadata.num_rows, batches)


def _from_readstat(function: str, source: Path | IO[bytes]) -> Source:
    """In a process of its own, since a damaged file can crash the library."""
    data = source.read_bytes() if isinstance(source, Path) else source.read()
    with unless_damaged("SPSS or Stata file"):
        command = [sys.executable, "-P", "-c", READSTAT.format(function)]
        done = subprocess.run(command, input=data, capture_output=True, check=True)
        return _from_pandas(pd.DataFrame(pickle.loads(done.stdout)))


def _from_arff(text: str) -> Source:
    # The library knows no dates, which we can read from their text.
    text = re.sub(r"""(?im)^(\s*@attribute\s+('.*?'|".*?"|\S+)\s+)date\b.*""", r"\1string", text)
    content = arff.loads(re.sub(r"(?im)^(\s*@attribute\s.*\s)integer\s*$", r"\1numeric", text))
    names = [name for name, _ in content["attributes"]]
    return _from_pandas(pd.DataFrame(content["data"], columns=names))


def _from_pandas(frame: pd.DataFrame) -> Source:
    rows = pl.DataFrame({str(at): _converted(it) for at, (_, it) in enumerate(frame.items())})
    step = BATCH_CELLS // max(rows.width, 1)
    return _from_batches(list(map(str, frame.columns)), len(rows), lambda: rows.iter_slices(step))


def _converted(column: pd.Series[Any]) -> pl.Series:
    """Arrow refuses columns of mixed objects, so all but the plain types go through text."""
    plain = isinstance(column.dtype, np.dtype | pd.DatetimeTZDtype) and column.dtype.kind in "iufMm"
    if column.dtype == pd.Float32Dtype() or pd.api.types.infer_dtype(column) == "bytes":
        plain = True
    return pl.from_pandas(column if plain else column.astype("str"))


def _from_batches(
    header: Sequence[str], height: int, batches: Callable[[], Iterable[pl.DataFrame]]
) -> Source:
    def read(columns: Sequence[int], _: Collection[int]) -> Iterator[pl.DataFrame]:
        for batch in batches():
            yield pl.DataFrame([_plain(batch.to_series(at).alias(str(at))) for at in columns])

    return Source([name.strip() for name in header], height, read)


def _plain(column: pl.Series) -> pl.Series:
    """Numbers and dates as they are, durations in seconds, and everything else as text."""
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    kind = column.dtype
    if kind == pl.Duration:
        return column.dt.total_seconds(fractional=True)
    if kind == pl.Binary:
        text = [_spelt(cell) if cell else None for cell in column]
        return pl.Series(column.name, text, pl.String)
    if isinstance(kind, pl.Struct) and [field.name for field in kind.fields][:2] == ["x", "y"]:
        x, y = (column.struct.field(axis).cast(pl.String) for axis in "xy")
        return ("POINT (" + x + " " + y + ")").alias(column.name)
    if kind.is_nested():
        text = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, text, pl.String)
    if kind.is_float():
        return column.fill_nan(None)
    return column if kind.is_integer() or kind in (pl.Date, pl.Datetime) else column.cast(pl.String)


def _spelt(cell: bytes) -> str:
    """Geometry, which always has a zero byte, in hexadecimal."""
    return cell.hex() if b"\0" in cell else cell.decode(errors="backslashreplace")
