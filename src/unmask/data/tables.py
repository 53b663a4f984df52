"""Read a table of records, and tell its columns of quantities and of dates from those of text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
import polars as pl

from unmask.arrays import Floats
from unmask.data.columns import find_column
from unmask.data.options import Mark, Order, TableOptions
from unmask.data.source import NO_ROWS, Source, check_decoded
from unmask.data.values.cells import SERIAL, Column, cells_in, few
from unmask.data.values.numbers import STARS, mark_shown, to_text
from unmask.data.values.quantities import to_quantities
from unmask.data.values.times import holds_dates, to_times
from unmask.errors import UnmaskError

MAX_CELLS = 200_000_000
SAMPLE_ROWS = 2000
TOTAL = r"(?i)^(grand )?(totals?|sum):?$"


@dataclass(frozen=True, eq=False)
class Table:
    rows: pd.DataFrame
    """Quantities as float64, dates as datetime64 and the rest as text, each with gaps."""
    notes: list[str]
    """What was changed or left out. They quote no cell but for gap markers and units."""
    suppressed: int
    """Rows that held only `*`, and are left out."""
    bands: dict[str, pl.DataFrame]

    @property
    def banded(self) -> list[str]:
        """Columns of quantities in which some cell is a band or suppressed."""
        return list(self.bands)

    def ends(self, column: str) -> tuple[Floats, Floats]:
        """The least and the greatest value that each cell allows; NaN if it is no quantity."""
        cells = self.rows[column]
        if column in self.bands:
            ends = self.bands[column]
        elif cells.dtype.kind == "f":
            return cells.to_numpy(), cells.to_numpy()
        else:
            codes, distinct = pd.factorize(cells.astype("str"), use_na_sentinel=False)
            ends = to_quantities(pl.from_pandas(distinct), "point")[codes]
        return ends["low"].to_numpy(), ends["high"].to_numpy()


def read_table(table: Source, options: TableOptions, unused: Collection[str] = ()) -> Table:
    """The `unused` columns may settle how others are read, but cause no errors and no notes."""
    names = table.names
    as_text = [find_column(names, column, "text") for column in options.text]
    sample = table.sample()
    sample = sample.gather_every(1 + len(sample) // SAMPLE_ROWS)
    marks = _decimal_marks(sample, options.decimal)
    # Semicolons separate fields mostly where a point marks thousands.
    doubtful = ",." if table.semicolons else ","
    plain = {
        at
        for at, (cells, mark) in enumerate(zip(sample, marks, strict=True))
        if names[at] not in as_text and (mark == "point" or not (mark or table.semicolons))
        if cells.dtype == pl.String and _as_numbers(cells).dtype.is_float()
    }
    rows, notes, suppressed = _without_padding(_read(table, range(len(names)), plain), table)
    columns = {
        at: Column(names[at], rows.drop_in_place(str(at)), options.gaps)
        for at in map(int, rows.columns)
    }
    free = [column for column in columns.values() if column.name not in as_text]
    _read_dates([column for column in free if column.is_text], options.dates, unused)
    check_decoded(pl.Series([name for name in names if name not in unused], dtype=pl.String))
    typed, bands, filled = {}, {}, pl.Series([False])
    for at, column in columns.items():
        used = column.name not in unused
        if column.name in as_text:
            column.cells = _categories(column.cells)
        elif column.is_text:
            column.try_quantities(marks[at], doubtful * (used and not marks[at]))
        if column.cells.dtype.is_temporal():
            column.cells = to_times(column.cells)
        elif column.cells.dtype.is_numeric():
            column.settle_numbers()
        elif used:
            column.settle_text()
        cells, column.cells = column.cells, column.cells.clear()
        filled |= cells.is_not_null()
        typed[column.name] = (cells.cast(pl.String) if column.is_text else cells).to_pandas()
        notes += column.notes * used
        if column.ends is not None:
            bands[column.name] = column.ends
    frame = pd.DataFrame(typed, copy=False)
    if not filled.any():
        raise UnmaskError(NO_ROWS)
    # Such as a row of units below the header.
    if empty := (~filled).sum():
        notes.append(f"{empty:,} row(s) hold only gaps, and are left out.")
        frame = frame[filled.to_numpy()].reset_index(drop=True)
        bands = {name: ends.filter(filled) for name, ends in bands.items()}
    return Table(frame, notes, suppressed, bands)


def _decimal_marks(sample: pl.DataFrame, given: Mark | None) -> list[Mark | None]:
    """A column that does not show its decimal mark takes the file's."""
    shown = [mark_shown(cells) if cells.dtype == pl.String else None for cells in sample]
    marks = set(shown) - {None}
    common = marks.pop() if len(marks) == 1 else None
    return [given or mark or common for mark in shown]


def _as_numbers(text: pl.Series) -> pl.Series:
    """Floats if nothing is lost by that, and otherwise the text."""
    numbers = text.cast(pl.Float64, strict=False)
    whole = numbers.null_count() == text.null_count() and not text.str.contains(SERIAL).any()
    return numbers.fill_nan(None) if whole else text


