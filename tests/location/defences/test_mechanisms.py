"""Each emission matrix against its own sampler, and planar Laplace against qif."""

import numpy as np
import pytest
import qif
from scipy import stats

from unmask.errors import UnmaskError
from unmask.experiments.defences.config import DefenceSweep
from unmask.experiments.localization.config import Localization
from unmask.geography import KM_PER_DEGREE, Box
from unmask.location.defences import laplace, merging, rounding
from unmask.location.defences.apply import defended_evidence, reported_points
from unmask.location.defences.change import Context
from unmask.location.defences.gaussian import gaussian_emission
from unmask.location.defences.settings import Defence
from unmask.location.grid import MISSING, Grid
from unmask.location.traces import Traces
from unmask.seeding import stream

DRAWS = 20_000


@pytest.fixture(params=["regular", "equal-frequency"])
def grid(request, box, trials):
    return Grid.cut(box, 5, request.param, trials[0].cohort.points)


def report(mechanism, points, grid, strength, rng):
    release = Traces(np.array([0, len(points)]), points)
    return mechanism.defend(
        release, strength, Context(rng, release.trace, grid)
    ).release.coordinates


def assert_sampler_matches(grid, emission, report):
    """Every entry lies within five standard errors of its share among the draws."""
    rng = stream(0, "monte carlo")
    for region, (row, column) in enumerate(np.ndindex(grid.shape)):
        corners = np.column_stack([grid.latitudes[row:][:2], grid.longitudes[column:][:2]])
        reports = grid.locate(report(rng.uniform(*corners, (DRAWS, 2)), rng))
        counts, expected = np.bincount(reports, minlength=grid.regions), DRAWS * emission[region]
        spread = np.sqrt(expected * (1 - emission[region]).clip(0))
        assert (abs(counts - expected) <= 5 * spread + 3).all()


@pytest.mark.parametrize(
    ("mechanism", "strength"),
    [(laplace, 0.02), (laplace, 0.3), (laplace, 5), (merging, 2), (merging, 3), (merging, 64)],
)
def test_emission_matches_the_sampler_from_every_cell(grid, mechanism, strength):
    emission = mechanism.emission(grid, strength)
    np.testing.assert_allclose(emission.sum(axis=1), 1, atol=1e-9)
    assert_sampler_matches(grid, emission, lambda p, rng: report(mechanism, p, grid, strength, rng))


@pytest.mark.parametrize("metres", [700, 15_000])
def test_the_emission_of_rounding_is_near_its_sampler(box, metres):
    grid, rng = Grid.regular(box, 5), stream(0)
    points = rng.uniform(box[:2], box[2:], (25 * DRAWS, 2))
    reports = grid.locate(report(rounding, points, grid, metres, rng))
    shares = np.histogram2d(grid.locate(points), reports, np.arange(26))[0] / DRAWS
    np.testing.assert_allclose(rounding.emission(grid, metres), shares, atol=0.05)


def test_gaussian_emission_matches_gaussian_noise(grid):
    emission = gaussian_emission(grid, np.array([4.0]), np.ones(1))
    sigma = 4 / np.array(grid.box.km_per_degree)
    assert_sampler_matches(grid, emission, lambda points, rng: rng.normal(points, sigma))


def test_the_monte_carlo_check_notices_an_epsilon_that_is_a_tenth_off(grid):
    with pytest.raises(AssertionError):
        assert_sampler_matches(
            grid, laplace.emission(grid, 0.33), lambda p, rng: report(laplace, p, grid, 0.3, rng)
        )


@pytest.mark.parametrize("epsilon", [0.4, 1.0])
def test_laplace_matches_qif(epsilon):
    # qif starts from the centres of cells: cut each 2 km cell in three, with a thin middle part.
    side, step = 4, 2.0
    km = np.r_[(step * (np.arange(side)[:, None] + [0, 0.4999, 0.5001])).ravel(), side * step]
    degrees = (km - km[-1] / 2) / KM_PER_DEGREE
    fine = laplace.emission(Grid(degrees, degrees), epsilon).reshape((side, 3) * 4)
    ours = fine[:, 1, :, 1].sum(axis=(3, 5)).reshape(side**2, side**2)
    theirs = qif.mechanism.geo_ind.planar_laplace_grid(side, side, step, epsilon)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_laplace_noise_is_round_on_the_globe_and_has_the_planar_radius():
    grid = Grid.regular(Box(59.9, 10, 60.1, 11), 2)
    start = np.tile([60.0, 10.5], (DRAWS, 1))
    north, east = np.radians(report(laplace, start, grid, 2, stream(0)) - start).T
    km = 6371 * np.hypot(north, east / 2)
    assert stats.kstest(km, lambda r: 1 - (1 + 2 * r) * np.exp(-2 * r)).pvalue > 0.001
    assert stats.kstest(np.arctan2(north, east / 2), "uniform", (-np.pi, 2 * np.pi)).pvalue > 0.001


