"""The lecture's claims about perturbation, and our findings beside them.

A rule is applied to each table of the run. A claim holds if it is true of all, and partly if of
some. The lecture gives no thresholds, so these are ours.
"""

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows, verdict_of
from unmask.perturbation.guarantee import BROKEN

# Rounding may still break a tie in distance, for kNN and k-means.
SAME_SCORE = 0.01
SMALL_LOSS = 0.03


def reconstruction_works(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the reconstructed histogram has under half the error of the noisy
    one."""
    error = reconstruction.pivot_table("error", "noise", "estimate")
    ratio = error["stopped"] / error["noisy"]
    return _finding("Error of the reconstruction over that of the noisy data", ratio, ratio < 0.5)


def reconstruction_overfits(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the error after the most steps exceeds that at the stopping rule."""
    last = rows(reconstruction, estimate="fixed").sort_values("steps").groupby("noise").last()
    ratio = last["error"] / rows(reconstruction, estimate="stopped").set_index("noise")["error"]
    return _finding("Error without the stopping rule over that with it", ratio, ratio > 1)


def classifiers_learn(additive: pd.DataFrame) -> Finding:
    """For each model and noise at the highest privacy level, mean accuracy over the tables is
    higher with reconstruction than without."""
    accuracy = _at_highest(additive, "level").pivot_table(
        "accuracy", ["model", "noise"], "training"
    )
    gain = accuracy["reconstructed"] - accuracy["unreconstructed"]
    return _finding("Accuracy gained by reconstruction", gain, gain > 0)


def additive_costs_accuracy(additive: pd.DataFrame) -> Finding:
    """On each table at the highest privacy level, models learnt from reconstructed data lose more
    than 0.03 of accuracy on average."""
    accuracy = _at_highest(additive, "level").pivot_table("accuracy", "dataset", "training")
    loss = accuracy["original"] - accuracy["reconstructed"]
    return _finding("Accuracy lost", loss, loss > SMALL_LOSS)


def filter_works(ranks: pd.DataFrame) -> Finding:
    """At the lowest rank, under half of the noise is left, with its variance known or estimated."""
    error = ranks[ranks["rank"] == ranks["rank"].min()].set_index("variance")["error"]
    return _finding("Share of the error left on simulated data", error, error < 0.5)


def filter_fails(ranks: pd.DataFrame) -> Finding:
    """At full rank, over 0.9 of the noise is left, with its variance known or estimated."""
    error = _at_highest(ranks, "rank").set_index("variance")["error"]
    return _finding("Share of the error left on simulated data", error, error > 0.9)


def geometric_noise_stays(spectral: pd.DataFrame) -> Finding:
    """On each table, over 0.9 of a geometric release's noise is left, even with sigma known."""
    error = rows(spectral, release="geometric").groupby("dataset")["error"].min()
    return _finding("Share of the error left", error, error > 0.9)


def models_invariant(utility: pd.DataFrame) -> Finding:
    """Without noise, no model but the tree changes its score by more than 0.01 on any table."""
    clean = rows(utility, sigma=0).query("model != 'tree'")
    change = _loss(clean).abs().groupby(clean["model"]).max()
    return _finding("Largest change of score", change, change <= SAME_SCORE)


def trees_not_invariant(utility: pd.DataFrame) -> Finding:
    """On each table, some rotation changes the tree's score by more than 0.01 without noise."""
    clean = rows(utility, sigma=0, model="tree")
    change = _loss(clean).abs().groupby(clean["dataset"]).max()
    return _finding("Largest change of score", change, change > SAME_SCORE)


def origin_is_exposed(translation: pd.DataFrame) -> Finding:
    """Under rotation alone, the error nearest the origin is under half of that farthest from it."""
    error = rows(translation, release="RX").sort_values("distance")["error"]
    near, far = error.iloc[0], error.iloc[-1]
    return Finding(f"Error {near:.2f} nearest, {far:.2f} farthest.", verdict_of([near < far / 2]))


def translation_hides_origin(translation: pd.DataFrame) -> Finding:
    """Nearest the origin, a translation raises the naive error by more than half."""
    error = translation.pivot_table("error", "distance", "release").iloc[0]
    measured = f"Error {error['RX']:.2f} without a translation, {error['RX + T']:.2f} with one."
    return Finding(measured, verdict_of([error["RX + T"] > 1.5 * error["RX"]]))


def fast_opt_helps(rotations: pd.DataFrame) -> Finding:
    """On each table, `naive-optimised` has a higher plain minimum against `naive` than `random`."""
    plain = _by_rotation(rotations, "naive", "plain")
    gain = plain["naive-optimised"] - plain["random"]
    return _finding("Gain in the plain guarantee", gain, gain > 0)


def fast_opt_hides_nothing(rotations: pd.DataFrame) -> Finding:
    """On each table, the strict minimum against `naive` gains less than a quarter of what the plain
    one gains from `random` to `naive-optimised`."""
    plain, strict = (_by_rotation(rotations, "naive", name) for name in ("plain", "strict"))
    gain = strict["naive-optimised"] - strict["random"]
    apparent = plain["naive-optimised"] - plain["random"]
    return _finding("Gain in the strict guarantee", gain, gain < apparent / 4)


def rotation_resists_ica(rotations: pd.DataFrame) -> Finding:
    """On each table, `lecture-optimised` has a higher plain minimum against `ica` than
    `naive-optimised`, by over 0.01 in all fresh runs."""
    low, high = (_by_rotation(rotations, "ica", name) for name in ("plain_low", "plain_high"))
    margin = low["lecture-optimised"] - high["naive-optimised"]
    return _finding("Margin between the ranges", margin, margin > 0.01)


def optimiser_beats_lecture(rotations: pd.DataFrame) -> Finding:
    """On each table, the strict minimum of `optimised` against `naive` is at least 1.5 times that
    of `lecture-optimised`."""
    strict = _by_rotation(rotations, "naive", "strict")
    ratio = strict["optimised"] / strict["lecture-optimised"]
    return _finding("Ratio", ratio, ratio >= 1.5)


def filter_undoes_optimiser(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `spectral` leaves `optimised` a strict minimum that is lower
    than `naive` does by over 0.01."""
    attacked = rows(privacy, sigma=0, perturbation="optimised", attack=["naive", "spectral"])
    left = attacked.pivot_table("minimum", "dataset", "attack")
    loss = left["naive"] - left["spectral"]
    return _finding("Guarantee lost", loss, loss > 0.01)


def ica_is_weak(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `ica` with exact distributions leaves a mean strict guarantee of
    0.15 or more."""
    left = _attacked(privacy, 0, "ica", "exact distributions")["mean"]
    return _finding("Mean guarantee", left, left >= BROKEN)


def records_undo_rotation(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `distance` with 3d known records brings the plain minimum under
    0.001."""
    left = _attacked(privacy, 0, "distance", "3d records")["plain_minimum"]
    return _finding("Plain minimum", left, left < 0.001)


def noise_resists_records(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `distance` with 5% of the records leaves a plain minimum of 0.15
    or more."""
    left = _attacked(privacy, 0.1, "distance", "5% of records")["plain_minimum"]
    return _finding("Plain minimum", left, left >= BROKEN)


def only_noise_is_left(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `procrustes` with 3d known records brings the strict minimum to
    0.055 or less; the noise alone leaves 0.05."""
    left = _attacked(privacy, 0.1, "procrustes", "3d records")["minimum"]
    return _finding("Strict minimum", left, left <= 0.055)


def pairing_is_not_needed(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `procrustes` brings the strict minimum under 0.15 with 3d records
    whose images it must find itself."""
    left = _attacked(privacy, 0.1, "procrustes", "3d unpaired records")["minimum"]
    return _finding("Strict minimum", left, left < BROKEN)


def snapping_removes_noise(privacy: pd.DataFrame, scaling: pd.DataFrame) -> Finding:
    """On each Boolean table at sigma 0.1, `procrustes` with 3d known records recovers over 0.99 of
    the other cells exactly."""
    exact = _attacked(privacy, 0.1, "procrustes", "3d records")["exact"]
    exact = exact.loc[rows(scaling, boolean=True)["dataset"].unique()]
    return _finding("Share recovered", exact, exact > 0.99)


def covariance_breaks(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `pca` with the exact covariance brings the mean strict guarantee
    under 0.15."""
    left = _attacked(privacy, 0.1, "pca", "exact covariance")["mean"]
    return _finding("Mean guarantee", left, left < BROKEN)


def distributions_break(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `marginals` with exact distributions brings the mean strict
    guarantee under 0.15."""
    left = _attacked(privacy, 0.1, "marginals", "exact distributions")["mean"]
    return _finding("Mean guarantee", left, left < BROKEN)


def rotation_is_irrelevant(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, no way of choosing the rotation raises the strict minimum under
    `procrustes` with 3d known records by more than 0.01 over that of `random`."""
    attacked = rows(privacy, sigma=0.1, attack="procrustes", knowledge="3d records")
    left = attacked.pivot_table("minimum", "dataset", "perturbation")
    gain = left.drop(columns="random").max(axis=1) - left["random"]
    return _finding("Gain over a random rotation", gain, gain <= 0.01)


def noise_is_cheap(utility: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, neither kNN nor the SVM loses more than 0.03 of accuracy."""
    noisy = rows(utility, sigma=0.1, model=["knn", "svm"])
    loss = _loss(noisy).groupby(noisy["dataset"]).max()
    return _finding("Largest loss", loss, loss <= SMALL_LOSS)


def boolean_is_sensitive(scaling: pd.DataFrame) -> Finding:
    """Under each scaling at sigma 0.1, kNN and the SVM lose more accuracy on each Boolean table
    than on the other tables on average."""
    noisy = rows(scaling, sigma=0.1, boolean=[True, False])
    noisy = noisy.assign(loss=_loss(noisy))
    others = rows(noisy, boolean=False).groupby("scaling")["loss"].mean()
    boolean = rows(noisy, boolean=True).groupby(["dataset", "scaling"])["loss"].mean()
    excess = boolean.sub(others, level="scaling")
    return _finding("Loss beyond that on the other tables", excess, excess > 0)


def lemma_holds(lemma: pd.DataFrame) -> Finding:
    """At each k for which the lemma gives a bound, no pair of a simulated table exceeds it."""
    ratio = (lemma["worst"] / lemma["bound"]).set_axis("k = " + lemma["k"].astype(str)).dropna()
    return _finding("Worst distortion over the bound", ratio, ratio <= 1)


def projection_keeps_distances(projection: pd.DataFrame) -> Finding:
    """On each table, at the k nearest d / 2, distances change by under 0.1 in root mean square."""
    halved = rows(projection, halved=True).set_index("dataset")
    return _finding("Relative change", halved["spread"], halved["spread"] < 0.1)


def _finding(what: str, values: pd.Series, passed: pd.Series) -> Finding:
    verdict = verdict_of(passed)

    names = [", ".join(name) if isinstance(name, tuple) else name for name in values.index]
    numbers = values.to_numpy().round(3) + 0  # Adding 0 turns -0 into 0.
    ends = dict.fromkeys([numbers.argmin(), numbers.argmax()])
    span = " to ".join(f"{numbers[end]:.3f} ({names[end]})" for end in ends)
    return Finding(f"{what}: {span}; true of {passed.sum()} of {len(passed)}.", verdict)


def _at_highest(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows(table, **{column: table[column].max()})


def _loss(utility: pd.DataFrame) -> pd.Series:
    return utility["original"] - utility["perturbed"]


def _by_rotation(rotations: pd.DataFrame, attack: str, measure: str) -> pd.DataFrame:
    return rows(rotations, attack=attack).pivot_table(measure, "dataset", "perturbation")


def _attacked(privacy: pd.DataFrame, sigma: float, attack: str, knowledge: str) -> pd.DataFrame:
    """By table, under the rotation that the attack did worst on."""
    attacked = rows(privacy, sigma=sigma, attack=attack, knowledge=knowledge)
    return (
        attacked.groupby("dataset")[["minimum", "mean", "plain_minimum"]]
        .max()
        .join(attacked.groupby("dataset")["exact"].min())
    )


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
    Claim(
        "reconstruction-overfits",
        "ours",
        "The reconstruction overfits unless it is stopped.",
        ("reconstruction",),
        "reconstruction",
        reconstruction_overfits,
    ),
    Claim(
        "trees-not-invariant",
        "ours",
        "Decision trees are not invariant to rotation.",
        ("utility",),
        "utility",
        trees_not_invariant,
    ),
    Claim(
        "plain-guarantee-gamed",
        "ours",
        "What Fast_Opt gains is mostly the order and signs of columns, which hide nothing.",
        ("rotations",),
        "rotations",
        fast_opt_hides_nothing,
    ),
    Claim(
        "gradient-optimiser",
        "ours",
        "Our optimiser hides columns from the naive attack far better than the lecture's.",
        ("rotations",),
        "rotations",
        optimiser_beats_lecture,
    ),
    Claim(
        "optimiser-limit",
        "ours",
        "Keeping only the leading components takes back part of what our optimiser gains.",
        ("privacy",),
        "attacks",
        filter_undoes_optimiser,
    ),
    Claim(
        "procrustes",
        "ours",
        "With 3d known records, only the noise is left of the protection.",
        ("privacy",),
        "known-records",
        only_noise_is_left,
    ),
    Claim(
        "unpaired-records",
        "ours",
        "Known records break the perturbation even when their images are not known.",
        ("privacy",),
        "attacks",
        pairing_is_not_needed,
    ),
    Claim(
        "snapping",
        "ours",
        "On Boolean tables, known records remove the noise as well.",
        ("privacy", "scaling"),
        "known-records",
        snapping_removes_noise,
    ),
    Claim(
        "marginals",
        "ours",
        "Exact column distributions alone undo the perturbation.",
        ("privacy",),
        "attacks",
        distributions_break,
    ),
    Claim(
        "rotation-irrelevant",
        "ours",
        "No choice of rotation helps against known records.",
        ("privacy",),
        "known-records",
        rotation_is_irrelevant,
    ),
]
