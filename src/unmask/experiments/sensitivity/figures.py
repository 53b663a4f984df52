"""Figures of accuracy against the methods' settings."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unmask.experiments.sensitivity.run import CHOSEN_BY, EMTF
from unmask.figures.accuracy import dots_by_measure, measure_title, method_bands, nothing_to_show
from unmask.figures.theme import REFERENCE, band, method_style, panels, percent, shared_legend
from unmask.location.settings import Models
from unmask.location.study import GAIN

AXIS_LABELS = {"rank": "Rank", "penalty": "Penalty", "cycles": "EM cycles", "samples": "Samples"}
SETTINGS = {
    "default": "EMTF, default setting",
    "tuned": "EMTF, best setting",
    "visits": "visit counts",
}
TOO_FEW = "Too few users are outside the cohort to choose a setting on them."


def gains_by_setting(table: pd.DataFrame, models: Models) -> Figure:
    """The table is that of `choose_emtf`."""
    if table.empty:
        return nothing_to_show(TOO_FEW)
    figure, axes = panels(1, len(AXIS_LABELS), (8.8, 3.0), sharey=True)
    for panel, (name, label) in zip(axes, AXIS_LABELS.items(), strict=True):
        rows = table[(table["varied"] == name) & (table["measure"] == CHOSEN_BY)].sort_values(name)
        band(panel, *(rows[column] for column in (name, *GAIN)), **method_style(EMTF))
        panel.axhline(0, color="black", linewidth=0.6)
        _log_axis(panel, rows[name], label, getattr(models, name))
        percent(panel)
    axes[0].set_ylabel("Gain in mean accuracy\nover every K (points)")
    figure.suptitle("One setting changed at a time, on users outside the cohort")
    shared_legend(figure, axes)
    return figure


def tuned_accuracy(table: pd.DataFrame) -> Figure:
    """The table is that of `tuned_table`."""
    if table.empty:
        return nothing_to_show(TOO_FEW)
    labelled = table.assign(label=table["setting"].map(SETTINGS))
    return dots_by_measure(labelled, ["accuracy", "low", "high"], "Accuracy on the cohort (%)")


def gibbs_accuracy(by_sweeps: pd.DataFrame, by_prior: pd.DataFrame, models: Models) -> Figure:
    """The tables are those of `gibbs_tables`."""
    figure, axes = panels(1, 2, (7.4, 3.4), sharey=True)
    for panel, table, x, label, default in (
        (axes[0], by_sweeps, "sweeps", "Sweeps of the chain", models.gibbs_sweeps),
        (axes[1], by_prior, "prior", "Weight of the prior", models.gibbs_prior),
    ):
        rows = table[table["measure"] == CHOSEN_BY]
        method_bands(panel, rows, x)
        panel.axhline(rows["chance"].iloc[0], **method_style("random"))
        _log_axis(panel, rows[x], label, default)
    axes[0].set_ylabel(f"{measure_title(CHOSEN_BY)} (%)")
    shared_legend(figure, axes)
    return figure


def _log_axis(axes: Axes, values: pd.Series, label: str, default: float) -> None:
    axes.axvline(default, label="default setting", **{**REFERENCE, "linestyle": "--"})
    ends = min(default, values.min()) / 1.3, max(default, values.max()) * 1.3
    axes.set(xlim=ends, xscale="log", xlabel=label)
    axes.set_xticks(values, [f"{value:,g}" for value in values])
    axes.minorticks_off()
