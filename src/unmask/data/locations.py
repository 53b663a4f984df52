"""Read whatever a file holds of who was where and when, and account for all that is left out."""

import logging
import re
from dataclasses import dataclass, field
from itertools import pairwise

import pandas as pd
import polars as pl

from unmask.data.columns import find_column, listed, words
from unmask.data.extent import find_box, inside
from unmask.data.formats import Input, opened
from unmask.data.options import CheckInOptions, FileOptions
from unmask.data.points.filters import (
    COORDINATES,
    LOCATED,
    MAX_FAULTY,
    MAX_ROWS,
    Count,
    count,
    scan_points,
)
from unmask.data.points.names import NO_MOMENT
from unmask.data.points.roles import find_layout
from unmask.data.values.ids import check_ids, to_ids
from unmask.data.values.numbers import to_numbers
from unmask.data.values.times import holds_clock_times, join_date_and_clock, to_moments, to_times
from unmask.errors import UnmaskError
from unmask.geography import Box

logger = logging.getLogger(__name__)

ROLES = ("user", "pseudonym", "time", *COORDINATES, "place")
# Up to this share of the rows, or this many, may be dropped for lack of one part.
FEW, FEW_ROWS = 0.05, 10
TIME = pl.col("time")
CLOCK_MS = {"hour": 36e5, "minute": 6e4, "second": 1e3}


@dataclass(frozen=True)
class Locations:
    rows: pd.DataFrame
    """In the file's order: `user` and, where the file has them, the other `ROLES` and `further`.

    Times are UTC without a zone. All but times and coordinates are text, in which 7 and 7.0 are
    both "7". Only places and further columns have gaps.
    """
    filters: pd.DataFrame
    """Columns step, rows and users: what is left after each filter."""
    notes: list[str]
    """What was changed or left out. They hold no ids and no places."""
    further: list[str]
    columns: dict[str, str]
    """The file's name for each role."""
    box: Box | None


def read_locations(
    source: Input,
    options: CheckInOptions | None = None,
    box: Box | None = None,
    *,
    city: bool = False,
) -> Locations:
    """The points of a file or data frame. A trip gives two, and only a `box` crops any.

    With `city`, each point has a time and coordinates, and the box defaults to their bulk.
    """
    options = options or CheckInOptions()
    if isinstance(source, pd.DataFrame) and set(source.index.names) - {None, *source.columns}:
        source = source.reset_index(allow_duplicates=True)
    with opened(source, options) as table:
        layout = find_layout(table, options, city)
        columns = layout.points[0] | {
            f"end_{role}": name
            for end in layout.points[1:]
            for role, name in end.items()
            if name != layout.points[0].get(role)
        }
        logger.info("Columns: %s.", ", ".join(f"{role} {name!r}" for role, name in columns.items()))
        points = _Points(*scan_points(table, layout, options, box, city), columns, city)
        if box := box or (find_box(points.rows) if city else None):
            points.keep("inside the box", inside(box))
        points.settle_traces()
        points.settle_places()
        if not city:
            points.join_time_parts(layout.further, options)
        points.settle_times(options)
    if len(layout.points) > 1:
        points.notes.append("Each row is a trip, and counts as two: its start and its end.")
    # A further column may bear the name of a role that another column has.
    further = {
        f"{name} (further)" if name in ROLES else name: cells
        for number, name in enumerate(layout.further)
        if (cells := points.rows[str(number)]).count()
    }
    rows = pl.DataFrame(
        {it: points.rows[it] for it in ROLES if it in points.rows.columns} | further
    )
    filters = pd.DataFrame(points.counts, columns=["step", "rows", "users"])
    notes = [*layout.notes, *points.notes, *_losses(points.counts)]
    return Locations(rows.to_pandas(), filters, notes, list(further), columns, box)


