"""The figure of the study of rotated traces."""

import pandas as pd
from matplotlib.figure import Figure

from unmask.experiments.defences.tables import chance_of, strongest_of
from unmask.figures.theme import REFERENCE, band, nth_style, panels, percent, shared_legend

LABELS = {
    "epsilon": "noise alone",
    "known points": "rotated; a few points are known",
    "density map": "rotated; the city's map is known",
    "centre": "rotated; only the centre is known",
}


def rotated_traces(table: pd.DataFrame) -> Figure:
    """Re-identification, and the attacker's error in position, against the error in distances."""
    figure, (risk, position) = panels(1, 2, (7.6, 4), sharex=True)
    best = strongest_of(table, ["knowledge", "sigma_km"]).sort_values("sigma_km")
    for index, (knowledge, label) in enumerate(LABELS.items()):
        if len(rows := best[best["knowledge"] == knowledge]):
            style, cost = {**nth_style(index), "label": label}, rows["distance_error_km"]
            band(risk, cost, rows["value"], rows["low"], rows["high"], **style)
            position.plot(cost, rows["position_error_km"], **style)
    risk.axhline(chance_of(table), label="chance", **REFERENCE)
    risk.set(ylabel=f"True user in the top {table['k'].iloc[0]} (%)", ylim=(0, None))
    percent(risk)
    position.set(ylabel="Mean error of the attacker's positions (km)", ylim=(0, None))
    for panel in (risk, position):
        panel.set_xlabel("Cost: mean error of distances (km)")
    shared_legend(figure, [risk], columns=3)
    return figure
