"""Privacy and utility under geometric perturbation.

Each figure takes one table, or several under a column `dataset`. Several are averaged, with a band
for the mean's 95% interval or a dot for each table.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unmask.arrays import Floats
from unmask.figures.theme import REFERENCE, band, nth_style, panels, shared_legend
from unmask.perturbation.attacks.registry import ATTACKS
from unmask.perturbation.folds import margin_of
from unmask.perturbation.guarantee import BROKEN, UNRELATED, of_correlation
from unmask.perturbation.models import CLASSIFIERS, REGRESSORS, SAME_SCORE
from unmask.perturbation.protocol import Study

REFERENCE_SIGMA = Study().reference_sigma
SIGMA = "Added noise (standard deviations)"
GUARANTEE = "Privacy guarantee (0 = fully recovered)"
COLUMNS = {"minimum": "The most exposed column", "mean": "The average column"}
NOISE_ALONE: dict[str, Any] = {"color": "k", "linestyle": "--", "linewidth": 1.1, "zorder": 5}
SHADE, PLAIN = "#F0F0F0", "#B4B4B4"
MODELS = list({**CLASSIFIERS, **REGRESSORS})
MODEL_TITLES = {
    "knn": "Nearest neighbours",
    "svm": "Support vector machine",
    "linear": "Linear classifier",
    "kmeans": "k-means",
    "tree": "Decision tree",
    "ridge": "Ridge regression",
}
KNOWLEDGE = {
    "nothing": "Knows nothing",
    "sampled distributions": "Knows a sample's distributions",
    "sampled covariance": "Knows a sample's covariance",
    "exact distributions": "Knows the exact distributions",
    "exact covariance": "Knows the exact covariance",
    "d+1 records": "Knows 1 record per column, plus 1",
    "5% of records": "Knows 5% of the records",
    "3d unpaired records": "Knows 3 records per column, but\nnot which rows they became",
    "3d records": "Knows 3 records per column",
}


def privacy_against_utility(summary: pd.DataFrame, sigma: float = REFERENCE_SIGMA) -> Figure:
    """What each attacker leaves hidden, and what the models lose. The legend counts at `sigma`."""
    figure, (weakest, average, cost) = panels(1, 3, (9.6, 4.7), width_ratios=[1, 1, 0.62])
    sigma = _nearest(summary, sigma)
    attackers = [
        ("nothing", "minimum", "lowest_mean", KNOWLEDGE["nothing"]),
        ("distributions", "sampled_minimum", "sampled_mean", KNOWLEDGE["sampled distributions"]),
        ("distributions", "minimum", "lowest_mean", KNOWLEDGE["exact distributions"]),
        ("records", "minimum", "lowest_mean", "Knows some records"),
    ]
    for index, (level, minimum, mean, knows) in enumerate(attackers):
        rows = summary[summary.level == level]
        broken = rows[mean][rows.sigma == sigma] < BROKEN
        outcome = f"breaks {broken.sum()} of {len(broken)} tables"
        if len(broken) == 1:
            outcome = f"leaves {rows[mean][rows.sigma == sigma].item():.2f}"
        # The last is drawn thinner, so that two attackers with the same result both show.
        size = {"ms": 4.5, "lw": 1.3} if level == "records" else {"ms": 7.5, "lw": 2.4}
        _curve(weakest, rows, minimum, label=f"{knows}:\n{outcome}", **nth_style(index), **size)
        _curve(average, rows, mean, **nth_style(index), **size)
    for axes, title in zip((weakest, average), COLUMNS.values(), strict=True):
        _references(axes, summary.sigma)
        axes.set_title(title)
    weakest.set_ylabel(GUARANTEE)
    average.tick_params(labelleft=False)

    scores = summary[summary.level == "nothing"]
    scores = scores.assign(lost=100 * (scores.original - scores.perturbed))
    _curve(cost, scores, "lost", color="k", marker="o")
    cost.axhline(0, **REFERENCE)
    cost.locator_params("x", nbins=5)
    # A loss of a fraction of a point must not fill the panel.
    cost.set(title="The cost to models", ylim=(None, max(5, cost.get_ylim()[1])))
    cost.set_ylabel(f"Loss of {_metric(summary)} (percentage points)")
    for axes in figure.axes:
        axes.set_xlabel(SIGMA if axes is not cost else "Added noise")

    figure.suptitle("What a rotated table hides depends on what the attacker knows", weight="bold")
    counted = "A table is broken if its average column is" if _tables(summary) > 1 else ""
    title = f"At noise {sigma:g}. {counted} under {BROKEN}. {_averaged(summary)}."
    figure.legend(
        *weakest.get_legend_handles_labels(),
        title=title if counted else f"The guarantee of the average column at noise {sigma:g}",
        loc="outside lower center",
        ncols=len(attackers),
        fontsize=9.5,
        title_fontsize=8.5,
    )
    return figure


def guarantee_by_attack(
    privacy: pd.DataFrame, perturbation: str, sigma: float = REFERENCE_SIGMA
) -> Figure:
    """A bar for each attack and kind of knowledge, at one sigma."""
    rows = privacy[privacy["perturbation"] == perturbation]
    rows = rows[rows.sigma == (sigma := _nearest(rows, sigma))]
    kinds = [known for known in KNOWLEDGE if known in set(rows.knowledge)]
    # `known_records` has the smaller numbers of records.
    kinds = [k for k in kinds if k not in ("d+1 records", "5% of records") or k == kinds[-1]]
    bars = rows[rows.knowledge.isin(kinds)].groupby(["knowledge", "attack"]).ngroups
    figure, all_axes = panels(1, 2, (10, 1.8 + 0.27 * bars), sharex=True, sharey=True)
    place, ticks = 0.0, {}
    for knowledge in kinds:
        attacks = rows[rows.knowledge == knowledge].groupby("attack", sort=False)
        middle = place + (attacks.ngroups - 1) / 2
        all_axes[0].annotate(
            KNOWLEDGE[knowledge],
            (0, middle),
            (-285, 0),
            ("axes fraction", "data"),
            "offset points",
            va="center",
            weight="bold",
            size=8.5,
        )
        for attack, left in attacks:
            for axes, measure in zip(all_axes, COLUMNS, strict=True):
                broken = left[measure].mean() < BROKEN
                bar_with_dots(
                    axes, place, left[measure], nth_style(1)["color"] if broken else PLAIN
                )
            ticks[place] = _title(str(attack))
            place += 1
        place += 0.45
    for axes, title in zip(all_axes, COLUMNS.values(), strict=True):
        axes.axvline(float(_noise_alone(np.array(sigma))), label="The noise alone", **NOISE_ALONE)
        axes.axvline(UNRELATED, label="Blind guess", **REFERENCE)
        axes.axvspan(0, BROKEN, color=SHADE, zorder=0, label=f"Broken: under {BROKEN}")
        axes.set(title=title, xlabel=GUARANTEE, xlim=(0, 0.75), ylim=(place - 0.7, -0.75))
    all_axes[0].set_yticks(list(ticks), list(ticks.values()))
    each = f" (mean of {_tables(rows)} tables, with a dot for each)" if _tables(rows) > 1 else ""
    figure.suptitle(f"Which attacks undo the rotation, at noise {sigma:g}{each}", weight="bold")
    shared_legend(figure, all_axes)
    return figure


def known_records(privacy: pd.DataFrame, perturbation: str) -> Figure:
    """How near each attack with records comes to leaving only the noise."""
    rows = privacy[(privacy["perturbation"] == perturbation) & (privacy["level"] == "records")]
    amounts = [k for k in KNOWLEDGE if k in set(rows.knowledge) and "unpaired" not in k]
    figure, all_axes = panels(1, len(amounts), (max(6.4, 3 * len(amounts)), 3.9), sharey=True)
    for axes, knowledge in zip(all_axes, amounts, strict=True):
        attacks = rows[rows.knowledge == knowledge].groupby("attack", sort=False)
        for index, (attack, line) in enumerate(attacks):
            _curve(axes, line, "mean", label=_title(str(attack)), lw=2, ms=6, **nth_style(index))
        _references(axes, rows.sigma)
        axes.set(title=KNOWLEDGE[knowledge], xlabel=SIGMA)
    all_axes[0].set_ylabel("Privacy guarantee of the average\ncolumn (0 = fully recovered)")
    figure.suptitle("How near known records come to leaving only the noise", weight="bold")
    shared_legend(figure, all_axes)
    figure.legends[0].set_title(_averaged(rows))
    return figure


def accuracy_against_sigma(utility: pd.DataFrame, perturbation: str) -> Figure:
    """A panel for each model. One table's band is its interval over the folds."""
    rows = utility[utility["perturbation"] == perturbation]
    rows = rows.assign(change=100 * (rows.perturbed - rows.original))
    models = [model for model in MODELS if model in set(rows.model)]
    figure, all_axes = panels(1, len(models), (max(6.4, 1.7 * len(models)), 3.3), sharey=True)
    changed = set(rows.model[(rows.sigma == 0) & (rows.change.abs() > 100 * SAME_SCORE)])
    for axes, model in zip(all_axes, models, strict=True):
        line, style = rows[rows.model == model], nth_style(int(model in changed))
        line = line[line.metric == line.metric.iloc[0]]
        if line.sigma.is_unique:
            ends = (100 * (line[end] - line.original) for end in ("low", "high"))
            band(axes, line.sigma, line.change, *ends, **style)
        else:
            _curve(axes, line, "change", **style)
        axes.axhline(0, **REFERENCE)
        tables = f", {_tables(line)} table{'s' * (_tables(line) > 1)}" * (_tables(rows) > 1)
        axes.set_title(f"{MODEL_TITLES.get(model, model)}\n({_metric(line)}{tables})", size=8.5)
    all_axes[0].set_ylabel("Change in score (percentage points)")
    figure.supxlabel(f"{SIGMA}; at 0 the table is only rotated. Bands are 95% intervals.")
    named = ", ".join(MODEL_TITLES.get(m, m).lower() for m in models if m in changed)
    point = f"Rotation alone changes {f'only the {named}' if named else 'no model'}"
    title = f"{point} by over a point" if 0 in set(rows.sigma) else "What each model loses"
    figure.suptitle(title, weight="bold")
    return figure


