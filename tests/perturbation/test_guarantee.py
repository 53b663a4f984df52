from itertools import permutations

import numpy as np
import pytest
from scipy.linalg import hadamard
from scipy.stats import zscore

from unmask.errors import UnmaskError
from unmask.perturbation import plain_guarantee, strict_guarantee
from unmask.perturbation.guarantee import UNRELATED
from unmask.perturbation.matrices import covariance_of, random_rotations, z_scores
from unmask.perturbation.optimiser import choose_rotation, fast_opt, worst_rotation


def test_plain_guarantee_is_half_the_deviation_of_the_difference(skewed, rng):
    estimate = 3 + 5 * (skewed + rng.standard_normal(skewed.shape))
    expected = (zscore(estimate) - zscore(skewed)).std(axis=0) / 2
    assert plain_guarantee(skewed, estimate) == pytest.approx(expected)


def test_signs_and_order_fool_only_the_plain_guarantee(skewed):
    assert plain_guarantee(skewed, -skewed) == pytest.approx(1)
    assert strict_guarantee(skewed, -skewed) == pytest.approx(0, abs=1e-7)
    rolled = np.roll(skewed, 1, axis=1)
    assert plain_guarantee(skewed, rolled).min() > 0.3
    assert strict_guarantee(skewed, rolled) == pytest.approx(0, abs=1e-7)


def test_a_constant_estimate_is_unrelated(skewed):
    assert strict_guarantee(skewed, np.full_like(skewed, 0.1)) == pytest.approx(UNRELATED)


def test_a_constant_original_is_refused(skewed):
    with pytest.raises(UnmaskError, match="constant column"):
        strict_guarantee(np.full_like(skewed, 0.1), skewed)


def test_fast_opt_finds_the_best_of_all_orders(skewed, rng):
    for rotation in random_rotations(3, 5, rng):
        released = skewed @ rotation.T
        best = max(plain_guarantee(skewed, released[:, p]).min() for p in permutations(range(5)))
        floor, reordered = fast_opt(rotation, covariance_of(skewed))
        assert floor == pytest.approx(best)
        assert plain_guarantee(skewed, skewed @ reordered.T).min() == pytest.approx(best)


def test_gradient_reaches_the_hadamard_optimum():
    # With uncorrelated columns no rotation has all |correlations| below 1 / sqrt(d).
    values = hadamard(8)[:, 1:5].astype(float)
    rotation = choose_rotation("optimised", values, np.random.default_rng(0))
    assert rotation @ rotation.T == pytest.approx(np.eye(4), abs=1e-12)
    assert strict_guarantee(values, values @ rotation.T).min() == pytest.approx(0.5, abs=0.003)


def test_each_optimiser_wins_on_its_own_measure(wine, rng):
    truth = z_scores(wine.values)
    names = ["random", "naive-optimised", "lecture-optimised", "optimised"]
    released = {name: truth @ choose_rotation(name, truth, rng, 15).T for name in names}
    released["worst"] = truth @ worst_rotation(truth, rng, 15).T
    plain = {name: plain_guarantee(truth, each).min() for name, each in released.items()}
    strict = {name: strict_guarantee(truth, each).min() for name, each in released.items()}
    assert (min(plain, key=plain.get), max(plain, key=plain.get)) == ("worst", "naive-optimised")
    assert strict.pop("optimised") > 1.3 * max(strict.values())
