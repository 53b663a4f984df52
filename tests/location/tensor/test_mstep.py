"""The M-step against coordinate descent on dense rows."""

import numpy as np
import pytest

from benchmarks import dense
from unmask.location.settings import Models
from unmask.location.tensor.factors import FLOOR, Factors
from unmask.location.tensor.mstep import maximise
from unmask.location.tensor.statistics import tally

# Users, samples, regions visited, regions, rank. The second fills every row.
SHAPES = [(12, 3, 9, 14, 16), (5, 60, 4, 4, 3), (30, 1, 40, 50, 21)]


def problem(seed, users, samples, visited, regions, rank):
    rng = np.random.default_rng(seed)
    paths = rng.integers(-1, visited, (users, samples, 2, 6))
    start = Factors(*(0.2 * f for f in Factors.random(rank, users, regions, rng)))
    return start, tally(paths, regions), dense.count_rows(paths, regions)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_sweeps_match_the_dense_reference(seed, shape):
    factors, statistics, rows = problem(seed, *shape)
    # A reviving component magnifies terms of 1e-16 by 1 / penalty in each step, so both restart
    # from one point often.
    models = Models(sweeps=3, penalty=0.1)
    for _ in range(10):
        reference = dense.maximise(factors, rows, models)
        factors = maximise(factors, statistics, models)
        np.testing.assert_allclose(np.hstack(factors), np.hstack(reference), atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_the_objective_never_rises(seed, shape):
    factors, statistics, rows = problem(seed, *shape)
    objectives = []
    for sweeps in [1, 3, 8] * 5:
        objectives.append(dense.objective(factors, rows, 0.001))
        factors = maximise(factors, statistics, Models(sweeps=sweeps))
    assert np.diff(objectives).max() < 1e-9
    assert objectives[-1] < objectives[1] < objectives[0]


def test_it_ends_at_a_minimum_of_the_squared_error():
    start, statistics, rows = problem(0, 4, 5, 4, 4, 2)
    fitted = maximise(start, statistics, Models(sweeps=1000, tolerance=0, penalty=0.05))
    best = dense.objective(fitted, rows, 0.05)
    rng = np.random.default_rng(0)
    for _ in range(200):
        moved = Factors(*((f + rng.normal(0, 1e-4, f.shape)).clip(FLOOR) for f in fitted))
        assert dense.objective(moved, rows, 0.05) > best


def test_it_stops_where_the_reference_does():
    start, statistics, rows = problem(0, 4, 5, 4, 6, 2)
    models = Models(sweeps=2000, tolerance=0.01)
    stopped = maximise(start, statistics, models)
    np.testing.assert_allclose(
        stopped.origin, dense.maximise(start, rows, models).origin, atol=1e-8
    )
    assert not np.allclose(
        stopped.origin, maximise(start, statistics, models.but(tolerance=0)).origin
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_statistics_are_the_marginals_of_the_counted_rows(shape):
    _, statistics, rows = problem(0, *shape)
    users, regions = statistics.weights.shape
    weights, counts = np.zeros((users, regions)), np.zeros((users, regions, regions))
    weights[rows.user, rows.origin], counts[rows.user, rows.origin] = rows.weight, rows.counts
    expected = weights, counts.sum(axis=2), counts.sum(axis=1), counts.sum(axis=0)
    for ours, truth in zip(statistics, expected, strict=True):
        np.testing.assert_allclose(ours.toarray(), truth)