def test_laplace_keeps_the_geo_indistinguishability_bound_between_neighbours(box):
    grid, epsilon = Grid.regular(box, 8), 0.2
    logs = np.log(laplace.emission(grid, epsilon)).reshape(8, 8, -1)
    height_km = (box.north - box.south) / 8 * KM_PER_DEGREE
    assert 0.9 < abs(np.diff(logs, axis=0)).max() / (epsilon * height_km) <= 1.001


def test_cuts_that_coincide_still_give_distributions():
    edges = np.array([0, 0.1, 0.1, 0.1, 0.3])
    emission = laplace.emission(Grid(edges, edges), 0.5)
    np.testing.assert_allclose(emission.sum(axis=1), 1, atol=1e-6)


def test_merging_gives_one_report_inside_each_block(box):
    grid = Grid.regular(box, 5)
    row, column = np.divmod(np.arange(25), 5)
    block = row // 2 * 3 + column // 2
    reports = merging.emission(grid, 2).argmax(axis=1)
    assert (block[reports] == block).all()
    assert len(set(reports)) == 9


def test_hiding_hides_its_share_and_moves_nothing(trials):
    points = trials[0].release_points
    reported = reported_points(trials[0], Defence(name="hide", strength=0.3))
    hidden = np.isnan(reported).all(axis=-1)
    assert hidden.mean() == pytest.approx(0.3, abs=0.03)
    assert (reported[~hidden] == points[~hidden]).all()


@pytest.mark.parametrize(("name", "strength"), [("hide", 0.5), ("merge", 2), ("laplace", 0.3)])
@pytest.mark.parametrize(("target", "other"), [("training", "release"), ("release", "training")])
def test_a_defence_changes_its_target_alone(trials, name, strength, target, other):
    defence, clean = Defence(name=name, strength=strength, target=target), trials[0].evidence
    aware, unaware = (defended_evidence(trials[0], defence, knows) for knows in (True, False))
    assert (getattr(aware, target) == getattr(unaware, target)).all()
    assert (getattr(aware, target) != getattr(clean, target)).any()
    assert (getattr(aware, other) == getattr(clean, other)).all()
    assert (aware.training[clean.training == MISSING] == MISSING).all()
    assert (getattr(aware, f"{target}_emission") is None) == (name == "hide")
    assert getattr(unaware, f"{target}_emission") is getattr(aware, f"{other}_emission") is None


@pytest.mark.parametrize(
    ("settings", "values", "message"),
    [
        (Defence, {"name": "blur", "strength": 1}, "choose from hide, merge, laplace"),
        (Defence, {"name": "hide", "strength": 1}, "from 0 to below 1, not 1"),
        (Defence, {"name": "merge", "strength": 2.5}, "whole number"),
        (Defence, {"name": "laplace", "strength": 0}, "epsilon per kilometre"),
        (Defence, {"name": "laplace", "strength": float("nan")}, "finite"),
        (Defence, {"name": "round"}, "needs a strength"),
        (Defence, {"name": "shuffle", "strength": 1}, "takes no strength"),
        (DefenceSweep, {"strengths": {"swap": [100]}}, "sets the pseudonyms"),
        (DefenceSweep, {"strengths": {"merge": [2, 0]}}, "whole number"),
        (DefenceSweep, {"attackers": {"best": 1}}, "no method is called"),
        (Localization, {"strengths": {"hide": 2}}, "below 1"),
    ],
)
def test_impossible_settings_are_named(settings, values, message):
    with pytest.raises(UnmaskError, match=message):
        settings.checked(values)
