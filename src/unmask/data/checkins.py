"""Read check-ins, cut them to a box, and count what each filter leaves."""

import logging
from collections import Counter
from dataclasses import dataclass

import pandas as pd
import polars as pl

from unmask.data.columns import find_columns, join_date_and_clock
from unmask.data.extent import INHABITED, find_box, inside
from unmask.data.formats import Input, opened, to_pandas
from unmask.data.numbers import SHORTENED, to_numbers, to_text
from unmask.data.options import CheckInOptions
from unmask.data.source import Source, check_decoded
from unmask.data.times import to_times
from unmask.errors import UnmaskError
from unmask.geography import Box

logger = logging.getLogger(__name__)

MAX_ROWS = 200_000_000
MAX_ROWS_HELD = 30_000_000
# A fault in a larger share of the rows is no dirt: the column is not what it is taken for.
MAX_FAULTY = 0.2
# How a float is written once it is too large to hold every whole number.
ROUNDED = r"^-?\d\.\d+[eE]\+(1[6-9]|[2-9]\d)$"
# Rounding merges such ids only if they lie close together, as serial numbers do and hashes do not.
CLOSE_IDS = 1e-13

LATITUDE, LONGITUDE = pl.col("latitude"), pl.col("longitude")
COORDINATES = ("latitude", "longitude")
# The filters that are applied batch by batch, so that most rows need never be held.
EARLY = {
    "with coordinates": LATITUDE.is_not_null() & LONGITUDE.is_not_null(),
    "with coordinates in range": (LATITUDE.abs() <= 90) & (LONGITUDE.abs() <= 180),
    "not at (0, 0)": (LATITUDE != 0) | (LONGITUDE != 0),
}
SWAPPED = (
    "Latitude and longitude seem to be swapped: {}. Exchange the columns' names, or set the "
    "options `latitude` and `longitude`."
)

Count = tuple[str, int, int]


@dataclass(frozen=True)
class CheckIns:
    rows: pd.DataFrame
    """Columns user (integers or text), time (UTC, without a zone), latitude and longitude."""
    box: Box
    filters: pd.DataFrame
    """Columns step, rows and users: what is left after each filter."""


def read_checkins(
    source: Input, box: Box | None = None, options: CheckInOptions | None = None
) -> CheckIns:
    """The clean rows of a file or data frame, inside `box` or else a box around their bulk."""
    options = options or CheckInOptions()
    if isinstance(source, pd.DataFrame) and set(source.index.names) - {None, *source.columns}:
        source = source.reset_index(allow_duplicates=True)
    with opened(source, options) as table:
        rows, counts = _scan(table, find_columns(table, options), box)
        box = box or _own_box(rows)
        rows = rows.filter(inside(box))
        counts.append(_count("inside the box", rows))
        rows = _with_times(rows, options)
        counts.append(_count("with a time", rows))
        rows = rows.unique(maintain_order=True)
        counts.append(_count("without duplicates", rows))
        rows = rows.with_columns(_as_integers(rows["user"]))
    return CheckIns(to_pandas(rows), box, pd.DataFrame(counts, columns=["step", "rows", "users"]))


def _scan(
    table: Source, columns: dict[str, int], box: Box | None
) -> tuple[pl.DataFrame, list[Count]]:
    """The rows that pass the early filters and are in `box`, and the counts on the way."""
    passed = pl.coalesce(
        *(pl.when(~test).then(pl.lit(at, pl.UInt8)) for at, test in enumerate(EARLY.values())),
        pl.lit(len(EARLY), pl.UInt8),
    )
    wanted = (pl.col("passed") == len(EARLY)) & (inside(box) if box else True)
    signs = {
        "beyond the poles": LATITUDE.abs().is_between(90, 180, "right") & (LONGITUDE.abs() <= 90),
        "in the mirrored box": inside(box, "longitude", "latitude") if box else pl.lit(False),
    }
    kept, tallies, seen = [], [], Counter[str]()
    numbers = [columns[role] for role in COORDINATES]
    for batch in table.batches(list(columns.values()), numbers, MAX_ROWS):
        batch.columns = list(columns)
        batch = batch.with_columns(to_numbers(batch[role]) for role in COORDINATES)
        batch = batch.with_columns(passed=passed)
        seen.update({sign: batch.select(test).to_series().sum() for sign, test in signs.items()})
        # Runs first: a user's rows are mostly adjacent, and hashing each row costs far more.
        runs = batch.select(pl.struct("user", "passed").rle().struct.unnest()).unnest("value")
        tallies.append(_own_memory(runs.group_by("user", "passed").agg(pl.col("len").sum())))
        kept.append(_own_memory(batch.filter(wanted).drop("passed")))
        if sum(map(len, kept)) > MAX_ROWS_HELD:
            raise UnmaskError(
                f"More than the limit of {MAX_ROWS_HELD:,} rows are left. Set a smaller `box`."
            )
    rows, counts = pl.concat(kept), _early_counts(pl.concat(tallies))
    rows = rows.with_columns(_users(rows["user"])).drop_nulls("user")
    _check_coordinates(counts, seen, len(rows), box)
    if "date" in columns:
        rows = rows.with_columns(time=join_date_and_clock())
    return rows.select("user", "time", *COORDINATES), counts


