"""Claims about additive noise. Xiong gives no thresholds, so all are ours."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows
from unmask.experiments.tablewise import (
    each_is,
    over_repeats,
    over_tables,
)


def reconstruction_works(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the reconstructed histogram has under half the error of the noisy
    one, on the middle 80% of the simulated columns."""
    stopped, noisy = (_errors(reconstruction, name) for name in ("stopped", "noisy"))
    what = "As a share of the noisy histogram's error, the reconstruction's is"
    return each_is(what, stopped.div(noisy["value"], axis=0), "under", 0.5, "kinds of noise")


def reconstruction_overfits(reconstruction: pd.DataFrame) -> Finding:
    """For each kind of noise, the error after the most steps exceeds the mean error at the stopping
    rule, on the middle 80% of the simulated columns."""
    last, stopped = (_errors(reconstruction, name) for name in ("fixed", "stopped"))
    what = "Never stopping multiplies the error by"
    return each_is(what, last.div(stopped["value"], axis=0), "over", 1, "kinds of noise")


def classifiers_learn(additive: pd.DataFrame) -> Finding:
    """For each model and noise at the highest privacy level, accuracy is higher with reconstruction
    than without, by the interval of the paired difference over the tables."""
    accuracy = _at_highest(additive, "level").pivot_table(
        "accuracy", ["model", "noise", "dataset"], "training"
    )
    gain = over_tables(accuracy["reconstructed"] - accuracy["unreconstructed"], ["model", "noise"])
    what = "Under the heaviest noise, reconstruction raises accuracy (0 to 1) by"
    return each_is(what, gain, "over", 0, "pairs of model and noise")


def additive_costs_accuracy(additive: pd.DataFrame) -> Finding:
    """For each model and noise at the highest privacy level, learning from reconstructed data loses
    over 0.03 of accuracy, by the interval of the paired difference over the tables."""
    accuracy = _at_highest(additive, "level").pivot_table(
        "accuracy", ["model", "noise", "dataset"], "training"
    )
    loss = over_tables(accuracy["original"] - accuracy["reconstructed"], ["model", "noise"])
    what = "Even after reconstruction, the heaviest noise lowers accuracy (0 to 1) by"
    return each_is(what, loss, "over", 0.03, "pairs of model and noise")


def filter_works(ranks: pd.DataFrame) -> Finding:
    """At the lowest rank, under half of the noise is left, with its variance known or estimated.
    The error is a mean over 40,000 simulated cells, and is taken as exact."""
    error = rows(ranks, rank=ranks["rank"].min()).set_index("variance")["error"]
    what = (
        "On strongly correlated simulated columns, the share of the error that filtering leaves is"
    )
    return each_is(what, error.add_prefix("variance "), "under", 0.5, "cases")


def filter_fails(ranks: pd.DataFrame) -> Finding:
    """At full rank, over 0.9 of the noise is left, with its variance known or estimated. The error
    is a mean over 40,000 simulated cells, and is taken as exact."""
    error = _at_highest(ranks, "rank").set_index("variance")["error"]
    what = "On independent simulated columns, the share of the error that filtering leaves is"
    return each_is(what, error.add_prefix("variance "), "over", 0.9, "cases")


def geometric_noise_stays(spectral: pd.DataFrame) -> Finding:
    """On each table, the filter leaves over 0.9 of the error of a geometric release that has as
    much noise as the additive one, with the variance estimated, since it is not published."""
    heavy = rows(spectral, release="geometric, equal noise", variance="estimated")
    what = (
        "With as much noise as in the additive release, the share of the error that "
        "filtering leaves in a rotated table is"
    )
    return each_is(what, over_repeats(heavy, "error"), "over", 0.9)


def _errors(reconstruction: pd.DataFrame, estimate: str) -> pd.DataFrame:
    last = rows(reconstruction, estimate=estimate).sort_values("steps").groupby("noise").last()
    return last[["error", "low", "high"]].rename(columns={"error": "value"})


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
