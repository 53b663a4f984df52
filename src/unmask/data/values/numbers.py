"""Numbers and gaps as people and spreadsheets write them."""

from collections.abc import Iterable

import polars as pl

from unmask.data.options import Mark

GAPS = ["", "?", "na", "n/a", "nan", "nat", "null", "<na>", r"\n", "#n/a", "#div/0!", "#value!"]
GAPS += ["#ref!", "#num!", "#name?", "#null!"]
# Among words these may be categories.
NUMERIC_GAPS = ["-", "--", ".", "none", "missing", "unknown"]

STARS = ["*" * length for length in range(1, 21)]
"""A suppressed cell."""

# 1,234 and 1.234: the only numbers whose value depends on the decimal mark.
AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
# How a spreadsheet saves a long whole number, such as 1.23457E+17.
SHORTENED = r"^\d[.,]\d{1,5}[eE]\+\d+$"
SPELT_WITH: dict[Mark, str] = {
    "point": r"^[+-]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][+-]?\d+)?$",
    "comma": r"^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][+-]?\d+)?$",
}


def any_of(markers: Iterable[str]) -> str:
    """A pattern for a blank or one of `markers`, in any letter case."""
    return f"(?i)^(|{'|'.join(map(pl.escape_regex, markers))})$"


def to_text(cells: pl.Series) -> pl.Series:
    """Trimmed text in one Unicode form, with null for a blank."""
    text = cells.str.strip_chars().replace("", None)
    return text.str.normalize("NFC") if text.str.contains(r"[^\x00-\x7f]").any() else text


def to_numbers(cells: pl.Series, mark: Mark | None = None) -> pl.Series:
    """Float64, with null for what is no number. `mark` settles 1,234 and 1.234.

    Without it both are decimals, which is right for values that never reach a thousand.
    """
    # Through its text, the 0.1 of a short float stays 0.1.
    if cells.dtype == pl.Float32:
        cells = cells.cast(pl.String).cast(pl.Float64)
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).fill_nan(None)
    text = quick = cells.cast(pl.String)
    if mark == "comma":
        quick = quick.set(quick.str.contains(".", literal=True).fill_null(False), None)
    if mark != "point":
        quick = quick.str.replace(",", ".", literal=True)
    numbers = quick.cast(pl.Float64, strict=False)
    if len(rest := (numbers.is_null() & text.is_not_null()).arg_true()):
        numbers = numbers.scatter(rest, _spelt_out(bare(text.gather(rest)), mark))
    return numbers.fill_nan(None)


def bare(text: pl.Series) -> pl.Series:
    """Without spaces and signs for currency, percent or degrees, and with a plain minus first."""
    return (
        text.str.normalize("NFKC")
        .str.replace_all(r"[\p{Sc}%°]", "")
        .str.replace_all(r"[\s'\u2019](\d{3})", "$1")
        .str.strip_chars()
        .str.replace(r"^[\u2212\u2013](.+)$|^\((.+)\)$|^(.+)-$", "-$1$2$3")
    )


def mark_shown(text: pl.Series) -> Mark | None:
    """The decimal mark that most of the telling numbers in `text` use, if most are numbers."""
    if not text.str.contains_any([".", ","]).any():
        return None
    text = bare(text.drop_nulls().str.replace(r"(\d) ?\p{L}{1,5}$", "$1"))
    point, comma = (text.str.contains(pattern).sum() for pattern in SPELT_WITH.values())
    if 2 * max(point, comma) < text.str.contains(r"\d|\w{8}").sum():
        return None
    return None if point == comma else "point" if point > comma else "comma"


def _spelt_out(text: pl.Series, mark: Mark | None) -> pl.Series:
    cell = pl.first()
    by_point = pl.when(cell.str.contains(SPELT_WITH["point"])).then(cell.str.replace_all(",", ""))
    by_comma = pl.when(cell.str.contains(SPELT_WITH["comma"])).then(
        cell.str.replace_all(".", "", literal=True).str.replace(",", ".")
    )
    first = {"point": by_point, "comma": by_comma, None: cell.str.replace(",", ".")}[mark]
    readings = (each.cast(pl.Float64, strict=False) for each in (first, by_point, by_comma))
    return text.to_frame().select(pl.coalesce(readings)).to_series()
