"""Privacy and utility under geometric perturbation.

Tables with a column `dataset` get one panel for each; others get one panel.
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
from unmask.perturbation.utility import CLASSIFIERS, REGRESSORS

SIGMA = "Noise sigma (standard deviations of a column)"
STRICT = "Strict guarantee of the weakest column"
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
    metrics = ", ".join(utility["metric"].unique())
    return _finish(figure, SIGMA, f"Change in score (points)\n{metrics}", columns=4)


def privacy_against_utility(summary: pd.DataFrame) -> Figure:
    """A point for each sigma, joined from the least noise to the most."""
    figure, facets = _facets(summary, sharex=False)
    levels = [level.level for level in LEVELS]
    for axes, rows in facets:
        for level, line in _in_order(rows, "level", levels):
            # Later markers are smaller, so that levels with the same result all show.
            style = {**nth_style(levels.index(level)), "markersize": 8 - 1.5 * levels.index(level)}
            axes.plot(100 * line.perturbed, line.minimum, label=f"knows {level}", **style)
        noisiest = rows.loc[rows.sigma == rows.sigma.max()].nlargest(1, "minimum").iloc[0]
        axes.annotate(
            f"sigma {noisiest.sigma:g}",
            (100 * noisiest.perturbed, noisiest.minimum),
            (0, 5),
            textcoords="offset points",
            ha="center",
            fontsize=7.5,
        )
        axes.axvline(100 * noisiest.original, label="score on the original", color="k", lw=0.7)
        guarantee_references(axes)
        axes.margins(x=0.25)
        axes.locator_params(axis="x", nbins=4)
    metrics = " or ".join(summary["metric"].unique())
    label = f"Mean {metrics} of the invariant models (%)"
    return _finish(figure, label, f"{STRICT},\nunder the strongest attack", columns=3)


def guarantee_references(axes: Axes, sigmas: pd.Series | None = None) -> None:
    """What a blind guess scores, and what is left when only the noise hides a value."""
    axes.axhline(UNRELATED, label="unrelated guess", **REFERENCE)
    if sigmas is not None:
        ends = np.array([sigmas.min(), sigmas.max()])
        style: dict[str, Any] = {**REFERENCE, "linestyle": "-."}
        axes.plot(ends, ends / 2, label="noise level, sigma / 2", **style)
    axes.set_ylim(-0.02, 0.78)


def _facets(table: pd.DataFrame, **sharing: Any) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    groups = list(table.groupby("dataset", sort=False)) if "dataset" in table else [("", table)]
    columns = min(len(groups), 5 if len(groups) in (5, 9, 10) else 4)
    rows = -(-len(groups) // columns)
    size = (max(6.8, 1.75 * columns + 0.4), 4.4 if columns == 1 else 1.8 * rows + 1.5)
    figure, all_axes = panels(rows, columns, size, **{"sharex": True, "sharey": True, **sharing})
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
