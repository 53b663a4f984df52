"""From the rows of an original, a release and an attacker's file to traces with shared codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from unmask.arrays import Ints
from unmask.location.linkage.cells import combine, exact_places, fingerprints
from unmask.location.traces import Key, Traces
from unmask.scoring.ranking import NOBODY


@dataclass(frozen=True, eq=False)
class Dataset:
    original: Traces
    """A trace for each person."""
    release: Traces
    key: Key
    known: Traces | None
    """The attacker's points from another period: a trace for each person, which may be empty."""
    users: pd.Index
    """The id of each person, as text."""


def to_traces(
    original: pd.DataFrame,
    release: pd.DataFrame | None = None,
    known: pd.DataFrame | None = None,
    columns: Sequence[str] = (),
) -> Dataset:
    """Rows have `user`, and any of `pseudonym`, `time`, `latitude`, `longitude`, `place` and the
    further `columns`. Without a `release`, the original is released as it stands.

    People are numbered by the content of their rows, so the spelling of ids changes nothing, and
    nor does the order of rows that have times.
    """
    given = {"original": original, "release": release, "known": known}
    files = {name: rows for name, rows in given.items() if rows is not None}
    codes = {column: _shared_codes(files, column) for column in ("place", *columns)}
    points = {
        name: _points(rows, {column: by[name] for column, by in codes.items() if name in by})
        for name, rows in files.items()
    }
    person, users = _as_text(original["user"])
    people = _group(points["original"], person, len(users))
    order = np.argsort(fingerprints(people), kind="stable")
    users = users[order]

    def person_of(rows: pd.DataFrame) -> Ints:
        code, ids = _as_text(rows["user"])
        return np.asarray(np.r_[users.get_indexer(ids), NOBODY][code])

    source = "original" if release is None else "release"
    rows = files[source]
    trace, pseudonyms = pd.factorize(
        rows["pseudonym" if "pseudonym" in rows else "user"], use_na_sentinel=False
    )
    past = None if known is None else _group(points["known"], person_of(known), len(users))
    people = people.take(order)
    if release is None and "pseudonym" not in rows:
        return Dataset(people, people, Key(np.arange(len(users)), len(users)), past, users)
    key = Key(_most_frequent(trace, person_of(rows), len(users)), len(users))
    return Dataset(people, _group(points[source], trace, len(pseudonyms)), key, past, users)


def _as_text(values: pd.Series) -> tuple[Ints, pd.Index]:
    """Codes, negative for a gap, and the distinct values as text; 7.0 is the same as 7."""
    codes, distinct = pd.factorize(values)
    text = pd.Index(distinct).astype(str)
    return codes, text.str.removesuffix(".0") if distinct.dtype.kind == "f" else text


def _shared_codes(files: dict[str, pd.DataFrame], column: str) -> dict[str, Ints]:
    coded = {name: _as_text(rows[column]) for name, rows in files.items() if column in rows}
    coded = {name: (codes, values) for name, (codes, values) in coded.items() if len(values)}
    every = pd.Index([], dtype=str).append([values for _, values in coded.values()]).unique()
    every = every.sort_values()
    return {
        name: np.r_[every.get_indexer(values), -1][codes] for name, (codes, values) in coded.items()
    }


def _points(rows: pd.DataFrame, codes: dict[str, Ints]) -> Traces:
    """All rows as one trace."""
    located = "latitude" in rows and rows["latitude"].notna().any()
    timed = "time" in rows and rows["time"].notna().any()
    return Traces(
        np.array([0, len(rows)]),
        rows[["latitude", "longitude"]].to_numpy(np.float64) if located else None,
        pd.DatetimeIndex(rows["time"]).as_unit("s").asi8 if timed else None,
        codes.pop("place", None),
        codes,
    )


def _group(points: Traces, trace: Ints, count: int) -> Traces:
    """Traces in order of time; what points hold settles the order of those at one time."""
    order = np.flatnonzero(trace != NOBODY)
    if points.times is not None and (points.coordinates is not None or points.places is not None):
        order = order[np.argsort(combine(exact_places(points), *points.columns.values())[order])]
    keys = (trace[order],) if points.times is None else (points.times[order], trace[order])
    return points.gather(order[np.lexsort(keys)], np.bincount(trace[order], minlength=count))


def _most_frequent(trace: Ints, person: Ints, people: int) -> Ints:
    pairs, counts = np.unique(trace * (people + 1) + person + 1, return_counts=True)
    traces, persons = np.divmod(pairs, people + 1)
    order = np.lexsort((-counts, traces))
    return np.asarray(persons[order][np.unique(traces[order], return_index=True)[1]] - 1)
