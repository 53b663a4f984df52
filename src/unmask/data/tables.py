"""Read a table of records, and tell its columns of numbers from those of text."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import polars as pl

from unmask.data.formats import Input, opened, to_pandas
from unmask.data.numbers import AMBIGUOUS, NUMERIC_GAPS, Mark, bare, mark_shown, to_numbers, to_text
from unmask.data.settings import TableOptions
from unmask.data.source import NO_ROWS, Source, check_decoded
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)

MAX_CELLS = 200_000_000
# A column is of numbers if one cell, or at most this share of its cells, is something else.
MAX_STRAY = 0.05
SAMPLE_ROWS = 2000
MAX_CATEGORIES = 1000
TOTAL = r"(?i)^(grand )?(totals?|sum):?$"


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
        few = max(min(1, self.numbers // 2), MAX_STRAY * (self.numbers + self.strays))
        return self.strays <= few

    def convert(self, cells: pl.Series) -> pl.Series:
        self._check_mark(cells)
        numbers = to_numbers(cells, self.mark)
        numbers = numbers.set(numbers.is_infinite().fill_null(False), None)
        strays = to_text(cells.filter(numbers.is_null())).drop_nulls()
        strays = strays.filter(~strays.str.to_lowercase().is_in(NUMERIC_GAPS))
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


def read_table(source: Input, options: TableOptions | None = None) -> pd.DataFrame:
    """Columns of numbers as float64, all others as text; gaps are NaN in both."""
    options = options or TableOptions()
    with opened(source, options) as table:
        names = table.names
        numeric = _numeric_columns(table, options.decimal)
        rows, totals = _read(table, range(len(names)), numeric)
        # The first rows can mislead: later ones may show that a column is text.
        if mistaken := [at for at, column in numeric.items() if not column.plausible]:
            rows = rows.with_columns(_read(table, mistaken, {})[0])
        rows = _without_padding(rows, table, totals)
        for text in (pl.Series(names), *rows.select(pl.col(pl.String))):
            check_decoded(text)
    if not any(table.header):
        logger.warning("No header was found, so the columns are named 1, 2, 3 and so on.")
    for column in numeric.values():
        if column.strays and column.plausible:
            message = "Column %r has %d cell(s) with no number, such as %r; they count as gaps."
            logger.warning(message, column.name, column.strays, column.example[:60])
    for text in rows.select(pl.col(pl.String)):
        _warn_of_twins(text, names[int(text.name)])
    return to_pandas(rows).rename(columns=lambda at: names[int(at)])


def _numeric_columns(table: Source, given: Mark | None) -> dict[int, _Numeric]:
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
    return {at: _Numeric(names[at], mark, "" if mark else doubtful) for at, mark in chosen.items()}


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
