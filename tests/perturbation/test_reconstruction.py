from itertools import islice

import numpy as np
import pytest
from scipy.stats import norm

from unmask.experiments.additive_noise.run import additive_table, reconstruction_tables
from unmask.perturbation import AdditiveNoise
from unmask.perturbation.reconstruction import (
    CENTRES,
    bayes_updates,
    histograms,
    reassign,
    reconstruct,
    reconstruct_all,
)


@pytest.fixture
def boolean(rng):
    return (rng.random((4000, 2)) < [0.3, 0.8]).astype(float)


def test_one_update_matches_the_formula_without_bins(boolean):
    mechanism = AdditiveNoise(1, "gaussian", 0).fit(boolean)
    noisy = mechanism.transform(boolean)
    likelihood = norm.pdf(noisy[:, :1], CENTRES, mechanism.sigma_[0])
    expected = (likelihood / likelihood.sum(axis=1, keepdims=True)).mean(axis=0)
    _, shares = islice(bayes_updates(noisy, "gaussian", 1), 2)
    assert shares[0] == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("noise", ["uniform", "gaussian"])
def test_the_masses_return(noise, boolean):
    noisy = AdditiveNoise(1, noise, 0).fit_transform(boolean)
    shares, _ = reconstruct(noisy, noise, 1)
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert shares[:, -3:].sum(axis=1) == pytest.approx([0.3, 0.8], abs=0.04)


def test_tables_do_not_affect_each_other(boolean):
    tables = np.split(AdditiveNoise(1, "gaussian", 0).fit_transform(boolean), [50, 900])
    alone = np.vstack([reconstruct(each, "gaussian", 1)[0] for each in tables])
    assert reconstruct_all(tables, "gaussian", 1)[0] == pytest.approx(alone)


def test_stopping_beats_both_not_starting_and_not_stopping():
    errors = reconstruction_tables(1)[1].groupby(["noise", "estimate"])["error"].last().unstack()
    assert (errors["stopped"] < errors[["noisy", "fixed"]].min(axis=1) / 1.5).all()


def test_reassigning_keeps_the_order_and_meets_the_histogram(rng):
    noisy, shares = rng.standard_normal((100, 2)), histograms(rng.random((100, 2)))
    moved = reassign(noisy, shares)
    assert histograms(moved) == pytest.approx(shares)
    assert (np.diff(moved[noisy[:, 0].argsort(), 0]) >= 0).all()


def test_reconstruction_rescues_both_classifiers(iris):
    table = additive_table(iris.values, iris.target, [2], folds=3, seed=0)
    accuracy = table.pivot_table("accuracy", "model", "training")
    assert (accuracy["original"] > 0.9).all()
    assert (accuracy["reconstructed"] > accuracy["unreconstructed"] + 0.05).all()
