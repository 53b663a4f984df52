"""Claims about the utility of a perturbed table. Xiong gives no thresholds, so all are ours."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows
from unmask.experiments.tablewise import each_is, loss_of, over_tables
from unmask.perturbation.models import SAME_SCORE


def models_invariant(utility: pd.DataFrame) -> Finding:
    """Without noise, no model but the tree changes its score by 0.01 or more on any table. The same
    folds are used before and after, so the change is exact."""
    clean = rows(utility, sigma=0).query("model != 'tree'")
    change = loss_of(clean)["value"].abs().groupby(clean["model"]).max()
    what = "Without noise, the largest change in a model's score (0 to 1) is"
    return each_is(what, change, "under", SAME_SCORE, "models")


def trees_not_invariant(utility: pd.DataFrame) -> Finding:
    """On each table, some rotation changes the tree's score by more than 0.01 without noise. The
    same folds are used before and after, so the change is exact."""
    clean = rows(utility, sigma=0, model="tree")
    change = loss_of(clean)["value"].abs().groupby(clean["dataset"]).max()
    what = "Without noise, the largest change in the tree's score (0 to 1) is"
    return each_is(what, change, "over", SAME_SCORE)


def noise_is_cheap(utility: pd.DataFrame) -> Finding:
    """At sigma 0.1, kNN and the SVM each lose under 0.03 of accuracy, by the interval of the paired
    difference over the tables."""
    noisy = rows(utility, sigma=0.1, model=["knn", "svm"]).set_index(["model", "dataset"])
    loss = loss_of(noisy)["value"].groupby(["model", "dataset"]).mean()
    what = (
        "On average over the tables, noise of 0.1 standard deviations lowers accuracy (0 to 1) by"
    )
    return each_is(what, over_tables(loss, ["model"]), "under", 0.03, "models")


def boolean_is_sensitive(scaling: pd.DataFrame) -> Finding:
    """Under each scaling at sigma 0.1, kNN and the SVM lose more accuracy on each Boolean table
    than on the other tables on average, by the intervals over its folds."""
    noisy = rows(scaling, sigma=0.1, boolean=[True, False]).set_index(["dataset", "scaling"])
    loss, boolean = loss_of(noisy), noisy["boolean"].to_numpy(bool)
    others = loss["value"][~boolean].groupby("scaling").mean()
    excess = (
        loss[boolean].groupby(["dataset", "scaling"]).mean().sub(others, axis=0, level="scaling")
    )
    what = "Beyond what the other tables lose, the accuracy (0 to 1) that a Boolean table loses is"
    return each_is(what, excess, "over", 0, "pairs of table and scaling")


def lemma_holds(lemma: pd.DataFrame) -> Finding:
    """At each k for which the lemma gives a bound, no pair of a simulated table exceeds it."""
    ratio = (lemma["worst"] / lemma["bound"]).set_axis(lemma["k"].map("{} columns".format)).dropna()
    what = "The largest change in a distance, as a share of what the bound allows, is"
    return each_is(what, ratio, "under", 1, "sizes of projection")


def projection_keeps_distances(projection: pd.DataFrame) -> Finding:
    """With half of the columns kept, the root mean squared relative change of a distance is under
    1.25 times the 1 / sqrt(2k) that theory gives, by the interval over the tables."""
    halved = rows(projection, halved=True)
    ratio = over_tables(halved["spread"] / halved["expected_spread"])
    what = (
        f"Keeping half of the columns changes a typical distance by {halved['spread'].mean():.0%}. "
        "As a multiple of what theory predicts for so few columns, that is"
    )
    return each_is(what, ratio, "under", 1.25)


CLAIMS = [
    Claim(
        "geometric-invariance",
        "lecture",
        "kNN, kernel SVM, linear models and k-means are invariant to rotation and translation.",
        ("utility",),
        "utility",
        models_invariant,
    ),
    Claim(
        "geometric-noise-cheap",
        "lecture",
        "Noise of sigma 0.1 almost fully preserves model accuracy.",
        ("utility",),
        "utility",
        noise_is_cheap,
    ),
    Claim(
        "boolean-sensitive",
        "lecture",
        "Boolean data is more sensitive to the noise.",
        ("scaling",),
        "utility",
        boolean_is_sensitive,
    ),
    Claim(
        "johnson-lindenstrauss",
        "lecture",
        "Random projection keeps distances within the Johnson-Lindenstrauss bound.",
        ("lemma",),
        "projection",
        lemma_holds,
    ),
    Claim(
        "projection-distances",
        "lecture",
        "Random projection preserves distances approximately, as far as the columns kept allow.",
        ("projection",),
        "projection",
        projection_keeps_distances,
    ),
    Claim(
        "trees-not-invariant",
        "ours",
        "Decision trees are not invariant to rotation.",
        ("utility",),
        "utility",
        trees_not_invariant,
    ),
]
