"""The part of a report that all audits share: the conclusion, and risk against knowledge."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from unmask.audit.verdict import LOWER_BOUND, Finding, Verdict, percent
from unmask.figures import theme
from unmask.pages.render import render_page

LABEL_WIDTH, LABEL_LINES = 46, 2


def risk_against_knowledge(
    ladder: Sequence[Finding], others: Mapping[str, Sequence[float]] | None = None
) -> Figure:
    """A bar for each finding. `others` are named marks, with a share or NaN for each finding."""
    figure, (axes,) = theme.panels(size=(7.6, 1.3 + 0.36 * len(ladder)))
    rows = np.arange(len(ladder))
    found, low, high, chance = np.array([(f.accuracy, f.low, f.high, f.chance) for f in ladder]).T
    axes.barh(rows, found, 0.62, color=theme.COLOURS[5], label="found, with 95% interval")
    axes.hlines(rows, low, high, color="black", linewidth=1.2)
    axes.plot(chance, rows, "|", color="#555555", markersize=13, label="chance", clip_on=False)
    for index, (label, shares) in enumerate((others or {}).items(), 1):
        axes.plot(shares, rows, linestyle="", label=label, clip_on=False, **theme.nth_style(index))
    labels = (textwrap.fill(it.knows, LABEL_WIDTH, max_lines=LABEL_LINES) for it in ladder)
    # A user's column name may hold dollar signs, which would start a formula.
    axes.set_yticks(rows, list(labels), parse_math=False)
    axes.text(1.02, -0.5, "Found", va="bottom", weight="bold")
    for row, share in enumerate(found):
        axes.text(1.02, row, percent(share), va="center")
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), ylabel="Someone who knows")
    axes.set_xlabel("Re-identified at the first guess (%)")
    axes.grid(axis="y", visible=False)
    theme.percent(axes, "x")
    theme.shared_legend(figure, [axes])
    return figure


def render_report(
    template: str, package: str, conclusion: Verdict, ladder_image: bytes, /, **values: Any
) -> bytes:
    """Fill in a `template` of `package` that extends `audit.html`."""
    shared = {"conclusion": conclusion, "ladder_image": ladder_image, "lower_bound": LOWER_BOUND}
    return render_page(template, package, percent=percent, **shared, **values).encode()
