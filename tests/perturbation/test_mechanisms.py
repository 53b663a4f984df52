import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from unmask.errors import UnmaskError
from unmask.perturbation import AdditiveNoise, GeometricPerturbation, RandomProjection
from unmask.perturbation.matrices import random_rotations
from unmask.perturbation.protocol import ROTATIONS

MECHANISMS = [AdditiveNoise, GeometricPerturbation, RandomProjection]
BY_BATCH = dict.fromkeys(
    ["check_methods_subset_invariance", "check_methods_sample_order_invariance"],
    "another batch gets other noise",
)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    ("mechanism", "exempt"),
    [
        (AdditiveNoise(), BY_BATCH),
        (GeometricPerturbation(rotation="random"), BY_BATCH),
        (GeometricPerturbation(sigma=0), {}),
        (RandomProjection(), {}),
    ],
)
def test_estimator_checks(mechanism, exempt):
    results = check_estimator(mechanism, expected_failed_checks=exempt, on_fail=None)
    assert len(results) > 30
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 12), st.integers(1, 8), st.sampled_from(ROTATIONS[:2] + ROTATIONS[3:]))
def test_distances_are_kept_for_any_shape(records, columns, rotation):
    values = np.random.default_rng(records).normal(5, 3, (records, columns))
    mechanism = GeometricPerturbation(0, rotation, scaling=None, random_state=columns)
    assert pdist(mechanism.fit_transform(values)) == pytest.approx(pdist(values))


@pytest.mark.parametrize("rotation", ROTATIONS)
def test_constant_and_repeated_columns_keep_distances(rotation, rng):
    values = rng.random((30, 2))
    values = np.column_stack([values, values[:, 0], np.full(30, 0.1)])
    released = GeometricPerturbation(0, rotation, random_state=0).fit_transform(values)
    assert pdist(released) == pytest.approx(pdist(StandardScaler().fit_transform(values)))


def test_the_lectures_example():
    rotation = np.array([[0.83, -0.40, 0.40], [0.2, 0.86, 0.46], [0.53, 0.30, -0.79]])
    mechanism = GeometricPerturbation(0, rotation, translation=0, scaling=None)
    released = mechanism.fit_transform([[30, 1350, 4230], [25, 1000, 3320]])
    assert np.trunc(released).tolist() == [[1176, 3112, -2920], [948, 2392, -2309]]


def test_rotations_are_uniform(rng):
    draws = random_rotations(4000, 3, rng)
    # On the sphere in three dimensions each coordinate is uniform on [-1, 1].
    assert np.quantile(draws[:, 0, 0], [0.25, 0.5, 0.75]) == pytest.approx([-0.5, 0, 0.5], abs=0.05)
    assert np.linalg.det(draws).mean() == pytest.approx(0, abs=0.05)


def test_geometric_noise_is_in_units_of_the_scaled_column(rng):
    values = rng.normal(7, [1, 1000], (5000, 2))
    mechanism = GeometricPerturbation(0.2, "random", random_state=0).fit(values)
    clean = StandardScaler().fit_transform(values) @ mechanism.rotation_.T + mechanism.translation_
    assert (mechanism.transform(values) - clean).std(axis=0) == pytest.approx(0.2, rel=0.05)


@pytest.mark.parametrize("noise", ["uniform", "gaussian"])
def test_privacy_level_is_the_width_of_the_interval(noise, rng):
    values = rng.random((20_000, 2)) * [1, 50]
    added = AdditiveNoise(0.5, noise, 0).fit_transform(values) - values
    low, high = np.quantile(added, [0.025, 0.975], axis=0)
    assert high - low == pytest.approx([0.5, 25], rel=0.03)


def test_projection_keeps_distances_on_average(rng):
    values = rng.standard_normal((60, 400))
    ratios = pdist(RandomProjection(50, 1).fit_transform(values)) / pdist(values)
    assert ratios.mean() == pytest.approx(1, abs=0.03)
    assert ratios.std() == pytest.approx((2 * 50) ** -0.5, rel=0.15)


@pytest.mark.parametrize("kind", MECHANISMS)
def test_only_a_seed_repeats_a_release(kind, skewed):
    def release(seed):
        np.random.seed(0)  # noqa: NPY002  The global state must have no say.
        return kind(random_state=seed).fit_transform(skewed)

    assert np.array_equal(release(3), release(3))
    assert not np.allclose(release(None), release(None))


def test_noise_can_be_neither_averaged_nor_cancelled(skewed):
    mechanism = AdditiveNoise(random_state=0).fit(skewed)
    assert np.array_equal(mechanism.transform(skewed), mechanism.transform(skewed))
    assert mechanism.transform(skewed * (1 + 1e-15)) == pytest.approx(mechanism.transform(skewed))
    first, second = (mechanism.transform(half) - half for half in np.split(skewed, 2))
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.15


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        (AdditiveNoise, {"level": 1}, {"level": 2}),
        (GeometricPerturbation, {"sigma": 0.1}, {"sigma": 0.2}),
        (GeometricPerturbation, {"scaling": "z-score"}, {"scaling": "range"}),
        (GeometricPerturbation, {"rotation": np.eye(5)}, {"rotation": -np.eye(5)}),
    ],
)
def test_two_releases_with_one_seed_do_not_cancel_the_noise(kind, first, second, skewed):
    both = np.hstack([kind(**s, random_state=0).fit_transform(skewed) for s in (first, second)])
    # Even the best linear combination of the two, fitted on the truth, leaves noise.
    assert np.std(LinearRegression().fit(both, skewed).predict(both) - skewed) > 0.05


def test_in_a_pipeline_knn_is_invariant(wine):
    frame = pd.DataFrame(wine.values, columns=wine.columns)
    scores = [
        cross_val_score(make_pipeline(step, KNeighborsClassifier()), frame, wine.target).tolist()
        for step in (StandardScaler(), GeometricPerturbation(0).set_output(transform="pandas"))
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("kind", MECHANISMS)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_values_must_be_finite(kind, bad):
    with pytest.raises(UnmaskError, match="NaN or infinite"):
        kind().fit([[1, 2], [3, bad]])


@pytest.mark.parametrize(
    ("mechanism", "message"),
    [
        (RandomProjection(6), "from 1 to 5"),
        (RandomProjection(1.5), "whole number"),
        (AdditiveNoise(-1), "level"),
        (AdditiveNoise(noise="laplace"), "'uniform', 'gaussian'"),
        (GeometricPerturbation(np.nan), "sigma"),
        (GeometricPerturbation(rotation="best"), "Choose from"),
        (GeometricPerturbation(rotation=np.ones((5, 5))), "orthogonal 5 x 5"),
    ],
)
def test_bad_parameters(mechanism, message, skewed):
    with pytest.raises(UnmaskError, match=message):
        mechanism.fit(skewed)
