"""The lecture's claims about perturbation. It gives no thresholds, so these are ours."""

from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows, verdict_of
from unmask.experiments.tablewise import (
    MEAN_COLUMN,
    SAME_SCORE,
    best_defended,
    by_rotation,
    each_is,
    loss_of,
)
from unmask.markdown import markdown_table
from unmask.perturbation.guarantee import BROKEN

SMALL_LOSS = 0.03


def reconstruction_works(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the reconstructed histogram has under half the error of the noisy
    one."""
    error = reconstruction.pivot_table("error", "noise", "estimate")
    ratio = error["stopped"] / error["noisy"]
    what = "Error of the reconstruction over that of the noisy data"
    return each_is(what, ratio, "under", 0.5, "kinds of noise")


def classifiers_learn(additive: pd.DataFrame) -> Finding:
    """For each model and noise at the highest privacy level, mean accuracy over the tables is
    higher with reconstruction than without."""
    accuracy = _at_highest(additive, "level").pivot_table(
        "accuracy", ["model", "noise"], "training"
    )
    gain = accuracy["reconstructed"] - accuracy["unreconstructed"]
    what = "Accuracy that reconstruction gains at the highest privacy level"
    return each_is(what, gain, "over", 0, "pairs of model and noise")


def additive_costs_accuracy(additive: pd.DataFrame) -> Finding:
    """On each table at the highest privacy level, models learnt from reconstructed data lose more
    than 0.03 of accuracy on average."""
    accuracy = _at_highest(additive, "level").pivot_table("accuracy", "dataset", "training")
    loss = accuracy["original"] - accuracy["reconstructed"]
    return each_is("Accuracy lost at the highest privacy level", loss, "over", SMALL_LOSS)


def filter_works(ranks: pd.DataFrame) -> Finding:
    """At the lowest rank, under half of the noise is left, with its variance known or estimated."""
    error = ranks[ranks["rank"] == ranks["rank"].min()].set_index("variance")["error"]
    what = "Share of the error left on simulated data of low rank"
    return each_is(what, error.add_prefix("variance "), "under", 0.5, "cases")


def filter_fails(ranks: pd.DataFrame) -> Finding:
    """At full rank, over 0.9 of the noise is left, with its variance known or estimated."""
    error = _at_highest(ranks, "rank").set_index("variance")["error"]
    what = "Share of the error left on simulated data of full rank"
    return each_is(what, error.add_prefix("variance "), "over", 0.9, "cases")


def models_invariant(utility: pd.DataFrame) -> Finding:
    """Without noise, no model but the tree changes its score by more than 0.01 on any table."""
    clean = rows(utility, sigma=0).query("model != 'tree'")
    change = loss_of(clean).abs().groupby(clean["model"]).max()
    what = "Largest change of score without noise"
    return each_is(what, change, "at most", SAME_SCORE, "models")


def origin_is_exposed(translation: pd.DataFrame) -> Finding:
    """Under rotation alone, the error nearest the origin is under half of that farthest from it."""
    error = rows(translation, release="RX").sort_values("distance")["error"]
    near, far = error.iloc[0], error.iloc[-1]
    measured = f"The naive attack is off by {near:.2f} standard deviations nearest the origin"
    return Finding(f"{measured}, and by {far:.2f} farthest from it.", verdict_of([near < far / 2]))


def translation_hides_origin(translation: pd.DataFrame) -> Finding:
    """Nearest the origin, a translation raises the naive error by more than half."""
    error = translation.pivot_table("error", "distance", "release").iloc[0]
    measured = (
        f"Nearest the origin the naive attack is off by {error['RX']:.2f} standard deviations "
        f"without a translation, and by {error['RX + T']:.2f} with one."
    )
    return Finding(measured, verdict_of([error["RX + T"] > 1.5 * error["RX"]]))


def fast_opt_helps(rotations: pd.DataFrame) -> Finding:
    """On each table, `naive-optimised` has a higher plain minimum against `naive` than `random`."""
    plain = by_rotation(rotations, "naive", "plain")
    gain = plain["naive-optimised"] - plain["random"]
    return each_is("Plain guarantee gained over a random rotation", gain, "over", 0)


def ica_is_weak(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `ica` with exact distributions leaves a mean strict guarantee of
    0.15 or more."""
    left = best_defended(privacy, 0, "ica", "exact distributions")
    what = "Strict guarantee of the mean column under ICA"
    measured, verdict = each_is(what, left["mean"], "at least", BROKEN)
    safe = (left["minimum"] >= BROKEN).sum()
    return Finding(f"{measured} The weakest column keeps as much in {safe}.", verdict)


def rotation_resists_ica(rotations: pd.DataFrame) -> Finding:
    """On each table, `lecture-optimised` has a higher plain minimum against `ica` than
    `naive-optimised`, by over 0.01 in all fresh runs."""
    low, high = (by_rotation(rotations, "ica", name) for name in ("plain_low", "plain_high"))
    margin = low["lecture-optimised"] - high["naive-optimised"]
    what = (
        "Plain guarantee against fresh ICA runs, the lowest with the lecture's ICA "
        "test less the highest without"
    )
    return each_is(what, margin, "over", 0.01)


def records_undo_rotation(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `distance` with 3d known records brings the plain minimum under
    0.001."""
    left = best_defended(privacy, 0, "distance", "3d records")["plain_minimum"]
    what = "Plain guarantee of the weakest column with 3d records known"
    return each_is(what, left, "under", 0.001)


def noise_resists_records(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `distance` with 5% of the records leaves a plain minimum of 0.15
    or more, under the best of the rotations."""
    left = best_defended(privacy, 0.1, "distance", "5% of records")["plain_minimum"]
    what = (
        "Plain guarantee of the weakest column with 5% of the records known, under "
        "the best rotation"
    )
    return each_is(what, left, "at least", BROKEN)


def geometric_noise_stays(spectral: pd.DataFrame) -> Finding:
    """On each table, over 0.9 of a geometric release's noise is left, even with sigma known."""
    error = rows(spectral, release="geometric").groupby("dataset")["error"].min()
    return each_is("Share of the error left after spectral filtering", error, "over", 0.9)


def covariance_breaks(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `pca` with the exact covariance brings the mean strict guarantee
    under 0.15."""
    left = best_defended(privacy, 0.1, "pca", "exact covariance")["mean"]
    return each_is(MEAN_COLUMN, left, "under", BROKEN)


def noise_is_cheap(utility: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, neither kNN nor the SVM loses more than 0.03 of accuracy in any
    release."""
    noisy = rows(utility, sigma=0.1, model=["knn", "svm"])
    loss = loss_of(noisy).groupby(noisy["dataset"]).max()
    return each_is("Largest loss of accuracy of kNN or the SVM", loss, "at most", SMALL_LOSS)


def boolean_is_sensitive(scaling: pd.DataFrame) -> Finding:
    """Under each scaling at sigma 0.1, kNN and the SVM lose more accuracy on each Boolean table
    than on the other tables on average."""
    noisy = rows(scaling, sigma=0.1, boolean=[True, False])
    noisy = noisy.assign(loss=loss_of(noisy))
    others = rows(noisy, boolean=False).groupby("scaling")["loss"].mean()
    boolean = rows(noisy, boolean=True).groupby(["dataset", "scaling"])["loss"].mean()
    excess = boolean.sub(others, level="scaling")
    what = "Accuracy lost beyond the other tables' mean loss"
    return each_is(what, excess, "over", 0, "pairs of Boolean table and scaling")


def lemma_holds(lemma: pd.DataFrame) -> Finding:
    """At each k for which the lemma gives a bound, no pair of a simulated table exceeds it."""
    ratio = (lemma["worst"] / lemma["bound"]).set_axis("k = " + lemma["k"].astype(str)).dropna()
    what = "Worst distortion of a distance over the bound"
    return each_is(what, ratio, "at most", 1, "values of k")


def projection_keeps_distances(projection: pd.DataFrame) -> Finding:
    """On each table, at the k nearest d / 2, distances change by under 0.1 in root mean square."""
    halved = rows(projection, halved=True).set_index("dataset")
    what = "Relative change of a distance when half of the dimensions are kept"
    return each_is(what, halved["spread"], "under", 0.1)


def _at_highest(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows(table, **{column: table[column].max()})


CLAIMS = [
    Claim(
        "additive-reconstruction",
        "lecture",
        "A column's distribution can be reconstructed from values with additive noise.",
        ("reconstruction",),
        "reconstruction",
        reconstruction_works,
    ),
    Claim(
        "additive-classifiers",
        "lecture",
        "Decision trees and naive Bayes can be learnt from reconstructed distributions.",
        ("additive",),
        "additive-accuracy",
        classifiers_learn,
    ),
    Claim(
        "additive-utility",
        "lecture",
        "Additive noise that hides values well leaves low utility.",
        ("additive",),
        "additive-accuracy",
        additive_costs_accuracy,
    ),
    Claim(
        "spectral-works",
        "lecture",
        "Spectral filtering estimates the original data from additive noise.",
        ("spectral-rank",),
        "spectral",
        filter_works,
    ),
    Claim(
        "spectral-fails",
        "lecture",
        "Spectral filtering does poorly on data that is itself random.",
        ("spectral-rank",),
        "spectral",
        filter_fails,
    ),
    Claim(
        "geometric-invariance",
        "lecture",
        "kNN, kernel SVM, linear models and k-means are invariant to rotation and translation.",
        ("utility",),
        "utility",
        models_invariant,
    ),
    Claim(
        "origin-exposed",
        "lecture",
        "Rotation alone leaves points near the origin exposed.",
        ("translation",),
        "translation",
        origin_is_exposed,
    ),
    Claim(
        "translation-hides-origin",
        "lecture",
        "A random translation hides the points near the origin.",
        ("translation",),
        "translation",
        translation_hides_origin,
    ),
    Claim(
        "fast-opt",
        "lecture",
        "Fast_Opt raises the guarantee against naive estimation.",
        ("rotations",),
        "rotations",
        fast_opt_helps,
    ),
    Claim(
        "ica-dependent-columns",
        "lecture",
        "ICA cannot recover real tables, whose columns are dependent.",
        ("privacy",),
        "attacks",
        ica_is_weak,
    ),
    Claim(
        "rotation-against-ica",
        "lecture",
        "A rotation can be chosen that makes ICA harder.",
        ("rotations",),
        "rotations",
        rotation_resists_ica,
    ),
    Claim(
        "distance-inference",
        "lecture",
        "Without noise, known records bring the guarantee to 0.",
        ("privacy",),
        "known-records",
        records_undo_rotation,
    ),
    Claim(
        "noise-against-records",
        "lecture",
        "Noise of sigma 0.1 gives a considerably high guarantee against known records.",
        ("privacy",),
        "known-records",
        noise_resists_records,
    ),
    Claim(
        "geometric-noise-stays",
        "lecture",
        "The noise of a geometric release cannot easily be filtered.",
        ("spectral",),
        "spectral",
        geometric_noise_stays,
    ),
    Claim(
        "pca-breaks",
        "lecture",
        "An attacker who knows the covariance undoes the perturbation with PCA.",
        ("privacy",),
        "attacks",
        covariance_breaks,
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
        "Projecting a table to fewer columns approximately preserves its distances.",
        ("projection",),
        "projection",
        projection_keeps_distances,
    ),
]


def verdicts(tables: Mapping[str, pd.DataFrame]) -> str:
    """A Markdown table of the claims that these tables, by name, can decide."""
    found = []
    for claim in CLAIMS:
        with suppress(KeyError):
            measured, verdict = claim.rule(*(tables[name] for name in claim.tables))
            found.append([claim.claim, measured, verdict])
    return markdown_table(["The lecture says", "Measured", "Verdict"], found)
