"""Give one column of a table its type, and tell its gaps from its values."""

import logging
from dataclasses import dataclass, field

import polars as pl

from unmask.data.numbers import AMBIGUOUS, GAPS, NUMERIC_GAPS, bare, to_numbers
from unmask.data.options import Mark
from unmask.data.quantities import SUPPRESSED, to_quantities
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)

# A column is of numbers or dates if one cell, or at most this share of them, is something else.
MAX_STRAY = 0.05
# A marker is a value if it has this share of a column, and in any case only with so many cells.
MUCH, MIN_CELLS = 1 / 3, 5
# So few numbers can be categories beside a marker.
MAX_LEVELS = 9
MAX_CATEGORIES = 1000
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


@dataclass
class Column:
    name: str
    cells: pl.Series
    """Trimmed text or typed values, with null for a blank."""
    gaps: list[str] | None
    ends: pl.DataFrame | None = None
    """Columns low and high, if some cell is a band or suppressed."""
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(f"Column {self.name!r} {text}.")

    def filled(self, about: int | None = None) -> pl.Series:
        """The cells, or `about` so many, that are no gap if the column is of numbers or dates."""
        cells = self.cells.drop_nulls()
        cells = cells.gather_every(1 + len(cells) // about) if about else cells
        return cells.filter(~self._marks_gap(cells, NUMERIC_GAPS))

    def try_quantities(self, mark: Mark | None, doubtful: str) -> None:
        """`doubtful` has the signs whose meaning in 1,234 or 1.234 nothing has shown."""
        counts = self.cells.rename("cell").drop_nulls().value_counts()
        marked = self._marks_gap(counts["cell"], NUMERIC_GAPS)
        markers, filled = counts.filter(marked), counts.filter(~marked)
        total = filled["count"].sum()
        if not total or not few(filled.filter(~CELL.str.contains(r"\d"))["count"].sum(), total):
            return
        if filled["cell"].str.contains(SERIAL).any():
            self.note("stays text, as it has leading zeros or more digits than a number keeps")
            return
        counts = pl.concat([filled, markers])
        read = counts.hstack(
            to_quantities(counts["cell"], mark or ("comma" if "." in doubtful else "point"))
        )
        values, strays = (
            read[: len(filled)].filter(pl.col("value").is_null() == it) for it in (False, True)
        )
        bands = values.filter(form="band")
        # Telephone numbers have a dash too, but hardly repeat.
        dashed = bands["cell"].str.contains(r"^\d{3,}-\d{3,}$").sum()
        if not few(strays["count"].sum(), total) or dashed > max(20, total / 2):
            return
        words = markers.filter(~CELL.str.contains(SUPPRESSED))
        if len(values) <= MAX_LEVELS and (valued := self._valued(words, len(filled))):
            self.note(f"has {valued[0]!r} so often that it counts as a value, and stays text")
            self.gaps = [gap for gap in GAPS if gap not in map(str.lower, valued)]
            return
        if len(bands) and len(values) <= 2 and len(words) == len(markers):
            return
        self._check_mark(values.filter(pl.col("form") != "band")["cell"], doubtful)
        self._note_forms(set(values["form"].unique()))
        self._note_gaps(words)
        if len(strays):
            self.note_strays(strays["count"].sum(), "number", strays["cell"].sort()[0])
        read = read.with_columns(pl.when(pl.int_range(pl.len()) < len(filled)).then("value"))
        rows = self.cells.to_frame("cell").join(read, "cell", "left", maintain_order="left")
        if len(bands) or len(words) < len(markers):
            self.ends = rows.select("low", "high")
        if hidden := markers["count"].sum() - words["count"].sum():
            self.note(f"has {hidden:,} suppressed cells")
        self.cells = rows["value"]

    def settle_numbers(self) -> None:
        """Blank the infinities and the codes for a gap."""
        cells = to_numbers(self.cells)
        if infinite := cells.is_infinite().sum():
            self.note_strays(infinite, "finite number", "inf")
            cells = cells.set(cells.is_infinite().fill_null(False), None)
        if self.gaps is None:
            codes = _far_off_codes(cells)
        else:
            codes = to_numbers(pl.Series(self.gaps, dtype=pl.String)).drop_nulls().to_list()
        if codes:
            coded = cells.is_in(codes).fill_null(False)
            spelt = cells.filter(coded).cast(pl.String).str.strip_suffix(".0")
            self._note_gaps(spelt.rename("cell").value_counts())
            cells = cells.set(coded, None)
            if self.ends is not None:
                self.ends = self.ends.select(pl.when(~coded).then(pl.all()).name.keep())
        self.cells = cells
        if self.ends is None and cells.min() == cells.max() and self._is_tick_box(cells):
            self.cells = cells.cast(pl.String).str.strip_suffix(".0")

    def settle_text(self) -> None:
        counts = self.cells.rename("cell").drop_nulls().value_counts()
        marked = self._marks_gap(counts["cell"], []) & ~counts["cell"].str.contains(SUPPRESSED)
        markers, others = counts.filter(marked), counts.filter(~marked)["cell"]
        valued = self._valued(markers, len(others))
        for cell in valued:
            self.note(f"has {cell!r} so often that it counts as a value, not as a gap")
        if len(markers := markers.filter(~CELL.is_in(valued))):
            self._note_gaps(markers)
            self.cells = self.cells.replace(markers["cell"], None)
        if len(others) == 1 and not valued and self._is_tick_box(self.cells):
            self.note("has one value, so a blank counts as a second")
            self.cells = self.cells.fill_null(BLANK)
        if len(others) <= MAX_CATEGORIES:
            # Whether "Good" and "good." are one category only the data's holder can say.
            plain = others.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
            if twins := sorted(others.filter(plain.is_duplicated()), key=str.casefold)[:2]:
                logger.warning("Column %r has both %r and %r; they count apart.", self.name, *twins)

    def note_strays(self, count: float, kind: str, example: str) -> None:
        self.note(f"has {count:,} cell(s) with no {kind}, which count as gaps")
        # Notes may be passed on, so only the log shows a cell.
        logger.warning("Column %r has cells with no %s, such as %r.", self.name, kind, example[:60])

    def _marks_gap(self, text: pl.Series, also: list[str]) -> pl.Series:
        markers = GAPS + also if self.gaps is None else [gap.lower() for gap in self.gaps]
        return text.str.to_lowercase().is_in(markers) | text.str.contains(SUPPRESSED)

    def _valued(self, markers: pl.DataFrame, others: int) -> list[str]:
        """The markers that fill much of the column, or are one of its two values."""
        if self.gaps is not None or not others:
            return []
        least = max(MIN_CELLS, MUCH * len(self.cells) * (others + len(markers) > 2))
        return markers.filter(least <= COUNT)["cell"].sort().to_list()

    def _is_tick_box(self, cells: pl.Series) -> bool:
        return self.gaps is None and MIN_CELLS <= cells.null_count() < len(cells)

    def _note_gaps(self, markers: pl.DataFrame) -> None:
        for cell, count in markers.sort("cell").rows():
            self.note(f"has {cell!r} in {count:,} cell(s), which count as gaps")

    def _note_forms(self, forms: set[str]) -> None:
        if "band" in forms:
            self.note("has bands, which count as numbers between their ends")
        if "time" in forms:
            self.note("has clock times or durations, which count in seconds")
        for unit in forms - {"", "band", "time"}:
            self.note(f"has numbers with a unit, mostly {unit!r}, which count as numbers")

    def _check_mark(self, text: pl.Series, doubtful: str) -> None:
        if doubtful:
            marked = text.filter(text.str.contains_any(list(doubtful)))
            digits = bare(marked.str.replace_all(r"\p{L}", ""))
            if len(unclear := marked.filter(digits.str.contains(AMBIGUOUS))):
                raise UnmaskError(
                    f"{unclear.min()!r} in column {self.name!r} may have decimals or thousands. "
                    "Set the option `decimal` to point or comma."
                )


def few(strays: float, cells: float) -> bool:
    return strays <= max(min(1, (cells - strays) // 2), MAX_STRAY * cells)


def _far_off_codes(cells: pl.Series) -> list[float]:
    """Those that lie far from all other values, or are the only negative ones."""
    if cells.min() not in CODES and cells.max() not in CODES:
        return []
    coded = cells.is_in(CODES)
    others = cells.filter(~coded).to_numpy()
    if len(others) < 2 * MIN_CELLS or not (width := FAR * (others.max() - others.min())):
        return []
    low = min(0, others.min()) if others.min() >= 0 else others.min() - width
    return [it for it in cells.filter(coded).unique() if not low <= it <= others.max() + width]
