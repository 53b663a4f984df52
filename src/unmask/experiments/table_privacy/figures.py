"""What the translation and the choice of rotation hide."""

import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.perturbation import PLAIN, bar_with_dots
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
        style = {
            "label": "Rotated and shifted" if "T" in str(name) else "Rotated",
            **nth_style(index),
        }
        band(axes, line.distance, line.error, line.low, line.high, **style)
    axes.set_xlabel("Distance from the origin (standard deviations per column)")
    axes.set(ylabel="Error of the naive attack\n(standard deviations per column)", xlim=0, ylim=0)
    axes.legend(title="Release")
    return figure


def guarantee_by_rotation(rotations: pd.DataFrame) -> Figure:
    """Bars are means over the tables, and dots the tables."""
    figure, all_axes = panels(1, 3, (9.6, 3.3), sharex=True, sharey=True)
    attackers = [
        ("naive", "plain", "Takes each column as it is"),
        ("naive", "strict", "May reorder and negate columns"),
        ("both", "strict", "May also unmix them by ICA"),
    ]
    for axes, (attack, measure, title) in zip(all_axes, attackers, strict=True):
        left = rotations[rotations.attack == attack].groupby("perturbation")[measure]
        means = left.mean()
        for place, kind in enumerate(ROTATIONS):
            colour = nth_style(5)["color"] if kind == means.idxmax() else PLAIN
            bar_with_dots(axes, place, left.get_group(kind), colour)
        axes.axvline(UNRELATED, **REFERENCE)
        axes.set_title(f"{title}:\nthe best gains {means.max() - means['random']:.2f}")
    all_axes[0].set_yticks(range(len(ROTATIONS)), list(ROTATIONS.values()))
    all_axes[0].invert_yaxis()
    figure.suptitle(
        "What choosing the rotation gains over a random one, against three attackers", weight="bold"
    )
    figure.supxlabel(
        "Privacy guarantee of the most exposed column (0 = fully recovered; dotted: blind guess)"
    )
    return figure
