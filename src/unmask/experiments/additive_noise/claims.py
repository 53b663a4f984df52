"""Claims about additive noise. Xiong gives no thresholds, so all are ours."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows
from unmask.experiments.tablewise import each_is, over_repeats, over_tables


def reconstruction_works(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the reconstructed histogram has under half the error of the noisy
    one, by the intervals over the simulated columns."""
    what = "Reconstruction multiplies the error of the noisy values' histogram by"
    return each_is(what, _ratio(reconstruction, "stopped", "noisy"), "under", 0.5, "kinds of noise")


def reconstruction_overfits(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the error after the most steps exceeds that at the stopping rule, by
    the intervals over the simulated columns."""
    what = "Running on past the stopping rule multiplies the histogram's error by"
    return each_is(what, _ratio(reconstruction, "fixed", "stopped"), "over", 1, "kinds of noise")


def classifiers_learn(additive: pd.DataFrame) -> Finding:
    """For each model at the highest privacy level, accuracy is higher with reconstruction than
    without, by the interval of the paired difference over the tables."""
    what = "Under the heaviest noise, reconstruction raises accuracy (0 to 1) by"
    return each_is(what, _gain(additive, "reconstructed", "unreconstructed"), "over", 0, "models")


def additive_costs_accuracy(additive: pd.DataFrame) -> Finding:
    """For each model at the highest privacy level, learning from reconstructed data loses over 0.03
    of accuracy, by the interval of the paired difference over the tables."""
    what = "Even after reconstruction, the heaviest noise lowers accuracy (0 to 1) by"
    return each_is(what, _gain(additive, "original", "reconstructed"), "over", 0.03, "models")


def filter_works(ranks: pd.DataFrame) -> Finding:
    """At the lowest rank, under half of the noise is left, with its variance known or estimated.
    The error is a mean over 40,000 simulated cells, and is taken as exact."""
    error = rows(ranks, rank=ranks["rank"].min()).set_index("variance")["error"]
    what = "On strongly correlated simulated columns, filtering multiplies the error by"
    return each_is(what, error.add_prefix("noise variance "), "under", 0.5, "attackers")


def filter_fails(ranks: pd.DataFrame) -> Finding:
    """At full rank, over 0.9 of the noise is left, with its variance known or estimated. The error
    is a mean over 40,000 simulated cells, and is taken as exact."""
    error = _at_highest(ranks, "rank").set_index("variance")["error"]
    what = "On independent simulated columns, filtering multiplies the error by"
    return each_is(what, error.add_prefix("noise variance "), "over", 0.9, "attackers")


def geometric_noise_stays(spectral: pd.DataFrame) -> Finding:
    """On each table, the filter leaves over 0.9 of the error of a geometric release that has as
    much noise as the additive one, with the variance estimated, since it is not published."""
    heavy = rows(spectral, release="geometric, equal noise", variance="estimated")
    what = (
        "In a rotated table with as much noise as the additive release, and of unknown variance, "
        "filtering multiplies the error by"
    )
    return each_is(what, over_repeats(heavy, "error"), "over", 0.9)


def _ratio(reconstruction: pd.DataFrame, *estimates: str) -> pd.DataFrame:
    """Of two estimates' errors. Dividing opposite ends of their intervals errs on the wide side."""
    ordered = reconstruction.sort_values("steps")
    first, second = (
        over_repeats(rows(ordered, estimate=name).groupby("noise").tail(1), "error", "noise")
        for name in estimates
    )
    return first / second.rename(columns={"low": "high", "high": "low"})


def _gain(additive: pd.DataFrame, training: str, baseline: str) -> pd.DataFrame:
    """For each model, averaged over the kinds of noise."""
    heaviest = _at_highest(additive, "level")
    accuracy = heaviest.pivot_table("accuracy", ["model", "dataset"], "training")
    return over_tables(accuracy[training] - accuracy[baseline], ["model"])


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
        "geometric-noise-stays",
        "lecture",
        "The noise of a geometric release cannot easily be filtered.",
        ("spectral",),
        "spectral",
        geometric_noise_stays,
    ),
    Claim(
        "reconstruction-overfits",
        "ours",
        "The reconstruction overfits unless it is stopped.",
        ("reconstruction",),
        "reconstruction",
        reconstruction_overfits,
    ),
]
