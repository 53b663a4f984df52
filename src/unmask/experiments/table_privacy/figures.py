"""What the translation and the choice of rotation hide."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.theme import REFERENCE, band, nth_style, panels
from unmask.perturbation.guarantee import UNRELATED

ROTATIONS = {
    "worst": "Worst of the random draws",
    "random": "Random",
    "naive-optimised": "Chen and Liu: rows reordered",
    "lecture-optimised": "Chen and Liu: also tested against ICA",
    "optimised": "Ours: gradient descent",
}


def error_against_distance(translation: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(5.6, 3.4))
    for index, (name, line) in enumerate(translation.groupby("release")):
        band(axes, line.distance, line.error, line.low, line.high, label=name, **nth_style(index))
    axes.set_xlabel("Distance from the origin (standard deviations per column)")
    axes.set(ylabel="Error of the naive attack\n(standard deviations per column)", xlim=0, ylim=0)
    axes.legend(title="Release")
    return figure


def guarantee_by_rotation(rotations: pd.DataFrame) -> Figure:
    """Bars are means over the tables, and dots the tables."""
    figure, all_axes = panels(1, 3, (9.6, 3.1), sharex=True, sharey=True)
    attackers = [
        ("naive", "plain", "Takes each column as it is"),
        ("naive", "strict", "May reorder and negate columns"),
        ("both", "strict", "May also run ICA"),
    ]
    for axes, (attack, measure, title) in zip(all_axes, attackers, strict=True):
        for place, kind in enumerate(ROTATIONS):
            left = rotations[measure][
                (rotations.attack == attack) & (rotations.perturbation == kind)
            ]
            colour = nth_style(0)["color"] if kind == "optimised" else "#BBBBBB"
            axes.barh(place, left.mean(), 0.7, color=colour)
            axes.plot(left, np.full(len(left), place), "k.", ms=3)
        axes.axvline(UNRELATED, **REFERENCE)
        axes.set_title(title)
        axes.grid(axis="y", visible=False)
    all_axes[0].set_yticks(range(len(ROTATIONS)), list(ROTATIONS.values()))
    all_axes[0].invert_yaxis()
    figure.suptitle("What the choice of rotation hides from three attackers (a dot for each table)")
    figure.supxlabel(
        "Privacy guarantee of the most exposed column (0 = fully recovered; dotted: blind guess)"
    )
    return figure
