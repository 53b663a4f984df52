"""Figures of what drives the risk."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unmask.experiments.sweeps.tables import VARIED, at_top_k
from unmask.figures.accuracy import method_bands
from unmask.figures.theme import method_style, panels, percent, shared_legend

TITLES = {"split": "Older knowledge", "users": "Size of the crowd"}
AXIS_LABELS = {
    "deletion": "Chance that a training location is deleted",
    "training_traces": "Training traces per user",
    "split": "Trace that is trained on",
    "grid": "Cells a side",
    "users": "Users, drawn from all eligible",
}


def accuracy_by_sweep(table: pd.DataFrame, sweeps: list[str]) -> Figure:
    """A panel for each of the `sweeps` that ran. Columns: those of `sweep_table`."""
    table = at_top_k(table)
    sweeps = [sweep for sweep in sweeps if sweep in set(table["sweep"])]
    figure, axes = panels(1, len(sweeps), (max(5.4, 2.95 * len(sweeps)), 3.5), sharey=True)
    for panel, sweep in zip(axes, sweeps, strict=True):
        rows, x = table[table["sweep"] == sweep], VARIED[sweep]
        (_splits if sweep == "split" else _curves)(panel, rows, x)
        users = "" if x == "users" else f", {rows['users'].iloc[0]:,} users"
        panel.set(title=TITLES.get(sweep, sweep.capitalize()) + users, xlabel=AXIS_LABELS[x])
        percent(panel)
    axes[0].set_ylabel(f"Traces whose user is in the top {table['k'].max()} (%)")
    axes[0].set_ylim(bottom=0)
    shared_legend(figure, axes, columns=5 if len(sweeps) > 1 else 3)
    return figure


def _curves(axes: Axes, table: pd.DataFrame, x: str) -> None:
    method_bands(axes, table, x)
    chance = table.drop_duplicates(x)
    axes.plot(chance[x], chance["chance"], **method_style("random"))
    if x != "deletion":
        axes.set_xscale("log")
        axes.set_xticks(chance[x], [f"{value:,}" for value in chance[x]])
        axes.minorticks_off()


def _splits(axes: Axes, table: pd.DataFrame, x: str) -> None:
    methods = table.groupby("method", sort=False)
    for shift, (method, rows) in zip(np.linspace(-0.1, 0.1, len(methods)), methods, strict=True):
        style, places = method_style(str(method)), np.arange(len(rows)) + shift
        axes.plot(places, rows["accuracy"], **style)
        axes.vlines(places, rows["low"], rows["high"], color=style["color"])
    axes.axhline(table["chance"].iloc[0], **method_style("random"))
    axes.set_xticks(range(table[x].nunique()), table[x].unique())
    axes.margins(x=0.2)
