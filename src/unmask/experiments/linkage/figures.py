"""The figures of the linkage study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unmask.experiments.linkage.claims import MARC_WITH_ALL_ATTRIBUTES, PUBLISHED
from unmask.experiments.linkage.run import ACTIVE, COHORT, EVERYONE
from unmask.figures.theme import REFERENCE, band, nth_style, panels, percent, shared_legend

STEPS = {
    "On the grid, with EMTF": ("fragments", "all", False, "emtf-ffbs"),
    "On the grid, with pooled traces": ("fragments", "all", False, "pooled"),
    "Exact places": ("fragments", "all", False, "learned"),
    "and one pseudonym a person": ("history", "all", False, "learned"),
    "and the two known points are released": ("sightings", "2", False, "likelihood"),
    "and so are their hours": ("sightings", "2", True, "likelihood"),
}
SPLITS = {
    "marc-foursquare": "Foursquare",
    "marc-gowalla": "Gowalla",
    "trajgan": "LSTM-TrajGAN's release",
    "trajgan-columns": "the same with day, hour and category",
}
OURS, BASELINE = nth_style(6), nth_style(4)
FOUND = "First guess right (%)"


def steps(table: pd.DataFrame) -> Figure:
    """What each thing that a real release keeps adds to the risk of Murakami's cohort."""
    figure, (axes,) = panels(size=(6.4, 3.2))
    cohort = table[table["data"] == COHORT].set_index(
        ["scenario", "points", "timed", "attack", "k"]
    )
    shown = {label: key for label, key in STEPS.items() if (*key, 1) in cohort.index}
    for k, offset, label, style in (
        (1, -0.14, "first guess", OURS),
        (10, 0.14, "among ten guesses", nth_style(5)),
    ):
        found = cohort.loc[[(*key, k) for key in shown.values()]]
        _dots(axes, found, offset, label=label, **style)
    axes.axvline(cohort["chance"].min(), label="chance of a first guess", **REFERENCE)
    axes.set_yticks(range(len(shown)), list(shown))
    axes.set(xlim=(0, 1.02), xlabel="Re-identified (%)")
    axes.invert_yaxis()
    figure.suptitle("The same people, and about two known points of each")
    shared_legend(figure, [axes])
    return figure


def knowledge(table: pd.DataFrame) -> Figure:
    figure, (left, right) = panels(1, 2, sharey=True)
    for axes, data, attacks in (
        (left, EVERYONE, ("likelihood", "exact")),
        (right, ACTIVE, ("learned", "overlap")),
    ):
        found = table[(table["data"] == data) & (table["k"] == 1)]
        for timed, line in ((True, "-"), (False, "--")):
            for attack, name, style in zip(
                attacks, ("our attack", "baseline"), (OURS, BASELINE), strict=True
            ):
                part = found[(found["attack"] == attack) & (found["timed"] == timed)]
                if not (timed and attack == "overlap"):
                    label = f"{name}, {'with hours' if timed else 'places alone'}"
                    ends = part["accuracy"], part["low"], part["high"]
                    band(axes, np.arange(len(part)), *ends, label=label, linestyle=line, **style)
        axes.set_xticks(range(found["points"].nunique()), found["points"].unique())
    left.set(
        title="Sightings in the released period",
        xlabel="Known points",
        ylabel=FOUND,
        ylim=(0, 1.02),
    )
    right.set(title="Points from an earlier period", xlabel="Known points")
    percent(left)
    shared_legend(figure, [left, right], columns=2)
    return figure


def open_world(roc: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(4.6, 3.4))
    for index, (points, curve) in enumerate(roc[roc["false_alarms"] > 0].groupby("points")):
        label = "the earlier half known" if points == "all" else f"{points} earlier points known"
        ends = curve["hits"], curve["low"], curve["high"]
        band(axes, curve["false_alarms"], *ends, label=label, **nth_style(index))
    axes.axvline(0.01, **REFERENCE)
    axes.set(
        xscale="log",
        ylim=(0, None),
        xlabel="Absent people for whom a trace is claimed (%)",
        ylabel="Present people found (%)",
    )
    percent(axes, "x")
    percent(axes)
    axes.legend(loc="lower right")
    return figure


def splits(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(size=(6.4, 2.9))
    first = table[table["k"] == 1].set_index("data")
    for attack, label, offset, style in (
        ("learned", "our attack", -0.2, OURS),
        ("overlap", "naive Bayes", 0, BASELINE),
    ):
        _dots(
            axes, first[first["attack"] == attack].loc[list(SPLITS)], offset, label=label, **style
        )
    for published, label, marker in (
        (PUBLISHED, "authors' attacker", "x"),
        (MARC_WITH_ALL_ATTRIBUTES, "MARC with all attributes", "+"),
    ):
        at = np.arange(len(published)) + 0.2
        axes.plot(list(published.values()), at, marker, color="black", markersize=6, label=label)
    axes.set_yticks(range(len(SPLITS)), list(SPLITS.values()))
    axes.set(xlim=(-0.02, 1.02), xlabel=FOUND)
    axes.invert_yaxis()
    shared_legend(figure, [axes])
    return figure


def _dots(axes: Axes, rows: pd.DataFrame, offset: float, **style: Any) -> None:
    errors = np.abs(rows[["low", "high"]].to_numpy().T - rows["accuracy"].to_numpy())
    axes.errorbar(
        rows["accuracy"], np.arange(len(rows)) + offset, xerr=errors, linestyle="", **style
    )
    percent(axes, "x")
