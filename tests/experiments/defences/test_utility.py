"""The costs of defences, against closed forms."""

import numpy as np
import pytest

from unmask.experiments.defences import utility
from unmask.geography import KM_PER_DEGREE, Box
from unmask.location.defences import merging
from unmask.location.defences.apply import reported_points
from unmask.location.defences.settings import Defence
from unmask.location.grid import MISSING, Grid

GRID = Grid.regular(Box(-1, -1, 1, 1), 2)


def test_planar_laplace_displaces_by_two_over_epsilon(trials):
    true, grid = trials[0].release_points, trials[0].grid
    reported = reported_points(trials[0], Defence(name="laplace", strength=0.5))
    assert utility.mean_displacement(true, reported, grid) == pytest.approx(4, rel=0.04)


def test_hidden_locations_are_filled_in_and_deleted_ones_do_not_count():
    nan = np.nan
    true = np.array([[0.1, 0.2, 0.4, 0.8], [0.7, nan, nan, nan]])[..., None] * [1, 0]
    shown = np.array([[nan, 0.2, nan, 0.8], [nan, nan, nan, nan]])[..., None] * [1, 0]
    expected = np.mean([0.1, 0, 0.2, 0, 0.7 - 0.5]) * KM_PER_DEGREE
    assert utility.mean_displacement(true, shown, GRID) == pytest.approx(expected)
    expected = np.mean([0.1, 0.2, 0.4, 0.8, 0.7]) * KM_PER_DEGREE
    assert utility.mean_displacement(true, nan * shown, GRID) == pytest.approx(expected)


def test_density_error_is_the_total_variation_distance():
    true = np.array([0, 0, 0, 1])
    assert utility.density_error(true, true[::-1], GRID, None) == 0
    assert utility.density_error(true, np.array([0, MISSING, MISSING, 1]), GRID, None) == 0.25
    assert utility.density_error(true, np.full(4, MISSING), GRID, None) == 1
    # One merged block is read as an even spread over its four cells.
    merged = merging.emission(GRID, 2)
    assert utility.density_error(true, np.full(4, 3), GRID, merged) == pytest.approx(0.5)
