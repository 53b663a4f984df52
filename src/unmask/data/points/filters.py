"""Scan a file for its points, and keep those with a user and a usable place, batch by batch."""

from collections import Counter

import polars as pl
lazy import shapely

from unmask.data.extent import INHABITED, inside
from unmask.data.options import CheckInOptions
from unmask.data.points.roles import Layout, Roles
from unmask.data.source import Source
from unmask.data.values.ids import check_ids, to_ids
from unmask.data.values.numbers import to_numbers
from unmask.data.values.times import join_date_and_clock
from unmask.errors import UnmaskError
from unmask.geography import Box

MAX_ROWS = 200_000_000
MAX_ROWS_HELD = 30_000_000
# A fault in a larger share of the rows is no dirt: the column is not what it is taken for.
MAX_FAULTY = 0.2

COORDINATES = ("latitude", "longitude")
LATITUDE, LONGITUDE = map(pl.col, COORDINATES)
LOCATED = LATITUDE.is_not_null() & LONGITUDE.is_not_null()
SWAPPED = (
    "Latitude and longitude seem to be swapped: {}. Exchange the columns' names, or set the "
    "options `latitude` and `longitude`."
)

type Count = tuple[str, int, int]
"""A filter, and the rows and users that it leaves."""


def scan_points(
    table: Source, layout: Layout, options: CheckInOptions, box: Box | None, complete: bool
) -> tuple[pl.DataFrame, list[Count]]:
    """Columns are named by role, and further ones by number. Times are as the file has them.

    Unless `complete`, a row with no coordinates passes if it has a place id.
    """
    roles = layout.points[0]
    tests, signs, wanted = {}, {"rows": pl.len()}, pl.lit(True)
    if roles.keys() & {"latitude", "geometry"}:
        spared = "place" in roles and not complete
        tests = {
            "with coordinates": LOCATED | (pl.col("place").is_not_null() if spared else False),
            "with coordinates in range": (LATITUDE.abs() <= 90) & (LONGITUDE.abs() <= 180),
            "not at (0, 0)": (LATITUDE != 0) | (LONGITUDE != 0),
        }
        signs["beyond"] = (
            LATITUDE.abs().is_between(90, 180, "right") & (LONGITUDE.abs() <= 90)
        ).sum()
        signs["polar"] = (~LATITUDE.is_between(*INHABITED) & LONGITUDE.is_between(*INHABITED)).sum()
        if box:
            signs["mirrored"], wanted = inside(box, *COORDINATES[::-1]).sum(), inside(box)
    elif box:
        raise UnmaskError("There are no coordinates, so the option `box` cannot apply. Remove it.")
    passed = pl.coalesce(
        *(pl.when(~test).then(pl.lit(at, pl.UInt8)) for at, test in enumerate(tests.values())),
        pl.lit(len(tests), pl.UInt8),
    )
    at = {name: position for position, name in enumerate(table.names)}
    used = sorted({at[name] for it in layout.points for name in (*it.values(), *layout.further)})
    numbers = [at[it[role]] for it in layout.points for role in COORDINATES if role in it]
    further = {str(number): name for number, name in enumerate(layout.further)}
    kept, tallies, seen = [], [], Counter[str]()
    for batch in table.batches(used, numbers, MAX_ROWS):
        ends = [_point(batch, point | further, at) for point in layout.points]
        batch = (ends[0] if len(ends) == 1 else _in_turn(ends)).with_columns(passed=passed)
        seen.update(batch.select(**signs).row(0, named=True))
        # Runs first: a user's rows are mostly adjacent, and hashing each row costs far more.
        runs = batch.select(pl.struct("user", "passed").rle().struct.unnest()).unnest("value")
        tallies.append(_own_memory(runs.group_by("user", "passed").agg(pl.col("len").sum())))
        batch = batch.filter(pl.col("passed") == len(tests), wanted).drop("passed")
        kept.append(_own_memory(batch) if box else batch)
        if sum(map(len, kept)) > MAX_ROWS_HELD:
            raise UnmaskError(
                f"More than the limit of {MAX_ROWS_HELD:,} rows are left. Set a smaller `box`."
            )
    rows, counts = pl.concat(kept), _counts(pl.concat(tallies), list(tests), options)
    ids = [role for role in ("user", "pseudonym", "place") if role in roles]
    for role in ids:
        # A place's name that has lost a letter still tells the place.
        if role != "place" or rows[role].dtype.is_float():
            check_ids(rows[role])
    rows = rows.with_columns(to_ids(rows[name], options.gaps) for name in (*ids, *further))
    rows = rows.drop_nulls("user")
    if not counts[1][1]:
        raise UnmaskError("No row has a user. Fill that column, or set the option `user`.")
    if tests:
        _check_coordinates(counts, seen, len(rows), box)
    return rows, counts


