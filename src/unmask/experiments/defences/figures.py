"""Figures of the defences."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unmask.experiments.defences.frontier import CONTROL, GROUPS, KINDS, UNCHANGED
from unmask.experiments.defences.tables import chance_of, strongest_of
from unmask.figures.frontier import draw_frontier
from unmask.figures.theme import (
    REFERENCE,
    band,
    method_style,
    nth_style,
    panels,
    percent,
    shared_legend,
)
from unmask.location.defences import DEFENCES

TARGETS = {"training": "Training traces defended", "release": "Release defended"}
COSTS = {
    "displacement_km": "Mean displacement (km)",
    "density_error": "Error of the density map (%)",
}
ATTACKERS = {
    "sightings": "Someone who knows 4 of a person's points",
    "history": "Someone who knows everyone's earlier places",
}
FAMILIES = [*dict.fromkeys(KINDS.values()), "pseudonyms changed", "several combined", "other"]
MARKED: dict[str, dict[str, Any]] = {
    UNCHANGED: {"color": "black", "marker": "X"},
    CONTROL: {"color": "#777777", "marker": "o", "markerfacecolor": "white"},
    GROUPS: {"color": "#882255", "marker": "*", "markersize": 13},
}
UNAWARE: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white", "linewidth": 1}


def frontier(table: pd.DataFrame) -> Figure:
    """Risk against the mean of all costs, for an attacker with sightings and one with a history."""
    figure, axes = panels(1, 2, (7.6, 4.3), sharey=True)
    table = table.rename(columns={"accuracy": "risk", "overall": "cost"})
    kinds = {kind: nth_style(index) for index, kind in enumerate(FAMILIES)} | MARKED
    for panel, (scenario, title) in zip(axes, ATTACKERS.items(), strict=True):
        rows = table[table["scenario"] == scenario]
        draw_frontier(panel, rows, kinds, rows["kind"] != CONTROL)
        panel.set(title=title, xlabel="Lost, as the mean of all costs (%)")
    axes[0].set_ylabel("Re-identified at the first guess (%)")
    shared_legend(figure, axes, columns=3)
    return figure


def risk_against_utility(table: pd.DataFrame, measure: str) -> Figure:
    """The strongest attacker's `measure` against each cost, beside the strongest unaware one's."""
    figure, axes = panels(2, 2, (6.8, 5.2), sharey=True, sharex="col")
    table = table[table["measure"] == measure]
    for row, (target, title) in enumerate(TARGETS.items()):
        rows = table[table["target"] == target]
        for panel, (cost, label) in zip(axes[2 * row :], COSTS.items(), strict=False):
            _trade_off(panel, rows, cost)
            panel.set(title=title, xlabel=label if row else None)
            if measure == "reidentified":
                panel.axhline(chance_of(table), label="chance", **REFERENCE)
        hit = _reidentified(table) if measure == "reidentified" else "True region ranked first (%)"
        axes[2 * row].set_ylabel(hit)
    axes[0].set_ylim(bottom=0)
    percent(axes[0])
    percent(axes[1], "x")
    shared_legend(figure, axes, columns=3)
    return figure


def attackers_against_strength(table: pd.DataFrame) -> Figure:
    """Each attacker's re-identification, aware and unaware, for each defence and target."""
    table = table[table["measure"] == "reidentified"]
    names = [name for name in table["defence"].unique() if name != "none"]
    size = max(6.4, 2.4 * len(names)), 4.8
    figure, axes = panels(2, len(names), size, sharey=True, sharex="col")
    cells = [(target, name) for target in TARGETS for name in names]
    for panel, (target, name) in zip(axes, cells, strict=True):
        rows = table[(table["target"] == target) & table["defence"].isin(["none", name])]
        order = rows.sort_values("displacement_km")["strength"].unique()
        rows = rows.assign(place=pd.Index(order).get_indexer(pd.Index(rows["strength"])))
        for method, own in rows.sort_values("place", kind="stable").groupby("method", sort=False):
            style, aware = method_style(str(method)), own[own["aware"]]
            _curve(panel, aware, "place", style)
            _unaware_curve(panel, own[~own["aware"]], "place", style)
        panel.axhline(chance_of(table), label="chance", **REFERENCE)
        labels = [DEFENCES[name].label.format(strength) for strength in order[1:]]
        panel.set_xticks(np.arange(len(order)), ["none", *labels], rotation=30, ha="right")
        panel.set_title(f"{DEFENCES[name].title.capitalize()}\n({TARGETS[target].lower()})")
    for panel in axes[:: len(names)]:
        panel.set(ylabel=_reidentified(table), ylim=(0, 1.05 * table["high"].max()))
    percent(axes[0])
    shared_legend(figure, axes, columns=4)
    return figure


def _trade_off(axes: Axes, table: pd.DataFrame, cost: str) -> None:
    for name in table["defence"].unique():
        if name != "none":
            rows = table[table["defence"].isin(["none", name])].sort_values(cost)
            style = _defence_style(name)
            _curve(axes, strongest_of(rows, ["strength"]), cost, style)
            _unaware_curve(axes, strongest_of(rows[~rows["aware"]], ["strength"]), cost, style)


def _curve(axes: Axes, rows: pd.DataFrame, x: str, style: dict[str, Any]) -> None:
    band(axes, rows[x], rows["value"], rows["low"], rows["high"], **style)


def _unaware_curve(axes: Axes, rows: pd.DataFrame, x: str, style: dict[str, Any]) -> None:
    if len(rows):
        axes.plot(rows[x], rows["value"], **{**style, **UNAWARE, "label": None})
        axes.plot([], [], "o", color="#555555", label="attacker ignores the defence", **UNAWARE)


def _defence_style(name: str) -> dict[str, Any]:
    return {"label": DEFENCES[name].title, **nth_style(list(DEFENCES).index(name))}


def _reidentified(table: pd.DataFrame) -> str:
    return f"True user in the top {table['k'].iloc[0]} (%)"
