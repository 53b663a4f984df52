"""Both attacks of Murakami's protocol under each defence, as tidy tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from unmask.experiments.defences import utility
from unmask.experiments.defences.config import DefenceSweep
from unmask.experiments.defences.tables import SETTING, strongest_of
from unmask.location.attacks import Profiles
from unmask.location.defences.apply import (
    defended_evidence,
    emission_matrix,
    reported_points,
    true_points,
)
from unmask.location.defences.settings import Defence
from unmask.location.evidence import Evidence
from unmask.location.localization import (
    Located,
    expected_error,
    linked_profiles,
    localize,
    population_profiles,
)
from unmask.location.settings import Models, Target
from unmask.location.study import fit_method, rank_fitted
from unmask.location.trials import Trial
from unmask.scoring.attack import Attack
from unmask.scoring.metrics import Estimate, accuracy_at, paired_gain
from unmask.scoring.ranking import Ranks

type Learnt = Mapping[str, Sequence[Profiles]]
"""Profiles by method and trial, fitted on undefended training traces."""

TARGETS: tuple[Target, ...] = ("training", "release")


class Found(NamedTuple):
    """By method, one entry for each repeat."""

    ranks: dict[str, list[Ranks]]
    located: dict[str, list[Located]]

    def estimates(self, k: int) -> Iterator[tuple[str, str, int, Estimate]]:
        """The method, the measure, its number of repeats and its estimate."""
        for method, ranks in self.ranks.items():
            yield method, "reidentified", len(ranks), accuracy_at(ranks, k)
        for method, each in self.located.items():
            yield method, "located", len(each), accuracy_at([found.ranks for found in each], 1)
            yield method, "error_km", len(each), expected_error(each)


def defence_tables(
    trials: Sequence[Trial], learnt: Learnt, models: Models, settings: DefenceSweep
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each target, defence, strength, method, awareness and measure; and the gains.

    The measures are `reidentified` (top-k accuracy), `located` (top-1 hits on the defended
    locations) and `error_km`. Defence `none` is the undefended case.
    """
    trials = trials[: max(settings.attackers.values())]
    rows = []
    ranks: dict[tuple[object, ...], list[Ranks]] = {}
    for name, defence in _sweep(settings):
        setting = defence.target, name, defence.strength
        costs = pd.DataFrame([_costs(trial, defence) for trial in trials]).mean()
        # With no emission matrix there is nothing to be unaware of.
        noisy = emission_matrix(trials[0].grid, (defence,)) is not None
        for aware in (True, False) if noisy else (True,):
            found = _attack(trials, learnt, models, settings, defence, aware)
            ranks |= {(*setting, method, aware): each for method, each in found.ranks.items()}
            for method, measure, repeats, estimate in found.estimates(settings.k):
                rows.append((*setting, method, aware, measure, repeats, *estimate, *costs))
    values = ["repeats", "value", "low", "high", "displacement_km", "density_error"]
    table = pd.DataFrame(rows, columns=[*SETTING, "method", "aware", "measure", *values])
    table = table.assign(k=settings.k, users=trials[0].cohort.users)
    return table, _gains(table, ranks, settings.k)


def _gains(
    table: pd.DataFrame, ranks: Mapping[tuple[object, ...], list[Ranks]], k: int
) -> pd.DataFrame:
    """The strongest aware attacker against the strongest unaware one, and the undefended one."""
    named = strongest_of(table[table["measure"] == "reidentified"], [*SETTING, "aware"])
    keys = named[[*SETTING, "method", "aware"]].itertuples(index=False, name=None)
    best = {(*key[:3], key[4]): ranks[key] for key in keys}
    rows = []
    for (*setting, aware), ours in best.items():
        baselines = {"unaware": (*setting, False), "undefended": (setting[0], "none", 0, True)}
        for against, key in baselines.items():
            if aware and setting[1] != "none" and (theirs := best.get(key)):
                shared = min(len(ours), len(theirs))
                rows.append((*setting, against, *paired_gain(ours[:shared], theirs[:shared], k)))
    return pd.DataFrame(rows, columns=[*SETTING, "against", "gain", "low", "high"])


def _sweep(settings: DefenceSweep) -> Iterator[tuple[str, Defence]]:
    for target in TARGETS:
        yield "none", Defence(name="hide", strength=0, target=target)
        for name, strengths in settings.strengths.items():
            for strength in strengths:
                yield name, Defence(name=name, strength=strength, target=target)


def _costs(trial: Trial, defence: Defence) -> tuple[float, float]:
    grid, reported = trial.grid, reported_points(trial, defence)
    true = true_points(trial, defence.target)
    regions, reports = grid.locate(np.stack([true, reported]))
    return (
        utility.mean_displacement(true, reported, grid),
        utility.density_error(regions, reports, grid, emission_matrix(grid, (defence,))),
    )


def _attack(
    trials: Sequence[Trial],
    learnt: Learnt,
    models: Models,
    settings: DefenceSweep,
    defence: Defence,
    aware: bool,
) -> Found:
    cases = [(trial, defended_evidence(trial, defence, aware)) for trial in trials]
    found = Found({}, {})

    def locate(method: str, profiles: Profiles, trial: Trial, evidence: Evidence) -> None:
        located = localize(profiles, trial, evidence, defence.target)
        found.located.setdefault(method, []).append(located)

    for method, repeats in settings.attackers.items():
        for repeat, (trial, evidence) in enumerate(cases[:repeats]):
            fitted: Profiles | Attack
            if method in learnt and (defence.target == "release" or defence.code == "hide:0"):
                fitted = learnt[method][repeat]
            else:
                fitted = fit_method(method, trial, models, evidence)
            found.ranks.setdefault(method, []).append(rank_fitted(fitted, trial, evidence))
            if aware and isinstance(fitted, Profiles):
                locate(method, fitted, trial, evidence)
    for trial, evidence in cases:
        # To take reports as true needs no profile, so one unaware attacker stands for all.
        if aware and defence.target == "release":
            locate("linked", linked_profiles(evidence, trial.owner), trial, evidence)
        else:
            locate("population", population_profiles(evidence, defence.target), trial, evidence)
    return found
