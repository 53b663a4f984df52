"""The sweeps, and the rules that judge them."""

import numpy as np
import pytest

from unmask.claims.claim import rows
from unmask.experiments.sweeps import claims
from unmask.experiments.sweeps.config import RiskSweep
from unmask.experiments.sweeps.plan import Setting, plan_sweeps, trials_of
from unmask.experiments.sweeps.run import run_sweeps
from unmask.experiments.sweeps.text import best_attack, ends_in_words
from unmask.location.fragments import cut_fragments
from unmask.location.settings import Models, Protocol
from unmask.location.study import evaluate
from unmask.scoring.metrics import accuracy_at

PROTOCOL = Protocol(grid=8, users=36, repeats=2)
MODELS = Models(sweeps=5, cycles=1)
SWEEP = RiskSweep(
    deletions=[0.9, 0],
    training_traces=[1, 8, 10],
    grids=[4, 8],
    equal_frequency_grids=[4],
    users=[20, 60, 61],
    attackers={"ml": 1, "emtf-ffbs": 1, "visits": 5, "pooled": 1},
    k=5,
)


@pytest.fixture(scope="module")
def population(checkins):
    return cut_fragments(checkins, PROTOCOL)


@pytest.fixture(scope="module")
def plan(population):
    return plan_sweeps(population, PROTOCOL, SWEEP)


@pytest.fixture(scope="module")
def tables(plan, population, box):
    risk, steps = run_sweeps(plan, population, box, PROTOCOL, MODELS, SWEEP, 0)
    return {"risk": risk, "risk_steps": steps}


def test_settings_that_the_city_cannot_supply_are_left_out_and_named(plan):
    assert [s.training_traces for s in plan.sweeps["complete training"]] == [1, 8]
    assert [s.users for s in plan.sweeps["users"]] == [20, 60]
    assert plan.left_out == [
        "10 training traces, since only 0 of 36 users have more",
        "61 users, since 60 are eligible",
    ]


def test_a_sweep_with_no_possible_setting_is_dropped(population):
    sweeps = plan_sweeps(population, PROTOCOL, SWEEP.but(training_traces=[10], users=[99])).sweeps
    assert list(sweeps) == ["deletion", "split", "regular grid", "equal-frequency grid"]


def test_every_amount_of_training_is_tried_on_the_users_who_can_spare_the_most(checkins):
    population = cut_fragments(checkins, PROTOCOL.but(users=None))
    able = np.count_nonzero(population.cohort.counts > 8)
    assert able < population.cohort.users
    settings = plan_sweeps(population, PROTOCOL, SWEEP).sweeps["sporadic training"]
    assert [setting.users for setting in settings] == [able, able]


def test_trials_follow_their_setting(population, box):
    setting = Setting(0, 2, 5, "equal-frequency", "earliest", 20, "at random")
    trial = trials_of(setting, population, box, PROTOCOL, 0)[0]
    larger = trials_of(setting._replace(users=40), population, box, PROTOCOL, 0)[0]
    assert trial.evidence.training.shape == (20, 2, 10)
    assert not trial.deleted.any()
    assert trial.grid.shape == (5, 5)
    assert np.ptp(np.diff(trial.grid.latitudes)) > 0.01
    assert (trial.training[trial.owner, -1] < trial.test).all()
    assert set(trial.cohort.ids) < set(larger.cohort.ids)
    assert set(trial.cohort.ids) & set(population.others.ids)


def test_a_row_is_what_a_direct_run_gives(tables, plan, population, box):
    trials = trials_of(plan.sweeps["deletion"][-1], population, box, PROTOCOL, 0)
    ours, baseline = (
        accuracy_at([evaluate(method, trials[0], MODELS)], 5).value for method in ("ml", "visits")
    )
    found = rows(tables["risk"], sweep="deletion", deletion=0.9, k=5).set_index("method")
    assert found.loc["ml", ["accuracy", "gain"]].tolist() == pytest.approx([ours, ours - baseline])
    assert found["repeats"].tolist() == [1, 1, 2, 1]


def test_rows_have_unique_keys(tables):
    assert not tables["risk"].duplicated(["sweep", *Setting._fields, "method", "k"]).any()
    assert not tables["risk_steps"].duplicated(["sweep", "after", "method"]).any()


def test_the_words_follow_the_table(tables):
    risk = tables["risk"]
    deletion = rows(risk, sweep="deletion", k=5)
    first, last = 100 * rows(deletion, method="ml")["accuracy"]
    assert f"0% deleted to 90% deleted | {first:.0f}% to {last:.0f}% |" in ends_in_words(risk)
    best = rows(best_attack(risk), sweep="deletion")["accuracy"]
    assert best.tolist() == deletion.groupby("deletion")["accuracy"].max().tolist()


def test_a_step_is_the_difference_of_two_accuracies(tables):
    for sweep in "regular grid", "split":
        before, after = rows(tables["risk"], sweep=sweep, method="visits", k=5)["accuracy"]
        step = rows(tables["risk_steps"], sweep=sweep, method="visits").iloc[0]
        assert step["gain"] == pytest.approx(after - before)
        assert step["gain_low"] < step["gain"] < step["gain_high"]


def test_neither_chance_nor_the_oracle_is_the_best_attack(tables):
    renamed = tables["risk"].replace({"method": {"visits": "oracle", "pooled": "random"}})
    assert set(best_attack(renamed)["method"]) <= {"ml", "emtf-ffbs"}


@pytest.mark.parametrize("claim", claims.CLAIMS, ids=lambda claim: claim.id)
def test_each_rule_follows_its_intervals(tables, verdicts, claim):
    sides = ["holds", "inconclusive", "fails"]
    assert verdicts(claim, tables) == (sides[::-1] if claim.id == "old-traces-tell-less" else sides)
