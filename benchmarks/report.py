"""The columns of `speed.csv`, and its Markdown table and figure."""

import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.theme import COLOURS, panels

KEY = ["task", "size", "interface"]
COLUMNS = ["task", "size", "ours_seconds", "peer", "peer_seconds", "ratio"]
COLUMNS += ["interface", "ours_peak_mb", "peer_peak_mb", "compile_seconds"]


def comparison(ratio: float) -> str:
    if pd.isna(ratio):
        return ""
    return (
        f"{_rounded(ratio)} times as fast" if ratio >= 1 else f"{_rounded(1 / ratio)} times as long"
    )


def markdown(table: pd.DataFrame) -> str:
    lines = [["Task", "Input", "Through", "Time", "Memory", "Beside", "Its time", "Ratio"]]
    lines.append(["---"] * len(lines[0]))
    for row in table.itertuples():
        ours = f"{_rounded(row.ours_seconds)} s", f"{row.ours_peak_mb / 1000:.1f} GB"
        peer = ("", "") if pd.isna(row.ratio) else (row.peer, f"{_rounded(row.peer_seconds)} s")
        lines.append(
            [f"`{row.task}`", row.size, row.interface, *ours, *peer, comparison(row.ratio)]
        )
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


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
        axes.set(xlabel=label)
    for row, race in enumerate(table.itertuples()):
        if pd.notna(race.ratio):
            end = max(race.ours_seconds, race.peer_seconds), row
            time.annotate(f"{race.ratio:.3g}x", end, (6, -3), textcoords="offset points", size=8)
    time.set_yticks(rows, table[KEY].agg("; ".join, axis=1), size=7.5)
    time.set_ylim(len(table), -1)
    time.set_xscale("log")
    time.margins(x=0.1)
    memory.set_xlim(left=0)
    figure.legend(*time.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
