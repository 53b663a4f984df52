"""Figures of the check-ins themselves."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import LogNorm, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from unmask.figures.theme import COLOURS, REFERENCE, panels, percent
from unmask.location.grid import Grid


def density_map(visits: pd.DataFrame, fine: Grid, grid: Grid) -> Figure:
    """Visits (row, column, visits) on a `fine` grid, under the lines of the study's."""
    figure, (axes,) = panels(size=(5.8, 4.8))
    mesh = _map(axes, visits, "visits", fine, LogNorm(1, max(10, visits["visits"].max())))
    lines = {"color": "#444444", "linewidth": 0.4, "alpha": 0.6}
    axes.hlines(grid.latitudes, *grid.longitudes[[0, -1]], **lines)  # type: ignore[arg-type]
    axes.vlines(grid.longitudes, *grid.latitudes[[0, -1]], **lines)  # type: ignore[arg-type]
    axes.set(xlabel="Longitude (degrees)", ylabel="Latitude (degrees)")
    figure.colorbar(mesh, label="Check-ins", shrink=0.8)
    return figure


def filter_counts(filters: pd.DataFrame) -> Figure:
    """Columns: step, rows, users."""
    figure, axes = panels(1, 2, (8.0, 1.2 + 0.28 * len(filters)), sharey=True)
    for panel, column, label in zip(axes, ("rows", "users"), ("Check-ins", "Users"), strict=True):
        sns.barplot(filters, x=column, y="step", color=COLOURS[0], width=0.6, ax=panel)
        for step, count in enumerate(filters[column]):
            panel.text(count, step, f" {count:,}", va="center")
        panel.set(xlabel=f"{label} left", xlim=(0, 1.25 * filters[column].max()), xticks=[])
        panel.grid(False)
    axes[0].set_ylabel("")
    return figure


def no_transition_share(table: pd.DataFrame) -> Figure:
    """Columns: deletion, studied, share, low, high, closed_form."""
    figure, (axes,) = panels(size=(5.6, 3.5))
    axes.plot(table["deletion"], table["closed_form"], color="black", label="closed form")
    errors = [table["share"] - table["low"], table["high"] - table["share"]]
    axes.errorbar(table["deletion"], table["share"], errors, fmt="o", label="drawn, 95% interval")
    axes.axvline(table.loc[table["studied"], "deletion"].item(), label="this study", **REFERENCE)
    axes.set(xlabel="Deletion probability", ylabel="Users with no observed transition (%)")
    percent(axes)
    axes.legend()
    return figure


def similar_users(maps: pd.DataFrame, grid: Grid) -> Figure:
    """One row of maps per training. Columns: training, group, users, row, column, visits."""
    keys = ["training", "group"]
    maps = maps.assign(
        share=maps["visits"] / maps.groupby(keys)["visits"].transform("sum").to_numpy()
    )
    rows = maps["training"].nunique()
    size = (9.0, 0.6 + 2.3 * rows)
    figure, axes = panels(rows, maps["group"].nunique(), size, sharex=True, sharey=True)
    norm = PowerNorm(0.5, 0, maps["share"].max())
    for panel, ((training, group), cells) in zip(axes, maps.groupby(keys, sort=False), strict=True):
        mesh = _map(panel, cells, "share", grid, norm)
        panel.set(title=f"{group} ({cells['users'].iloc[0]} users)", ylabel=f"Fitted on {training}")
        panel.label_outer()
    figure.supxlabel("Longitude (degrees)")
    figure.supylabel("Latitude (degrees)")
    figure.colorbar(
        mesh,
        ax=axes,
        label="The group's visits in the cell",
        format=PercentFormatter(1, 0),
        aspect=30,
    )
    return figure


def _map(axes: Axes, cells: pd.DataFrame, value: str, grid: Grid, norm: Normalize) -> QuadMesh:
    values = np.ma.masked_equal(cells.pivot(index="row", columns="column", values=value), 0)
    north, east = grid.box.km_per_degree
    axes.set_aspect(north / east)
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    return axes.pcolormesh(
        grid.longitudes, grid.latitudes, values, norm=norm, cmap="YlGnBu", rasterized=True
    )
