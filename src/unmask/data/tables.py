"""Read a table of records, and tell its columns of numbers and of dates from those of text."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
import polars as pl

from unmask.data.formats import to_pandas
from unmask.data.numbers import AMBIGUOUS, NUMERIC_GAPS, Mark, bare, mark_shown, to_numbers, to_text
from unmask.data.options import Order, TableOptions
from unmask.data.source import NO_ROWS, Source, check_decoded
from unmask.data.times import to_times
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)

MAX_CELLS = 200_000_000
# A column is of numbers or dates if one cell, or at most this share of them, is something else.
MAX_STRAY = 0.05
SAMPLE_ROWS = 2000
MAX_CATEGORIES = 1000
TOTAL = r"(?i)^(grand )?(totals?|sum):?$"
STRAYS = "Column %r has %d cell(s) with no %s, such as %r; they count as gaps."


@dataclass
class _Numeric:
    """A column that is taken for numbers, and what has been seen of it."""

    name: str
    mark: Mark | None
    doubtful: str
    """The signs whose meaning in 1,234 or 1.234 nothing has shown."""
    numbers: int = 0
    strays: int = 0
    example: str = ""

    @property
    def plausible(self) -> bool:
        return _few(self.strays, self.numbers)

    def convert(self, cells: pl.Series) -> pl.Series:
        self._check_mark(cells)
        numbers = to_numbers(cells, self.mark)
        numbers = numbers.set(numbers.is_infinite().fill_null(False), None)
        strays = _filled(cells.filter(numbers.is_null()))
        self.numbers += numbers.count()
        self.strays += len(strays)
        self.example = self.example or next(iter(strays), "")
        return numbers

    def _check_mark(self, cells: pl.Series) -> None:
        if self.doubtful and cells.dtype == pl.String:
            marked = cells.filter(cells.str.contains_any(list(self.doubtful)))
            if len(unclear := marked.filter(bare(marked).str.contains(AMBIGUOUS))):
                raise UnmaskError(
                    f"{unclear[0]!r} in column {self.name!r} may have decimals or thousands. "
                    "Set the option `decimal` to point or comma."
                )


def read_table(table: Source, options: TableOptions, unused: Collection[str] = ()) -> pd.DataFrame:
    """Columns of numbers as float64, of dates as datetime64, and others as text, with gaps.

    The `unused` columns may settle how others are read, but are neither checked nor typed.
    """
    names = table.names
    unchecked = [str(at) for at, name in enumerate(names) if name in unused]
    numeric = _numeric_columns(table, options.decimal, unused)
    rows, totals = _read(table, range(len(names)), numeric)
    # The first rows can mislead: later ones may show that a column is text.
    if mistaken := [at for at, column in numeric.items() if not column.plausible]:
        rows = rows.with_columns(_read(table, mistaken, {})[0])
    kept = ~_repeats_header(rows, table.header)
    rows = _without_padding(rows.filter(kept), table, totals.filter(kept))
    used_text = pl.col(pl.String).exclude(unchecked)
    check_decoded(pl.Series([name for name in names if name not in unused], dtype=pl.String))
    for text in rows.select(used_text):
        check_decoded(text)
    rows = rows.with_columns(_date_columns(rows, names, options.dates, unchecked))
    if not any(table.header):
        logger.warning("No header was found, so the columns are named 1, 2, 3 and so on.")
    for column in numeric.values():
        if column.strays and column.plausible and column.name not in unused:
            logger.warning(STRAYS, column.name, column.strays, "number", column.example[:60])
    for text in rows.select(used_text):
        _warn_of_twins(text, names[int(text.name)])
    return to_pandas(rows).rename(columns=lambda at: names[int(at)])


def _few(strays: int, others: int) -> bool:
    return strays <= max(min(1, others // 2), MAX_STRAY * (others + strays))


def _filled(cells: pl.Series) -> pl.Series:
    """As text, without what stands for a gap among numbers or dates."""
    text = to_text(cells).drop_nulls()
    return text.filter(~text.str.to_lowercase().is_in(NUMERIC_GAPS))


def _date_columns(
    rows: pl.DataFrame, names: Sequence[str], order: Order | None, unchecked: Collection[str]
) -> list[pl.Series]:
    """The columns of text that hold dates, as times."""
    every = [text for text in rows.select(pl.col(pl.String)) if _holds_dates(text)]
    columns = [text for text in every if text.name not in unchecked]
    if not columns:
        return []
    try:
        spellings, times = _read_dates(columns, order)
    except UnmaskError:
        spellings, times = _read_dates(every, order)
    converted = [text.replace_strict(spellings, times) for text in columns]
    for text, dates in zip(columns, converted, strict=True):
        name, strays = names[int(text.name)], _filled(text.filter(dates.is_null()))
        if not _few(len(strays), dates.count()):
            raise UnmaskError(
                f"Dates such as {strays[0][:60]!r} in column {name!r} cannot be read. Write them "
                "like 2024-01-31, or check the option `dates`."
            )
        if len(strays):
            logger.warning(STRAYS, name, len(strays), "date", strays[0][:60])
        if not text.filter(dates.is_not_null()).str.contains(r"\d{4}").all():
            logger.warning("Column %r has years of two digits, taken as 1969 to 2068.", name)
    return converted


def _read_dates(columns: list[pl.Series], order: Order | None) -> tuple[pl.Series, pl.Series]:
    """All at once, so that one column can settle the order of day and month for another."""
    spellings = pl.concat(columns).drop_nulls().unique(maintain_order=True)
    return spellings, to_times(spellings, order)


def _holds_dates(text: pl.Series) -> bool:
    """Judged by rows from all over the column, with day and month in either order."""
    cells = text.drop_nulls()
    cells = _filled(cells.gather_every(1 + len(cells) // SAMPLE_ROWS))
    read = pl.select(
        pl.coalesce(to_times(cells, order) for order in ("day-first", "month-first"))
    ).to_series()
    # A salary of 45000 would pass for a spreadsheet's serial day.
    return read.count() > 2 * to_numbers(cells).count() and _few(read.null_count(), read.count())


def _numeric_columns(
    table: Source, given: Mark | None, unused: Collection[str]
) -> dict[int, _Numeric]:
    """Judged by the first rows. A column that does not show its decimal mark takes the file's."""
    sample, names = table.sample(), table.names
    shown = {}
    for at, cells in enumerate(sample.gather_every(1 + len(sample) // SAMPLE_ROWS)):
        trial = _Numeric(names[at], None, "")
        trial.convert(cells)
        if trial.strays <= trial.numbers:
            shown[at] = mark_shown(cells) if cells.dtype == pl.String else None
    marks = set(shown.values()) - {None}
    common = marks.pop() if len(marks) == 1 else None
    # Semicolons separate fields mostly where a point marks thousands.
    doubtful = ",." if table.semicolons else ","
    chosen = {at: given or mark or common for at, mark in shown.items()}
    return {
        at: _Numeric(names[at], mark, "" if mark or names[at] in unused else doubtful)
        for at, mark in chosen.items()
    }


def _read(
    table: Source, columns: Sequence[int], numeric: dict[int, _Numeric]
) -> tuple[pl.DataFrame, pl.Series]:
    """The rows, and whether each one's first cell says that it is a total."""
    plain = {
        at
        for at, column in numeric.items()
        if column.mark != "comma" and "." not in column.doubtful
    }
    batches, totals = [], []
    for batch in table.batches(columns, plain, MAX_CELLS // len(table.header)):
        converted = (
            numeric[at].convert(cells) if at in numeric else to_text(cells)
            for at, cells in zip(columns, batch, strict=True)
        )
        batches.append(pl.DataFrame(converted))
        totals.append(batch.to_series().cast(pl.String).str.contains(TOTAL).fill_null(False))
    return pl.concat(batches), pl.concat(totals)


def _repeats_header(rows: pl.DataFrame, header: Sequence[str]) -> pl.Series:
    """Files that were joined end to end do. Among numbers, the names have become gaps."""
    named = [
        pl.nth(at).eq_missing(name) if name and kind == pl.String else pl.nth(at).is_null()
        for at, (name, kind) in enumerate(zip(header, rows.dtypes, strict=True))
    ]
    filled = pl.any_horizontal(pl.all().is_not_null())
    repeats = rows.select(pl.all_horizontal(named) & filled).to_series()
    if repeats.any():
        logger.warning("%d row(s) repeat the header, and are left out.", repeats.sum())
    return repeats


def _without_padding(rows: pl.DataFrame, table: Source, totals: pl.Series) -> pl.DataFrame:
    """Drop empty rows, empty columns that have no name, and totals and notes below the table."""
    used = (cells for cells, name in zip(rows, table.header, strict=True) if name or cells.count())
    rows = pl.DataFrame(used)
    if not any(cells.count() for cells in rows):
        raise UnmaskError(NO_ROWS)
    filled = rows.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    # A note is a lone cell in a first column of text; in one of numbers it has become a gap.
    first = rows.to_series()
    note = (filled == 1) & first.is_not_null() & (first.dtype == pl.String and rows.width > 2)
    records = ((filled > 0) & ~note).arg_true()
    end = records[-1] + 1 if len(records) else len(rows)
    if totals.arg_true().to_list() == [end - 1]:
        end -= 1
    if below := (filled[end:] > 0).sum():
        logger.warning("The last %d row(s) hold totals or notes, and are left out.", below)
    return rows[:end].filter(filled[:end] > 0)


def _warn_of_twins(text: pl.Series, name: str) -> None:
    """Whether "Good" and "good." are one category only the data's holder can say."""
    values = text.drop_nulls().unique()
    if len(values) <= MAX_CATEGORIES:
        plain = values.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
        if twins := sorted(values.filter(plain.is_duplicated()), key=str.casefold)[:2]:
            logger.warning("Column %r has both %r and %r; they count apart.", name, *twins)
