import numpy as np
import pandas as pd
import pytest

from unmask.claims.claim import Absent, rows
from unmask.config import Config
from unmask.data.simulate import simulate_checkins
from unmask.experiments.other_cities import claims
from unmask.experiments.other_cities.run import (
    MAIN,
    PART,
    city_tables,
    foursquare_trials,
    part_trials,
)
from unmask.geography import Box
from unmask.location.grid import Grid
from unmask.location.settings import Models, Protocol
from unmask.location.study import fit_and_rank
from unmask.seeding import stream

PAPER = Config.from_file("config/paper.yaml")
GRID = Grid.regular(PAPER.city.box, 16)
PROTOCOL = Protocol(users=60, repeats=2)


@pytest.fixture(scope="module")
def two_cities():
    """Simulated people in each of the paper config's two parts."""
    tables = []
    for number, box in enumerate(PAPER.other_cities.parts.values()):
        found = simulate_checkins(box, users=30, checkins=60, rng=stream(number, "part"))
        table = pd.DataFrame(found.to_dict(as_series=False))
        tables.append(table.assign(user=table["user"] + 100 * number))
    return pd.concat(tables, ignore_index=True)


def test_each_city_alone_has_its_own_people_and_is_harder_than_both(two_cities):
    boxes = {(PART, name): box for name, box in PAPER.other_cities.parts.items()}
    boxes[MAIN, "both"] = PAPER.city.box
    trials = {key: part_trials(two_cities, box, GRID, PROTOCOL, 0) for key, box in boxes.items()}
    assert [set(each[0].cohort.ids // 100) for each in trials.values()] == [{0}, {1}, {0, 1}]

    methods = ["ml", "tf", "gs", "emtf-viterbi", "emtf-ffbs", "visits"]
    models = Models(rank=4, cycles=1, gibbs_sweeps=5)
    ranks = {key: fit_and_rank(methods, each, models).ranks for key, each in trials.items()}
    _, summary, gains = city_tables(ranks)
    *apart, together = rows(summary, method="visits", measure="mean over K")["accuracy"]
    assert max(apart) < together
    assert "In Philadelphia: EMTF" in claims.ordering_in_each_part(gains).measured
    with pytest.raises(Absent):
        claims.ordering_on_foursquare(gains)


def test_an_empty_part_has_no_trials(two_cities):
    assert part_trials(two_cities, Box(0, 0, 1, 1), GRID, PROTOCOL, 0) == []


def test_weeks_of_both_files_keep_their_order_and_every_row(tmp_path):
    steps = np.arange(80)
    split = pd.DataFrame({"tid": steps // 5, "lat": 40 + steps / 100, "label": steps // 40})
    split["lon"] = -74 + np.random.default_rng(0).random(80)
    files = [tmp_path / "train.csv", tmp_path / "test.csv"]
    for odd, file in enumerate(files):
        split[split["tid"] % 2 != odd].to_csv(file, index=False)
    cohort = foursquare_trials(files, PROTOCOL, 0)[0].cohort
    assert list(cohort.counts) == [4, 4]
    np.testing.assert_allclose(cohort.points.reshape(-1, 2), split[["lat", "lon"]])
