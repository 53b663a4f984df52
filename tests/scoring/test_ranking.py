"""Ranks, accuracy curves and their intervals."""

import itertools

import numpy as np
import pytest
from scipy import sparse

from unmask.errors import UnmaskError
from unmask.location.row_sums import add_row_sums
from unmask.location.settings import Models
from unmask.location.study import evaluate
from unmask.scoring import ranking
from unmask.scoring.attack import Attack
from unmask.scoring.metrics import accuracy_at, accuracy_curve, estimate_mean, paired_gain
from unmask.scoring.ranking import NOBODY, Ranks, rank_owners


class Table(Attack):
    by_trace = False

    def __init__(self, table):
        self.table = table

    def scores(self, traces, users):
        return self.table[traces, users]


def test_equal_scores_give_exactly_k_over_n(trials):
    curve = accuracy_curve([evaluate("random", trial, Models()) for trial in trials])
    chance = (curve["k"] / trials[0].cohort.users).round(12)
    for column in ("accuracy", "low", "high"):
        assert (curve[column] == chance).all()


@pytest.mark.parametrize("by_trace", [False, True])
@pytest.mark.parametrize("block", [1, 30, 10_000])
@pytest.mark.parametrize("seed", range(3))
def test_ties_count_as_the_mean_over_every_order(seed, block, by_trace, monkeypatch):
    monkeypatch.setattr(Table, "by_trace", by_trace)
    monkeypatch.setattr(ranking, "BLOCK_SCORES", block)
    rng = np.random.default_rng(seed)
    scores, owner = rng.integers(0, 3, (12, 5)).astype(float), rng.permutation(12) % 5
    places = [
        (np.argsort(-scores - np.array(order) / 10, axis=1) == owner[:, None]).argmax(axis=1)
        for order in itertools.permutations(range(5))
    ]
    expected = [np.mean(np.array(places) < k) for k in range(1, 6)]
    ranks = rank_owners(Table(scores + rng.normal(0, 1e-13, scores.shape)), owner, 5)
    np.testing.assert_allclose(accuracy_curve([ranks])["accuracy"], expected)
    assert accuracy_at([ranks], None).value == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("block", [7, 10_000])
def test_traces_of_nobody_change_no_accuracy(block, monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK_SCORES", block)
    rng = np.random.default_rng(0)
    scores, owner = rng.normal(size=(60, 8)), rng.permutation(60) % 12
    owner[owner >= 8] = NOBODY
    # An owner of -1 must not be read as the last user.
    scores[:, -1] += 1
    owned = owner != NOBODY
    mixed, alone = (rank_owners(Table(scores[rows]), owner[rows], 8) for rows in (..., owned))
    assert not mixed.hits(8)[~owned].any()
    assert not mixed.mean_hits()[~owned].any()
    assert accuracy_at([mixed], 1).value == np.mean((scores.argmax(axis=1) == owner)[owned])
    for k in (1, 3, None):
        assert accuracy_at([mixed], k) == accuracy_at([alone], k)
    assert accuracy_curve([mixed]).equals(accuracy_curve([alone]))


def test_one_owned_trace_has_an_interval_and_none_is_refused():
    above, tied = np.array([0, 50]), np.ones(2, int)
    one, none = (Ranks(50, np.array([owner, NOBODY]), above, tied) for owner in (31, NOBODY))
    assert accuracy_at([one, none], 1) == (1, 1, 1)
    assert (accuracy_curve([one, none])[["accuracy", "low", "high"]] == 1).all(axis=None)
    for measure in (accuracy_curve, lambda repeats: accuracy_at(repeats, 1)):
        with pytest.raises(UnmaskError, match="nothing to score"):
            measure([none])


def test_the_curve_and_a_single_k_share_their_interval(trials):
    repeats = [evaluate("visits", trial, Models()) for trial in trials]
    row = accuracy_curve(repeats).set_index("k").loc[7]
    np.testing.assert_allclose(accuracy_at(repeats, 7), row[["accuracy", "low", "high"]])
    assert paired_gain(repeats, repeats, 7) == (0, 0, 0)


@pytest.mark.parametrize("varies", ["users", "repeats"])
def test_intervals_have_the_width_of_the_source_of_variation(varies):
    rng = np.random.default_rng(0)
    owner = np.repeat(np.arange(100), 9)
    effects = rng.normal(size=100)
    values = [effects[owner] if varies == "users" else np.full(900, e) for e in effects]
    estimate = estimate_mean(values, [owner] * 100)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * effects.std() / 10, rel=0.1)


@pytest.mark.parametrize("shape", [(7, 3, 1), (30, 2000, 150)])
def test_row_sums_are_a_matrix_product(shape):
    rng = np.random.default_rng(0)
    weights = sparse.random_array(shape[:2], density=0.3, rng=rng, format="csr")
    table, out = rng.normal(size=shape[1:]), np.ones(shape[::2])
    add_row_sums(weights, table, out)
    np.testing.assert_allclose(out, 1 + weights.toarray() @ table)
