"""The scenarios in plain words, and which of them the verdict shows."""

from typing import Any

import pandas as pd

from unmask.audit.traces.releases import SCENARIO_KEY, first_guesses
from unmask.audit.verdict import Finding
from unmask.scoring.strongest import strongest

# Beside these, the ladder shows the highest risk of each kind of scenario.
RUNGS = {
    ("sightings", "1", False),
    ("sightings", "2", False),
    ("sightings", "1", True),
    ("sightings", "2", True),
    ("history", "4", False),
    ("history", "all", False),
}


def knows(row: Any, known_file: bool) -> str:
    """What the attacker of a row of `scenarios.csv` knows."""
    if row.scenario == "fragments":
        return "a few of a person's grid cells (if only fragments were released)"
    timed = bool(row.timed)
    places = f"{row.points} place{'s' * (row.points != '1')} that a person visited"
    if row.scenario == "sightings":
        return places + " (with the hour)" * timed
    places = "all places that people visited" if row.points == "all" else places
    period = "another period" if known_file else "an earlier period"
    return f"{places} in {period}" + " (with the time of day)" * timed


def ladder_rows(scenarios: pd.DataFrame) -> pd.DataFrame:
    rows = first_guesses(scenarios)
    highest = strongest(rows, ["scenario"]).index
    return rows[rows.index.isin(highest) | pd.MultiIndex.from_frame(rows[SCENARIO_KEY]).isin(RUNGS)]


def findings(rows: pd.DataFrame, known_file: bool) -> list[Finding]:
    return [
        Finding.of(row, knows(row, known_file), "traces" if row.points == "all" else "people")
        for row in rows.itertuples()
    ]
