"""Figures of the check-ins themselves."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unmask.figures.theme import COLOURS, REFERENCE, panels, percent
from unmask.location.grid import Grid


def density_map(visits: pd.DataFrame, fine: Grid, grid: Grid) -> Figure:
    """Visits (row, column, visits) on a `fine` grid, under the lines of the study's."""
    figure, (axes,) = panels(size=(5.8, 4.8))
    mesh = draw_map(axes, visits, "visits", fine, LogNorm(1, max(10, visits["visits"].max())))
    lines = {"color": "#444444", "linewidth": 0.4, "alpha": 0.6}
    axes.hlines(grid.latitudes, *grid.longitudes[[0, -1]], **lines)  # type: ignore[arg-type]
    axes.vlines(grid.longitudes, *grid.latitudes[[0, -1]], **lines)  # type: ignore[arg-type]
    axes.set(xlabel="Longitude (degrees)", ylabel="Latitude (degrees)")
    figure.colorbar(mesh, label="Check-ins", shrink=0.8)
    return figure


def filter_counts(filters: pd.DataFrame) -> Figure:
    """The file, and each filter that drops more than a thousandth. Columns: step, rows, users."""
    counts = filters[["rows", "users"]]
    shown = (counts.pct_change() < -0.001).any(axis=1)
    shown.iloc[[0, -1]] = True
    steps = filters[shown]
    figure, axes = panels(1, 2, (8.0, 1.2 + 0.36 * len(steps)), sharey=True)
    colours = ["#BBBBBB"] * (len(steps) - 1) + [COLOURS[0]]
    for panel, column, label in zip(axes, counts, ("Check-ins", "Users"), strict=True):
        left = steps[column] / steps[column].iloc[0]
        bars = panel.barh(steps["step"], left, height=0.6, color=colours)
        panel.bar_label(bars, [f"{count:,}" for count in steps[column]], padding=3)
        panel.set(xlabel=f"{label} left (% of the file)", xlim=(0, 1.25), xticks=[0, 0.5, 1])
        panel.grid(False, axis="y")
        percent(panel, "x")
    axes[0].invert_yaxis()
    rows, users = counts.iloc[-1] / counts.iloc[0]
    figure.suptitle(f"The study keeps {users:.1%} of the users and {rows:.1%} of the check-ins")
    return figure


def no_transition_share(table: pd.DataFrame) -> Figure:
    """Columns: deletion, studied, share, low, high, closed_form."""
    figure, (axes,) = panels(size=(5.6, 3.5))
    axes.plot(table["deletion"], table["closed_form"], color="black", label="exact probability")
    errors = [table["share"] - table["low"], table["high"] - table["share"]]
    axes.errorbar(
        table["deletion"], table["share"], errors, fmt="o", label="in the trials, with 95% interval"
    )
    axes.axvline(table.loc[table["studied"], "deletion"].item(), label="this study", **REFERENCE)
    axes.set(
        xlabel="Chance that a training location is deleted",
        ylabel="Users with no observed transition (%)",
    )
    percent(axes)
    axes.legend()
    return figure


def draw_map(axes: Axes, cells: pd.DataFrame, value: str, grid: Grid, norm: Normalize) -> QuadMesh:
    values = np.ma.masked_equal(cells.pivot(index="row", columns="column", values=value), 0)
    north, east = grid.box.km_per_degree
    axes.set_aspect(north / east)
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    return axes.pcolormesh(
        grid.longitudes, grid.latitudes, values, norm=norm, cmap="YlGnBu", rasterized=True
    )
