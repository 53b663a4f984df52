"""Tidy tables of the localization attack, and of both attacks under each defence."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from unmask.experiments.defences import utility
from unmask.experiments.defences.config import DefenceSweep
from unmask.experiments.localization.config import Localization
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
from unmask.scoring.metrics import Estimate, accuracy_at

Learnt = Mapping[str, Sequence[Profiles]]
"""Profiles by method and trial, fitted on undefended training traces."""

TARGETS: tuple[Target, ...] = ("training", "release")


def localization_table(
    trials: Sequence[Trial], learnt: Learnt, settings: Localization
) -> pd.DataFrame:
    """One row for each defence, profile and k. Under hiding, only hidden locations count."""
    rows: list[dict[str, object]] = []
    for name, strength in settings.strengths.items():
        defence = Defence(name=name, strength=strength)
        located: dict[str, list[Located]] = {}
        for repeat, trial in enumerate(trials[: settings.repeats]):
            evidence = defended_evidence(trial, defence)
            profiles = {method: fitted[repeat] for method, fitted in learnt.items()}
            profiles["population"] = population_profiles(evidence)
            profiles["linked"] = linked_profiles(evidence, trial.owner)
            for method, profile in profiles.items():
                found = localize(profile, trial, evidence, skip_shown=True)
                located.setdefault(method, []).append(found)
        for method, repeats in located.items():
            key = {"defence": name, "strength": strength, "method": method}
            km = expected_error(repeats)
            error = {"error_km": km.value, "error_low": km.low, "error_high": km.high}
            for k in settings.ks:
                hits, low, high = accuracy_at([found.ranks for found in repeats], k)
                rows.append({**key, "k": k, "hits": hits, "low": low, "high": high, **error})
    return pd.DataFrame(rows)


def defence_table(
    trials: Sequence[Trial], learnt: Learnt, models: Models, settings: DefenceSweep
) -> pd.DataFrame:
    """One row for each target, defence, strength, method, awareness and measure.

    The measures are `reidentified` (top-k accuracy), `located` (top-1 hits on the defended
    locations) and `error_km`. Defence `none` is the undefended case.
    """
    trials = trials[: max(settings.attackers.values())]
    rows = []
    for name, defence in _sweep(settings):
        key = {"target": defence.target, "defence": name, "strength": defence.strength}
        costs = dict(pd.DataFrame([_costs(trial, defence) for trial in trials]).mean())
        # With no emission matrix there is nothing to be unaware of.
        noisy = emission_matrix(trials[0].grid, (defence,)) is not None
        for aware in (True, False) if noisy else (True,):
            results = _attack(trials, learnt, models, settings, defence, aware)
            for method, repeats, measure, estimate in results:
                attack = {"method": method, "aware": aware, "measure": measure, "repeats": repeats}
                rows.append({**key, **attack, **estimate._asdict(), **costs})
    return pd.DataFrame(rows).assign(k=settings.k, users=trials[0].cohort.users)


def _sweep(settings: DefenceSweep) -> Iterator[tuple[str, Defence]]:
    for target in TARGETS:
        yield "none", Defence(name="hide", strength=0, target=target)
        for name, strengths in settings.strengths.items():
            for strength in strengths:
                yield name, Defence(name=name, strength=strength, target=target)


def _costs(trial: Trial, defence: Defence) -> dict[str, float]:
    grid, true, reported = (
        trial.grid,
        true_points(trial, defence.target),
        reported_points(trial, defence),
    )
    emission = emission_matrix(grid, (defence,))
    regions, reports = grid.locate(np.stack([true, reported]))
    return {
        "displacement_km": utility.mean_displacement(true, reported, grid),
        "density_error": utility.density_error(regions, reports, grid, emission),
    }


def _attack(
    trials: Sequence[Trial],
    learnt: Learnt,
    models: Models,
    settings: DefenceSweep,
    defence: Defence,
    aware: bool,
) -> Iterator[tuple[str, int, str, Estimate]]:
    """The method, its number of repeats, the measure and its estimate."""
    cases = [(trial, defended_evidence(trial, defence, aware)) for trial in trials]
    located: dict[str, list[Located]] = {}

    def locate(method: str, profiles: Profiles, trial: Trial, evidence: Evidence) -> None:
        located.setdefault(method, []).append(localize(profiles, trial, evidence, defence.target))

    for method, repeats in settings.attackers.items():
        ranks = []
        for repeat, (trial, evidence) in enumerate(cases[:repeats]):
            fitted: Profiles | Attack
            if method in learnt and (defence.target == "release" or defence.strength == 0):
                fitted = learnt[method][repeat]
            else:
                fitted = fit_method(method, trial, models, evidence)
            ranks.append(rank_fitted(fitted, trial, evidence))
            if aware and isinstance(fitted, Profiles):
                locate(method, fitted, trial, evidence)
        yield method, len(ranks), "reidentified", accuracy_at(ranks, settings.k)
    for trial, evidence in cases:
        # To take reports as true needs no profile, so one unaware attacker stands for all.
        if aware and defence.target == "release":
            locate("linked", linked_profiles(evidence, trial.owner), trial, evidence)
        else:
            locate("population", population_profiles(evidence, defence.target), trial, evidence)
    for method, each in located.items():
        yield method, len(each), "located", accuracy_at([found.ranks for found in each], 1)
        yield method, len(each), "error_km", expected_error(each)
