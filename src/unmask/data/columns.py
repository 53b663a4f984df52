"""Tell which columns hold the user, the time and the coordinates."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from unmask.data.options import CheckInOptions
from unmask.data.source import Source
from unmask.data.times import ORDERS, to_times
from unmask.errors import UnmaskError

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 100
PEOPLE = "person|participant|subject|individual|member|customer|client|subscriber|account"
CARRIERS = "device|phone|driver|rider|taxi|cab|vehicle"
# For each role, patterns for the words of a name; the first that any column matches decides.
NAMES = {
    "user": (
        r"(user|usr|u) ?id|user",
        r"(.+ )?user ?(id|name|no|number|key|hash)?",
        rf"(.+ )?({PEOPLE}|{CARRIERS}) ?(id|no|number)",
        rf"{PEOPLE}|{CARRIERS}",
        r"id",
    ),
    "time": (
        r"(.+ )?utc ?(date ?)?time(stamp)?|(date ?)?time(stamp)? utc",
        r"(check ?in )?(time ?stamp|date ?time)",
        r"(check ?in )?time",
        r"(?!.*(zone|offset))(.+ )?(time ?stamp|date ?time|time|epoch|unix ?time)( .+)?",
        r"(.+ )?date( utc)?|(created|recorded|visited|checked in) at|ts|t|dt|when",
    ),
    "latitude": (r"lat(itude)?", r"(.+ )?lat(itude)?( .+)?", r"y"),
    "longitude": (r"longitude|long?|lng", r"(.+ )?(longitude|long?|lng)( .+)?", r"x"),
}
# The positions of user, time, latitude and longitude in files that have no header.
GOWALLA, FOURSQUARE = (0, 1, 2, 3), (0, 7, 4, 5)
# A spreadsheet keeps a time of day as a time on its day zero.
CLOCK = r"^(?:1899-12-3\d |1904-01-01 )?(\d\d?:\d\d.*)$"
# And exports often write a date with the time at which it starts.
MIDNIGHT = r"(?i)[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$"


def find_columns(table: Source, options: CheckInOptions) -> dict[str, int]:
    """The position of each role, and under `date` that of the day if `time` has only the clock."""
    names, sample = table.names, table.sample()
    named = not all(name.isdecimal() for name in names)
    given = {role: getattr(options, role) for role in NAMES}
    found = {role: find_column(names, it, role) for role, it in given.items() if it is not None}
    free = [name for name in names if name not in found.values()]
    for at, role in enumerate(NAMES):
        if role not in found:
            found[role] = _by_name(role, free, names) if named else names[_layout(sample)[at]]
    if len(set(found.values())) < len(found):
        raise UnmaskError(f"One column has two roles: {found}. Set the option for each role.")
    times = sample.to_series(names.index(found["time"])).drop_nulls().head(SAMPLE_ROWS)
    if 2 * times.cast(pl.String).str.strip_chars().str.contains(CLOCK).sum() > len(times):
        dates = [name for name in free if re.fullmatch(r"(.+ )?date( .+)?|day", _words(name))]
        if len(dates) != 1:
            raise UnmaskError(
                f"The column {found['time']!r} has only times of day. Put date and time in one "
                "column, or name exactly one other column 'date'."
            )
        found["date"] = dates[0]
    logger.info("Columns: %s.", ", ".join(f"{role} {name!r}" for role, name in found.items()))
    return {role: names.index(name) for role, name in found.items()}


def find_column(names: Sequence[str], wanted: str | int, option: str) -> str:
    """By its name, else by the same in another case or spelling, else by its position from 1."""
    text = str(wanted).strip()
    for plain in (str.strip, str.casefold, _words):
        if len(alike := [name for name in names if plain(name) == plain(text) != ""]) == 1:
            return alike[0]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return names[int(text) - 1]
    raise UnmaskError(
        f"There is no column {text!r}. Set `{option}` to a position from 1, or to one of "
        f"{_listed(names)}."
    )


def join_date_and_clock() -> pl.Expr:
    date, clock = (pl.col(role).cast(pl.String).str.strip_chars() for role in ("date", "time"))
    return date.str.replace(MIDNIGHT, "") + " " + clock.str.extract(CLOCK)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _by_name(role: str, free: Sequence[str], names: Sequence[str]) -> str:
    for pattern in NAMES[role]:
        # Both, so that userId and uSER_iD are found.
        matches = [
            name
            for name in free
            if re.fullmatch(pattern, _words(name)) or re.fullmatch(pattern, _words(name.lower()))
        ]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise UnmaskError(
                f"Several columns could be the {role}: {_listed(matches)}. "
                f"Set the option `{role}` to one of them."
            )
    raise UnmaskError(
        f"No column is named like a {role}. Set the option `{role}` to one of {_listed(names)}."
    )


def _layout(sample: pl.DataFrame) -> tuple[int, ...]:
    # Foursquare first: its second column is hexadecimal, where Gowalla's holds times.
    for layout in (FOURSQUARE, GOWALLA):
        if sample.width > max(layout):
            cells = sample.to_series(layout[1]).drop_nulls().head(SAMPLE_ROWS)
            if any(to_times(cells, order).count() for order in ORDERS):
                return layout
    raise UnmaskError(
        "There is no header, and the columns are not those of Gowalla, Brightkite or Foursquare. "
        "Add a header, or set the options `user`, `time`, `latitude` and `longitude` to positions "
        "counted from 1."
    )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20]) + (", ..." if len(names) > 20 else "")
