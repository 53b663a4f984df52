"""Each profile method against its definition, and the attack against dense scoring."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import gammaln

from benchmarks import dense
from unmask.location.attacks import BayesianAttack, Profiles
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING, Grid
from unmask.location.profiles import emtf, gs, ml, visits
from unmask.location.settings import Models
from unmask.location.study import evaluate, fit_and_rank, fit_method
from unmask.scoring.metrics import accuracy_at

QUICK = Models(sweeps=20, cycles=2, gibbs_sweeps=10)
LEARNERS = ["random", "ml", "tf", "gs", "emtf-viterbi", "emtf-ffbs", "emtf-exact", "visits"]
_ = MISSING


def evidence_of(box, training, side=2, emission=None):
    return Evidence(Grid.regular(box, side), np.array(training), np.zeros((1, 2), int), emission)


def matrix_of(profiles, user):
    return np.matmul(*profiles.factors(user))


def test_ml_normalises_observed_rows_and_leaves_the_rest_uniform(box):
    profiles = ml.fit(
        evidence_of(box, [[[0, 1, _, 0, 2, 0, 1]], [[3, _, 3, _, _, _, _]]]), QUICK, None
    )
    expected = [[0, 2 / 3, 1 / 3, 0], [1 / 4] * 4, [1, 0, 0, 0], [1 / 4] * 4]
    np.testing.assert_allclose(matrix_of(profiles, 0), expected, atol=1e-15)
    np.testing.assert_allclose(matrix_of(profiles, 1), 1 / 4)


@pytest.mark.parametrize("noisy", [False, True])
def test_gs_approaches_the_enumerated_posterior_mean(box, noisy):
    # The source's prior mixes too slowly to converge in a test.
    reports = np.array([[0, _, 0], [_, 1, _]])
    emission = 0.6 * np.eye(4) + 0.1 if noisy else None
    evidence = evidence_of(box, [reports], emission=emission)
    mean, total = np.zeros((4, 4)), 0
    for path in np.array(list(itertools.product(range(4), repeat=6))).reshape(-1, 2, 3):
        counts = np.full((4, 4), 1 / 4)
        np.add.at(counts, (path[:, :-1], path[:, 1:]), 1)
        weight = np.exp(gammaln(counts).sum() - gammaln(counts.sum(axis=1)).sum())
        weight *= evidence.training_likelihood()[reports, path].prod()
        mean += weight * counts / counts.sum(axis=1, keepdims=True)
        total += weight
    profiles = gs.fit(
        evidence, Models(gibbs_sweeps=60_000, gibbs_prior=1), np.random.default_rng(0)
    )
    np.testing.assert_allclose(matrix_of(profiles, 0), mean / total, atol=0.006)


def test_visits_follows_its_definition(box):
    profiles = visits.fit(evidence_of(box, [[[0, 0, _]], [[_, 3, _]]]), QUICK, None)
    population = np.array([2.2, 0.2, 0.2, 1.2]) / 3.8
    near = np.exp(-np.array([0, 1, 1, 2**0.5])) * population
    expected = np.array([1, 0, 0, 0]) + near / near.sum() + 3 * population
    np.testing.assert_allclose(profiles.initial(slice(0, 1))[0], expected / 5)


@pytest.mark.parametrize("method", LEARNERS)
def test_scores_match_the_dense_log_likelihood(trials, method):
    evidence = trials[0].evidence
    profiles = fit_method(method, trials[0], QUICK)
    matrices = np.array([matrix_of(profiles, user) for user in range(evidence.users)])
    np.testing.assert_allclose(matrices.sum(axis=2), 1)
    traces = np.arange(3, 200)
    ours = BayesianAttack(profiles, evidence).scores(traces, slice(5, 40))
    np.testing.assert_allclose(ours, dense.scores(matrices[5:40], evidence.release[traces]), 1e-9)


def test_a_method_needs_only_factors(trials):
    fitted = fit_method("emtf-ffbs", trials[0], QUICK)
    plain = type("Plain", (Profiles,), {"factors": lambda self, user: fitted.factors(user)})()
    ours, theirs = (
        BayesianAttack(p, trials[0].evidence).scores(np.arange(50), slice(2, 9))
        for p in (plain, fitted)
    )
    np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize("method", LEARNERS)
def test_with_every_location_deleted_a_method_knows_nothing(trials, method):
    blank = [replace(trial, deleted=np.ones_like(trial.deleted)) for trial in trials]
    mean = accuracy_at([evaluate(method, trial, QUICK) for trial in blank], None)
    assert mean.value == pytest.approx(0.5, abs=0.06)


def test_emtf_beats_chance_on_the_simulated_city(trials):
    for method in ("emtf-viterbi", "emtf-ffbs", "emtf-exact"):
        mean = accuracy_at([evaluate(method, trial, QUICK) for trial in trials], None)
        assert mean.low > 61 / 120  # chance, with 60 users


def test_threads_change_no_rank(trials):
    one, three = (fit_and_rank(LEARNERS, trials[:2], QUICK, threads).ranks for threads in (1, 3))
    for method in LEARNERS:
        for a, b in zip(one[method], three[method], strict=True):
            assert (a.above == b.above).all() and (a.tied == b.tied).all()


@pytest.mark.parametrize("fit", [emtf.fit_viterbi, emtf.fit_ffbs, emtf.fit_exact, gs.fit])
def test_no_fit_holds_users_by_regions_by_regions(box, fit):
    rng = np.random.default_rng(0)
    training = np.where(
        rng.random((1500, 1, 10)) < 0.8, MISSING, rng.integers(0, 400, (1500, 1, 10))
    )
    models = Models(sweeps=1, cycles=1, gibbs_sweeps=2)
    fit(evidence_of(box, training[:9], 20), models, rng)
    tracemalloc.start()
    fit(evidence_of(box, training, 20), models, rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1500 * 400 * 400 * 8 / 10
