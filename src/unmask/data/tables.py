"""Read a table of records, and tell its columns of numbers from those of text."""

import logging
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
TOTAL = r"(?i)^(grand )?(totals?|sum):?$"


@dataclass
class _Numeric:
    """A column that is taken for numbers, and what has been seen of it."""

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
        numbers = to_numbers(cells, self.mark)
        numbers = numbers.set(numbers.is_infinite().fill_null(False), None)
        strays = to_text(cells.filter(numbers.is_null())).drop_nulls()
        strays = strays.filter(~strays.str.to_lowercase().is_in(NUMERIC_GAPS))
        self.numbers += numbers.count()
        self.strays += len(strays)
        self.example = self.example or next(iter(strays), "")
        return numbers

    def check_mark(self, cells: pl.Series) -> None:
        if self.doubtful and cells.dtype == pl.String:
            marked = cells.filter(cells.str.contains_any(list(self.doubtful)))
            if len(unclear := marked.filter(bare(marked).str.contains(AMBIGUOUS))):
                raise UnmaskError(
                    f"{unclear[0]!r} in column {cells.name!r} may have decimals or thousands. "
                    "Set the option `decimal` to point or comma."
                )


def read_table(source: Input, options: TableOptions | None = None) -> pd.DataFrame:
    """Columns of numbers as float64, all others as text; gaps are NaN in both."""
    options = options or TableOptions()
    with opened(source, options) as table:
        numeric = _numeric_columns(table, options.decimal)
        rows, totals = _read(table, numeric)
        # The first batch can mislead: later ones may show that a column is text.
        if mistaken := [name for name, column in numeric.items() if not column.plausible]:
            rows = rows.with_columns(_read(table, {}, mistaken)[0])
        rows = _without_padding(rows, table, totals)
        for text in (pl.Series(rows.columns), *rows.select(pl.col(pl.String))):
            check_decoded(text)
    if not any(table.header):
        logger.warning("No header was found, so the columns are named 1, 2, 3 and so on.")
    for name, column in numeric.items():
        if column.strays and column.plausible:
            message = "Column %r has %d cell(s) with no number, such as %r; they count as gaps."
            logger.warning(message, name, column.strays, column.example[:60])
    return to_pandas(rows)


def _numeric_columns(table: Source, given: Mark | None) -> dict[str, _Numeric]:
    """Judged by the first batch. A column that does not show its decimal mark takes the file's."""
    sample = table.sample()
    sample = sample.gather_every(1 + len(sample) // SAMPLE_ROWS)
    candidates = [cells for cells in sample if not cells.dtype.is_temporal()]
    shown = {}
    for cells in candidates:
        trial = _Numeric(None, "")
        trial.convert(cells)
        if trial.strays <= trial.numbers:
            shown[cells.name] = mark_shown(cells) if cells.dtype == pl.String else None
    marks = set(shown.values()) - {None}
    common = marks.pop() if len(marks) == 1 else None
    # Semicolons separate fields mostly where a point marks thousands.
    doubtful = ",." if table.semicolons else ","
    chosen = {name: given or mark or common for name, mark in shown.items()}
    return {name: _Numeric(mark, "" if mark else doubtful) for name, mark in chosen.items()}


def _read(
    table: Source, numeric: dict[str, _Numeric], names: list[str] | None = None
) -> tuple[pl.DataFrame, pl.Series]:
    """The rows, and whether each one's first cell says that it is a total."""
    names = names or table.names
    plain = [
        name
        for name, column in numeric.items()
        if column.mark != "comma" and "." not in column.doubtful
    ]
    batches, totals = [], []
    for batch in table.batches(names, plain, MAX_CELLS // len(table.header)):
        for name, column in numeric.items():
            column.check_mark(batch[name])
        converted = (
            numeric[cells.name].convert(cells) if cells.name in numeric else to_text(cells)
            for cells in batch
        )
        batches.append(pl.DataFrame(converted))
        totals.append(batch.to_series().cast(pl.String).str.contains(TOTAL).fill_null(False))
    return pl.concat(batches), pl.concat(totals)


def _without_padding(rows: pl.DataFrame, table: Source, totals: pl.Series) -> pl.DataFrame:
    """Drop empty rows, empty columns that have no name, and a last row of totals."""
    kept = rows.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if not kept.any():
        raise UnmaskError(NO_ROWS)
    if totals.arg_true().to_list() == [kept.arg_true()[-1]]:
        logger.warning("The last row holds totals, and is left out.")
        kept &= ~totals
    used = (cells for cells, name in zip(rows, table.header, strict=True) if name or cells.count())
    return pl.DataFrame(used).filter(kept)
