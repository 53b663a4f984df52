"""Figures of the localization attack, the defences and the joined study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unmask.experiments.defences.tables import chance_of, strongest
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
from unmask.location.defences.settings import Defence
from unmask.location.profiles import METHODS

TARGETS = {"training": "Training traces defended", "release": "Release defended"}
COSTS = {
    "displacement_km": "Mean displacement (km)",
    "density_error": "Error of the density map (%)",
}
UNAWARE: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white", "linewidth": 1}


def localization(table: pd.DataFrame) -> Figure:
    """Top-K hits above, and expected error below, in one column for each defence."""
    columns = table["defence"].nunique()
    figure, axes = panels(2, columns, (max(6.4, 2.4 * columns), 5.3), sharey="row")
    groups = table.groupby("defence", sort=False)
    for (name, rows), hits, errors in zip(groups, axes[:columns], axes[columns:], strict=True):
        defence = Defence(name=str(name), strength=rows["strength"].iloc[0])
        hits.set(title=str(defence).capitalize().replace(" (", "\n("), xlabel="K (regions)")
        hits.set_xticks(rows["k"].unique())
        for place, (method, curve) in enumerate(rows.groupby("method", sort=False)):
            style = _profile_style(str(method))
            band(hits, curve["k"], curve["hits"], curve["low"], curve["high"], **style)
            first = curve.iloc[0]
            errors.hlines(place, first["error_low"], first["error_high"], style["color"])
            errors.plot(first["error_km"], place, style.get("marker", "."), color=style["color"])
        errors.set_yticks(range(rows["method"].nunique()), rows["method"].unique())
        errors.set(xlabel="Expected error (km)", xlim=(0, 0.1 + 1.08 * rows["error_high"].max()))
    axes[0].set(ylabel="True region in the top K (%)", ylim=(0, 1))
    percent(axes[0])
    axes[columns].invert_yaxis()
    shared_legend(figure, axes[:columns])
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
        panel.set_title(f"{DEFENCES[name].title.capitalize()}\n({target})")
    for panel in axes[:: len(names)]:
        panel.set(ylabel=_reidentified(table), ylim=(0, 1.05 * table["high"].max()))
    percent(axes[0])
    shared_legend(figure, axes, columns=4)
    return figure


def joined(table: pd.DataFrame) -> Figure:
    """Re-identification, and the attacker's error in position, against the error in distances."""
    figure, (risk, position) = panels(1, 2, (7.6, 4), sharex=True)
    best = strongest(table, ["mechanism", "knowledge", "sigma_km"]).sort_values("sigma_km")
    for index, (key, rows) in enumerate(best.groupby(["mechanism", "knowledge"])):
        mechanism, knowledge = map(str, key)
        style = {**nth_style(index + 3), "label": f"geometric, given the {knowledge}"}
        if mechanism in DEFENCES:
            style = _defence_style(mechanism)
        _curve(risk, rows, "distance_error_km", style)
        position.plot(rows["distance_error_km"], rows["position_error_km"], **style)
    risk.axhline(chance_of(table), label="chance", **REFERENCE)
    risk.set(ylabel=_reidentified(table), ylim=(0, None))
    percent(risk)
    position.set(ylabel="Mean error of estimated positions (km)", ylim=(0, None))
    for panel in (risk, position):
        panel.set_xlabel("Mean error of distances (km)")
    shared_legend(figure, [risk], columns=3)
    return figure


def _trade_off(axes: Axes, table: pd.DataFrame, cost: str) -> None:
    for name in table["defence"].unique():
        if name != "none":
            rows = table[table["defence"].isin(["none", name])].sort_values(cost)
            style = _defence_style(name)
            _curve(axes, strongest(rows, ["strength"]), cost, style)
            _unaware_curve(axes, strongest(rows[~rows["aware"]], ["strength"]), cost, style)


def _curve(axes: Axes, rows: pd.DataFrame, x: str, style: dict[str, Any]) -> None:
    band(axes, rows[x], rows["value"], rows["low"], rows["high"], **style)


def _unaware_curve(axes: Axes, rows: pd.DataFrame, x: str, style: dict[str, Any]) -> None:
    if len(rows):
        axes.plot(
            rows[x], rows["value"], **{**style, **UNAWARE, "label": f"{style['label']}, unaware"}
        )


def _defence_style(name: str) -> dict[str, Any]:
    return {"label": DEFENCES[name].title, **nth_style(list(DEFENCES).index(name))}


def _profile_style(method: str) -> dict[str, Any]:
    if method in METHODS:
        return method_style(method)
    place = len(METHODS) + ["population", "linked"].index(method) - 1
    return {"label": method, "linestyle": "-.", **nth_style(place)}


def _reidentified(table: pd.DataFrame) -> str:
    return f"True user in the top {table['k'].iloc[0]} (%)"
