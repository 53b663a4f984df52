"""Apply defences, in the order given, to a release or to a trial of Murakami's protocol."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.location.defences import DEFENCES
from unmask.location.defences.cells import codes
from unmask.location.defences.change import Context
from unmask.location.defences.settings import Defence
from unmask.location.evidence import Evidence
from unmask.location.grid import Grid
from unmask.location.settings import Target
from unmask.location.traces import Key, Traces
from unmask.location.trials import Trial
from unmask.scoring.ranking import NOBODY

type Defences = Defence | Sequence[Defence]


class Defended(NamedTuple):
    release: Traces
    """Without traces that lost every point."""
    key: Key
    """A trace of several people, as `swap` makes, counts for the one with most points in it."""
    source: Ints
    """(points,) where each point stood in the undefended release."""


def defend(
    release: Traces,
    key: Key,
    defences: Defences,
    rng: np.random.Generator,
    grid: Grid | None = None,
) -> Defended:
    """The release after each defence in turn, whatever its `target`. `merge` needs the `grid`."""
    # A trace whose person is unknown counts as a person of its own.
    person = np.where(key.owner < 0, key.people + np.arange(len(release)), key.owner)[release.trace]
    source = np.arange(len(person))
    for defence in _listed(defences):
        mechanism = DEFENCES[defence.name]
        for field in mechanism.needs:
            if getattr(release, field) is None:
                raise UnmaskError(
                    f"The defence `{defence.name}` needs {field}, and the traces have none at that "
                    "step. Leave it out, or put it earlier."
                )
        context = Context(rng, person[source], grid)
        release, step = _module(defence).defend(
            release, defence.strength, context, **mechanism.options
        )
        source = source[step]
    release = replace(release, offsets=release.offsets[np.r_[True, release.lengths > 0]])
    pair = codes(release.trace, person[source])
    most = np.lexsort((-np.bincount(pair)[pair], release.trace))[release.offsets[:-1]]
    owner = person[source[most]]
    return Defended(release, Key(np.where(owner < key.people, owner, NOBODY), key.people), source)


def unfit_for_fragments(defences: Defences) -> str | None:
    """Why Murakami's protocol cannot be run under these defences, if it cannot."""
    for defence in _listed(defences):
        if DEFENCES[defence.name].regroups:
            return f"`{defence.name}` sets the pseudonyms, which Murakami's protocol fixes itself"
    return None


def defended_evidence(trial: Trial, defence: Defences, aware: bool = True) -> Evidence:
    """What an attacker sees. An unaware one gets the same reports, and takes them to be true."""
    evidence = trial.evidence
    for target in ("training", "release"):
        if chain := tuple(step for step in _listed(defence) if step.target == target):
            reports = trial.grid.locate(reported_points(trial, chain))
            emission = emission_matrix(trial.grid, chain) if aware else None
            if target == "training":
                evidence = replace(evidence, training=reports, training_emission=emission)
            else:
                evidence = replace(evidence, release=reports, release_emission=emission)
    return evidence


def true_points(trial: Trial, target: Target) -> Floats:
    return trial.training_points if target == "training" else trial.release_points


def reported_points(trial: Trial, defences: Defences) -> Floats:
    """What defences of one target publish for its points, NaN for nothing.

    All strengths share their random draws. Fragments have no times, so none are changed.
    """
    defences = _listed(defences)
    if reason := unfit_for_fragments(defences):
        raise UnmaskError(f"The defence {reason}. Choose another one.")
    target = defences[0].target
    rows = trial.training.ravel() if target == "training" else trial.test
    points = trial.cohort.points[rows].reshape(-1, 2)
    release = Traces(np.arange(0, len(points) + 1, len(points) // len(rows)), points)
    key, source = Key(trial.cohort.owner[rows], trial.cohort.users), np.arange(len(points))
    rng, box = trial.rng("defence", *(step.name for step in defences), target), trial.grid.box
    for step in (step for step in defences if "times" not in DEFENCES[step.name].needs):
        # Emission matrices multiply only if each step starts from the nearest point of the grid.
        assert release.coordinates is not None
        release = replace(release, coordinates=release.coordinates.clip(box[:2], box[2:]))
        release, key, kept = defend(release, key, step, rng, trial.grid)
        source = source[kept]
    reported = np.full_like(points, np.nan)
    reported[source] = release.coordinates
    true = true_points(trial, target)
    return np.where(np.isnan(true), np.nan, reported.reshape(true.shape))


# Repeats share one matrix, which takes 134 MB on the finest grid.
@lru_cache(maxsize=1)
def emission_matrix(grid: Grid, defences: tuple[Defence, ...]) -> Floats | None:
    """None if no defence says how it moves places."""
    moving = [step for step in defences if hasattr(_module(step), "emission")]
    matrices = [_module(step).emission(grid, step.strength) for step in moving]
    return reduce(np.matmul, matrices) if matrices else None


def _listed(defences: Defences) -> Sequence[Defence]:
    return [defences] if isinstance(defences, Defence) else defences


def _module(defence: Defence) -> ModuleType:
    return import_module(f"{__package__}.{DEFENCES[defence.name].module}")
