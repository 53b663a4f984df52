"""Risk against cost, for the study of defences and for the report of `protect`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from unmask.figures.theme import percent


def draw_frontier(
    axes: Axes, table: pd.DataFrame, kinds: Mapping[str, Mapping[str, Any]], on_edge: pd.Series
) -> None:
    """Rows have `kind`, `cost`, `risk`, `low` and `high`; `kinds` has the style of each kind.

    The line is the least risk at each cost, among the rows that `on_edge` allows.
    """
    edge = table[on_edge].sort_values(["cost", "risk"])
    costs, risks = [*edge["cost"], 1], [*edge["risk"].cummin(), edge["risk"].min()]
    axes.step(costs, risks, where="post", color="#BBBBBB", label="least risk at each cost")
    for kind, style in kinds.items():
        if len(rows := table[table["kind"] == kind]):
            axes.vlines(rows["cost"], rows["low"], rows["high"], style["color"], linewidth=0.9)
            shown = {"linestyle": "", "markersize": 6, "clip_on": False, "label": kind, **style}
            axes.plot(rows["cost"], rows["risk"], **shown)
    axes.set(xlim=(0, min(1, table["cost"].max() + 0.05)), ylim=(0, 1))
    percent(axes)
    percent(axes, "x")