def _categories(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).cast(pl.Categorical)


def _read(table: Source, columns: Sequence[int], plain: Collection[int]) -> list[pl.Series]:
    """Typed cells, or trimmed text as categories. `plain` columns become floats at once."""
    parts: dict[int, list[pl.Series]] = {at: [] for at in columns}
    for batch in table.batches(columns, (), MAX_CELLS // len(table.header)):
        for at, cells in zip(columns, batch, strict=True):
            cells = _as_numbers(cells) if at in plain else cells
            parts[at].append(_categories(cells) if cells.dtype == pl.String else cells)
    # The first rows can mislead: later ones may show that a column is not plain numbers.
    late = [at for at in plain if any(part.dtype == pl.Categorical for part in parts[at])]
    again = dict(zip(late, _read(table, late, ()), strict=True)) if late else {}
    return [again[at] if at in again else _tidy(pl.concat(parts.pop(at))) for at in columns]


def _tidy(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_integer() and (cells.cast(pl.Float64).abs() >= 1e15).any():
        return _categories(cells)
    if cells.dtype == pl.Categorical:
        spelt = cells.unique().cast(pl.String)
        if not (text := to_text(spelt)).equals(spelt):
            return cells.cast(pl.String).replace_strict(spelt, text).cast(pl.Categorical)
    return cells


def _without_padding(
    columns: list[pl.Series], table: Source
) -> tuple[pl.DataFrame, list[str], int]:
    """Drop what is no record, and empty columns with no name. Count the suppressed rows."""
    header = table.header
    rows = pl.DataFrame(
        [it for it, name in zip(columns, header, strict=True) if name or it.count()]
    )
    if not any(cells.count() for cells in rows):
        raise UnmaskError(NO_ROWS)
    text = [name for name, kind in rows.schema.items() if kind == pl.Categorical]

    def every_cell(tests: list[pl.Expr]) -> pl.Series:
        passed = pl.sum_horizontal(pl.lit(0), *tests)
        return rows.select((passed == filled) & (passed > 0)).to_series()

    filled = rows.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    # Files that were joined end to end repeat their header.
    repeats = every_cell([pl.col(at) == header[int(at)] for at in text])
    hidden = every_cell([pl.col(at).is_in(STARS) for at in text])
    # A note is a lone cell of words in the first column, or the fence that ends a block of code.
    first = rows.to_series().cast(pl.String)
    wordy = first.str.contains(r"\p{L}" if rows.width > 2 else r"\p{L} +\p{L}.*[:.]|: ")
    wordy |= first == "```"
    records = ((filled > 0) & ~((filled == 1) & wordy.fill_null(False))).arg_true()
    end = records[-1] + 1 if len(records) else len(rows)
    end -= first.str.contains(TOTAL).arg_true().to_list() == [end - 1]
    left_out = {
        "repeat the header": repeats.sum(),
        "are wholly suppressed": hidden.sum(),
        "below the table hold totals or notes": (filled[end:] > 0).sum(),
    }
    notes = [
        f"{count:,} row(s) {why}, and are left out." for why, count in left_out.items() if count
    ]
    if not any(header):
        notes.append("No header was found, so the columns are named 1, 2, 3 and so on.")
    kept = ((filled > 0) & ~repeats & ~hidden)[:end]
    if not kept.any():
        raise UnmaskError("Every row is suppressed, so there is nothing to assess.")
    return rows[:end] if kept.all() else rows[:end].filter(kept), notes, int(hidden.sum())


def _read_dates(columns: list[Column], order: Order | None, unused: Collection[str]) -> None:
    """All at once, so that one column can settle the order of day and month for another."""
    every = [column for column in columns if holds_dates(column.sample())]
    if not (used := [column for column in every if column.name not in unused]):
        return

    def read(among: list[Column]) -> tuple[pl.Series, pl.Series]:
        spellings = pl.concat([it.split()[0]["cell"] for it in among]).unique(maintain_order=True)
        times = to_times(spellings, order)
        return spellings.filter(times.is_not_null()), times.drop_nulls()

    try:
        spellings, times = read(used)
    except UnmaskError:
        spellings, times = read(every)
    for column in used:
        filled, known = column.split()[0], pl.col("cell").is_in(spellings.implode())
        strays = filled.filter(~known)
        if few(cells_in(strays), cells_in(filled)):
            if len(strays):
                column.note_strays(strays, "date")
            if not filled.filter(known)["cell"].str.contains(r"\d{4}").all():
                column.note("has years of two digits, taken as 1969 to 2068")
            column.cells = column.each(spellings, times)
        elif holds_dates(strays["cell"]):
            raise UnmaskError(
                f"Dates such as {strays['cell'][0][:60]!r} in column {column.name!r} cannot be "
                "read. Write them like 2024-01-31, or check the option `dates`."
            )
