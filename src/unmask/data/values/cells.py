"""Give one column of a table its type, and tell its gaps from its values."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

import numpy as np
import polars as pl

from unmask.data.options import Mark
from unmask.data.source import check_decoded
from unmask.data.values.numbers import (
    AMBIGUOUS,
    GAPS,
    NUMERIC_GAPS,
    STARS,
    any_of,
    bare,
    to_numbers,
)
from unmask.data.values.quantities import SECONDS, to_quantities
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)

# A column is of numbers or dates if one cell, or at most this share of them, is something else.
MAX_STRAY = 0.05
# A marker is a value if it has this share of a column, and in any case only with so many cells.
MUCH, MIN_CELLS = 1 / 3, 5
# So few numbers can be categories beside a marker.
MAX_LEVELS = 9
MAX_CATEGORIES = 1000
SAMPLE_CELLS = 49
BLANK = "(blank)"
# What surveys and loggers write for a gap, if it lies so many times the others' range from them.
CODES = [-9.0, -99.9, -99.99, -999.9, -999.99, -9999.9, 999.9, 9999.9] + [
    sign * float(code)
    for sign in (1, -1)
    for n in range(1, 10)
    for code in (*("9" * n + last for last in "6789"), "8" * n + "8", "7" * n + "7")
]
FAR = 3
# A float would lose the leading zero or the last digits of these.
SERIAL = r"^(0\d{2,}|\d{16,})$"
CELL, COUNT = pl.col("cell"), pl.col("count")
HIDDEN = pl.col("hidden")


@dataclass
class Column:
    name: str
    cells: pl.Series
    """Typed values, or trimmed text as categories, with null for a blank."""
    gaps: list[str] | None
    ends: pl.DataFrame | None = None
    """Columns low and high, if some cell is a band or suppressed."""
    notes: list[str] = field(default_factory=list)

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == pl.Categorical

    @cached_property
    def counts(self) -> pl.DataFrame:
        """Each distinct cell of text, how often it occurs, and whether it is suppressed."""
        counts = self.cells.rename("cell").drop_nulls().value_counts().cast({"cell": pl.String})
        return counts.with_columns(hidden=CELL.is_in(STARS))

    def split(self, also: Sequence[str] = NUMERIC_GAPS) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `counts` of the filled cells, and of those that mark a gap or are suppressed."""
        markers = [*GAPS, *also] if self.gaps is None else self.gaps
        marked = CELL.str.contains(any_of(markers)) | HIDDEN
        if (found := self.counts.filter(marked)).is_empty():
            return self.counts, found
        return self.counts.filter(~marked), found

    def sample(self) -> pl.Series:
        """Some filled cells, each about as often as it occurs."""
        filled = self.split()[0]
        rows = np.linspace(1, cells_in(filled), SAMPLE_CELLS * bool(len(filled)))
        return filled["cell"].gather(np.searchsorted(filled["count"].cum_sum().to_numpy(), rows))

    def each(self, spellings: pl.Series, values: pl.Series) -> pl.Series:
        """For each row, the one of `values` that goes with its spelling, or else null."""
        codes = spellings.cast(self.cells.dtype).to_physical()
        return self.cells.to_physical().replace_strict(codes, values, default=None)

    def note(self, text: str) -> None:
        self.notes.append(f"Column {self.name!r} {text}.")

    def try_quantities(self, mark: Mark | None, doubtful: str) -> None:
        """`doubtful` has the signs whose meaning in 1,234 or 1.234 nothing has shown."""
        filled, markers = self.split()
        total, assumed = cells_in(filled), mark or ("comma" if "." in doubtful else "point")
        some = self.sample()
        if 2 * some.str.contains(r"\d").sum() <= len(some) or (
            len(filled) > MAX_CATEGORIES
            and 2 * to_quantities(some, assumed)["value"].count() < len(some)
        ):
            return
        if filled["cell"].str.contains(SERIAL).any():
            self.note("stays text, as it has leading zeros or more digits than a number keeps")
            return
        read = filled.hstack(to_quantities(filled["cell"], assumed))
        values, strays = read.drop_nulls("value"), read.filter(pl.col("value").is_null())
        bands, words, hidden = (
            values.filter(form="band"),
            markers.filter(~HIDDEN),
            markers.filter(HIDDEN),
        )
        # Telephone and case numbers have a dash too, but hardly repeat.
        dashed = bands["cell"].str.contains(r"^\d+-\d{3,}$").sum()
        if not few(cells_in(strays), total) or dashed > max(20, total / 2):
            return
        if len(values) <= MAX_LEVELS and (valued := self._valued(words, len(filled))):
            self.note(f"has {valued[0]!r} so often that it counts as a value, and stays text")
            self.gaps = [gap for gap in GAPS if gap not in map(str.lower, valued)]
            return
        # Two bands are two classes, such as <=50K and >50K.
        if len(bands) == len(values) <= 2 and not len(hidden):
            return
        self._check_mark(values.filter(pl.col("form") != "band")["cell"], doubtful)
        self._note_forms(set(values["form"].unique()))
        self._note_gaps(words)
        if len(strays):
            self.note_strays(strays, "number")
        if len(hidden):
            self.note(f"has {cells_in(hidden):,} suppressed cell(s)")
            values = pl.concat([values, hidden.hstack(to_quantities(hidden["cell"], mark))])
        if len(bands) or len(hidden):
            self.ends = pl.DataFrame(
                {it: self.each(values["cell"], values[it]) for it in ("low", "high")}
            )
        self.cells = self.each(values["cell"], values["value"])

    def settle_numbers(self) -> None:
        """Blank the infinities and the codes for a gap."""
        cells = to_numbers(self.cells)
        if self.gaps is None:
            codes = _far_off_codes(cells.filter(cells.is_finite()))
        else:
            codes = to_numbers(pl.Series(self.gaps, dtype=pl.String)).drop_nulls().to_list()
        if (coded := cells.is_in([*codes, inf, -inf]).fill_null(False)).any():
            self._note_gaps(_spelt(cells.filter(coded)).rename("cell").value_counts())
            cells = cells.set(coded, None)
            if self.ends is not None:
                self.ends = self.ends.select(pl.when(~coded).then(pl.all()).name.keep())
        if self.ends is None and cells.min() == cells.max() and self._is_tick_box(cells):
            cells = self._ticked(_spelt(cells))
        self.cells = cells

    def settle_text(self) -> None:
        filled, markers = self.split(also=())
        others, markers = (
            pl.concat([filled, markers.filter(HIDDEN)])["cell"],
            markers.filter(~HIDDEN),
        )
        check_decoded(others)
        valued = self._valued(markers, len(others))
        for cell in valued:
            self.note(f"has {cell!r} so often that it counts as a value, not as a gap")
        if len(markers := markers.filter(~CELL.is_in(valued))):
            self._note_gaps(markers)
            self.cells = self.cells.set(
                self.cells.is_in(markers["cell"].to_list()).fill_null(False), None
            )
        if len(others) == 1 and not valued and self._is_tick_box(self.cells):
            self.cells = self._ticked(self.cells)
        if len(others) <= MAX_CATEGORIES:
            # Whether "Good" and "good." are one category only the data's holder can say.
            plain = others.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
            if twins := sorted(others.filter(plain.is_duplicated()), key=str.casefold)[:2]:
                logger.warning("Column %r has both %r and %r; they count apart.", self.name, *twins)

    def note_strays(self, strays: pl.DataFrame, kind: str) -> None:
        self.note(f"has {cells_in(strays):,} cell(s) with no {kind}, which count as gaps")
        # Notes may be passed on, so only the log shows a cell.
        logger.warning("Column %r has no %s in %r.", self.name, kind, min(strays["cell"])[:60])

    def _ticked(self, cells: pl.Series) -> pl.Series:
        self.note("has one value, so a blank counts as a second")
        return cells.cast(pl.String).fill_null(BLANK)

    def _valued(self, markers: pl.DataFrame, others: int) -> list[str]:
        """The markers that fill much of the column, or are one of its two values."""
        if self.gaps is not None or not others:
            return []
        least = max(MIN_CELLS, MUCH * len(self.cells) * (others + len(markers) > 2))
        return markers.filter(least <= COUNT)["cell"].sort().to_list()

    def _is_tick_box(self, cells: pl.Series) -> bool:
        return self.gaps is None and MIN_CELLS <= cells.null_count() < len(cells)

    def _note_gaps(self, markers: pl.DataFrame) -> None:
        for cell, count in markers.select("cell", "count").sort("cell").rows():
            self.note(f"has {cell!r} in {count:,} cell(s), which count as gaps")

    def _note_forms(self, forms: set[str]) -> None:
        if "band" in forms:
            self.note("has bands, which count as numbers between their ends")
        if SECONDS in forms:
            self.note("has clock times or durations, which count in seconds")
        for unit in forms - {"number", "band", SECONDS}:
            self.note(
                "has text that counts as numbers" + f", without the unit {unit!r}" * bool(unit)
            )

    def _check_mark(self, text: pl.Series, doubtful: str) -> None:
        if doubtful:
            marked = text.filter(text.str.contains_any(list(doubtful)))
            digits = bare(marked.str.replace_all(r"\p{L}", ""))
            if len(unclear := marked.filter(digits.str.contains(AMBIGUOUS))):
                raise UnmaskError(
                    f"{unclear.min()!r} in column {self.name!r} may have decimals or thousands. "
                    "Set the option `decimal` to point or comma."
                )


def cells_in(counts: pl.DataFrame) -> int:
    return int(counts["count"].sum())


def few(strays: float, cells: float) -> bool:
    return strays <= max(min(1, (cells - strays) // 2), MAX_STRAY * cells)


def _spelt(numbers: pl.Series) -> pl.Series:
    return numbers.cast(pl.String).str.strip_suffix(".0")


def _far_off_codes(cells: pl.Series) -> list[float]:
    """Those that lie far from all other values, or are the only negative ones."""
    if cells.min() not in CODES and cells.max() not in CODES:
        return []
    coded = cells.is_in(CODES)
    others = cells.filter(~coded).to_numpy()
    if len(others) < 2 * MIN_CELLS or not (width := FAR * (others.max() - others.min())):
        return []
    low = 0 if others.min() >= 0 else others.min() - width
    return [it for it in cells.filter(coded).unique() if not low <= it <= others.max() + width]