def count(step: str, rows: pl.DataFrame) -> Count:
    return step, len(rows), rows["user"].rle().struct.field("value").n_unique()


def _point(batch: pl.DataFrame, roles: Roles, at: dict[str, int]) -> pl.DataFrame:
    cells = {role: batch[str(at[name])] for role, name in roles.items()}
    if "date" in cells:
        cells["time"] = join_date_and_clock(cells.pop("date"), cells["time"])
    if "geometry" in cells:
        text = cells.pop("geometry").str.replace(r"(?i)^\s*srid=\d+;", "")
        parse = shapely.from_wkt if text.str.contains(r"\(").any() else shapely.from_wkb
        points = parse(text.to_numpy(), on_invalid="ignore")
        points[shapely.is_empty(points)] = None
        cells["latitude"] = pl.Series(shapely.get_y(points))
        cells["longitude"] = pl.Series(shapely.get_x(points))
    return pl.DataFrame(
        {role: to_numbers(it) if role in COORDINATES else it for role, it in sorted(cells.items())}
    )


def _in_turn(ends: list[pl.DataFrame]) -> pl.DataFrame:
    both = pl.concat((end.with_row_index() for end in ends), how="vertical_relaxed")
    return both.sort("index", maintain_order=True).drop("index")


def _own_memory(rows: pl.DataFrame) -> pl.DataFrame:
    """Text that is picked from a batch would keep the whole batch alive."""
    return rows.with_columns(pl.col(pl.String) + "")


def _counts(tally: pl.DataFrame, tests: list[str], options: CheckInOptions) -> list[Count]:
    tally = tally.with_columns(to_ids(tally["user"], options.gaps))
    known, passed = pl.col("user").is_not_null(), pl.col("passed")
    # A row with neither a user nor coordinates is an empty line.
    steps = {"in the file": known | (passed > 0), "with a user": known}
    steps |= {step: known & (passed > at) for at, step in enumerate(tests)}
    left = {step: tally.filter(test) for step, test in steps.items()}
    return [
        (step, int(part["len"].sum()), part["user"].drop_nulls().n_unique())
        for step, part in left.items()
    ]


def _check_coordinates(counts: list[Count], seen: Counter[str], held: int, box: Box | None) -> None:
    in_file, _, located, in_range, clean = (rows for _, rows, _ in counts)
    if not located:
        raise UnmaskError(
            "No row has numbers for both latitude and longitude. Write them in decimal degrees, "
            "such as 40.75 and -73.99, or set the options `latitude` and `longitude`."
        )
    if seen["beyond"] > MAX_FAULTY * in_file:
        raise UnmaskError(SWAPPED.format(f"{seen['beyond']:,} latitudes lie beyond 90 degrees"))
    if located - in_range > MAX_FAULTY * located:
        raise UnmaskError(
            f"{located - in_range:,} of {located:,} rows are out of range. Give degrees: "
            "latitudes from -90 to 90, and longitudes from -180 to 180."
        )
    mirrored = seen["mirrored"]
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
    if not box and 2 * seen["polar"] > held:
        cause = "most rows lie near a pole"
        raise UnmaskError(SWAPPED.format(cause) + " If they do lie there, set `box`.")
