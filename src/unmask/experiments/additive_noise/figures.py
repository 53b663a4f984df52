"""Additive noise: reconstruction, classifiers and spectral filtering."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from unmask.figures.theme import REFERENCE, band, nth_style, panels, percent, shared_legend

LEFT = "Error after filtering / error before"


def reconstructed_distributions(densities: pd.DataFrame, errors: pd.DataFrame) -> Figure:
    figure, (*examples, by_step) = panels(1, 3, (9, 3.2))
    for axes, (noise, curves) in zip(examples, densities.groupby("noise", sort=False), strict=True):
        original, noisy, rebuilt = (line for _, line in curves.groupby("curve", sort=False))
        axes.fill_between(original.value, original.density, color="#CCCCCC", label="original")
        axes.plot(noisy.value, noisy.density, "k--", label="noisy")
        axes.plot(rebuilt.value, rebuilt.density, label="reconstructed", **nth_style(2))
        axes.set(title=f"{noise} noise", xlabel="Value (share of the range)", ylabel="Density")
    for index, (noise, rows) in enumerate(errors.groupby("noise", sort=False)):
        line, stop = rows[rows.estimate == "fixed"], rows[rows.estimate == "stopped"]
        band(by_step, line.steps, line.error, line.low, line.high, label=noise, **nth_style(index))
        by_step.plot(stop.steps, stop.error, "k*", markersize=10, label="stopping rule")
    by_step.set(xscale="log", xlabel="Bayes updates", ylabel="Total variation distance", ylim=0)
    by_step.set_title("error of the reconstruction")
    shared_legend(figure, figure.axes, 6)
    return figure


def accuracy_against_level(additive: pd.DataFrame) -> Figure:
    """Means over the tables. The band combines their intervals over the folds."""
    groups = additive.groupby(["model", "noise"], sort=True)
    figure, all_axes = panels(1, len(groups), (9, 3.2), sharex=True, sharey=True)
    for axes, ((model, noise), rows) in zip(all_axes, groups, strict=True):
        for index, (training, part) in enumerate(rows.groupby("training", sort=False)):
            mean = part.groupby("level").accuracy.mean()
            variances = ((part.high - part.accuracy) ** 2).groupby(part.level)
            margin = variances.sum() ** 0.5 / variances.size()
            style = {"label": f"learnt from {training} data", **nth_style(index)}
            band(
                axes, 100 * mean.index, mean, mean - margin, (mean + margin).clip(upper=1), **style
            )
        axes.set(title=f"{model}, {noise} noise", xlabel="Privacy level (% of range)")
    all_axes[0].set_ylabel("Accuracy on original records (%)")
    percent(all_axes[0])
    shared_legend(figure, all_axes)
    return figure


def spectral_filtering(spectra: pd.DataFrame, ranks: pd.DataFrame, tables: pd.DataFrame) -> Figure:
    figure, (spectrum, by_rank, by_table) = panels(1, 3, (9.6, 3.6), width_ratios=[1, 1, 1.2])
    for index, rank in enumerate(spectra["rank"].unique()[[1, -1]]):
        line, style = spectra[spectra["rank"] == rank], nth_style(index + 2)
        spectrum.plot(line.component, line.eigenvalue, label=f"rank {rank}", ms=3, **style)
    spectrum.axhline(spectra.edge.iloc[0], label="edge of the noise", **REFERENCE)
    spectrum.set(title="Simulated data: spectrum", xlabel="Component", yscale="log")
    spectrum.set_ylabel("Eigenvalue of the noisy table")
    spectrum.legend()

    for variance, line in ranks.groupby("variance", sort=False):
        style = {"color": "k", "marker": "o", **_hollow_if_estimated(variance)}
        by_rank.plot(line["rank"], line.error, label=f"variance {variance}", **style)
    by_rank.axhline(1, label="no gain", **REFERENCE)
    by_rank.set(title="Simulated data: error", xlabel="Rank of the original", ylabel=LEFT, ylim=0)
    by_rank.legend(loc="upper left")

    for index, (release, rows) in enumerate(tables.groupby("release", sort=False)):
        for variance, dots in rows.groupby("variance", sort=False):
            style = {**nth_style(index), **_hollow_if_estimated(variance), "linestyle": "none"}
            places = np.arange(len(dots)) + 0.25 * (index - 1)
            by_table.plot(dots.error, places, label=f"{release}, variance {variance}", **style)
    names = tables.dataset.unique()
    by_table.axvline(1, **REFERENCE)
    by_table.set_yticks(range(len(names)), names)
    by_table.set(title="Real tables: error", xlabel=LEFT, ylim=(len(names) - 0.5, -0.5))
    by_table.set_xscale("log", base=2)
    by_table.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    shared_legend(figure, [by_table], 3)
    return figure


def _hollow_if_estimated(variance: object) -> dict[str, str]:
    return {"markerfacecolor": "none", "linestyle": "--"} if variance == "estimated" else {}
