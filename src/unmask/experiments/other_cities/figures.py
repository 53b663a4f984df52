"""Accuracy against K, side by side."""

import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.accuracy import curves
from unmask.figures.theme import panels, shared_legend


def accuracy_by_city(table: pd.DataFrame) -> Figure:
    """Columns: kind, data, method, k, accuracy, low, high."""
    cities = table.groupby(["kind", "data"], sort=False)
    figure, axes = panels(1, len(cities), (max(8.4, 3.4 * len(cities)), 4.2), sharey=True)
    for panel, ((_, name), rows) in zip(axes, cities, strict=True):
        curves(panel, rows, f"{name}: {rows['k'].max():,} users")
        panel.title.set_parse_math(False)
        panel.label_outer()
    shared_legend(figure, axes)
    return figure
