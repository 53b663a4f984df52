"""People re-identified against model accuracy."""

import pandas as pd
from matplotlib.figure import Figure

from unmask.figures import theme
from unmask.scoring.strongest import strongest

# The name of each mechanism, how its strength is written, and where that stands in points.
MECHANISMS = {
    "additive": ("Additive noise", "\N{GREEK SMALL LETTER SIGMA} = {:g}", (3, -13)),
    "rotation": ("Rotation and the same noise", "", (0, 0)),
    "projection": ("Random projection", "to {:g} columns", (7, -3)),
    "mondrian": ("k-anonymous bands (Mondrian)", "k = {:g}", (2, 8)),
    "none": ("Unchanged", "", (0, 0)),
}


def found_against_score(linkage: pd.DataFrame) -> Figure:
    figure, (axes,) = theme.panels(size=(6.6, 4.4))
    best = strongest(linkage, ["mechanism", "strength"]).sort_values("strength")
    for index, (mechanism, (label, strength, offset)) in enumerate(MECHANISMS.items()):
        rows, style = best[best["mechanism"] == mechanism], theme.nth_style(index)
        x, y = rows["accuracy"], rows["score"]
        dx = x - rows["low"], rows["high"] - x
        dy = y - rows["score_low"], rows["score_high"] - y
        axes.errorbar(x, y, dy, dx, fmt="none", color=style["color"], alpha=0.3, linewidth=1)
        axes.plot(x, y, label=label, **style)
        for value, *point in zip(rows["strength"], x, y, strict=True):
            # The largest groups crowd near 0, so the last label goes below its point.
            below = mechanism == "mondrian" and value == rows["strength"].max()
            axes.annotate(
                *(strength.format(value), (point[0], point[1]), (4, -12) if below else offset),
                textcoords="offset points",
                color=style["color"],
                fontsize=8,
            )
    plain = linkage.query("mechanism == 'rotation' and attack == 'nearest'")
    style = {**theme.nth_style(1), "linestyle": "", "markerfacecolor": "white"}
    axes.plot(plain["accuracy"], plain["score"], label="Rotation, if nobody undoes it", **style)
    axes.axhline(
        linkage["blind_score"].iloc[0], label="Always the largest class", **theme.REFERENCE
    )
    axes.set_xlabel("People re-identified at the first guess by the strongest attack (%)")
    axes.set(ylabel="Accuracy of models on the release (%)", xlim=(-0.03, 1.18))
    axes.set_xticks([0, 0.2, 0.4, 0.6, 0.8, 1])
    axes.set_title(f"Risk against use, for the table {linkage['dataset'].iloc[0]!r}")
    theme.percent(axes, "x")
    theme.percent(axes, "y")
    theme.shared_legend(figure, [axes], 2)
    return figure
