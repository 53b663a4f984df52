"""Races of the attacks on exact places: against fastmob, and against SciPy's sparse products."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.inputs import NYC
from benchmarks.measure import Race
from unmask.data.checkins import read_checkins
from unmask.data.download import fetch
from unmask.data.simulate import simulate_checkins
from unmask.location.linkage import to_traces, worst_case
from unmask.location.linkage.features import LISTED, search
from unmask.location.linkage.halves import periods
from unmask.location.linkage.population import locate
from unmask.location.linkage.puzzles import Task
from unmask.seeding import stream

QUERIES_AT_ONCE = 256


class People(NamedTuple):
    """Those of the extract with most check-ins, or simulated ones."""

    count: int
    real: bool = False

    def __str__(self) -> str:
        return f"{'nyc' if self.real else 'simulated'}, {self.count:,} people"

    def rows(self) -> pd.DataFrame:
        if not self.real:
            return simulate_checkins(NYC.box, self.count, 120, stream(7, "benchmark")).to_pandas()
        rows = read_checkins(fetch(NYC.download), NYC.box).rows
        return rows[rows["user"].isin(rows["user"].value_counts().index[: self.count])]


def sightings(people: People, points: int) -> Race:
    """Each person's worst case, from a data frame to a risk for each id."""
    from fastmob.privacy import location_risk

    rows = people.rows()[["user", "latitude", "longitude"]]
    # fastmob's places are cells of H3. On this lattice each of its finest holds one of ours.
    rows = rows.round({"latitude": 4, "longitude": 4})

    def ours() -> pd.Series:
        data = to_traces(rows)
        return pd.Series(worst_case(data.original, points), data.users)

    def theirs() -> pd.Series:
        columns = {"uid_col": "user", "lat_col": "latitude", "lng_col": "longitude"}
        risks = location_risk(rows, points, h3_resolution=15, **columns)
        return pd.Series(risks["risk"].to_numpy(), risks["user"].astype(str))

    def agree(ours: pd.Series, theirs: pd.Series) -> None:
        assert len(ours) == len(theirs)
        np.testing.assert_allclose(ours[theirs.index], theirs)

    return Race(ours, "fastmob", theirs, agree)


def history(people: People) -> Race:
    """The search of `learned`: every later half against every earlier one, keeping the best."""
    data = to_traces(people.rows())
    sites, known, release = locate(*periods(data.original, data.release, data.key, None))
    task = Task(known, release, True, np.arange(len(release)), by_trace=True)
    product = search(sites, *task.sides(stream(7)), finest=0)
    # Cells that most people visit go faster as dense rows.
    crowded = np.diff(product.index.indptr) > len(known) / 20
    queries, index = product.queries.astype(np.float32), product.index.astype(np.float32)
    sparse_queries, sparse_index = queries[:, ~crowded], index[~crowded]
    dense_queries, dense_index = queries[:, crowded], index[crowded].toarray()

    def theirs() -> np.ndarray:
        best = []
        for first in range(0, len(release), QUERIES_AT_ONCE):
            part = slice(first, first + QUERIES_AT_ONCE)
            scores = dense_queries[part] @ dense_index
            scores += (sparse_queries[part] @ sparse_index).toarray()
            listed = np.argpartition(scores, -LISTED, axis=1)[:, -LISTED:]
            best.append(np.sort(np.take_along_axis(scores, listed, axis=1), axis=1)[:, ::-1])
        return np.vstack(best)

    def agree(ours: np.ndarray, theirs: np.ndarray) -> None:
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4)

    return Race(lambda: product.shortlist(LISTED).scores, "SciPy", theirs, agree)
