"""What the translation and the choice of rotation hide."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.theme import REFERENCE, band, nth_style, panels, shared_legend
from unmask.perturbation.guarantee import UNRELATED

HATCHES = ("", "///", "---", "|||", "")


def error_against_distance(translation: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(5.6, 3.4))
    for index, (name, line) in enumerate(translation.groupby("release")):
        band(axes, line.distance, line.error, line.low, line.high, label=name, **nth_style(index))
    axes.set_xlabel("Distance from the origin (standard deviations per column)")
    axes.set(ylabel="Error of the naive attack\n(standard deviations per column)", xlim=0, ylim=0)
    axes.legend(title="Release")
    return figure


def guarantee_by_rotation(rotations: pd.DataFrame) -> Figure:
    """The lecture's figure is the one at the bottom left."""
    figure, all_axes = panels(2, 2, (9, 4.7), sharex=True, sharey=True)
    names = rotations.dataset.unique()
    attackers = {"naive": "naive", "both": "the better of naive and ICA"}
    cells = [(attack, measure) for attack in attackers for measure in ("plain", "strict")]
    for axes, (attack, measure) in zip(all_axes, cells, strict=True):
        kinds = rotations[rotations.attack == attack].groupby("perturbation", sort=False)
        width = 0.85 / len(kinds)
        for index, (kind, rows) in enumerate(kinds):
            places = np.arange(len(names)) + (index - (len(kinds) - 1) / 2) * width
            colour = "k" if kind == "optimised" else nth_style(index + 1)["color"]
            style: dict[str, Any] = {
                "color": colour,
                "hatch": HATCHES[index],
                "edgecolor": "white",
                "lw": 0,
            }
            axes.bar(places, rows[measure], width, label=kind, **style)
            axes.vlines(places, rows[f"{measure}_low"], rows[f"{measure}_high"], "#555555", lw=0.7)
        axes.axhline(UNRELATED, label="unrelated guess", **REFERENCE)
        axes.set_title(f"{measure} guarantee against {attackers[attack]}")
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.grid(axis="x", visible=False)
    figure.supylabel("Guarantee of the weakest column")
    shared_legend(figure, all_axes, 6)
    return figure
