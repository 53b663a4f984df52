"""Trials on the Foursquare data and on parts of the run's area, and the tables of them all."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from unmask.errors import UnmaskError
from unmask.experiments.deanonymization.run import result_tables
from unmask.geography import Box
from unmask.location.fragments import cut_fragments
from unmask.location.grid import Grid
from unmask.location.settings import Protocol
from unmask.location.trials import Trial, draw_trials
from unmask.scoring.ranking import Ranks

FOURSQUARE = "Foursquare, New York"
# The values of the column `kind`.
MAIN, PART, OTHER = "main", "part", "foursquare"


def foursquare_trials(files: Iterable[Path], protocol: Protocol, seed: int) -> list[Trial]:
    """The weeks of a split of MARC's, in the order of their ids, on a grid over all of them."""
    rows = pd.concat(map(pd.read_csv, files)).sort_values("tid", kind="stable", ignore_index=True)
    rows = rows.rename(columns={"label": "user", "lat": "latitude", "lon": "longitude"})
    # There are no times. These keep the order of the rows, and a gap of 0 thins none out.
    rows["time"] = pd.to_datetime(rows.index, unit="s")
    cohort = cut_fragments(rows, protocol.but(gap_minutes=0)).cohort
    places = rows[["latitude", "longitude"]]
    grid = Grid.cut(Box(*places.min(), *places.max()), protocol.grid, protocol.cuts, cohort.points)
    return draw_trials(cohort, grid, protocol, seed)


def part_trials(
    checkins: pd.DataFrame, box: Box, grid: Grid, protocol: Protocol, seed: int
) -> list[Trial]:
    """A cohort of its own from the check-ins in the box, on the run's grid; none if too few."""
    inside = checkins["latitude"].between(box.south, box.north, "left")
    inside &= checkins["longitude"].between(box.west, box.east, "left")
    try:
        cohort = cut_fragments(checkins[inside], protocol).cohort
    except UnmaskError:
        return []
    return draw_trials(cohort, grid, protocol, seed)


def city_tables(
    ranks: Mapping[tuple[str, str], Mapping[str, Sequence[Ranks]]],
) -> list[pd.DataFrame]:
    """`result_tables`, under the columns `kind` and `data` that key the ranks."""
    tables = zip(*map(result_tables, ranks.values()), strict=True)
    keys = ["kind", "data"]
    return [
        pd.concat(each, keys=list(ranks), names=keys).reset_index(keys).reset_index(drop=True)
        for each in tables
    ]
