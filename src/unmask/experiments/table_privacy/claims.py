"""Our findings about perturbed tables, beside the lecture's claims."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows
from unmask.experiments.tablewise import (
    MEAN_COLUMN,
    SAME_SCORE,
    best_defended,
    by_rotation,
    each_is,
    loss_of,
)
from unmask.perturbation.guarantee import BROKEN


def reconstruction_overfits(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the error after the most steps exceeds that at the stopping rule."""
    last = rows(reconstruction, estimate="fixed").sort_values("steps").groupby("noise").last()
    ratio = last["error"] / rows(reconstruction, estimate="stopped").set_index("noise")["error"]
    what = "Error without the stopping rule over that with it"
    return each_is(what, ratio, "over", 1, "kinds of noise")


def trees_not_invariant(utility: pd.DataFrame) -> Finding:
    """On each table, some rotation changes the tree's score by more than 0.01 without noise."""
    clean = rows(utility, sigma=0, model="tree")
    change = loss_of(clean).abs().groupby(clean["dataset"]).max()
    what = "Largest change of the tree's score without noise"
    return each_is(what, change, "over", SAME_SCORE)


def fast_opt_hides_nothing(rotations: pd.DataFrame) -> Finding:
    """On each table where the plain minimum against `naive` gains from `random` to
    `naive-optimised`, the strict one gains less than a quarter as much."""
    plain, strict = (by_rotation(rotations, "naive", name) for name in ("plain", "strict"))
    gain = strict["naive-optimised"] - strict["random"]
    apparent = plain["naive-optimised"] - plain["random"]
    what = "Gain in the strict guarantee over that in the plain one"
    return each_is(what, (gain / apparent)[apparent > 0], "under", 0.25)


def optimiser_beats_lecture(rotations: pd.DataFrame) -> Finding:
    """On each table, the strict minimum of `optimised` against `naive` is at least 1.5 times that
    of `lecture-optimised`."""
    strict = by_rotation(rotations, "naive", "strict")
    ratio = strict["optimised"] / strict["lecture-optimised"]
    what = "Strict guarantee of our rotation over that of the lecture's"
    return each_is(what, ratio, "at least", 1.5)


def filter_undoes_optimiser(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `spectral` leaves `optimised` a strict minimum that is lower
    than `naive` does by over 0.01."""
    attacked = rows(privacy, sigma=0, perturbation="optimised", attack=["naive", "spectral"])
    left = attacked.pivot_table("minimum", "dataset", "attack")
    loss = left["naive"] - left["spectral"]
    what = "Strict guarantee that the filter takes from our rotation"
    return each_is(what, loss, "over", 0.01)


def only_noise_is_left(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `procrustes` with 3d known records brings the strict minimum to
    0.055 or less; the noise alone leaves 0.05."""
    left = best_defended(privacy, 0.1, "procrustes", "3d records")["minimum"]
    what = "Strict guarantee of the weakest column at sigma 0.1"
    return each_is(what, left, "at most", 0.055)


def pairing_is_not_needed(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `procrustes` brings the mean strict guarantee under 0.15 with 3d
    records whose images it must find itself."""
    left = best_defended(privacy, 0.1, "procrustes", "3d unpaired records")["mean"]
    return each_is(MEAN_COLUMN, left, "under", BROKEN)


def snapping_removes_noise(privacy: pd.DataFrame, scaling: pd.DataFrame) -> Finding:
    """On each Boolean table at sigma 0.1, `procrustes` with 3d known records recovers over 0.99 of
    the other cells exactly."""
    exact = best_defended(privacy, 0.1, "procrustes", "3d records")["exact"]
    exact = exact.loc[rows(scaling, boolean=True)["dataset"].unique()]
    what = "Share of the cells recovered exactly at sigma 0.1"
    return each_is(what, exact, "over", 0.99, "Boolean tables")


def distributions_break(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `marginals` with exact distributions brings the mean strict
    guarantee under 0.15."""
    left = best_defended(privacy, 0.1, "marginals", "exact distributions")["mean"]
    return each_is(MEAN_COLUMN, left, "under", BROKEN)


def rotation_is_irrelevant(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, no way of choosing the rotation raises the strict minimum under
    `procrustes` with 3d known records by more than 0.01 over that of `random`."""
    attacked = rows(privacy, sigma=0.1, attack="procrustes", knowledge="3d records")
    left = attacked.pivot_table("minimum", "dataset", "perturbation")
    gain = left.drop(columns="random").max(axis=1) - left["random"]
    what = "Strict guarantee that the best rotation gains over a random one"
    return each_is(what, gain, "at most", 0.01)


CLAIMS = [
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
