"""Times in their usual spellings, as UTC without a zone. A time with no zone is taken as UTC."""

from typing import Literal, get_args

import polars as pl

from unmask.data.numbers import SHORTENED, to_numbers
from unmask.errors import UnmaskError

Order = Literal["day-first", "month-first"]
ORDERS = get_args(Order)

TIME = pl.Datetime("ms")
DAY_MS = 86_400_000
# Epoch seconds from 1982 to 2096. Scaled by 1000s, these ranges meet no other spelling.
EPOCH_SECONDS = (4e8, 4e9)
# A spreadsheet's days from 1954 to 2119, and the day on which it has 1 January 1970.
SERIAL_DAYS, SERIAL_EPOCH = (20_000, 80_000), 25_569
# polars reads these far faster than `_by_parts` does.
COMMON = ("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S")

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = rf"({'|'.join(MONTHS)})[a-z]*\.?"
# Applied in turn, to bring each spelling into the form of `PARTS`.
REWRITES = (
    (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+", ""),
    (rf"^{MONTH}\s+(\d\d?) (\d\d:.*) (\d{{4}})$", "$4-$1-$2 $3"),
    (rf"^{MONTH}\s+(\d\d?)(?:st|nd|rd|th)?,? (\d{{4}})", "$3-$1-$2"),
    (rf"^(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?{MONTH},?[ /-]?(\d{{4}}|\d\d)", "$3-$2-$1"),
    (r"^(\d{4})(\d\d)(\d\d)[t _]?(\d\d)(\d\d)(\d\d)?", "$1-$2-$3 $4:$5:$6"),
    (r"^(\d{4})(\d\d)(\d\d)\b", "$1-$2-$3"),
)
PARTS = (
    r"^(?<first>\d{4}|\d\d?)(?<mark>[./-])(?<second>\d\d?|[a-z]{3})[./-](?<third>\d{4}|\d\d?)"
    r"(?:(?:t|,?\s+(?:at )?|[_:])(?<hour>\d\d?)[:.](?<minute>\d\d)"
    r"(?:[:.](?<seconds>\d\d(?:[.,]\d+)?)?)?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:(?<sign>[+-])(?<zone_hour>\d\d?):?(?<zone_minute>\d\d)?)?(?: utc)?)?$"
)


def to_times(cells: pl.Series, order: Order | None = None) -> pl.Series:
    """Null for what is no time. `order` says how to read 01/02/2024 if no other date shows it."""
    if isinstance(cells.dtype, pl.Datetime | pl.Date):
        return (cells.cast(pl.Datetime("us")).dt.round("1ms")).cast(TIME)
    text = cells.cast(pl.String).str.strip_chars()
    times = pl.Series(cells.name, dtype=TIME).extend_constant(None, len(text))
    for spelling in (*COMMON, "number", "parts"):
        rest = (times.is_null() & text.is_not_null()).arg_true()
        if len(rest):
            times = times.scatter(rest, _read(text.gather(rest), spelling, order))
    return times


def _read(text: pl.Series, spelling: str, order: Order | None) -> pl.Series:
    if spelling == "number":
        return _by_size(text)
    if spelling == "parts":
        return _by_parts(text, order)
    # %Y also takes the 10 of 10-11-12, which may as well be a day.
    times = text.str.to_datetime(spelling, time_unit="ms", strict=False, cache=False)
    return times.set((text.str.slice(4, 1) != "-") | (times.dt.year() < 1000).fill_null(True), None)


def _by_size(text: pl.Series) -> pl.Series:
    """Epoch times from seconds to nanoseconds, and a spreadsheet's serial days."""
    if text.str.contains(SHORTENED).all():
        raise UnmaskError(
            f"Times such as {text[0]!r} have lost digits in a spreadsheet. Export them in full."
        )
    value = pl.first()
    serial = pl.when(value.is_between(*SERIAL_DAYS)).then((value - SERIAL_EPOCH) * DAY_MS)
    epochs = (
        pl.when((value / scale).is_between(*EPOCH_SECONDS)).then(value / (scale / 1000))
        for scale in (1, 1e3, 1e6, 1e9)
    )
    numbers = to_numbers(text.set(~text.str.contains(r"^[\d.,eE+]+$"), None)).to_frame()
    return numbers.select(
        pl.coalesce(serial, *epochs).round().cast(pl.Int64).cast(TIME)
    ).to_series()


def _by_parts(text: pl.Series, order: Order | None) -> pl.Series:
    spelt = text.str.to_lowercase().str.normalize("NFKC")
    for pattern, replacement in REWRITES:
        spelt = spelt.str.replace(pattern, replacement)
    parts = spelt.str.extract_groups(PARTS).struct.unnest().with_columns(text=text)

    named = pl.col("second").is_in(MONTHS)
    year_first = named | (pl.col("first").str.len_chars() == 4)
    # 1.2.3 is a version or a code: no year has one digit.
    third = pl.when(year_first | (pl.col("third").str.len_chars() > 1)).then("third")
    parts = parts.with_columns(
        pl.col("first").cast(pl.Int64, strict=False),
        third.cast(pl.Int64, strict=False),
        second=pl.col("second")
        .replace(MONTHS, [str(month) for month in range(1, 13)])
        .cast(pl.Int64, strict=False),
        year_first=year_first,
    )
    if order is None:
        # In 10-11-12 the year may come first, too.
        doubtful = ~pl.col("year_first") & (pl.col("mark") == "-") & (pl.col("third") < 100)
        parts = parts.with_columns(third=pl.when(~doubtful).then("third"))
        order = _order_shown(parts.filter(~pl.col("year_first") & pl.col("third").is_not_null()))
    return parts.select((_date(order) + _clock()).cast(TIME)).to_series()


def _order_shown(parts: pl.DataFrame) -> Order:
    first, second = pl.col("first"), pl.col("second")
    day_first = parts.filter(first.is_between(13, 31), second <= 12)["text"]
    month_first = parts.filter(second.is_between(13, 31), first <= 12)["text"]
    unequal = parts.filter(first != second)["text"]
    if len(day_first) and len(month_first):
        raise UnmaskError(
            f"The dates mix day first ({day_first[0]!r}) and month first ({month_first[0]!r}). "
            "Write them all one way, such as 2024-01-31."
        )
    if len(unequal) and not len(day_first) and not len(month_first):
        raise UnmaskError(
            f"Day and month are ambiguous in {unequal[0]!r}, and no other date settles it. "
            "Set the option `dates` to day-first or month-first."
        )
    third = parts["third"]
    # Years that all fit in a month, and vary more than the days do, are probably the days.
    if len(day_first) and (third <= 31).all() and third.n_unique() > parts["first"].n_unique():
        raise UnmaskError(
            f"The year may come first in {day_first[0]!r}. If so, write it with four digits; if "
            "not, set the option `dates` to day-first."
        )
    return "month-first" if len(month_first) else "day-first"


def _date(order: Order) -> pl.Expr:
    """Milliseconds from 1970 to the start of the day."""
    year_last = (
        ("third", "second", "first") if order == "day-first" else ("third", "first", "second")
    )
    year, month, day = (
        pl.when("year_first").then(usual).otherwise(other)
        for usual, other in zip(("first", "second", "third"), year_last, strict=True)
    )
    # Two digits mean 1969 to 2068, as in POSIX.
    year = pl.when(year < 100).then((year + 31) % 100 + 1969).otherwise(year)
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
    return date.cast(pl.Int64) * DAY_MS


def _clock() -> pl.Expr:
    """Milliseconds from the start of the day, less the zone's offset."""
    hour, minute, seconds, zone_hour, zone_minute = (
        pl.col(part).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
        for part in ("hour", "minute", "seconds", "zone_hour", "zone_minute")
    )
    hour = (
        pl.when(pl.col("half").is_null() | (hour > 12))
        .then(hour)
        .otherwise(hour % 12 + 12 * (pl.col("half") == "p"))
    )
    offset = (60 * zone_hour + zone_minute) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    valid = (hour <= 24) & (minute < 60) & (seconds < 61)
    clock = (60 * (60 * hour + minute - offset) + seconds) * 1000
    return pl.when(valid).then(clock.round().cast(pl.Int64))