def _own_memory(rows: pl.DataFrame) -> pl.DataFrame:
    """Text that is picked from a batch would keep the whole batch alive."""
    return rows.with_columns(pl.col(pl.String) + "")


def _early_counts(tally: pl.DataFrame) -> list[Count]:
    tally = tally.with_columns(_users(tally["user"]))
    known, passed = pl.col("user").is_not_null(), pl.col("passed")
    # A row with neither a user nor coordinates is an empty line.
    steps = {"in the file": known | (passed > 0), "with a user": known}
    steps |= {step: known & (passed > at) for at, step in enumerate(EARLY)}
    left = {step: tally.filter(test) for step, test in steps.items()}
    return [
        (step, int(part["len"].sum()), part["user"].drop_nulls().n_unique())
        for step, part in left.items()
    ]


def _check_coordinates(counts: list[Count], seen: Counter[str], held: int, box: Box | None) -> None:
    in_file, with_user, located, in_range, clean = (rows for _, rows, _ in counts)
    if not with_user:
        raise UnmaskError("No row has a user. Fill that column, or set the option `user`.")
    if not located:
        raise UnmaskError(
            "No row has numbers for both latitude and longitude. Write them in decimal degrees, "
            "such as 40.75 and -73.99, or set the options `latitude` and `longitude`."
        )
    if (polar := seen["beyond the poles"]) > MAX_FAULTY * in_file:
        raise UnmaskError(SWAPPED.format(f"{polar:,} latitudes lie beyond 90 degrees"))
    if located - in_range > MAX_FAULTY * located:
        raise UnmaskError(
            f"{located - in_range:,} of {located:,} rows are out of range. Give degrees: "
            "latitudes from -90 to 90, and longitudes from -180 to 180."
        )
    mirrored = seen["in the mirrored box"]
    if mirrored > 10 * held and (not held or 2 * mirrored > clean):
        cause = f"the box holds {held:,} rows, and would hold {mirrored:,} the other way round"
        raise UnmaskError(SWAPPED.format(cause) + " The box runs south, west, north, east.")
    if not clean:
        raise UnmaskError("Every row is at (0, 0). Check the export of the coordinates.")
    if box and not held:
        raise UnmaskError(
            f"None of the {clean:,} rows is inside the box {' '.join(map(str, box))}. "
            "Give it as south, west, north, east, with a minus for west and south."
        )


def _own_box(rows: pl.DataFrame) -> Box:
    polar = rows.filter(~LATITUDE.is_between(*INHABITED), LONGITUDE.is_between(*INHABITED))
    if 2 * len(polar) > len(rows):
        cause = f"most rows lie near a pole, at latitudes such as {polar['latitude'][0]:g}"
        raise UnmaskError(SWAPPED.format(cause) + " If they do lie there, set `box`.")
    return find_box(rows)


def _users(cells: pl.Series) -> pl.Series:
    ids = cells.unique()
    return cells.replace_strict(ids, to_text(ids), return_dtype=pl.String)


def _as_integers(users: pl.Series) -> pl.Series:
    """Integers if every id is the plain spelling of one, so that 9 sorts before 10."""
    ids = users.unique()
    check_decoded(ids)
    if len(shortened := ids.filter(ids.str.contains(SHORTENED))) > MAX_FAULTY * len(ids):
        raise UnmaskError(
            f"Ids such as {shortened.min()!r} have lost digits in a spreadsheet, so different "
            "users may look alike. Export them in full, as text."
        )
    rounded = ids.filter(ids.str.contains(ROUNDED))
    values = rounded.cast(pl.Float64, strict=False).sort()
    if (values.diff() < CLOSE_IDS * values.abs()).any():
        raise UnmaskError(
            f"Ids such as {rounded.min()!r} were stored as floats and have lost their last digits, "
            "so different users may look alike. Read and export them as text."
        )
    # A spreadsheet or a column with gaps turns 7 into 7.0.
    plain = ids.str.strip_suffix(".0")
    numbers = plain.cast(pl.Int64, strict=False)
    if numbers.cast(pl.String).eq_missing(plain).all() and numbers.n_unique() == len(ids):
        return users.replace_strict(ids, numbers)
    return users


def _with_times(rows: pl.DataFrame, options: CheckInOptions) -> pl.DataFrame:
    times = to_times(rows["time"], options.dates)
    unread = to_text(rows["time"].filter(times.is_null())).drop_nulls()
    if len(unread):
        fault = (
            f"{len(unread):,} of {len(rows):,} times cannot be read, such as {unread[0][:60]!r}."
        )
        if len(unread) > MAX_FAULTY * len(rows):
            raise UnmaskError(
                f"{fault} Write them like 2024-01-31T18:30:00Z, or check the options `time` and "
                "`dates`."
            )
        logger.warning("%s Their rows are dropped.", fault)
    if not times.count():
        raise UnmaskError("No row in the box has a time. Fill that column, or set `time`.")
    if (times == times.dt.truncate("1d")).all():
        logger.warning("The times are whole days, so only one check-in a day counts per user.")
    return rows.with_columns(time=times).drop_nulls("time")


def _count(step: str, rows: pl.DataFrame) -> Count:
    return step, len(rows), rows["user"].n_unique()
