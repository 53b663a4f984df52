"""The steps of a geometric perturbation, and random projection."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.theme import REFERENCE, nth_style, panels, shared_legend
from unmask.perturbation.guarantee import UNRELATED


def perturbation_steps(picture: pd.DataFrame) -> Figure:
    stages = picture.groupby("stage", sort=False)
    figure, all_axes = panels(1, len(stages), (9, 3.2), sharex=True, sharey=True)
    for axes, (stage, points) in zip(all_axes, stages, strict=True):
        means = points.groupby("class")[["x", "y"]].mean().to_numpy()
        middle, (across, up) = means.mean(axis=0), means[1] - means[0]
        for index, (name, members) in enumerate(points.groupby("class")):
            axes.plot(members.x, members.y, ls="", ms=3, label=f"class {name}", **nth_style(index))
        ends = middle + np.outer([-1, 1], [-up, across])
        axes.plot(*ends.T, "k--", linewidth=1, label="boundary of the nearest class mean")
        axes.plot(0, 0, "k+", markersize=9, label="origin")
        axes.set(title=str(stage), xlabel="First column", aspect="equal")
    all_axes[0].set_ylabel("Second column")
    shared_legend(figure, all_axes)
    return figure


def projection_against_k(projection: pd.DataFrame, lemma: pd.DataFrame) -> Figure:
    figure, (distortion, accuracy, privacy) = panels(1, 3, (9, 3.6))
    share = "Dimensions kept, k / d"
    for index, (name, line) in enumerate(projection.groupby("dataset", sort=False)):
        style = {"linewidth": 0.9, "markersize": 3.5, **nth_style(index)}
        distortion.plot(line.k, line.spread, linestyle="", **style)
        accuracy.plot(line.k / line.d, 100 * (line.perturbed - line.original), label=name, **style)
        privacy.plot(line.k / line.d, line.regression_mean, **style)
    distortion.plot(lemma.k, lemma.expected_spread, label="1 / sqrt(2k)", **REFERENCE)
    distortion.plot(lemma.k, lemma.worst, "k--", label="worst pair, simulated table")
    distortion.plot(lemma.k, lemma.bound, "k-", lw=2.2, label="Johnson-Lindenstrauss bound")
    distortion.set(xscale="log", yscale="log", xlabel="Dimensions kept, k", title="Distortion")
    distortion.set_ylabel("Relative change of a distance\n(dots: root mean square)")
    distortion.legend(loc="lower left", fontsize=7.5)
    distortion.set_ylim(bottom=0.008)
    accuracy.axhline(0, **REFERENCE)
    accuracy.set(xlabel=share, ylabel="Change in accuracy of kNN (points)", title="Utility")
    privacy.axhline(UNRELATED, label="unrelated guess", **REFERENCE)
    privacy.set(xlabel=share, ylabel="Strict guarantee, mean over columns")
    privacy.set_title("Privacy under known records")
    shared_legend(figure, [accuracy, privacy], 6)
    return figure
