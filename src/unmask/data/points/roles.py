"""Tell which columns hold the user, the time and the place: by name, checked against the values."""

import re
from dataclasses import dataclass

import polars as pl

from unmask.data.columns import find_column, listed, words
from unmask.data.options import CheckInOptions
from unmask.data.points.names import (
    ANY_PLACE,
    ATTRIBUTES,
    ELAPSED,
    END,
    NAMES,
    NO_MOMENT,
    PEOPLE,
    ROW_NUMBER,
    START,
    TRACE,
    named,
)
from unmask.data.source import Source
from unmask.data.values.ids import to_ids
from unmask.data.values.times import holds_clock_times, holds_dates, to_times
from unmask.errors import UnmaskError

SAMPLE_ROWS = 10_000
# Fewer rows than this show nothing about repeats.
TELLING_ROWS = 20
MOST_KINDS = 5
# Points as text or in hexadecimal, with or without a reference system.
GEOMETRY = (
    r"(?i)^\s*((srid=\d+;)?point\s*z?m?\s*\(|(01(01|e9)0[03]00[028a]0|0000000001)[\da-f]{32})"
)
# Files that have no header. Foursquare first: its second column is no time.
LAYOUTS = (
    {"user": 0, "time": 7, "latitude": 4, "longitude": 5, "place": 1},
    {"user": 0, "time": 1, "latitude": 2, "longitude": 3, "place": 4},
)
COORDINATES = {"latitude", "longitude", "geometry"}
WHO, WHERE = ("user", "pseudonym"), {*COORDINATES, "place"}

type Roles = dict[str, str]
"""The column of each role. Under `date` is that of the day, if `time` has only the clock."""


@dataclass(frozen=True)
class Layout:
    points: list[Roles]
    """What each row holds: one point, or the start and the end of a trip."""
    further: list[str]
    notes: list[str]


def find_layout(table: Source, options: CheckInOptions, complete: bool) -> Layout:
    """If `complete`, times and coordinates are required, and only options make trips."""
    names, first = table.names, table.sample().head(SAMPLE_ROWS)
    given = {
        role: find_column(names, column, role)
        for role, column in options
        if role.removeprefix("end_") in (*WHO, "time", *WHERE) and column is not None
    }
    dropped = [find_column(names, column, "drop") for column in options.drop]
    ends = {role[4:]: given.pop(role) for role in list(given) if role.startswith("end_")}
    sample = {name: to_ids(cells).drop_nulls() for name, cells in zip(names, first, strict=True)}
    if all(name.isdecimal() for name in names):
        given = _published_layout(sample, given) | given
    given = {role: name for role, name in given.items() if name not in dropped}
    free = {name: words(name) for name in names if name not in (*given.values(), *ends.values())}
    search = _Search(sample, {name: free[name] for name in free if name not in dropped}, names)
    points = [] if complete and not ends else search.trip(given, ends)
    points = points or [search.point(given, search.free)]
    _check_point(points[0], names, complete)
    used = {name for point in points for name in point.values()}
    rest = [name for name in search.free if name not in used]
    who = {"user": given.get("user") or search.user(rest, points[0])}
    points = [who | {role: given[role] for role in WHO if role in given} | it for it in points]
    if "time" not in points[0]:
        search.refuse_epochs([name for name in rest if name != who["user"]])
    reasons = dict.fromkeys(dropped, "on request") | {
        name: reason for name in rest if name != who["user"] and (reason := search.useless(name))
    }
    notes = [f"Column {name!r} is left out {reason}." for name, reason in reasons.items() if reason]
    further = [name for name in rest if name not in (*reasons, who["user"])]
    return Layout(points, further, notes)


