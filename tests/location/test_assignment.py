"""The assignment step and `oracle`, against dense references."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.special import log_softmax, softmax

from unmask.errors import UnmaskError
from unmask.location import assignment
from unmask.location.assignment import assign, sinkhorn_offsets
from unmask.location.profiles import oracle
from unmask.location.settings import Models
from unmask.location.study import fit_method
from unmask.scoring.attack import Attack
from unmask.seeding import stream


@dataclass
class Given(Attack):
    matrix: np.ndarray

    def scores(self, traces, users):
        return self.matrix[traces, users]


def assigned(matrix, quotas):
    traces = np.arange(len(matrix))
    return assign(Given(matrix), traces[:, None], quotas).scores(traces, slice(0, len(quotas)))


def dense_sinkhorn(scores):
    """(groups, users), in logs: users and then groups sum to 1."""
    for _ in range(30):
        scores = log_softmax(log_softmax(scores, axis=0), axis=1)
    return scores


def test_each_user_expects_their_quota():
    quotas = np.array([1.0, 2, 7, 20])
    scores = assigned(stream(0).normal(size=(30, 4)) + np.array([9, 0, -9, 3]), quotas)
    np.testing.assert_allclose(softmax(scores, axis=1).sum(axis=0), quotas, rtol=1e-8)


def test_samples_and_blocks_come_close_to_the_quotas(monkeypatch):
    monkeypatch.setattr(assignment, "SAMPLED_TRACES", 1000)
    monkeypatch.setattr(assignment, "USERS_AT_ONCE", 64)
    rng = stream(0)
    quotas = rng.permutation(np.repeat([5.0, 15], 100))
    scores = assigned(rng.normal(size=(2000, 200)) + rng.normal(0, 5, 200), quotas)
    np.testing.assert_allclose(softmax(scores, axis=1).sum(axis=0), quotas, rtol=0.15)


def test_the_step_finds_the_best_matching_that_greed_misses():
    scores = np.array([[9.0, 7, 0], [9, 0, 0], [9, 7, 6]])
    best = linear_sum_assignment(scores, maximize=True)[1]
    assert scores.argmax(axis=1).tolist() != best.tolist()
    assert assigned(scores, np.ones(3)).argmax(axis=1).tolist() == best.tolist()


@pytest.mark.parametrize("spread", [1, 50, 2000])
def test_sinkhorn_matches_the_log_domain_even_where_exponentials_underflow(spread):
    scores = stream(spread).normal(0, spread, (12, 12))
    balanced = scores + sinkhorn_offsets(scores.T.copy())
    np.testing.assert_allclose(log_softmax(balanced, axis=1), dense_sinkhorn(scores), atol=1e-7)


@pytest.mark.parametrize("noisy", [False, True])
def test_oracle_follows_its_definition(trials, noisy):
    trial, users, regions = trials[0], trials[0].cohort.users, 64
    emission = stream(0).dirichlet(np.full(regions, 0.1), regions) if noisy else None
    evidence = replace(trial.evidence, training_emission=emission)
    visits = np.zeros((users, regions))
    np.add.at(visits, (trial.owner[:, None], evidence.release), 1)
    known = np.array([np.bincount(row[row >= 0], minlength=regions) for row in evidence.training])
    population = (visits.sum(axis=0) + 0.2) / (visits.sum() + 0.2 * regions)
    row, column = np.divmod(np.arange(regions), 8)
    kernel = np.exp(-np.hypot(row[:, None] - row, column[:, None] - column)) * population
    q = visits + visits @ (kernel / kernel.sum(axis=1, keepdims=True)) / 5 + 3 * population
    q = q / q.sum(axis=1, keepdims=True) @ (emission if noisy else np.eye(regions))

    attack = fit_method("oracle", trial, Models(), evidence)
    scores = attack.scores(np.arange(len(trial.test)), slice(0, users))
    expected = dense_sinkhorn(np.log(q) @ known.T)[trial.owner]
    np.testing.assert_allclose(log_softmax(scores, axis=1), expected, atol=1e-9)


def test_oracle_refuses_too_many_users_and_missing_groups(trials, monkeypatch):
    with pytest.raises(UnmaskError, match="told the groups"):
        oracle.fit(trials[0].evidence, Models(), stream(0))
    monkeypatch.setattr(oracle, "MAX_USERS", 59)
    with pytest.raises(UnmaskError, match="at most 59 users, and there are 60"):
        fit_method("oracle", trials[0], Models())
