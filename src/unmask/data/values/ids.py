"""Ids in one spelling, so that those of different files can be compared."""

from collections.abc import Collection

import polars as pl

from unmask.data.source import check_decoded
from unmask.data.values.numbers import GAPS, SHORTENED, STARS, any_of
from unmask.errors import UnmaskError

# A spreadsheet or a column with gaps turns 7 into 7.0. But 7.000 may be seven thousand.
WHOLE = r"^(-?(?:0|[1-9]\d*))[.,](?:00?|0{4,})$"
GROUPED = r"^[1-9]\d{0,2}((,\d{3})+|(\s\d{3})+|(\.\d{3}){2})$"
# How a float is written once it is too large to hold every whole number.
ROUNDED = r"^-?\d\.\d+[eE]\+(1[6-9]|[2-9]\d)$"
# Rounding merges such ids only if they lie close together, as serial numbers do and hashes do not.
CLOSE_IDS = 1e-13
LOST_DIGITS = (
    "{} have lost their last digits, so different ids may look alike. Export them as text."
)


def to_ids(cells: pl.Series, gaps: Collection[str] | None = None) -> pl.Series:
    """Text in which 7, "7" and 7.0 are alike and "007" is not, with null for each gap."""
    text = cells.cast(pl.String)
    markers = [*STARS, *(GAPS if gaps is None else gaps)]
    # Most ids are plain, and looking at each distinct one costs far more than this test.
    odd = text.filter(~text.str.contains("^[0-9]+$") | bool(gaps)).unique()
    # An apostrophe in front keeps a spreadsheet from taking an id for a formula.
    spelt = odd.str.strip_chars().str.strip_chars_start("'")
    spelt = spelt.str.normalize("NFC").str.replace(WHOLE, "$1")
    grouped = spelt.str.contains(GROUPED)
    spelt = spelt.str.replace_all(r"\D", "").zip_with(grouped, spelt) if grouped.any() else spelt
    spelt = spelt.set(spelt.str.contains(any_of(markers)), None)
    changed = spelt.ne_missing(odd)
    return text.replace(odd.filter(changed), spelt.filter(changed)) if changed.any() else text


def check_ids(cells: pl.Series) -> None:
    """Refuse ids that damage may have merged."""
    ids = cells.unique().drop_nulls()
    if ids.dtype == pl.Float32 and (ids.abs() > 2**24).any():
        raise UnmaskError(LOST_DIGITS.format("Ids were rounded to 32-bit floats and"))
    ids = ids.cast(pl.String).str.strip_chars()
    check_decoded(ids)
    if 5 * len(shortened := ids.filter(ids.str.contains(SHORTENED))) > len(ids):
        raise UnmaskError(LOST_DIGITS.format(f"Ids such as {shortened.min()!r}"))
    values = ids.filter(ids.str.contains(ROUNDED)).cast(pl.Float64, strict=False).sort()
    if (values.diff() < CLOSE_IDS * values.abs()).any():
        raise UnmaskError(LOST_DIGITS.format(f"Ids such as {values[0]} were rounded to floats and"))