def bar_with_dots(axes: Axes, place: float, values: pd.Series, colour: str) -> None:
    """A horizontal bar for the mean over the tables, and a dot for each if there are several."""
    axes.barh(place, values.mean(), 0.72, color=colour)
    axes.grid(axis="y", visible=False)
    if len(values) > 1:
        axes.plot(values, np.full(len(values), place), "k.", ms=2.5)


def _curve(axes: Axes, rows: pd.DataFrame, column: str, **style: Any) -> None:
    values = rows.groupby("sigma")[column]
    mean, margin = values.mean(), margin_of(values).fillna(0)
    band(axes, mean.index, mean, mean - margin, mean + margin, **style)


def _references(axes: Axes, sigmas: pd.Series) -> None:
    steps = np.linspace(sigmas.min(), sigmas.max())
    line = axes.plot(steps, _noise_alone(steps), **NOISE_ALONE)
    axes.legend(line, ["The noise alone, with no rotation"], loc=(0.02, 0.83))
    axes.axhline(UNRELATED, **REFERENCE)
    axes.axhspan(0, BROKEN, color=SHADE, zorder=0)
    axes.set_ylim(-0.015, 0.76)
    note: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "size": 8.5, "ha": "right"}
    axes.text(0.99, UNRELATED + 0.01, "Blind guess", color="#555555", **note)
    axes.text(0.99, 0.01, "Broken", color="#555555", **note)


def _noise_alone(sigma: Floats) -> Floats:
    return of_correlation((1 + sigma**2) ** -0.5)


def _nearest(rows: pd.DataFrame, sigma: float) -> float:
    return float(min(rows.sigma, key=lambda each: abs(each - sigma)))


def _title(attack: str) -> str:
    return ATTACKS[attack].title or attack


def _metric(rows: pd.DataFrame) -> str:
    return str(rows.metric.iloc[0]).replace("R2", "R²").replace("adjusted Rand index", "adj. Rand")


def _tables(rows: pd.DataFrame) -> int:
    return rows.dataset.nunique() if "dataset" in rows else 1


def _averaged(rows: pd.DataFrame) -> str:
    count = _tables(rows)
    return f"Lines are means of {count} tables, with 95% intervals" if count > 1 else ""
