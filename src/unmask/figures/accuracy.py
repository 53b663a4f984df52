"""Figures of de-anonymization accuracy."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unmask.figures.theme import REFERENCE, band, method_style, panels, percent, shared_legend

SMALL_K = 25


def accuracy_against_k(table: pd.DataFrame) -> Figure:
    """Every K, and the small ones. Columns: method, k, accuracy, low, high."""
    figure, (whole, zoomed) = panels(1, 2, (8.4, 4.2))
    users = int(table["k"].max())
    small = min(SMALL_K, max(2, users // 2))
    for axes, most, title in (
        (whole, users, f"Every K, with {users:,} users"),
        (zoomed, small, f"K up to {small}"),
    ):
        _method_bands(axes, table[table["k"] <= most], "k", markevery=max(1, most // 8))
        axes.set(xlabel="Candidates K", ylabel="Traces whose user is in the top K (%)", title=title)
        axes.set_xlim(0, most)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    shared_legend(figure, [whole])
    return figure


def accuracy_by_cycle(table: pd.DataFrame) -> Figure:
    """Columns: method, cycle, measure, accuracy, low, high, chance."""
    figure, axes = _by_measure(table, "cycle", "EM cycles (0 is tf)")
    for panel in axes:
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def accuracy_by_sweeps(table: pd.DataFrame) -> Figure:
    """Columns: method, sweeps, measure, accuracy, low, high, chance."""
    figure, axes = _by_measure(table, "sweeps", "Gibbs sweeps")
    for panel in axes:
        panel.set_xscale("log")
    return figure


def sampling_error(table: pd.DataFrame) -> Figure:
    """Columns: statistic, samples, error, low, high."""
    figure, (axes,) = panels()
    shades = zip(("#000000", "#555555", "#888888", "#AAAAAA"), "os^v", strict=False)
    for (name, rows), (colour, marker) in zip(
        table.groupby("statistic", sort=False), shades, strict=False
    ):
        columns = (rows[column] for column in ("samples", "error", "low", "high"))
        band(axes, *columns, label=name, color=colour, marker=marker)
    samples = table["samples"].drop_duplicates()
    slope = 1.5 * table["error"].max() * (samples / samples.min()) ** -0.5
    axes.plot(samples, slope, label=r"slope of $1/\sqrt{S}$", **REFERENCE)
    axes.set(xscale="log", yscale="log", xlabel="FFBS samples S")
    axes.set_ylabel("Relative distance from the exact E-step")
    axes.legend()
    return figure


def _by_measure(table: pd.DataFrame, x: str, xlabel: str) -> tuple[Figure, list[Axes]]:
    if table.empty:
        figure, axes = panels(size=(6.4, 0.6))
        axes[0].set_title("No method of this run has such steps.")
        axes[0].set_axis_off()
        return figure, axes
    figure, axes = panels(1, table["measure"].nunique(), (8.4, 3.2))
    for panel, (measure, rows) in zip(axes, table.groupby("measure", sort=False), strict=True):
        _method_bands(panel, rows, x)
        panel.axhline(rows["chance"].iloc[0], **method_style("random"))
        panel.set(xlabel=xlabel, ylabel=f"Accuracy, {measure} (%)")
    shared_legend(figure, axes)
    return figure, axes


def _method_bands(axes: Axes, table: pd.DataFrame, x: str, **style: int) -> None:
    for method, rows in table.groupby("method", sort=False):
        look = {**method_style(str(method)), **style}
        band(axes, rows[x], rows["accuracy"], rows["low"], rows["high"], **look)
    percent(axes)
