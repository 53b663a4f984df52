"""Figures of de-anonymization accuracy."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unmask.figures.theme import band, method_style, panels, percent, shared_legend

SMALL_K = 25
MEASURE_LABELS = {
    "K = 1": "first-guess accuracy",
    "K = 10": "top-10 accuracy",
    "mean over K": "mean accuracy over every K",
}


def measure_title(measure: object) -> str:
    words = MEASURE_LABELS[str(measure)]
    return words[0].upper() + words[1:]


def accuracy_against_k(table: pd.DataFrame) -> Figure:
    """Every K, and the small ones. Columns: method, k, accuracy, low, high."""
    figure, (whole, zoomed) = panels(1, 2, (8.4, 4.2))
    users = int(table["k"].max())
    small = min(SMALL_K, max(2, users // 2))
    curves(whole, table, f"Every K, with {users:,} users")
    curves(zoomed, table[table["k"] <= small], f"K up to {small}")
    shared_legend(figure, [whole])
    return figure


def curves(axes: Axes, table: pd.DataFrame, title: str) -> None:
    """Accuracy against K in one panel."""
    most = int(table["k"].max())
    method_bands(axes, table, "k", markevery=max(1, most // 8))
    axes.set(xlabel="Candidates K", ylabel="Traces whose user is in the top K (%)", title=title)
    axes.set_xlim(0, most)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def method_bands(axes: Axes, table: pd.DataFrame, x: str, **style: int) -> None:
    """A line for each method. Columns: method, `x`, accuracy, low, high."""
    for method, rows in table.groupby("method", sort=False):
        look = {**method_style(str(method)), **style}
        band(axes, rows[x], rows["accuracy"], rows["low"], rows["high"], **look)
    percent(axes)


def dots_by_measure(table: pd.DataFrame, columns: Sequence[str], xlabel: str) -> Figure:
    """A panel for each measure, and a dot for each label. `columns` are a value and its ends."""
    figure, axes = panels(1, len(MEASURE_LABELS), (8.8, 1.4 + len(table) / 10), sharey=True)
    for panel, (measure, rows) in zip(axes, table.groupby("measure", sort=False), strict=True):
        for place, (_, row) in enumerate(rows.iterrows()):
            style, (value, low, high) = method_style(row["method"]), row[list(columns)]
            panel.hlines(place, low, high, color=style["color"])
            panel.plot(value, place, color=style["color"], marker=style["marker"], markersize=6)
        if "accuracy" in columns:
            panel.axvline(rows["chance"].iloc[0], **method_style("random"))
        else:
            panel.axvline(0, color="black", linewidth=0.6)
        panel.set_yticks(range(len(rows)), rows["label"])
        panel.set(title=measure_title(measure), ylim=(len(rows) - 0.5, -0.5))
        percent(panel, "x")
    axes[1].set_xlabel(xlabel)
    if "accuracy" in columns:
        shared_legend(figure, axes)
    return figure


def nothing_to_show(reason: str) -> Figure:
    """Stands in for a figure that the config leaves without data, since its rule promises one."""
    figure, (axes,) = panels(size=(6.4, 0.6))
    axes.set_title(reason)
    axes.set_axis_off()
    return figure
