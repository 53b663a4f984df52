"""The figure of `speed.csv`."""

import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.theme import COLOURS, panels


def speed_figure(table: pd.DataFrame) -> Figure:
    figure, (time, memory) = panels(
        1, 2, (11, 1.3 + 0.2 * len(table)), sharey=True, width_ratios=[2, 1]
    )
    rows = range(len(table))
    for axes, unit, label in (time, "seconds", "Time (s)"), (memory, "peak_mb", "Peak memory (MB)"):
        ours, theirs = table[f"ours_{unit}"], table[f"peer_{unit}"]
        axes.hlines(rows, ours, theirs, color="#BBBBBB")
        axes.plot(theirs, rows, "s", color=COLOURS[1], fillstyle="none", label="peer")
        axes.plot(ours, rows, "o", color=COLOURS[0], label="unmask")
        axes.set(xscale="log", xlabel=label)
    for row, race in enumerate(table.itertuples()):
        if pd.notna(race.ratio):
            end = max(race.ours_seconds, race.peer_seconds), row
            time.annotate(f"{race.ratio:.3g}x", end, (6, -3), textcoords="offset points", size=8)
    time.set_yticks(rows, (table["task"] + ": " + table["size"]).str.rstrip(": "), size=7.5)
    time.set_ylim(len(table), -1)
    time.margins(x=0.1)
    figure.legend(*time.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