def read_key(source: Input, options: FileOptions | None = None) -> pd.DataFrame:
    """Columns trace and user, spelt as `read_locations` spells ids, with each trace once."""
    with opened(source, options or FileOptions()) as table:
        names = table.names
        if len(names) < 2 or (any(table.header) and "trace" not in map(words, names)):
            raise UnmaskError("A key has the columns trace and user. Name them so.")
        at = [0, 1]
        if any(table.header):
            at[0] = names.index(find_column(names, "trace", "trace"))
            other = names[1 - at[0]] if len(names) == 2 else "user"
            at[1] = names.index(find_column(names, other, "user"))
        cells = pl.concat(table.batches(at, (), MAX_ROWS))
        for column in cells:
            check_ids(column)
        key = pl.DataFrame(dict(zip(("trace", "user"), map(to_ids, cells), strict=True)))
        key = key.drop_nulls().unique(maintain_order=True)
        if len(twice := key.filter(pl.col("trace").is_duplicated())):
            raise UnmaskError(f"The trace {twice['trace'][0]!r} has two users. Give it one.")
    return key.to_pandas()


@dataclass
class _Points:
    """Rows on their way through the filters that need all of them at once."""

    rows: pl.DataFrame
    counts: list[Count]
    columns: dict[str, str]
    complete: bool
    notes: list[str] = field(default_factory=list)

    def keep(self, step: str, test: pl.Expr) -> None:
        before, self.rows = len(self.rows), self.rows.filter(test)
        if self.rows.is_empty():
            raise UnmaskError(f"No row is left {step}. Fill that column, or name another.")
        same = len(self.rows) == before == self.counts[-1][1]
        self.counts.append((step, *self.counts[-1][1:]) if same else count(step, self.rows))

    def settle_traces(self) -> None:
        ids = self.rows["user"].rle().struct.field("value").unique()
        if alike := len(ids) - ids.str.to_lowercase().str.strip_chars_start("0").n_unique():
            self.notes.append(
                f"{alike:,} user ids differ from another only in letter case or leading zeros. "
                "They count as different people."
            )
        if "pseudonym" in self.rows.columns:
            self.keep("with a pseudonym", pl.col("pseudonym").is_not_null())

    def settle_places(self) -> None:
        """A place id stands in for missing coordinates, as it would for an attacker."""
        if "latitude" in self.rows.columns and (lacking := len(self.rows.filter(~LOCATED))):
            known = (pl.col(it).filter(LOCATED).first().over("place") for it in COORDINATES)
            self.rows = self.rows.with_columns(
                pl.when(LOCATED | pl.col("place").is_null()).then(it).otherwise(other).alias(it)
                for it, other in zip(COORDINATES, known, strict=True)
            )
            left = len(self.rows.filter(~LOCATED))
            if self._few(left) or left <= self.rows["place"].null_count():
                if left < lacking:
                    self.notes.append(f"{lacking - left:,} rows take their place's coordinates.")
                self.keep("with coordinates of their own or of their place", LOCATED)
            else:
                self.rows = self.rows.drop(COORDINATES)
                self.notes.append(
                    f"The coordinates are left out, as {left:,} rows have none. Column "
                    f"{self.columns['place']!r} tells the places."
                )
        if "latitude" not in self.rows.columns:
            self.keep("with a place", pl.col("place").is_not_null())

    def join_time_parts(self, further: list[str], options: CheckInOptions) -> None:
        """Without their year, day or hour, times would make the file look safer than it is."""
        names = {words(name): name for name in further}
        cells = {words(name): self.rows[str(number)] for number, name in enumerate(further)}
        used = []
        if "time" in self.rows.columns:
            days = self.rows["time"]
        elif {"year", "month", "day"} <= names.keys() and to_numbers(cells["day"]).gt(7).any():
            days = cells["year"] + "-" + cells["month"] + "-" + cells["day"]
            used, self.columns["time"] = ["year", "month"], names["day"]
            self.rows = self.rows.with_columns(time=days)
        else:
            return
        clocks = [
            it for it in names if holds_clock_times(cells[it]) and not re.search(NO_MOMENT, it)
        ]
        parts = clocks if len(clocks) == 1 else [it for it in CLOCK_MS if it in names]
        if (len(clocks) == 1 or "hour" in parts) and not holds_clock_times(days):
            times = to_moments(days, self.columns["time"], options)
            if (times == times.dt.truncate("1d")).all():
                if len(clocks) == 1:
                    joined = to_times(join_date_and_clock(times.cast(pl.Date), cells[parts[0]]))
                else:
                    ms = pl.DataFrame({it: to_numbers(cells[it]) * CLOCK_MS[it] for it in parts})
                    joined = times + ms.sum_horizontal().cast(pl.Int64).cast(pl.Duration("ms"))
                self.rows = self.rows.with_columns(time=joined.fill_null(times))
                used += parts
        if used:
            columns = listed([self.columns["time"], *(names[it] for it in used)])
            self.notes.append(f"Columns {columns} together give the times.")

    def settle_times(self, options: CheckInOptions) -> None:
        if "time" not in self.rows.columns:
            self.notes.append("No column holds times, so the rows are taken as in order of time.")
            return
        name, cells = self.columns["time"], self.rows["time"]
        if holds_clock_times(cells):
            if self.complete:
                raise UnmaskError(
                    f"The column {name!r} has only times of day. Put date and time in one column, "
                    "or name exactly one other column 'date'."
                )
            cells = join_date_and_clock(pl.Series(["1970-01-01"]), cells)
            self.notes.append(f"Column {name!r} has no dates, so all its times count as one day's.")
        times = to_moments(cells, name, options)
        unread = to_ids(cells.filter(times.is_null()), options.gaps).drop_nulls()
        if len(unread) > MAX_FAULTY * len(cells):
            raise UnmaskError(
                f"{len(unread):,} of {len(cells):,} times cannot be read, such as "
                f"{unread[0][:60]!r}. Write them like 2024-01-31T18:30:00Z, or check the options "
                "`time` and `dates`."
            )
        if len(unread):
            self.notes.append(f"Column {name!r} has {len(unread):,} times that cannot be read.")
        if not times.count() and not self.complete:
            self.rows = self.rows.drop("time")
            return self.settle_times(options)
        self.rows = self.rows.with_columns(time=times)
        if not self.complete and not self._few(times.null_count()):
            return self._fill_times(name)
        self.keep("with a time", TIME.is_not_null())
        if (times == times.dt.truncate("1d")).all():
            self.notes.append(f"Column {name!r} holds whole days.")
        # Where times were rounded, rows that look alike are different visits.
        if self.complete or len(times) <= FEW_ROWS or (times != times.dt.truncate("5m")).any():
            self._drop_duplicates()

    def _fill_times(self, name: str) -> None:
        """Dropping so many rows would hide their places, and dropping the column the times."""
        trace = "pseudonym" if "pseudonym" in self.rows.columns else "user"
        self.notes.append(
            f"Column {name!r} is blank in {self.rows['time'].null_count():,} rows. Each takes the "
            "time of the row before it in its trace, so that its place still counts."
        )
        nearby = TIME.forward_fill().backward_fill().over(trace)
        self.rows = self.rows.with_columns(nearby.fill_null(TIME.min()))

    def _drop_duplicates(self) -> None:
        same = ("user", "time", *COORDINATES) if self.complete else ROLES
        row = pl.struct(role for role in same if role in self.rows.columns)
        # Sorting numbers finds the few rows to compare far faster than hashing all of them does.
        hashes = self.rows.select(row.hash()).to_series()
        ordered = hashes.sort()
        alike = hashes.is_in(ordered.filter(ordered == ordered.shift()).implode()).arg_true()
        repeats = alike.filter(~self.rows[alike].select(row.is_first_distinct()).to_series())
        self.keep("without duplicates", ~pl.int_range(pl.len()).is_in(repeats.implode()))

    def _few(self, lacking: int) -> bool:
        return lacking <= max(FEW * len(self.rows), min(FEW_ROWS, len(self.rows) // 2))


def _losses(counts: list[Count]) -> list[str]:
    return [
        f"Keeping only rows {step} drops {before - rows:,} of {before:,} rows"
        + (f", and {people - users:,} of {people:,} users." if users < people else ".")
        for (_, before, people), (step, rows, users) in pairwise(counts)
        if rows < before
    ]
