"""The study of defences on a small simulated city, from the trials to the claims."""

import numpy as np
import pandas as pd
import pytest

from unmask.claims.claim import Absent
from unmask.experiments.defences import figures, text
from unmask.experiments.defences.claims import CLAIMS
from unmask.experiments.defences.config import DefenceSweep
from unmask.experiments.defences.frontier import frontier_table
from unmask.experiments.defences.run import defence_tables
from unmask.experiments.defences.tables import SETTING, risks
from unmask.location.settings import Models
from unmask.location.study import fit_and_rank
from unmask.scoring.metrics import accuracy_at

MODELS = Models(cycles=1, sweeps=10)
SWEEP = DefenceSweep(
    strengths={"hide": [0.9], "merge": [8], "laplace": [0.2]},
    attackers={"visits": 2, "emtf-ffbs": 1},
    chains=["hide:0.1", "drop-times", "suppress:999", "pieces:2,group:10", "shuffle"],
)


@pytest.fixture(scope="module")
def fits(trials):
    return fit_and_rank(["emtf-ffbs", "visits"], trials[:2], MODELS)


@pytest.fixture(scope="module")
def tables(checkins, trials, fits):
    table, gains = defence_tables(trials, fits.profiles, MODELS, SWEEP)
    frontier = frontier_table(checkins, SWEEP, seed=0)
    return {"defences": table, "defences_gains": gains, "defences_frontier": frontier}


def test_each_row_has_its_own_key(tables):
    keys = {
        "defences": [*SETTING, "method", "aware", "measure"],
        "defences_gains": [*SETTING, "against"],
        "defences_frontier": ["defences", "scenario"],
    }
    for name, table in tables.items():
        assert not table.duplicated(keys[name]).any()
        assert table.notna().all(axis=None)


def test_no_defence_gives_the_headline_result_at_no_cost(tables, fits):
    none = tables["defences"].query("defence == 'none' and method == 'visits'").set_index("measure")
    assert (none["value"]["reidentified"] == accuracy_at(fits.ranks["visits"], 10).value).all()
    assert (none["value"]["located"] == 1).all()
    assert (none[["displacement_km", "density_error"]] == 0).all(axis=None)


def test_merging_the_whole_grid_leaves_an_aware_attacker_at_chance(tables):
    rows = tables["defences"].query(
        "defence == 'merge' and target == 'release' and aware and measure == 'reidentified'"
    )
    np.testing.assert_allclose(rows["value"], [10 / 60] * 2, atol=0.02)


def test_reusing_profiles_changes_nothing(trials, tables):
    pd.testing.assert_frame_equal(defence_tables(trials, {}, MODELS, SWEEP)[0], tables["defences"])


def test_the_risk_is_that_of_the_strongest_attacker(tables):
    named = tables["defences"].query("measure == 'reidentified'")
    risk = risks(tables["defences"]).set_index(SETTING)
    assert risk["value"].to_dict() == named.groupby(SETTING)["value"].max().to_dict()


def test_gains_are_differences_between_the_strongest_attackers(trials):
    sweep = SWEEP.but(strengths={"laplace": [0.2], "round": [9000]}, attackers={"visits": 2})
    table, gains = defence_tables(trials, {}, MODELS, sweep)
    risk = risks(table).set_index(SETTING)
    assert len(gains) == 8
    for row in gains.itertuples():
        ours = risk.loc[row.target, row.defence, row.strength]
        theirs = {"unaware": ours["unaware"], "undefended": risk["value"][row.target, "none", 0]}
        assert row.gain == pytest.approx(ours["value"] - theirs[row.against])


def test_the_frontier_runs_from_the_unchanged_file_to_chance(tables):
    frontier = tables["defences_frontier"].set_index(["defences", "scenario"])
    assert frontier["accuracy"]["none", "sightings"] > 0.9
    assert (
        frontier["overall"]["none", "sightings"] == frontier["density"]["shuffle", "history"] == 0
    )
    assert frontier["low"]["shuffle", "history"] <= frontier["chance"]["shuffle", "history"]
    assert (frontier["low"] <= frontier["bound"]).all()


def test_figures_and_text_show_the_values_of_their_tables(tables):
    def drawn(figure):
        return {y for axes in figure.axes for line in axes.lines for y in line.get_ydata()}

    defences, risk, frontier = (
        tables["defences"],
        risks(tables["defences"]),
        tables["defences_frontier"],
    )
    assert set(risk["value"]) <= drawn(figures.risk_against_utility(defences, "reidentified"))
    assert set(risk["located"]) <= drawn(figures.risk_against_utility(defences, "located"))
    named = defences.query("measure == 'reidentified'")
    assert set(named["value"]) <= drawn(figures.attackers_against_strength(defences))
    assert set(frontier["accuracy"]) <= drawn(figures.frontier(frontier))
    assert all(f"{share:.0%}" in text.frontier_table(frontier) for share in frontier["accuracy"])
    assert all(f"{share:.0%}" in text.protocol_table(defences) for share in risk["value"])


# Where each claim wants a high value; elsewhere it wants a low one.
HIGH = {
    "defence-none-cheap": "defences != 'shuffle'",
    "defence-shuffle": "defences != 'shuffle'",
    "defence-groups": "defences != 'pieces:2,group:10'",
    "defence-awareness": "against == 'unaware'",
    "defence-training-noise": "against == 'unaware'",
}


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_each_claim_can_hold_and_fail_and_be_left_out(tables, claim):
    table = tables[claim.tables[0]]
    low = table.get("chance", -0.5)

    def verdict(high, spread):
        values = np.where(high, 0.5, low)
        return claim.rule(table.assign(low=values - spread, high=values + spread)).verdict

    wanted = table.eval(HIGH[claim.id])
    assert verdict(wanted, 0.001) == "holds"
    assert verdict(~wanted, 0.001) in ("fails", "partly")
    assert verdict(wanted, 1) == "inconclusive"
    with pytest.raises(Absent):
        claim.rule(table[:0])


def test_the_oracle_is_not_reported_as_the_strongest_attacker(tables):
    table = tables["defences"]
    named = table[(table["method"] == "visits") & (table["measure"] == "reidentified")]
    oracle = named.assign(method="oracle", value=1.0)
    pd.testing.assert_frame_equal(
        risks(pd.concat([table, oracle], ignore_index=True)), risks(table)
    )
