"""Text that holds a quantity: a number with a unit, a band, a clock time or a duration."""

import numpy as np
import pandas as pd
import polars as pl

from unmask.data.options import Mark
from unmask.data.values.numbers import STARS, to_numbers
from unmask.data.values.times import CLOCK, clock_seconds

# Applied in turn, to write each band as [low;high], with a round bracket at an excluded end.
BANDS = (
    (r"^([\[\](])([^;]+), ([^;]+)([\[\])])$", "$1$2;$3$4"),
    (r"^([\[\](])([^;]+),([^;]+)([\[\])])$", "$1$2;$3$4"),
    (r"^([\[\](])([^;]+?) ?(?:-|\.\.) ?([^;]+)([\[\])])$", "$1$2;$3$4"),
    (r"^(?:<=|=<|≤|up to|at most)(.+)$", "[-inf;$1]"),
    (r"^(?:>=|=>|≥|at least)(.+)$", "[$1;inf]"),
    (r"^(?:<|under|below|(?:less|fewer|younger) than)(.+)$", "[-inf;$1)"),
    (r"^(?:>|over|above|(?:more|greater|older) than)(.+)$", "($1;inf]"),
    (r"^([^;]+) (?:or|and|&) (?:less|fewer|younger|under|below)(\D*)$", "[-inf;$1$2]"),
    (r"^([^;]+)(?:\+|plus| (?:or|and|&) (?:more|older|over|above|up))(\D*)$", "[$1$2;inf]"),
    (r"^([^;]*\d[^;]*?) ?(?:-|to) ?(?:<|under|less than)([^;]+)$", "[$1;$2)"),
    (r"^(?:from |between )?([^;]*?\d[^;]*?) ?(?:-|to|and|\.\.|~) ?([^;]*\d[^;]*)$", "[$1;$2]"),
)
BAND = r"^(?<opens>[\[\](])(?<low>[^;]+);(?<high>[^;]+)(?<closes>[\[\])])$"
AMOUNT = (
    r"^(?:usd|eur|gbp|chf|jpy|cad|aud|inr|rs\.?)? ?"
    r"(?<number>[^\p{L}]*\d(?:e[+-]?\d+)?[^\p{L}\d]*?|[+-]?inf) ?"
    r"(?:st|nd|rd|th|(?<unit>\p{L}[\p{L} /]*?(?:\^?[23])?)\.?)?$"
)
FEET = r"""^(\d) ?(?:'|\u2019|ft|feet|foot) ?(\d\d?(?:\.\d+)?) ?(?:"|\u201d|''|in|inches)?$"""
SECONDS = "seconds"
# Units that one column may mix. Each counts with a plural s, too.
MEASURES = (
    {"": 1, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9},
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mile": 1609.344},
    {"ml": 1e-3, "cl": 0.01, "dl": 0.1, "l": 1},
    {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
    | {"h": 3600, "hr": 3600, "hour": 3600, "d": 86_400, "day": 86_400, "week": 604_800}
    | {"mo": 2_629_800, "month": 2_629_800, "y": 31_557_600, "yr": 31_557_600, "year": 31_557_600},
)
# P12 is a patient, and only P12D a duration.
DURATION = r"^(\d+:\d+:\d\d(\.\d+)?$|-?p(t?[\d.]+[wdhms])+$|"
DURATION += r"-?\d+ ?(d|days?|h|hrs?|hours?|m|min\w*),? ?\+?\d+\D)"


def to_quantities(text: pl.Series, mark: Mark | None) -> pl.DataFrame:
    """Columns value, low, high and form, for distinct cells. Null for what is no quantity.

    A band's value is its middle, or the nearest that it allows if it has one end. An excluded end
    moves in by the least step. The form is "number", "band" or a unit.
    """
    value = to_numbers(text, mark)
    read = pl.select(value=value, low=value, high=value, form=pl.lit("number"))
    if len(rest := (value.is_null() & text.str.contains(r"\d")).arg_true()):
        spelt = text.gather(rest).str.normalize("NFKC").str.to_lowercase()
        found = _bands(spelt.str.replace_all("[\u2010-\u2015\u2212]", "-"), mark)
        read = pl.DataFrame(column.scatter(rest, found[column.name]) for column in read)
    known, hidden = pl.col("value").is_finite(), pl.lit(text.is_in(STARS))
    return read.select(
        pl.when(known).then("value"),
        low=pl.when(known).then("low").when(hidden).then(-np.inf),
        high=pl.when(known).then("high").when(hidden).then(np.inf),
        form=pl.when(known).then("form"),
    )


def _bands(text: pl.Series, mark: Mark | None) -> pl.DataFrame:
    """A single amount counts as a band whose ends are equal."""
    spelt = text
    for pattern, replacement in BANDS:
        spelt = spelt.str.replace(pattern, replacement)
    band = spelt.str.extract_groups(BAND).struct.unnest()
    ends = pl.concat([band[end].fill_null(text).str.strip_chars() for end in ("low", "high")])
    numbers, units = _amounts(ends, mark)
    # In 20-30k, one unit serves both ends.
    units = units.fill_null(pl.concat([units[len(text) :], units[: len(text)]]))
    unit, scales = _common_unit(units.drop_nulls())
    scaled = numbers * units.fill_null("").replace_strict(scales, default=None)
    start, end = scaled.to_numpy().reshape(2, -1)
    # In 500-1k it does not.
    start = np.where(start > end, numbers[: len(text)].to_numpy(), start)
    after = band["opens"].is_in(["(", "]"]).fill_null(False).to_numpy() & np.isfinite(start)
    before = band["closes"].is_in([")", "["]).fill_null(False).to_numpy() & np.isfinite(end)
    with np.errstate(invalid="ignore"):
        value = np.select(
            [~(start <= end), np.isinf(end), np.isinf(start)],
            [np.nan, start + after * (start % 1 == 0), end - before * (end % 1 == 0)],
            start / 2 + end / 2,
        )
    return pl.select(
        value=pl.Series(value, nan_to_null=True),
        low=pl.Series(np.where(after, np.nextafter(start, np.inf), start)),
        high=pl.Series(np.where(before, np.nextafter(end, -np.inf), end)),
        form=pl.when(band["low"].is_null()).then(pl.lit(unit)).otherwise(pl.lit("band")),
    )


def _amounts(text: pl.Series, mark: Mark | None) -> tuple[pl.Series, pl.Series]:
    """The number and the unit of each cell. Clock times and durations are in seconds."""
    number, unit = text.str.extract_groups(AMOUNT).struct.unnest()
    feet, inches = text.str.extract_groups(FEET).struct.unnest().cast(pl.Float64, strict=False)
    # 75:30 is no time of day, so beside 1:02:10 it has minutes first.
    if text.str.contains(r"^(2[5-9]|[3-9]\d):\d\d([.,]\d+)?$").any():
        text = text.str.replace(r"^(\d+:\d\d([.,]\d+)?)$", "0:$1")
    # 9.30 is a number.
    clocks = (
        text.set(~text.str.contains(":"), None).str.extract_groups(f"^{CLOCK}$").struct.unnest()
    )
    clocks = clocks.select(pl.when(pl.col("hour").is_not_null()).then(clock_seconds()))
    spans = text.set(~text.str.contains(DURATION), None).to_pandas()
    spans = spans.mask(spans.str.contains("^-?p"), spans.str.upper())
    spans = pd.to_timedelta(
        spans.str.replace(r"(\d ?)d(?!ay)", r"\1D", regex=True), errors="coerce"
    )
    seconds = clocks.to_series().fill_null(pl.from_pandas(spans.dt.total_seconds()))
    timed, tall = seconds.is_not_null(), feet.is_not_null()
    read = pl.select(
        number=pl.coalesce(seconds, 12 * feet + inches, to_numbers(number, mark)),
        unit=pl.when(timed).then(pl.lit(SECONDS)).when(tall).then(pl.lit("in")).otherwise(unit),
    )
    return read["number"], read["unit"]


def _common_unit(units: pl.Series) -> tuple[str, dict[str, float]]:
    """The most frequent unit, and how many of it each unit is that can be turned into it."""
    if units.is_empty():
        return "", {"": 1.0}
    seen = set(units.unique())
    usual = SECONDS if SECONDS in seen else units.mode().sort()[0]
    stem = usual.removesuffix("s") if len(usual) > 2 else usual
    fitting = [
        {f"{name}s": size for name, size in measure.items() if name} | measure
        for measure in MEASURES
        if stem in measure
    ]
    # A lone m may be metres, minutes or millions, and stays as it is.
    if not fitting or (len(seen) == 1 and len(fitting) > 1):
        return usual, dict.fromkeys(("", usual, stem, f"{stem}s"), 1.0)
    measure = max(fitting, key=lambda measure: len(seen & measure.keys()))
    base = measure.get("", measure[stem])
    return usual, {"": 1.0} | {name: size / base for name, size in measure.items()}
