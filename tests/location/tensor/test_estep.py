"""The E-steps against enumeration of every path, and against hmmlearn."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from scipy.stats import chisquare

from benchmarks import dense
from unmask.location.grid import MISSING
from unmask.location.profiles.emtf import fit_exact
from unmask.location.settings import Models
from unmask.location.tensor import estep
from unmask.location.tensor.classes import Classes
from unmask.location.tensor.factors import FLOOR, Factors
from unmask.location.tensor.mstep import maximise
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import tally

NOISE = pytest.mark.parametrize("noisy", [False, True])


def problem(seed, noisy, users=4, regions=4, traces=1, length=6, rank=3):
    """Peaked random chains. User 0 gets the average matrix, and user 1 reports nothing."""
    rng = np.random.default_rng(seed)
    factors = Factors(*(f**4 + FLOOR for f in Factors.random(rank, users, regions, rng)))
    profiles = TensorProfiles(factors, np.arange(users) > 0)
    training = rng.integers(0, regions, (users, traces, length))
    training[rng.random(training.shape) < 0.6] = MISSING
    training[1] = MISSING
    emission = rng.dirichlet(np.ones(regions), regions) if noisy else np.eye(regions)
    likelihood = np.vstack([emission.T, np.ones(regions)])
    return profiles, training, likelihood, dense.tensor(factors, profiles.observed)


def enumerate_paths(matrix, reports, likelihood):
    paths = np.array(list(itertools.product(range(len(matrix)), repeat=len(reports))))
    joint = dense.stationary(matrix)[paths[:, 0]] * matrix[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    joint *= likelihood[reports, paths].prod(axis=1)
    return paths, joint / joint.sum()


@pytest.mark.parametrize("seed", range(3))
def test_profiles_are_the_dense_matrices(seed):
    profiles, _, _, matrices = problem(seed, False, users=70, regions=9)
    for user in (0, 1, 69):
        np.testing.assert_allclose(np.matmul(*profiles.factors(user)), matrices[user], rtol=1e-12)
    initial = [dense.stationary(matrix) for matrix in matrices]
    np.testing.assert_allclose(profiles.initial(slice(0, 70)), initial, rtol=1e-11)


@NOISE
@pytest.mark.parametrize("seed", range(10))
def test_viterbi_finds_the_best_of_all_paths(seed, noisy):
    profiles, training, likelihood, matrices = problem(seed, noisy)
    found = estep.viterbi(profiles, training, likelihood)[:, 0, 0]
    for matrix, (reports,), path in zip(matrices, training, found, strict=True):
        paths, posterior = enumerate_paths(matrix, reports, likelihood)
        assert posterior[(paths == path).all(axis=1)] == pytest.approx(posterior.max(), rel=1e-8)


@NOISE
@pytest.mark.parametrize("seed", range(3))
def test_viterbi_matches_hmmlearn_on_long_traces_with_unfitted_regions(seed, noisy):
    profiles, training, likelihood, _ = problem(seed, noisy, 12, 40, traces=2, length=100)
    factors = profiles.parameters.of_regions(np.arange(25)).among(np.arange(5, 30), 40)
    training[training > 32] = MISSING
    profiles = TensorProfiles(factors, profiles.observed)
    matrices = dense.tensor(factors, profiles.observed)

    def log_chance(paths):
        reports = np.log(likelihood[training, paths[:, 0]]).sum(axis=2)
        return reports + list(map(dense.log_likelihoods, matrices, paths[:, 0], strict=False))

    ours = log_chance(estep.viterbi(profiles, training, likelihood))
    np.testing.assert_allclose(
        ours, log_chance(dense.viterbi(matrices, training, likelihood)), 1e-8
    )


@NOISE
@pytest.mark.parametrize("seed", range(2))
def test_ffbs_draws_paths_from_the_posterior(seed, noisy):
    profiles, training, likelihood, matrices = problem(seed, noisy, length=4)
    samples = 40_000
    drawn = estep.ffbs(profiles, training, likelihood, samples, np.random.default_rng(seed))
    for matrix, (reports,), own in zip(matrices, training, drawn[:, :, 0], strict=True):
        _, posterior = enumerate_paths(matrix, reports, likelihood)
        seen = np.bincount(np.ravel_multi_index(own.T, (4,) * 4), minlength=len(posterior))
        assert not seen[posterior == 0].any()
        bins = np.where(posterior * samples < 10, posterior.argmax(), np.arange(len(posterior)))
        observed, expected = np.bincount(bins, seen), np.bincount(bins, posterior * samples)
        assert chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-4


@NOISE
@pytest.mark.parametrize("seed", range(5))
def test_exact_statistics_match_enumeration(seed, noisy):
    profiles, training, likelihood, matrices = problem(seed, noisy, traces=2)
    avoided, counts = np.ones((4, 4)), np.zeros((4, 4, 4))
    for user, trace in itertools.product(range(4), range(2)):
        paths, posterior = enumerate_paths(matrices[user], training[user, trace], likelihood)
        avoided[user] *= [posterior[(paths[:, :-1] != i).all(axis=1)].sum() for i in range(4)]
        np.add.at(counts[user], (paths[:, :-1], paths[:, 1:]), posterior[:, None])
    expected = 1 - avoided, counts.sum(axis=2), counts.sum(axis=1), counts.sum(axis=0)
    for ours, truth in zip(estep.exact(profiles, training, likelihood), expected, strict=True):
        np.testing.assert_allclose(ours.toarray(), truth, atol=1e-12)


def test_forward_backward_matches_hmmlearn():
    profiles, training, likelihood, matrices = problem(0, True, regions=30, length=100)
    statistics = estep.exact(profiles, training, likelihood)
    for user, matrix in enumerate(matrices):
        # MISSING is one more symbol, equally likely in every region.
        model = CategoricalHMM(30, n_features=31)
        model.startprob_, model.transmat_ = dense.stationary(matrix), matrix
        model.emissionprob_ = likelihood.T / 2
        posterior = model.predict_proba(training[user].T % 31)
        np.testing.assert_allclose(
            statistics.departures[user].toarray(), posterior[:-1].sum(axis=0)
        )
        np.testing.assert_allclose(statistics.arrivals[user].toarray(), posterior[1:].sum(axis=0))


@NOISE
def test_ffbs_approaches_the_exact_step_on_many_regions(noisy):
    profiles, training, likelihood, _ = problem(1, noisy, regions=100, traces=2)
    exact = estep.exact(profiles, training, likelihood)
    sampled = tally(
        estep.ffbs(profiles, training, likelihood, 10_000, np.random.default_rng(0)), 100
    )
    for estimate, truth in zip(sampled, exact, strict=True):
        variance = (truth.toarray() + 0.002) / 10_000
        assert (abs((estimate - truth).toarray()) < 7 * np.sqrt(variance)).all()


@pytest.mark.parametrize("seed", range(3))
def test_merging_alike_regions_changes_neither_step(seed):
    profiles, training, likelihood, _ = problem(seed, False, users=9, regions=12, traces=2)
    classes = Classes.of(np.isin(np.arange(12), [0, 1, 2, 3, 4, 9]))
    training[~np.isin(training, [0, 1, 2, 3, 9])] = MISSING
    factors = profiles.parameters.of_regions(classes.representatives[classes.label])
    whole = TensorProfiles(factors, profiles.observed)
    merged = whole.merged(classes)

    expected, found = (estep.exact(each, training, likelihood) for each in (whole, merged))
    members = np.eye(len(classes.representatives))[classes.label]
    sums = [matrix @ members for matrix in expected]
    sums[-1] = members.T @ sums[-1]
    for ours, truth in zip(found, sums, strict=True):
        np.testing.assert_allclose(ours.toarray(), truth, atol=1e-12)

    for models in Models(sweeps=3), Models(sweeps=500, tolerance=0.05, penalty=0.1):
        fitted = maximise(merged.parameters, found, models, merged.sizes).of_regions(classes.label)
        reference = maximise(factors, expected, models)
        np.testing.assert_allclose(np.hstack(fitted), np.hstack(reference), atol=1e-6)


@NOISE
def test_an_exact_fit_is_that_of_the_steps_on_all_regions(trials, noisy):
    evidence, models = trials[0].evidence, Models(cycles=2, sweeps=3)
    regions = evidence.grid.regions
    if noisy:
        # No report comes from its own region, so `tf` fits regions that no trace was in.
        evidence = replace(evidence, training_emission=np.roll(np.eye(regions), 1, axis=1))
    given = evidence.training, evidence.training_likelihood()
    stages = fit_exact(evidence, models, np.random.default_rng(0)).history()
    assert len(estep.alike(stages[0], *given).representatives) < regions
    for before, after in itertools.pairwise(stages):
        expected = maximise(before.parameters, estep.exact(before, *given), models)
        np.testing.assert_allclose(np.hstack(after.parameters), np.hstack(expected), atol=1e-6)
