"""The look of every figure: readable in grey and by the colour-blind."""

import io
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from unmask.location.profiles import CHANCE, is_oracle

DPI = 130
# Okabe and Ito's palette without its yellow, then colours from Paul Tol's muted one.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#882255", "#000000", "#999933", "#44AA99", "#AA4499"),
)
MARKERS = ("o", "s", "^", "v", "D", "P", "X", "*", "<", ">", "h", "p")
METHOD_LABELS = {
    CHANCE: "random guess",
    "ml": "transition counts (ML)",
    "tf": "tensor factorization (TF)",
    "gs": "Gibbs sampling (GS)",
    "emtf-viterbi": "EMTF with best paths",
    "emtf-ffbs": "EMTF with sampling",
    "emtf-exact": "exact EMTF",
    "visits": "visit counts",
    "pooled": "pooled traces",
    "oracle": "oracle (no attack)",
}
REFERENCE: dict[str, Any] = {"color": "#777777", "linestyle": ":", "linewidth": 1.2}
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "figure.titlesize": 10.5,
    "figure.labelsize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,
}


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 3.8), **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A figure of `size` inches, and its axes row by row."""
    mpl.rcParams.update(STYLE)
    figure = Figure(figsize=size, dpi=DPI, layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def nth_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def method_label(method: str) -> str:
    """Words for a legend or a sentence. A method that a user adds goes by its name."""
    return METHOD_LABELS.get(method, Path(method).stem if method.endswith(".py") else method)


def method_style(method: str) -> dict[str, Any]:
    """The label, colour and marker that a location method has in every figure."""
    label = method_label(method)
    if method == CHANCE:
        return {"label": label, **REFERENCE}
    if method not in METHOD_LABELS:
        # By its name alone, so that it is the same in every figure; in a colour that ours leave.
        spare = COLOURS[len(METHOD_LABELS) - 1 :]
        marker, colour = divmod(zlib.crc32(method.encode()), len(spare))
        return {**nth_style(marker), "label": label, "color": spare[colour], "linestyle": "-."}
    style = {"label": label, **nth_style(list(METHOD_LABELS).index(method) - 1)}
    return {**style, "linestyle": "--"} if is_oracle(method) else style


def band(
    axes: Axes, x: ArrayLike, y: ArrayLike, low: ArrayLike, high: ArrayLike, **style: Any
) -> None:
    """A line with its interval."""
    (line,) = axes.plot(np.asarray(x), np.asarray(y), **style)
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)


def percent(axes: Axes, which: Literal["x", "y"] = "y") -> None:
    """Show shares as percentages; the axis label carries the sign."""
    axis = axes.yaxis if which == "y" else axes.xaxis
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}")


def shared_legend(figure: Figure, axes: Iterable[Axes], columns: int = 4) -> None:
    """One legend below the panels, with each label once."""
    entries: dict[str, Any] = {}
    for panel in axes:
        handles, labels = panel.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)


def mark_simulated(figure: Figure) -> None:
    title = " ".join(filter(None, ["[Simulated data]", figure.get_suptitle()]))
    figure.suptitle(title)


def render(figure: Figure, kind: Literal["png", "pdf"]) -> bytes:
    """The figure as a file with no date in it, so that the same figure gives the same bytes."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, metadata={"CreationDate": None} if kind == "pdf" else None)
    # The layout is most of the cost of drawing, and holds for any further format.
    figure.set_layout_engine("none")
    return buffer.getvalue()
