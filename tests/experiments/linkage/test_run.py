import pandas as pd
import pytest

from unmask.claims.claim import Absent
from unmask.errors import UnmaskError
from unmask.experiments.linkage import figures
from unmask.experiments.linkage import run as study
from unmask.experiments.linkage.claims import CLAIMS

KEY = ["data", "scenario", "points", "timed", "attack", "k"]
OFFLINE = ("two-sightings", "open-world")


@pytest.fixture(scope="module")
def tables(checkins, trials):
    parts = [
        study.protocol_steps(trials[:1], {}),
        study.as_released(study.EVERYONE, checkins, study.SIGHTINGS, 0),
        study.as_released(study.ACTIVE, checkins, study.HISTORY, 0),
    ]
    return {"linkage": pd.concat(parts), "linkage_open_world": study.open_world_curves(checkins, 0)}


def test_rows_have_unique_keys_and_lie_in_their_intervals(tables):
    table = tables["linkage"]
    assert list(table)[:9] == [*KEY, "accuracy", "low", "high"]
    assert not table.duplicated(KEY).any()
    assert table["accuracy"].between(table["low"] - 1e-9, table["high"] + 1e-9).all()


def test_the_figure_leaves_out_the_steps_that_did_not_run(tables):
    labels = figures.steps(tables["linkage"]).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == list(figures.STEPS)[2:4]


@pytest.mark.parametrize("claim", [c for c in CLAIMS if c.id in OFFLINE], ids=OFFLINE)
def test_each_rule_follows_its_intervals(tables, verdicts, claim):
    assert verdicts(claim, tables) == ["holds", "inconclusive", "fails"]


def test_claims_on_the_splits_are_left_out_of_an_offline_run(tables):
    for claim in (claim for claim in CLAIMS if claim.figure == "linkage-splits"):
        with pytest.raises(Absent):
            claim.rule(tables["linkage"])


def test_too_few_active_people_are_refused(checkins):
    with pytest.raises(UnmaskError, match="min_rows"):
        study.with_rows(checkins, 10**6)
