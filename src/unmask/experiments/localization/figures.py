"""The figure of the localization attack."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from unmask.figures.theme import method_style, panels, percent
from unmask.location.defences.settings import Defence

OWN_STYLES: dict[str, dict[str, Any]] = {
    "population": {"label": "everyone's visits", "color": "#777777", "marker": "p"},
    "linked": {"label": "own visits and released traces", "color": "#AA4499", "marker": "h"},
}


def profile_style(method: str) -> dict[str, Any]:
    return OWN_STYLES.get(method) or method_style(method)


def localization(table: pd.DataFrame) -> Figure:
    """Hits at the least K above, and expected error below, in one column for each defence."""
    k, columns = table["k"].min(), table["defence"].nunique()
    table = table[table["k"] == k]
    order = table.groupby("method")["hits"].mean().sort_values().index
    figure, axes = panels(2, columns, (max(6.4, 2 + 2 * columns), 5.4), sharey=True, sharex="row")
    measures = {
        "True region ranked first (%)" if k == 1 else f"True region in the top {k} (%)": "hits",
        "Expected error (km)": "error_km",
    }
    for column, (name, rows) in enumerate(table.groupby("defence", sort=False)):
        defence = Defence(name=str(name), strength=rows["strength"].iloc[0])
        axes[column].set_title(f"{str(defence)[0].upper()}{str(defence)[1:]}".replace(" (", "\n("))
        rows = rows.set_index("method")
        for panel, (label, value) in zip(axes[column::columns], measures.items(), strict=True):
            low, high = ("low", "high") if value == "hits" else ("error_low", "error_high")
            panel.axvline(rows[value]["population"], color="#777777", linestyle=":")
            for place, method in enumerate(order):
                style = profile_style(method)
                panel.hlines(place, rows[low][method], rows[high][method], style["color"])
                panel.plot(rows[value][method], place, style.get("marker", "."), c=style["color"])
            panel.set_xlabel(label)
    axes[0].set_yticks(range(len(order)), [profile_style(method)["label"] for method in order])
    for panel in axes[::columns]:
        panel.set_xlim(left=0)
    percent(axes[0], "x")
    return figure
