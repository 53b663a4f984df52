"""The three studies on a small simulated city, from the trials to the figures."""

import numpy as np
import pandas as pd
import pytest

from unmask.errors import UnmaskError
from unmask.experiments.defences import figures
from unmask.experiments.defences.claims import CLAIMS
from unmask.experiments.defences.config import DefenceSweep
from unmask.experiments.defences.run import defence_table, localization_table
from unmask.experiments.defences.tables import SETTING, risks
from unmask.experiments.localization.config import Localization
from unmask.experiments.rotated_traces.alignment import align_to_density
from unmask.experiments.rotated_traces.config import Joined
from unmask.experiments.rotated_traces.run import joined_table, matching_epsilon
from unmask.location.fragments import cut_fragments
from unmask.location.settings import Models, Protocol
from unmask.location.study import fit_and_rank
from unmask.location.trials import draw_trials
from unmask.perturbation.matrices import random_rotations
from unmask.scoring.metrics import accuracy_at
from unmask.seeding import stream

MODELS = Models(cycles=1, sweeps=10)
SWEEP = DefenceSweep(
    strengths={"hide": [0.9], "merge": [8], "laplace": [0.2]},
    attackers={"visits": 2, "emtf-ffbs": 1},
)


@pytest.fixture(scope="module")
def fits(trials):
    return fit_and_rank(["ml", "tf", "gs", "emtf-ffbs", "visits"], trials[:2], MODELS)


@pytest.fixture(scope="module")
def split(checkins, trials):
    """Trials of half of the users, and the traces of the rest."""
    protocol = Protocol(users=30, repeats=2)
    population = cut_fragments(checkins, protocol)
    return draw_trials(population.cohort, trials[0].grid, protocol, 0), population.others


@pytest.fixture(scope="module")
def tables(trials, fits, split):
    return {
        "localization": localization_table(trials, fits.profiles, Localization(repeats=1)),
        "defences": defence_table(trials, fits.profiles, MODELS, SWEEP),
        "joined": joined_table(*split, MODELS, Joined(sigmas_km=[0.01, 3], k=3)),
    }


def test_each_row_has_its_own_key(tables):
    keys = {
        "localization": ["defence", "method", "k"],
        "defences": [*SETTING, "method", "aware", "measure"],
        "joined": ["knowledge", "sigma_km", "method"],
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
    pd.testing.assert_frame_equal(defence_table(trials, {}, MODELS, SWEEP), tables["defences"])


def test_the_risk_is_that_of_the_strongest_attacker(tables):
    named = tables["defences"].query("measure == 'reidentified'")
    risk = risks(tables["defences"]).set_index(SETTING)
    assert risk["value"].to_dict() == named.groupby(SETTING)["value"].max().to_dict()


def test_a_rotation_hides_users_until_it_is_undone(tables):
    rows = tables["joined"].query("sigma_km == 0.01").set_index("knowledge")
    assert (rows["distance_error_km"] < 0.02).all()
    assert rows["position_error_km"]["known points"] < 0.05
    assert rows["position_error_km"]["density map"] < 1 < rows["position_error_km"]["centre"]
    assert rows["value"]["known points"] == pytest.approx(rows["value"]["epsilon"], abs=0.01)
    assert rows["value"]["centre"] < rows["value"]["density map"] - 0.05


def test_without_other_users_the_density_attack_is_left_out(split):
    trials, others = split
    table = joined_table(trials, others.of(slice(0)), MODELS, Joined(sigmas_km=[1]))
    assert set(table["knowledge"]) == {"epsilon", "centre", "known points"}


def test_more_known_points_than_locations_are_refused(split):
    with pytest.raises(UnmaskError, match="Lower joined"):
        joined_table(*split, MODELS, Joined(known_points=10**6))


def test_matching_noises_have_the_same_mean_length():
    gaussian = np.linalg.norm(stream(0).normal(0, 3, (50_000, 2)), axis=1).mean()
    assert 2 / matching_epsilon(3) == pytest.approx(gaussian, rel=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_alignment_finds_any_rigid_motion_in_any_unit(seed):
    rng, scale = stream(seed), 10.0 ** (seed - 3)
    towns = np.array([[0, 0], [0, 0], [6, 0], [1, 3]])
    true, others = scale * rng.normal(towns[rng.integers(0, 4, (2, 1500))], 0.5)
    released = true @ random_rotations(1, 2, rng)[0] + rng.normal(0, 100, 2)
    assert abs(align_to_density(released, others, 0, rng) - true).max() < 0.25 * scale


def test_figures_draw_the_values_of_their_tables(tables):
    def drawn(figure):
        return {y for axes in figure.axes for line in axes.lines for y in line.get_ydata()}

    defences, risk = tables["defences"], risks(tables["defences"])
    assert set(tables["localization"]["hits"]) <= drawn(
        figures.localization(tables["localization"])
    )
    assert set(risk["value"]) <= drawn(figures.risk_against_utility(defences, "reidentified"))
    assert set(risk["located"]) <= drawn(figures.risk_against_utility(defences, "located"))
    named = defences.query("measure == 'reidentified'")
    assert set(named["value"]) <= drawn(figures.attackers_against_strength(defences))
    assert set(tables["joined"]["value"]) <= drawn(figures.joined(tables["joined"]))


FAVOURED = {
    "localization-own-profile": "method == 'visits'",
    "localization-emtf": "method == 'emtf-ffbs'",
    "defence-awareness": "aware",
    "defence-training-noise": "defence == 'none'",
    "defence-none-cheap": "defence != 'none'",
    "rotation-undone-by-known-points": "knowledge == 'known points'",
    "rotation-undone-by-density-map": "knowledge == 'density map'",
}


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
@pytest.mark.parametrize(("score", "verdict"), [(0.9, "holds"), (0.01, "fails")])
def test_each_claim_can_hold_and_fail(tables, claim, score, verdict):
    table = tables[claim.tables[0]]
    values = np.where(table.eval(FAVOURED[claim.id]), score, 0.5)
    table = table.assign(hits=values, value=values, low=values - 0.005, high=values + 0.005)
    assert claim.rule(table).verdict == verdict


def test_the_oracle_is_not_reported_as_the_strongest_attacker(tables):
    table = tables["defences"]
    named = table[(table["method"] == "visits") & (table["measure"] == "reidentified")]
    oracle = named.assign(method="oracle", value=1.0)
    pd.testing.assert_frame_equal(
        risks(pd.concat([table, oracle], ignore_index=True)), risks(table)
    )
    assert (risks(oracle)["method"] == "oracle").all()
