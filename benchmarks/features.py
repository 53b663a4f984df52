"""Reading, and the attacks on fragments at scale. Each function sets up one race."""

from pathlib import Path

import pandas as pd
from isal import igzip

from benchmarks.big_file import PAPER_BOX
from benchmarks.inputs import City
from benchmarks.measure import Race
from unmask.data.checkins import read_checkins
from unmask.location.defences.apply import defended_evidence
from unmask.location.defences.settings import Defence
from unmask.location.localization import localize
from unmask.location.study import evaluate, fit_method

NOISE = Defence(name="laplace", strength=0.5)
COLUMNS = ["user", "time", "latitude", "longitude"]


def read(path: Path, peer: str) -> Race:
    def with_pandas():
        rows = pd.read_csv(path, sep="\t", names=COLUMNS, usecols=range(4))
        south, west, north, east = PAPER_BOX
        inside = rows["latitude"].between(south, north, "left")
        rows = rows[inside & rows["longitude"].between(west, east, "left")].dropna()
        return rows.assign(time=pd.to_datetime(rows["time"]).dt.tz_localize(None)).drop_duplicates()

    def decompress():
        with igzip.open(path) as file:
            while file.read(1 << 22):
                pass

    def same_rows(ours, theirs):
        frames = (rows.sort_values(COLUMNS, ignore_index=True) for rows in (ours, theirs))
        pd.testing.assert_frame_equal(*frames, check_dtype=False)

    def ours():
        return read_checkins(path, PAPER_BOX).rows[COLUMNS]

    if peer == "gzip":
        return Race(ours, "ISA-L, only decompressing", decompress)
    return Race(ours, "pandas.read_csv", with_pandas, same_rows)


def attack(city: City, method: str, defended: bool = False) -> Race:
    """Fit, score and rank."""
    trial = city.trial()
    evidence = defended_evidence(trial, NOISE) if defended else trial.evidence
    return Race(lambda: evaluate(method, trial, city.models, evidence))


def growth(city: City, method: str) -> Race:
    """A fit, beside the same on a tenth of the users."""
    large, small = city.trial(), city._replace(users=city.users // 10).trial()
    return Race(
        lambda: fit_method(method, large, city.models),
        "a tenth of the users",
        lambda: fit_method(method, small, city.models),
    )


def localization(city: City) -> Race:
    trial = city.trial()
    profiles = fit_method("emtf-ffbs", trial, city.models)
    return Race(lambda: localize(profiles, trial, defended_evidence(trial, NOISE)))
