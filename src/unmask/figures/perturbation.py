"""Privacy and utility under geometric perturbation.

Each figure takes one table, or several under a column `dataset`. Several are averaged, with
whiskers or dots for the single tables.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unmask.arrays import Floats
from unmask.figures.theme import REFERENCE, band, nth_style, panels, shared_legend
from unmask.perturbation.attacks.registry import ATTACKS
from unmask.perturbation.guarantee import BROKEN, UNRELATED, of_correlation
from unmask.perturbation.models import CLASSIFIERS, REGRESSORS

SIGMA = "Noise (standard deviations)"
GUARANTEE = "Privacy guarantee (0 = fully recovered)"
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
    "exact distributions": "Knows the exact distributions",
    "sampled covariance": "Knows a sample's covariance",
    "exact covariance": "Knows the exact covariance",
    "d+1 records": "Knows 1 record a column, plus 1",
    "5% of records": "Knows 5% of the records",
    "3d unpaired records": "Knows 3 records a column, unpaired",
    "3d records": "Knows 3 records a column",
}


def privacy_against_utility(summary: pd.DataFrame) -> Figure:
    """What each attacker leaves of the guarantee, and what the models lose, as the noise grows."""
    figure, (weakest, average, cost) = panels(1, 3, (9.6, 4.3), width_ratios=[1, 1, 0.8])
    attackers = [
        ("nothing", "", KNOWLEDGE["nothing"]),
        ("distributions", "sampled_", KNOWLEDGE["sampled distributions"]),
        ("distributions", "", KNOWLEDGE["exact distributions"]),
        ("records", "", "Knows some records"),
    ]
    for axes, measure in ((weakest, "minimum"), (average, "mean")):
        for index, (level, prefix, label) in enumerate(attackers):
            # The last is drawn thinner, so that two attackers with the same result both show.
            size = {"ms": 4, "lw": 1.2} if level == "records" else {"ms": 7, "lw": 2.2}
            rows = summary[summary.level == level]
            _curve(axes, rows, prefix + measure, label=label, **nth_style(index), **size)
        _references(axes, summary.sigma)
    weakest.set(title="Privacy of the most exposed column", ylabel=GUARANTEE)
    average.set(title="Privacy of the average column")
    scores = summary[summary.level == "nothing"]
    scores = scores.assign(change=100 * (scores.perturbed - scores.original))
    _curve(cost, scores, "change", color="k", marker="o")
    cost.axhline(0, **REFERENCE)
    cost.set(title="Cost to the models", xlabel=SIGMA)
    cost.set_ylabel(f"Change in {summary.metric.iloc[0]} (points)")
    figure.suptitle(f"What a rotated table hides, by what the attacker knows{_averaged(summary)}")
    shared_legend(figure, [weakest], 4)
    return figure


def guarantee_against_sigma(privacy: pd.DataFrame, perturbation: str) -> Figure:
    """A row for each attack and kind of knowledge, and a panel for each sigma."""
    rows = privacy[privacy["perturbation"] == perturbation]
    most = next((known for known in reversed(KNOWLEDGE) if known in set(rows.knowledge)), "")
    pairs = [
        (knowledge, attack)
        for knowledge in KNOWLEDGE
        for attack in rows.attack[rows.knowledge == knowledge].unique()
        # `known_records` has the other numbers of records.
        if "records" not in knowledge or knowledge == most
    ]
    sigmas = np.unique(rows.sigma)
    sigmas = sigmas[np.unique(np.linspace(0, len(sigmas) - 1, 4).round().astype(int))]
    size = (4 + 1.5 * len(sigmas), 1.7 + 0.3 * len(pairs))
    figure, all_axes = panels(1, len(sigmas), size, sharex=True, sharey=True)
    for axes, sigma in zip(all_axes, sigmas, strict=True):
        for place, (knowledge, attack) in enumerate(pairs):
            left = rows.minimum[
                (rows.sigma == sigma) & (rows.attack == attack) & (rows.knowledge == knowledge)
            ]
            colour = nth_style(list(ATTACKS).index(attack))["color"]
            axes.barh(place, left.mean(), 0.7, color=colour, alpha=0.75)
            axes.plot(left, np.full(len(left), place), "k.", ms=3)
        axes.axvline(float(_noise_alone(sigma)), c="k", ls="--", lw=1, label="The noise alone")
        axes.axvline(UNRELATED, label="Blind guess", **REFERENCE)
        axes.set(title=f"Noise {sigma:g}", xlim=(-0.02, 0.75))
        axes.grid(axis="y", visible=False)
    labels = [f"{KNOWLEDGE[known]}: {_title(attack)}" for known, attack in pairs]
    all_axes[0].set_yticks(range(len(pairs)), labels)
    all_axes[0].invert_yaxis()
    figure.suptitle(
        f"The shorter the bar, the stronger the attack{_averaged(rows, 'a dot for each')}"
    )
    shared_legend(figure, all_axes)
    figure.legends[0].set_title(
        "Privacy guarantee of the most exposed column (0 = fully recovered)"
    )
    return figure


def known_records(privacy: pd.DataFrame, perturbation: str) -> Figure:
    """How near each attack with records comes to leaving only the noise."""
    rows = privacy[(privacy["perturbation"] == perturbation) & (privacy["level"] == "records")]
    amounts = [
        k for k in ("d+1 records", "5% of records", "3d records") if k in set(rows.knowledge)
    ]
    figure, all_axes = panels(1, len(amounts), (1 + 2.8 * len(amounts), 3.9), sharey=True)
    for axes, knowledge in zip(all_axes, amounts, strict=True):
        for attack, line in rows[rows.knowledge == knowledge].groupby("attack", sort=False):
            style = nth_style(list(ATTACKS).index(str(attack)))
            _curve(axes, line, "mean", label=_title(str(attack)), **style)
        _references(axes, rows.sigma)
        axes.set_title(KNOWLEDGE[knowledge])
    all_axes[0].set_ylabel("Privacy guarantee of the average column")
    figure.suptitle(f"Known records against the noise{_averaged(rows)}")
    shared_legend(figure, all_axes, 3)
    return figure


def accuracy_against_sigma(utility: pd.DataFrame, perturbation: str) -> Figure:
    """A panel for each model. One table's band is its interval over the folds."""
    rows = utility[utility["perturbation"] == perturbation]
    rows = rows.assign(change=100 * (rows.perturbed - rows.original))
    models = [model for model in MODELS if model in set(rows.model)]
    figure, all_axes = panels(1, len(models), (max(6.4, 1.7 * len(models)), 3.3), sharey=True)
    for axes, model in zip(all_axes, models, strict=True):
        line, style = rows[rows.model == model], nth_style(MODELS.index(model))
        line = line[line.metric == line.metric.iloc[0]]
        if line.sigma.is_unique:
            ends = (100 * (line[end] - line.original) for end in ("low", "high"))
            band(axes, line.sigma, line.change, *ends, **style)
        else:
            _curve(axes, line, "change", **style)
        axes.axhline(0, **REFERENCE)
        metric = line.metric.iloc[0].replace("R2", "R²")
        axes.set_title(f"{MODEL_TITLES.get(model, model)}\n({metric})", size=8.5)
    all_axes[0].set_ylabel("Change in score (points)")
    figure.supxlabel(f"{SIGMA}; at 0 the table is only rotated and shifted")
    figure.suptitle(f"What each model loses on a rotated table{_averaged(rows)}")
    return figure


