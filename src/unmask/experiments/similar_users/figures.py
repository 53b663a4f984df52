"""Maps of the groups."""

import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from unmask.experiments.checkins.figures import draw_map
from unmask.figures.theme import panels
from unmask.location.grid import Grid


def group_maps(maps: pd.DataFrame, grid: Grid) -> Figure:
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
        mesh = draw_map(panel, cells, "share", grid, norm)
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
