"""What each EM cycle adds."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unmask.figures.accuracy import measure_title, method_bands, nothing_to_show
from unmask.figures.theme import method_style, panels, shared_legend


def accuracy_by_cycle(table: pd.DataFrame) -> Figure:
    """Columns: method, cycle, measure, accuracy, low, high, chance."""
    if table.empty:
        return nothing_to_show("No method of this run has EM cycles.")
    figure, axes = panels(1, table["measure"].nunique(), (8.4, 3.2))
    for panel, (measure, rows) in zip(axes, table.groupby("measure", sort=False), strict=True):
        method_bands(panel, rows, "cycle")
        panel.axhline(rows["chance"].iloc[0], **method_style("random"))
        panel.set(xlabel="EM cycles (0 is TF)", ylabel=f"{measure_title(measure)} (%)")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    shared_legend(figure, axes)
    return figure
