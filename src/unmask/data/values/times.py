"""Times in their usual spellings, as UTC without a zone. A time with no zone is taken as UTC."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import get_args

import polars as pl
from dateutil import parser

from unmask.data.options import CheckInOptions, Order
from unmask.data.values.numbers import SHORTENED, to_numbers
from unmask.errors import UnmaskError

TIME = pl.Datetime("ms")
UNIT_MS = {"milliseconds": 1, "seconds": 1e3, "minutes": 6e4, "hours": 36e5, "days": 864e5}
# Epoch seconds from 1982 to 2096. Scaled by 1000s, these ranges meet no other spelling.
EPOCH_SECONDS = (4e8, 4e9)
# A spreadsheet's days from 1982 to 2064, and the day on which it has 1 January 1970.
SERIAL_DAYS, SERIAL_EPOCH = (30_000, 60_000), 25_569
# Seconds of a day have that range too, but as days they would span decades.
MAX_SERIAL_SPAN = 3653
# So many different numbers among times may be codes for a gap.
STRAY_NUMBERS = 3
# polars reads these far faster than `_by_parts` does.
COMMON = [
    *(
        f"%Y-%m-%d{between}%H:%M:%S{end}"
        for end in ("Z", "", "%.fZ", "%.f", "%.f%#z")
        for between in "T "
    ),
    "%Y-%m-%d",
]

CLOCK = (
    r"(?<hour>\d\d?)[:.](?<minute>\d\d)(?:[:.](?<seconds>\d\d(?:[.,]\d+)?)?)?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:(?<sign>[+-])(?<zone_hour>\d\d?):?(?<zone_minute>\d\d)?)?(?: utc)?"
)
# A spreadsheet keeps a time of day as a time on its day zero.
CLOCK_ALONE = r"^\s*(?:1899-12-3\d |1904-01-01 )?(\d\d?:\d\d.*)$"
# And exports often write a date with the time at which it starts.
MIDNIGHT = r"(?i)[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$"
FIGURES = re.compile(r"(\d\d?)([./-])(\d\d?)[./-](\d{4}|\d\d)")
# dateutil makes a date of nearly anything, so it gets only what has the shape of one.
DAY = (
    r"\d{4}[./-]\d\d?[./-]\d\d?|(?:19|20)\d\d-[01]\d|\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)|"
    r"[a-z\d ,./-]{0,24}?(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z\d ,./-]{1,24}?"
)


def to_times(cells: pl.Series, order: Order | None = None) -> pl.Series:
    """Null for what is no time. `order` says how to read 01/02/2024 if no other date shows it."""
    if isinstance(cells.dtype, pl.Datetime | pl.Date):
        return cells.cast(pl.Datetime("us")).dt.round("1ms").cast(TIME)
    text = cells.cast(pl.String)
    some = text.gather_every(1 + len(text) // 20)
    common = next((spelling for spelling in COMMON if _read(some, spelling, order).count()), None)
    times = _read(text, common or "epoch", order)
    for spelling in ("epoch", "parts"):
        if len(rest := (times.is_null() & text.is_not_null()).arg_true()):
            times = times.scatter(rest, _read(text.gather(rest).str.strip_chars(), spelling, order))
    return times


def to_moments(cells: pl.Series, name: str, options: CheckInOptions) -> pl.Series:
    """As `to_times`, for a column that is known to hold times, and so may hold any number."""
    unit = options.time_unit
    if cells.dtype.is_temporal():
        return to_times(cells)
    times = pl.Series(dtype=TIME) if unit else to_times(cells, options.dates)
    if 2 * times.count() > cells.count():
        # Milliseconds since a study began pass for epoch seconds from its fifth day on.
        unread = to_numbers(cells.filter(times.is_null()), options.decimal).drop_nulls()
        if unread.n_unique() <= max(STRAY_NUMBERS, len(cells) // 100):
            return times
    numbers = to_numbers(cells, options.decimal)
    if 2 * numbers.count() <= cells.count():
        return to_times(cells, options.dates)
    if cells.cast(pl.String).str.contains(SHORTENED).all():
        raise UnmaskError(
            f"Times in {name!r} have lost digits in a spreadsheet. Export them in full."
        )
    low, high = (numbers.quantile(share) or 0 for share in (0.01, 0.99))
    serial = SERIAL_DAYS[0] < low <= high < min(SERIAL_DAYS[1], low + MAX_SERIAL_SPAN)
    if not unit and not (serial and ((numbers % 1 > 0).any() or "date" in name.lower())):
        raise UnmaskError(
            f"Column {name!r} holds numbers such as {high:g}, and their unit is open. Set the "
            f"option `time_unit` to one of {', '.join(UNIT_MS)}. If they are no times, set `time` "
            "to another column, or `drop` to this one."
        )
    numbers -= SERIAL_EPOCH * (serial and unit in (None, "days"))
    return _from_milliseconds(numbers * UNIT_MS[unit or "days"])


def holds_dates(text: pl.Series, numbers: bool = False) -> bool:
    """Whether most cells do, with day and month in either order. Epoch times count as `numbers`."""
    cells = text.gather_every(1 + len(text) // 50)
    if 2 * cells.str.contains(r"\d.*\d.*\d").sum() <= len(cells):
        return False
    plain = to_numbers(cells)
    if 2 * plain.count() > len(cells):
        serial = plain.is_between(*SERIAL_DAYS).sum()
        return numbers and 2 * max(serial, to_times(cells).count()) > len(cells)
    orders = get_args(Order.__value__)
    return any(2 * to_times(cells, order).count() > len(cells) for order in orders)


def holds_clock_times(cells: pl.Series) -> bool:
    text = cells.drop_nulls().head(100).cast(pl.String)
    return 2 * text.str.contains(CLOCK_ALONE).sum() > len(text)


def join_date_and_clock(days: pl.Series, clocks: pl.Series) -> pl.Series:
    days = days.cast(pl.String).str.strip_chars().str.replace(MIDNIGHT, "")
    return days + " " + clocks.cast(pl.String).str.extract(CLOCK_ALONE)


def clock_seconds() -> pl.Expr:
    """From the groups of `CLOCK`: seconds since the start of the day, less the zone's offset."""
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
    return pl.when(valid).then(60 * (60 * hour + minute - offset) + seconds)