@dataclass(frozen=True)
class _Search:
    sample: dict[str, pl.Series]
    """Each column's cells among the first rows, without gaps."""
    free: dict[str, str]
    """The words of each name that no option has taken."""
    names: list[str]

    def trip(self, given: Roles, ends: Roles) -> list[Roles]:
        """The two ends, or nothing if the rows are no trips."""
        sides = [
            {
                name: words(re.sub(side, " ", spelt))
                for name, spelt in self.free.items()
                if re.search(side, spelt)
            }
            for side in (START, END)
        ]
        plain = {name: it for name, it in self.free.items() if name not in sides[0] | sides[1]}
        if not (ends or sides[1]):
            return []
        start, end = self.point(given, sides[0], plain), self.point(ends, sides[1], plain)
        if not start.keys() & COORDINATES and (
            named(NAMES["latitude"], plain) or "place" not in start
        ):
            start = self.point(given, plain)
        lone = (start.keys() ^ end.keys()) & WHERE
        # A column named `destination` must not cost the file its coordinates.
        if not start.keys() & end.keys() & WHERE or (lone & COORDINATES and not ends):
            return []
        if "time" not in end or "time" not in start:
            when = {role: (end | start)[role] for role in ("time", "date") if role in end | start}
            start, end = start | when, end | when
        return [{role: it[role] for role in it if role not in lone} for it in (start, end)]

    def point(self, given: Roles, free: dict[str, str], shared: Roles | None = None) -> Roles:
        """The columns of when and where among `free`. Those of when may be `shared` by two ends."""
        found, shared = dict(given), shared or {}

        def take(role: str, candidates: list[str]) -> None:
            candidates = [name for name in candidates if name not in found.values()]
            if role not in found and candidates:
                found[role] = _only(role, candidates)

        for role in ("latitude", "longitude"):
            take(role, named(NAMES[role], free))
        if "latitude" not in found and "longitude" not in found:
            take("geometry", [name for name in free if self._holds_points(name)])
        for among in (free, shared):
            filled = {name: spelt for name, spelt in among.items() if len(self.sample[name])}
            take("time", named(NAMES["time"], filled))
            # Of a stay with a start and an end, the start.
            dated = self._dated(among)
            take("time", [name for name in dated if re.search(START, among[name])] or dated)
        take("time", named(NAMES["time"], free)[:1])
        if "time" in found and holds_clock_times(self.sample[found["time"]]):
            for among in (free, shared):
                dates = named(NAMES["date"], among) or self._dated(among)
                take("date", [name for name in dates if holds_dates(self.sample[name], True)])
        rest = {name: spelt for name, spelt in free.items() if name not in found.values()}
        if not found.keys() & WHERE:
            take("place", named((*NAMES["place"], *ANY_PLACE), rest))
        elif len(places := named(NAMES["place"], rest)) == 1:
            take("place", places)
        return found

    def user(self, rest: list[str], point: Roles) -> str:
        free = {name: self.free[name] for name in rest}
        # A vague name counts only if its values repeat. A release may have traces of one row.
        repeating = {name: spelt for name, spelt in free.items() if not self._unique(name)}
        candidates = named(NAMES["user"][:2], free) or named(NAMES["user"], repeating)
        if not (candidates := candidates or named((TRACE,), free)):
            raise UnmaskError(
                "No column is named like a user and has values that repeat. Set the option `user` "
                f"to one of {listed(self.names)}."
            )
        spelt, values = free[candidates[0]], self.sample[candidates[0]].n_unique()
        spots = [self.sample[name].n_unique() for role, name in point.items() if role in WHERE]
        if spelt == "id" and TELLING_ROWS <= max(spots) <= values:
            raise UnmaskError(
                f"Column {candidates[0]!r} may tell places, not people. Set the option `user` "
                f"to one of {listed(self.names)}."
            )
        # A column such as `device` or `subscriber` may hold a kind, or yes and no.
        if spelt == "id" or (re.fullmatch(PEOPLE, spelt) and 1 < values <= MOST_KINDS):
            candidates += [
                name
                for name, other in repeating.items()
                if name not in candidates and not re.fullmatch(ATTRIBUTES, other)
                if self.sample[name].n_unique() > (2 if spelt == "id" else 2 * MOST_KINDS)
                if not _has_decimals(self.sample[name])
            ]
        return _only("user", candidates)

    def refuse_epochs(self, rest: list[str]) -> None:
        """To overlook the times would make the file look safer than it is."""
        for name in rest:
            times = self.sample[name].head(100)
            if not re.fullmatch(ELAPSED, self.free[name]) or re.search(NO_MOMENT, self.free[name]):
                times = to_times(times, "day-first")
            varied = 2 * times.n_unique() > max(len(times), TELLING_ROWS)
            if varied and not re.fullmatch(ROW_NUMBER, self.free[name]):
                raise UnmaskError(
                    f"Column {name!r} may hold the times. If so, set the option `time` to it, and "
                    "if not, the option `drop`."
                )

    def useless(self, name: str) -> str:
        if self._unique(name) and re.fullmatch(ROW_NUMBER, self.free[name]):
            return "as it only tells the rows apart. Do not publish it"
        return "as it repeats the coordinates" if self._holds_points(name) else ""

    def _dated(self, free: dict[str, str]) -> list[str]:
        moments = (name for name, spelt in free.items() if not re.search(NO_MOMENT, spelt))
        return [name for name in moments if holds_dates(self.sample[name])]

    def _unique(self, name: str) -> bool:
        cells = self.sample[name]
        return len(cells) >= TELLING_ROWS and cells.n_unique() > 0.98 * len(cells)

    def _holds_points(self, name: str) -> bool:
        cells = self.sample[name].head(100)
        return 2 * cells.str.contains(GEOMETRY).sum() > len(cells)


def _only(role: str, candidates: list[str]) -> str:
    if len(candidates) > 1:
        remedy = "`drop` to all but" if role in ("date", "geometry") else f"`{role}` to"
        raise UnmaskError(
            f"Several columns could be the {role}: {listed(candidates)}. "
            f"Set the option {remedy} one of them."
        )
    return candidates[0]


def _has_decimals(cells: pl.Series) -> bool:
    return bool(cells.str.contains(r"^-?\d+[.,]\d+$").any())


def _published_layout(sample: dict[str, pl.Series], given: Roles) -> Roles:
    names = list(sample)
    for layout in LAYOUTS:
        found = {role: names[at] for role, at in layout.items() if at < len(names)}
        if found.keys() >= {"time", "longitude"} and holds_dates(sample[found["time"]], True):
            if given.items() - found.items() or _has_decimals(sample[found.get("place", names[2])]):
                found.pop("place", None)
            if "place" in given and "place" not in found:
                found = {role: found[role] for role in ("user", "time")}
            return {role: name for role, name in found.items() if name not in given.values()}
    if "user" not in given:
        raise UnmaskError(
            "There is no header, and the columns are not those of Gowalla, Brightkite or "
            "Foursquare. Add a header, or set the options `user`, `time`, `latitude` and "
            "`longitude` to positions counted from 1."
        )
    return {}


def _check_point(point: Roles, names: list[str], complete: bool) -> None:
    located = "geometry" in point or (
        "place" in point and not complete and not point.keys() & {"latitude", "longitude"}
    )
    for role in ["time"] * complete + ["latitude", "longitude"] * (not located):
        if role not in point:
            other = "" if complete else ", or for ids of places the option `place`,"
            raise UnmaskError(
                f"No column is named like a {role}. Set the option `{role}`{other} to one of "
                f"{listed(names)}."
            )
    columns = [name for role, name in point.items() if role != "pseudonym"]
    if len(set(columns)) < len(columns):
        raise UnmaskError(f"One column has two roles: {point}. Set the option for each role.")
