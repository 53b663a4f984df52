"""Privacy and utility under geometric perturbation.

Curves against sigma get a panel for each `dataset`, if the table has that column.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from unmask.figures.theme import REFERENCE, band, nth_style, panels, shared_legend
from unmask.perturbation.attacks.knowledge import LEVELS
from unmask.perturbation.attacks.registry import ATTACKS
from unmask.perturbation.guarantee import UNRELATED
from unmask.perturbation.models import CLASSIFIERS, REGRESSORS

SIGMA = "Noise sigma (standard deviations of a column)"
STRICT = "Strict guarantee of the weakest column"
# Points of score by which a panel may reach beyond its lines.
BAND_ROOM = 6
LABEL_BOX = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
MODELS = list({**CLASSIFIERS, **REGRESSORS})


def guarantee_against_sigma(privacy: pd.DataFrame, perturbation: str) -> Figure:
    """Every attack, with whichever of its kinds of knowledge serves it best at each sigma."""
    figure, facets = _facets(privacy[privacy["perturbation"] == perturbation])
    for axes, rows in facets:
        best = rows.sort_values(["sigma", "minimum"]).drop_duplicates(["sigma", "attack"])
        for attack, line in _in_order(best, "attack", list(ATTACKS)):
            label = f"{attack} (knows {ATTACKS[attack].knows.level})"
            style = nth_style(list(ATTACKS).index(attack))
            band(axes, line.sigma, line.minimum, line.low, line.high, label=label, **style)
        guarantee_references(axes, rows.sigma)
    return _finish(figure, SIGMA, STRICT, columns=3)


def known_records(privacy: pd.DataFrame, perturbation: str) -> Figure:
    """The lecture's figure: the plain guarantee, and the strict one beside it."""
    shown = (privacy["perturbation"] == perturbation) & (privacy["level"] == "records")
    figure, facets = _facets(privacy[shown])
    curves = [
        ("distance", "5% of records"),
        ("procrustes", "5% of records"),
        ("procrustes", "3d records"),
    ]
    for axes, rows in facets:
        for index, (attack, knowledge) in enumerate(curves):
            line = rows[(rows.attack == attack) & (rows.knowledge == knowledge)]
            label, style = f"{attack}, {knowledge}", nth_style(index)
            axes.plot(line.sigma, line.plain_minimum, label=f"{label}: plain", **style)
            style |= {"linestyle": "--", "markerfacecolor": "white", "markersize": 3}
            band(
                axes,
                line.sigma,
                line.minimum,
                line.low,
                line.high,
                label=f"{label}: strict",
                **style,
            )
        guarantee_references(axes, rows.sigma)
    return _finish(figure, SIGMA, "Guarantee of the weakest column", 4 if len(facets) > 8 else 2)


def accuracy_against_sigma(utility: pd.DataFrame, perturbation: str) -> Figure:
    figure, facets = _facets(utility[utility["perturbation"] == perturbation], sharey=False)
    for axes, rows in facets:
        for model, line in _in_order(rows, "model", MODELS):
            changes = (100 * (line[name] - line.original) for name in ("perturbed", "low", "high"))
            band(axes, line.sigma, *changes, label=model, **nth_style(MODELS.index(model)))
        axes.axhline(0, label="original data", **REFERENCE)
        # One erratic model, such as k-means, would otherwise flatten every line.
        (bottom, top), means = axes.get_ylim(), 100 * (rows.perturbed - rows.original)
        axes.set_ylim(max(bottom, means.min() - BAND_ROOM), min(top, means.max() + BAND_ROOM))
    metrics = ", ".join(utility["metric"].unique())
    return _finish(figure, SIGMA, f"Change in score (points)\n{metrics}", columns=4)


def privacy_against_utility(summary: pd.DataFrame) -> Figure:
    """A point for each sigma. Several tables are averaged, with whiskers over their range."""
    figure, (axes,) = panels(size=(6.8, 4.4))
    for index, level in enumerate(kind.level for kind in LEVELS):
        points = summary[summary.level == level].groupby("sigma")
        score, privacy = 100 * points.perturbed.mean(), points.minimum
        # Later marks are thinner, so that levels with the same result all show.
        style = {**nth_style(index), "markersize": 10 - 2 * index, "linewidth": 2.2 - 0.4 * index}
        axes.plot(score, privacy.mean(), label=f"knows {level}", **style)
        axes.vlines(score, privacy.min(), privacy.max(), style["color"], lw=5 - index, alpha=0.25)
    # Labels alternate in height, since little noise often leaves the score where it was.
    for place, (sigma, x) in enumerate(score.sort_values().items()):
        height = 0.665 - 0.035 * (place % 3)
        axes.text(x, height, f"sigma {sigma:g}", ha="center", size=8, bbox=LABEL_BOX)
        axes.vlines(x, 0, height, "#999999", lw=0.5, zorder=1)
    original = 100 * summary.original.mean()
    axes.axvline(original, label="score on the original", color="k", linewidth=0.6, ymax=0.72)
    guarantee_references(axes)
    axes.margins(x=0.1)
    if "dataset" in summary:
        axes.set_title(f"Geometric perturbation, mean of {summary.dataset.nunique()} tables")
    label = f"Mean {summary.metric.iloc[0]} of the invariant models (%)"
    return _finish(figure, label, f"{STRICT},\nunder the strongest attack", columns=3)


def guarantee_references(axes: Axes, sigmas: pd.Series | None = None) -> None:
    """What a blind guess scores, and what is left when only the noise hides a value."""
    axes.axhline(UNRELATED, label="unrelated guess", **REFERENCE)
    if sigmas is not None:
        ends = np.array([sigmas.min(), sigmas.max()])
        style: dict[str, Any] = {**REFERENCE, "linestyle": "-."}
        axes.plot(ends, ends / 2, label="noise level, sigma / 2", **style)
    axes.set_ylim(-0.02, 0.78)


def _facets(
    table: pd.DataFrame, sharey: bool = True
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    groups = list(table.groupby("dataset", sort=False)) if "dataset" in table else [("", table)]
    columns = min(len(groups), 5 if len(groups) in (5, 9, 10) else 4)
    rows = -(-len(groups) // columns)
    size = (max(6.8, 1.75 * columns + 0.4), 4.4 if columns == 1 else max(3.3, 1.45 * rows + 1.5))
    figure, all_axes = panels(rows, columns, size, sharex=True, sharey=sharey)
    for spare in all_axes[len(groups) :]:
        spare.remove()
    for place, (axes, (name, _)) in enumerate(zip(all_axes, groups, strict=False)):
        axes.set_title(str(name))
        if place + columns >= len(groups):
            axes.tick_params(labelbottom=True)
    return figure, [(axes, part) for axes, (_, part) in zip(all_axes, groups, strict=False)]


def _in_order(
    table: pd.DataFrame, column: str, names: list[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((name, table[table[column] == name]) for name in names if name in set(table[column]))


def _finish(figure: Figure, x: str, y: str, columns: int) -> Figure:
    figure.supylabel(y, multialignment="center")
    # A figure's own x label would lie under the legend, so the legend carries it as its title.
    shared_legend(figure, figure.axes, columns)
    figure.legends[0].set_title(f"{x}\n", FontProperties(size=9))
    return figure
