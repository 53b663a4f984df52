"""Apply a defence to a trial."""

from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from types import ModuleType

from unmask.arrays import Floats
from unmask.location import defences
from unmask.location.defences.settings import Defence
from unmask.location.evidence import Evidence
from unmask.location.grid import Grid
from unmask.location.trials import Trial


def defended_evidence(trial: Trial, defence: Defence, aware: bool = True) -> Evidence:
    """What an attacker sees. An unaware one gets the same reports, and takes them to be true."""
    reports = trial.grid.locate(reported_points(trial, defence))
    emission = emission_matrix(trial.grid, defence) if aware else None
    if defence.target == "training":
        return replace(trial.evidence, training=reports, training_emission=emission)
    return replace(trial.evidence, release=reports, release_emission=emission)


def true_points(trial: Trial, defence: Defence) -> Floats:
    """The coordinates that the defence is given."""
    return trial.training_points if defence.target == "training" else trial.release_points


def reported_points(trial: Trial, defence: Defence) -> Floats:
    """What it publishes for them. All strengths share their random draws."""
    rng = trial.rng("defence", defence.name, defence.target)
    points = true_points(trial, defence)
    reported: Floats = _module(defence).report(points, trial.grid, defence.strength, rng)
    return reported


# Repeats share one matrix, which takes 134 MB on the finest grid.
@lru_cache(maxsize=1)
def emission_matrix(grid: Grid, defence: Defence) -> Floats | None:
    matrix: Floats | None = _module(defence).emission(grid, defence.strength)
    return matrix


def _module(defence: Defence) -> ModuleType:
    return import_module(f"{defences.__name__}.{defences.DEFENCES[defence.name].module}")
