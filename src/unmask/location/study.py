"""Run methods on trials: the steps that notebooks and the command line share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from unmask.location import profiles
from unmask.location.attacks import BayesianAttack, Profiles
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING
from unmask.location.noisy import NoisyAttack
from unmask.location.pooling.places import rare_reports_joined
from unmask.location.settings import Models
from unmask.location.trials import Trial
from unmask.parallel import parallel_map
from unmask.scoring.attack import Attack
from unmask.scoring.metrics import accuracy_at, accuracy_curve, paired_gain
from unmask.scoring.ranking import Ranks, rank_owners

MEASURES = {"K = 1": 1, "K = 10": 10, "mean over K": None}
GAIN = ["gain", "gain_low", "gain_high"]


@dataclass(frozen=True)
class Fits:
    """By method, one entry for each trial."""

    ranks: dict[str, list[Ranks]]
    profiles: dict[str, list[Profiles]]
    """Only of the methods that learn profiles."""


def fit_method(
    method: str, trial: Trial, models: Models, evidence: Evidence | None = None
) -> Profiles | Attack:
    """Fit a method on the trial's evidence, or on other `evidence` about the same traces."""
    entry = profiles.entry(method)
    evidence = evidence or trial.evidence
    if entry.told_groups:
        names = trial.rng("group names").permutation(evidence.users)
        evidence = replace(evidence, groups=names[trial.owner])
    fit = profiles.load(method)
    fitted: Profiles | Attack = fit(evidence, models, trial.rng("fit"))
    return fitted


def as_attack(fitted: Profiles | Attack, evidence: Evidence) -> Attack:
    """Profiles become the Bayesian attack that suits the release."""
    if isinstance(fitted, Attack):
        return fitted
    if evidence.release_emission is None and MISSING not in evidence.release:
        return BayesianAttack(fitted, evidence)
    # A chain with memory costs a table for each distinct report.
    return NoisyAttack(fitted, evidence if fitted.memoryless else rare_reports_joined(evidence))


def rank_fitted(fitted: Profiles | Attack, trial: Trial, evidence: Evidence | None = None) -> Ranks:
    attack = as_attack(fitted, evidence or trial.evidence)
    return rank_owners(attack, trial.owner, trial.cohort.users)


def evaluate(method: str, trial: Trial, models: Models, evidence: Evidence | None = None) -> Ranks:
    """Fit, attack and rank."""
    evidence = evidence or trial.evidence
    return rank_fitted(fit_method(method, trial, models, evidence), trial, evidence)


def fit_and_rank(
    methods: Sequence[str], trials: Sequence[Trial], models: Models, threads: int = 1
) -> Fits:
    """Like `evaluate` for every method and trial, but keep the profiles."""

    def run(task: tuple[str, Trial]) -> tuple[Ranks, Profiles | None]:
        fitted = fit_method(*task, models)
        return rank_fitted(fitted, task[1]), fitted if isinstance(fitted, Profiles) else None

    tasks = [(method, trial) for method in methods for trial in trials]
    fits = Fits({}, {})
    for (method, _), (ranks, learnt) in zip(tasks, parallel_map(run, tasks, threads), strict=True):
        fits.ranks.setdefault(method, []).append(ranks)
        if learnt is not None:
            fits.profiles.setdefault(method, []).append(learnt)
    return fits


def accuracy_table(ranks: Mapping[str, Sequence[Ranks]]) -> pd.DataFrame:
    """Columns method, k, accuracy, low and high, from each method's ranks in each repeat."""
    curves = {method: accuracy_curve(repeats) for method, repeats in ranks.items()}
    return pd.concat(curves, names=["method"]).reset_index("method").reset_index(drop=True)


def summary_table(ranks: Mapping[str, Sequence[Ranks]]) -> pd.DataFrame:
    """Columns method, measure, accuracy, low, high and chance: at K = 1, 10 and over every K."""
    rows = []
    for method, repeats in ranks.items():
        users = repeats[0].users
        for measure, k in MEASURES.items():
            chance = min(k or (users + 1) / 2, users) / users
            rows.append((method, measure, *accuracy_at(repeats, k), chance))
    return pd.DataFrame(rows, columns=["method", "measure", "accuracy", "low", "high", "chance"])


def paired_summary(
    method: str, repeats: Sequence[Ranks], baseline: Sequence[Ranks]
) -> pd.DataFrame:
    """`summary_table` of one method, with its GAIN over a baseline on the same trials."""
    gains = [paired_gain(repeats, baseline, k) for k in MEASURES.values()]
    return summary_table({method: repeats}).join(pd.DataFrame(gains, columns=GAIN))