def _curve(axes: Axes, rows: pd.DataFrame, column: str, **style: Any) -> None:
    values = rows.groupby("sigma")[column]
    mean = values.mean()
    (line,) = axes.plot(mean.index, mean, **style)
    # Side by side, so that no whisker hides another.
    places = mean.index + 0.012 * np.ptp(mean.index) * (len(axes.collections))
    axes.vlines(
        places, values.quantile(0.1), values.quantile(0.9), line.get_color(), lw=1, alpha=0.6
    )


def _references(axes: Axes, sigmas: pd.Series) -> None:
    steps = np.linspace(sigmas.min(), sigmas.max())
    axes.plot(
        steps, _noise_alone(steps), "k--", lw=1, label="The noise alone, with no rotation", zorder=5
    )
    axes.axhline(UNRELATED, label="Blind guess", **REFERENCE)
    axes.axhspan(0, BROKEN, color="#EEEEEE", zorder=0, label=f"Broken: under {BROKEN}")
    axes.set(xlabel=SIGMA, ylim=(-0.02, 0.74))


def _noise_alone(sigma: Floats) -> Floats:
    return of_correlation((1 + sigma**2) ** -0.5)


def _title(attack: str) -> str:
    return ATTACKS[attack].title or attack


def _averaged(rows: pd.DataFrame, spread: str = "whiskers hold the middle 80%") -> str:
    count = rows.dataset.nunique() if "dataset" in rows else 1
    return f" (mean of {count} tables; {spread})" if count > 1 else ""
