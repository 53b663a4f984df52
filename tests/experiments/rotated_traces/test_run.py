"""Rotated traces in a small simulated city, from the trials to the claims."""

import numpy as np
import pytest

from unmask.errors import UnmaskError
from unmask.experiments.rotated_traces import figures
from unmask.experiments.rotated_traces.alignment import align_to_density
from unmask.experiments.rotated_traces.claims import CLAIMS
from unmask.experiments.rotated_traces.config import RotatedTraces
from unmask.experiments.rotated_traces.run import distance_error, matching_epsilon, rotation_table
from unmask.location.fragments import cut_fragments
from unmask.location.settings import Models, Protocol
from unmask.location.trials import draw_trials
from unmask.perturbation.matrices import random_rotations
from unmask.seeding import stream

MODELS = Models()


@pytest.fixture(scope="module")
def split(checkins, trials):
    """Trials of half of the users, and the traces of the rest."""
    protocol = Protocol(users=30, repeats=2)
    population = cut_fragments(checkins, protocol)
    return draw_trials(population.cohort, trials[0].grid, protocol, 0), population.others


@pytest.fixture(scope="module")
def table(split):
    return rotation_table(*split, MODELS, RotatedTraces(sigmas_km=[0.01, 3], k=3))


def test_a_rotation_hides_users_until_it_is_undone(table):
    rows = table.query("sigma_km == 0.01").set_index("knowledge")
    assert (rows["distance_error_km"] < 0.02).all()
    assert rows["position_error_km"]["known points"] < 0.05
    assert rows["position_error_km"]["density map"] < 1 < rows["position_error_km"]["centre"]
    assert rows["value"]["known points"] == pytest.approx(rows["value"]["epsilon"], abs=0.01)
    assert rows["value"]["centre"] < rows["value"]["density map"] - 0.05


def test_without_other_users_the_density_attack_is_left_out(split):
    trials, others = split
    table = rotation_table(trials, others.of(slice(0)), MODELS, RotatedTraces(sigmas_km=[1]))
    assert set(table["knowledge"]) == {"epsilon", "centre", "known points"}


def test_more_known_points_than_locations_are_refused(split):
    with pytest.raises(UnmaskError, match="Lower joined"):
        rotation_table(*split, MODELS, RotatedTraces(known_points=10**6))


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


def test_distance_error_ignores_rigid_motions_and_sees_a_stretch():
    km = np.arange(5)[:, None, None] * np.array([[[3.0, 4.0]]])
    assert distance_error(km, km[..., ::-1] * [1, -1] + 100) == pytest.approx(0)
    assert distance_error(km, 2 * km) == pytest.approx(5)


def test_gains_are_differences_from_the_noise_alone(table):
    assert not table.duplicated(["knowledge", "sigma_km", "method"]).any()
    alone = table.query("knowledge == 'epsilon'").set_index("sigma_km")["value"]
    np.testing.assert_allclose(
        table["gain"], table["value"] - table["sigma_km"].map(alone), atol=1e-9
    )


def test_the_figure_draws_the_table(table):
    lines = figures.rotated_traces(table).axes[0].lines
    assert set(table["value"]) <= {y for line in lines for y in line.get_ydata()}


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
@pytest.mark.parametrize(
    ("gain", "verdict"), [(0, "holds"), (-0.05, "inconclusive"), (-1, "fails")]
)
def test_each_claim_is_judged_by_its_interval(table, claim, gain, verdict):
    assert claim.rule(table.assign(gain_low=gain - 0.01, gain_high=gain + 0.01)).verdict == verdict
