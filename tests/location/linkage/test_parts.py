"""Each part against enumeration, a dense reference or another library."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from unmask.location.linkage import choice, to_traces, worst_case
from unmask.location.linkage.baselines import overlap
from unmask.location.linkage.cells import METRES_PER_DEGREE, cells, centres
from unmask.location.linkage.index import Product
from unmask.location.linkage.nearness import add_logs, ratios
from unmask.location.linkage.outcomes import Outcomes, estimate_share
from unmask.location.linkage.population import locate
from unmask.location.linkage.sites import SCALES
from unmask.location.traces import Traces


def random_traces(rng, count, places):
    lengths = rng.integers(1, 8, count)
    return Traces(np.r_[0, lengths.cumsum()], places=rng.integers(places, size=lengths.sum()))


@pytest.mark.parametrize("points", [1, 2])
@pytest.mark.parametrize("seed", range(5))
def test_the_worst_case_is_that_of_enumeration(points, seed):
    traces = random_traces(np.random.default_rng(seed), 40, 3 + 4 * seed)
    lists = np.split(traces.places, traces.offsets[1:-1])
    bags = [Counter(own) for own in lists]
    expected = [
        max(
            1 / sum(Counter(known) <= bag for bag in bags)
            for known in combinations(own, min(points, len(own)))
        )
        for own in lists
    ]
    np.testing.assert_allclose(worst_case(traces, points), expected)


def test_a_person_with_very_many_places_is_quick():
    places = np.tile(np.arange(30_000), 2)
    assert (worst_case(Traces(np.array([0, 30_000, 60_000]), places=places), 2) == 0.5).all()


@pytest.mark.parametrize(("above", "tied", "right"), [(0, 5, 2), (2, 4, 1), (1, 3, 3), (0, 4, 0)])
def test_ties_count_by_their_expectation(above, tied, right):
    outcomes = Outcomes(*np.array([[above], [tied], [right]]))
    for k in range(1, 8):
        orders = permutations(range(tied))
        expected = np.mean([any(c < right for c in o[: max(k - above, 0)]) for o in orders])
        assert outcomes.hits(k)[0] == pytest.approx(expected)


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_the_interval_is_clopper_pearson_s_and_copies_do_not_narrow_it(hits):
    values, people = 1.0 * (np.arange(40) < hits), np.arange(40)
    expected = pytest.approx((hits / 40, *stats.binomtest(hits, 40).proportion_ci()))
    assert estimate_share(values, people) == expected
    assert estimate_share(values.repeat(9), people.repeat(9)) == expected


@pytest.mark.parametrize("density", [0.05, 0.5])
def test_searches_agree_with_the_dense_product(density):
    rng = np.random.default_rng(0)
    queries, index = (
        sparse.csr_array(1.0 * rng.integers(1, 4, shape) * (rng.random(shape) < density))
        for shape in ((30, 20), (20, 150))
    )
    prior = -1.0 * rng.integers(2, size=150)
    dense = (queries @ index).toarray() + queries.sum(axis=1)[:, None] * prior
    product = Product(queries, index, prior)
    expected = np.argsort(-dense, axis=1, kind="stable")[:, :7]
    np.testing.assert_array_equal(product.shortlist(7).candidates, expected)
    truth = rng.random(dense.shape) < 0.02
    own = np.where(truth, dense, -np.inf).max(axis=1, keepdims=True)
    outcomes = product.outcomes(sparse.csr_array(truth))
    np.testing.assert_array_equal(outcomes.above, (dense > own).sum(axis=1))
    np.testing.assert_array_equal(outcomes.tied, (dense == own).sum(axis=1))
    np.testing.assert_array_equal(outcomes.right, ((dense == own) & truth).sum(axis=1))


def test_overlap_is_scikit_learn_s_naive_bayes():
    rng = np.random.default_rng(1)
    points, profiles = random_traces(rng, 20, 15), random_traces(rng, 30, 12)
    asked, held = (pd.crosstab(side.trace, side.places) for side in (points, profiles))
    model = MultinomialNB(alpha=0.01).fit(held, np.arange(30))
    expected = model.predict_log_proba(asked.reindex(columns=held.columns, fill_value=0))
    found = overlap(points, profiles).shortlist(30)
    expected = np.take_along_axis(expected, found.candidates, axis=1)
    np.testing.assert_allclose(np.diff(found.scores), np.diff(expected), atol=1e-4)


@pytest.mark.parametrize("length", [1, 24, 200])
@pytest.mark.parametrize("prior", [0, 1])
def test_a_long_search_lists_what_a_stable_sort_does(length, prior):
    rng = np.random.default_rng(5)
    # Whole numbers make many ties. The cells run from nearly empty to crowded.
    index = rng.poisson(np.linspace(0, 0.8, 30)[:, None] ** 2, (30, 700)).astype(float)
    queries = rng.poisson(np.linspace(0, 1, 60)[:, None], (60, 30)).astype(float)
    priors = prior * rng.integers(-3, 0, 700).astype(float)
    found = Product(sparse.csr_array(queries), sparse.csr_array(index), priors).shortlist(length)
    scores = queries @ index + np.outer(queries.sum(axis=1), priors)
    np.testing.assert_array_equal(found.candidates, (-scores).argsort(stable=True)[:, :length])


def test_cells_are_100_metres_anywhere():
    rng = np.random.default_rng(2)
    points = np.r_[rng.uniform((-89, -180), (89, 180), (500, 2)), [[10, 180], [10, -180]]]
    middle = centres(points, 100)
    north, east = ((middle - points + 180) % 360 - 180).T * METRES_PER_DEGREE
    assert 45 < np.abs(north).max() <= 50
    assert 45 < np.abs(east * np.cos(np.radians(points[:, 0]))).max() <= 50.1
    np.testing.assert_array_equal(cells(middle, 100), cells(points, 100))
    assert len(set(cells(points[-2:], 100))) == 1


def test_ratios_are_gaussian_kernels_with_a_mean_near_one(rows):
    data = to_traces(rows)
    sites, known, release = locate(data.original, data.original)
    mass = 1 / release.lengths[release.trace]
    pairs = np.divmod(np.arange(20 * 200), 200)
    found = np.vstack([block.ratios for block in ratios(sites, known, release, mass, pairs)])
    first, other = (known.take(np.array([person])).places for person in (0, 1))
    squares = ((sites.xyz[first, None] - sites.xyz[other]) ** 2).sum(axis=2)[..., None]
    expected = (np.exp(-np.pi * squares / SCALES**2) * sites.rarity[other]).mean(axis=1)
    np.testing.assert_allclose(found[len(first) : 2 * len(first)], expected, rtol=0.2, atol=0.05)
    np.testing.assert_allclose(found.mean(axis=0), 1, atol=0.2)


@pytest.mark.parametrize("mixtures", [1, 6, 16])
def test_sums_of_logs_are_those_of_the_plain_ratios(rows, mixtures):
    rng, data = np.random.default_rng(4), to_traces(rows)
    sites, points, profiles = locate(data.original, data.original)
    points = replace(points, times=None).where(rng.random(len(points.trace)) < points.trace / 200)
    profiles = replace(profiles, times=rng.integers(2, size=len(profiles.trace)))
    given = sites, points, profiles, rng.random(len(profiles.trace))
    pairs = np.arange(200), rng.integers(200, size=200)
    assert points.lengths.min() == 0 < 16 < points.lengths.max()
    pooling = rng.lognormal(-3, 3, (16, mixtures)).astype(np.float32)
    weights = rng.random((3, len(points.trace)), np.float32)
    sums = np.zeros((210, 3, mixtures + 2), np.float32)
    add_logs(*given, pairs, pooling, weights, sums, np.arange(200) * sums[0].size)
    found = np.vstack([block.ratios for block in ratios(*given, pairs, np.arange(2))])
    near, far = np.hsplit(found.astype(float), 2)
    logs = np.c_[np.log1p((near + far) @ pooling), np.log1p(near @ pooling[:, 0]), [1] * len(near)]
    expected = np.zeros(sums.shape)
    np.add.at(expected, points.trace, weights.T[..., None] * logs[:, None])
    np.testing.assert_allclose(sums, expected, rtol=1e-5, atol=1e-5)


def test_a_softmax_of_two_options_is_logistic_regression(monkeypatch):
    monkeypatch.setattr(choice, "PENALTY", 1e-6)
    rng = np.random.default_rng(3)
    values = rng.normal(size=(3000, 3))
    second = (values @ [1, -2, 0] < rng.logistic(size=3000)).astype(int)
    features = np.stack([values, 0 * values], axis=1).astype(np.float32)
    expected = LogisticRegression(fit_intercept=False).fit(values, 1 - second).coef_[0]
    np.testing.assert_allclose(
        choice.fit_softmax(features, second, np.zeros(3)), expected, atol=0.06
    )


def test_a_candidate_that_is_surely_taken_leaves_the_other_to_its_rival():
    logs = np.log([[0.999, 0.0009, 0.0001], [0.6, 0.3999, 0.0001]])
    shared = choice.share_out(logs, np.array([[0, 1], [0, 1]]), 2)
    assert shared.argmax(axis=1).tolist() == [0, 1]
