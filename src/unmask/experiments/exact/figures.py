"""Figures of the exact steps."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unmask.figures.theme import MARKERS, REFERENCE, band, method_style, panels

STATISTICS = {
    "weights": "chance that a user leaves a region",
    "departures": "a user's moves from a region",
    "arrivals": "a user's moves into a region",
    "pairs": "all moves between two regions",
}
GREYS = "#000000", "#555555", "#888888", "#AAAAAA"


def sampling_error(table: pd.DataFrame) -> Figure:
    """Columns: statistic, samples, error, low, high."""
    figure, (axes,) = panels()
    for (name, label), colour, marker in zip(STATISTICS.items(), GREYS, MARKERS, strict=False):
        rows = table[table["statistic"] == name]
        columns = (rows[column] for column in ("samples", "error", "low", "high"))
        band(axes, *columns, label=label, color=colour, marker=marker)
    samples = table["samples"].drop_duplicates()
    slope = 1.5 * table["error"].max() * (samples / samples.min()) ** -0.5
    axes.plot(samples, slope, label="slope of an unbiased sampler", **REFERENCE)
    axes.set(xscale="log", yscale="log", xlabel="Sampled completions of each trace")
    axes.set_ylabel("Relative distance from the exact sum")
    axes.legend()
    return figure


def posterior_by_cycle(table: pd.DataFrame) -> Figure:
    """A line for each repeat. Columns: repeat, cycle, log_posterior."""
    figure, (axes,) = panels(size=(5.6, 3.4))
    changes = table.pivot(index="cycle", columns="repeat", values="log_posterior").diff()
    lines = axes.plot(changes, **method_style("emtf-exact"))
    axes.axhspan(min(-1, 2 * changes.min().min()), 0, color="#EEEEEE", zorder=0)
    axes.legend([lines[0], axes.patches[0]], ["exact EMTF, in each repeat", "the posterior falls"])
    axes.set_yscale("symlog", linthresh=1)
    axes.set(xlabel="EM cycle", ylabel="Change in the log posterior (nats)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter("{x:g}")
    return figure