def _read(text: pl.Series, spelling: str, order: Order | None) -> pl.Series:
    if spelling == "parts":
        return _by_parts(text, order)
    if spelling == "epoch":
        plain = text.str.contains(r"^[\d.,eE+]+$") & ~text.str.contains(SHORTENED)
        value = pl.lit(to_numbers(text.set(~plain, None)))
        scaled = (
            pl.when((value / scale).is_between(*EPOCH_SECONDS)).then(value / (scale / 1000))
            for scale in (1, 1e3, 1e6, 1e9)
        )
        return _from_milliseconds(pl.select(pl.coalesce(scaled)).to_series())
    # %Y also takes the 10 of 10-11-12, which may as well be a day.
    times = text.str.to_datetime(spelling, time_unit="ms", strict=False, cache=False)
    times = times.dt.replace_time_zone(None)
    return times.set((times < datetime(1000, 1, 1)).fill_null(False), None)


def _from_milliseconds(numbers: pl.Series) -> pl.Series:
    numbers = numbers.set((numbers.abs() > 2e14).fill_null(False), None)
    return numbers.round().cast(pl.Int64).cast(TIME)


def _by_parts(text: pl.Series, order: Order | None) -> pl.Series:
    """A file has few distinct days, so dateutil can read each. The clock is plain arithmetic."""
    parts = (
        text.str.to_lowercase()
        .str.normalize("NFKC")
        .str.replace(r"^(.*[a-z]{3} +\d\d?) (\d\d:.*) (\d{4})$", "$1 $3 $2")
        .str.replace(r"^(\d{4})(\d\d)(\d\d)[t _]?(\d\d)(\d\d)(\d\d)?", "$1-$2-$3 $4:$5:$6")
        .str.replace(r"^(\d{4})(\d\d)(\d\d)\b", "$1-$2-$3")
        .str.replace(r"^(\d{4}-\d\d-\d\d[t ]\d\d)$", "$1:00")
        .str.extract_groups(rf"^(?<day>{DAY})(?:(?:t|,?\s+(?:at )?|[_:]){CLOCK})?$")
        .struct.unnest()
    )
    spellings = parts["day"].drop_nulls().unique(maintain_order=True)
    days = pl.Series(_days(spellings.to_list(), order), dtype=pl.Date).cast(pl.Int64)
    day = pl.col("day").replace_strict(spellings, days, default=None, return_dtype=pl.Int64)
    return _from_milliseconds(parts.select(1000 * (86_400 * day + clock_seconds())).to_series())


def _days(spellings: list[str], order: Order | None) -> list[date | None]:
    figures = [FIGURES.fullmatch(spelling) for spelling in spellings]
    # In 10-11-12 the year may come first, too.
    doubtful = [bool(it and not order and it[2] == "-" and len(it[4]) == 2) for it in figures]
    order = order or _order([it for it, no in zip(figures, doubtful, strict=True) if it and not no])
    days: list[date | None] = [None] * len(spellings)
    for at, (spelling, parts) in enumerate(zip(spellings, figures, strict=True)):
        if parts:
            day, month = parts.group(1, 3) if order == "day-first" else parts.group(3, 1)
            spelling = (
                "" if doubtful[at] else f"{_Years().convertyear(int(parts[4]))}-{month}-{day}"
            )
        with suppress(ValueError, OverflowError):
            # A part that the text lacks comes from the default. Only the day may be lacking.
            first, second = (PARSER.parse(spelling, default, ignoretz=True) for default in DEFAULTS)
            days[at] = first.date() if first == second and first.year >= 1000 else None
    return days


class _Years(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """Two digits mean 1969 to 2068, as in POSIX. dateutil would go by today's date."""
        return year if century_specified or year > 99 else (year + 31) % 100 + 1969


PARSER = parser.parser(_Years())
DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 1))


def _order(dates: list[re.Match[str]]) -> Order:
    day_first = [it[0] for it in dates if int(it[3]) <= 12 < int(it[1]) <= 31]
    month_first = [it[0] for it in dates if int(it[1]) <= 12 < int(it[3]) <= 31]
    unequal = [it[0] for it in dates if int(it[1]) != int(it[3]) and int(it[1]) <= 12 >= int(it[3])]
    if day_first and month_first:
        raise UnmaskError(
            f"The dates mix day first ({day_first[0]!r}) and month first ({month_first[0]!r}). "
            "Write them all one way, such as 2024-01-31."
        )
    if unequal and not day_first and not month_first:
        raise UnmaskError(
            f"Day and month are ambiguous in {unequal[0]!r}, and no other date settles it. "
            "Set the option `dates` to day-first or month-first."
        )
    # Years that all fit in a month, and vary more than the days do, are probably the days.
    days, years = ({int(it[part]) for it in dates} for part in (1, 4))
    if day_first and max(years) <= 31 and len(years) > len(days):
        raise UnmaskError(
            f"The year may come first in {day_first[0]!r}. If so, write it with four digits; if "
            "not, set the option `dates` to day-first."
        )
    return "month-first" if month_first else "day-first"
