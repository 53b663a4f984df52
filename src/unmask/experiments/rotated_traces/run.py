"""Perturb a release's coordinates geometrically, undo that, and de-anonymise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.experiments.rotated_traces.alignment import align_to_density
from unmask.experiments.rotated_traces.config import RotatedTraces
from unmask.location.defences.apply import defended_evidence, reported_points
from unmask.location.defences.gaussian import gaussian_emission
from unmask.location.defences.settings import Defence
from unmask.location.evidence import Evidence
from unmask.location.fragments import Fragments
from unmask.location.settings import Models
from unmask.location.study import evaluate
from unmask.location.trials import Trial
from unmask.perturbation.attacks.knowledge import Records
from unmask.perturbation.attacks.records import procrustes
from unmask.perturbation.matrices import centred
from unmask.perturbation.mechanisms import GeometricPerturbation
from unmask.scoring.metrics import accuracy_at, paired_gain
from unmask.scoring.ranking import Ranks

TRANSLATION_KM = 100.0


class Case(NamedTuple):
    """One attacker's view of one release. Coordinates are (traces, length, 2), in kilometres."""

    trial: Trial
    released: Floats
    estimate: Floats
    evidence: Evidence


def matching_epsilon(sigma_km: float) -> float:
    """The epsilon at which planar Laplace moves a point as far on average as Gaussian noise."""
    return float(2 / (sigma_km * np.sqrt(np.pi / 2)))


def rotation_table(
    trials: Sequence[Trial], others: Fragments, models: Models, settings: RotatedTraces
) -> pd.DataFrame:
    """One row for each mechanism, knowledge, sigma and method; `value` is the top-k accuracy.

    `gain` is its paired difference from that under Laplace noise alone.
    """
    trials = trials[: max(settings.attackers.values())]
    rows = []
    for sigma in settings.sigmas_km:
        arms = {("laplace", "epsilon"): [_laplace_case(trial, sigma) for trial in trials]}
        for trial in trials:
            for knowledge, case in _geometric_cases(trial, others, sigma, settings.known_points):
                arms.setdefault(("geometric", knowledge), []).append(case)
        noise_alone: dict[str, list[Ranks]] = {}
        for (mechanism, knowledge), cases in arms.items():
            key = {"mechanism": mechanism, "knowledge": knowledge, "sigma_km": sigma}
            errors = dict(pd.DataFrame(map(_errors, cases)).mean())
            for method, repeats in settings.attackers.items():
                ranks = [evaluate(method, c.trial, models, c.evidence) for c in cases[:repeats]]
                accuracy = accuracy_at(ranks, settings.k)._asdict()
                gain = paired_gain(ranks, noise_alone.setdefault(method, ranks), settings.k)
                gains = dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True))
                attack = {"method": method, "repeats": len(ranks), **accuracy}
                rows.append({**key, **attack, **errors, **gains})
    return pd.DataFrame(rows).assign(k=settings.k, users=trials[0].cohort.users)


def _laplace_case(trial: Trial, sigma: float) -> Case:
    defence = Defence(name="laplace", strength=matching_epsilon(sigma))
    released = trial.grid.to_km(reported_points(trial, defence))
    return Case(trial, released, released, defended_evidence(trial, defence))


def _geometric_cases(
    trial: Trial, others: Fragments, sigma: float, known_points: int
) -> Iterator[tuple[str, Case]]:
    grid, rng = trial.grid, trial.rng("geometric")
    shape = trial.release_points.shape
    true = grid.to_km(trial.release_points).reshape(-1, 2)
    if known_points > len(true):
        raise UnmaskError(
            f"The release has {len(true)} locations, so {known_points} cannot be known. "
            "Lower joined.known_points."
        )
    # Scaling the two columns apart would stretch distances, which the mechanism is meant to keep.
    mechanism = GeometricPerturbation(sigma, "random", TRANSLATION_KM, None, random_state=rng)
    released = mechanism.fit(true).transform(true)
    known = rng.choice(len(true), known_points, replace=False)
    estimates = {
        "centre": centred(released) + true.mean(axis=0),
        "known points": procrustes(released, Records(true[known], released[known])),
    }
    if others.users:
        density = grid.to_km(others.points).reshape(-1, 2)
        estimates["density map"] = align_to_density(released, density, sigma, rng)
    emission = gaussian_emission(grid, np.array([sigma]), np.ones(1))
    for knowledge, estimate in estimates.items():
        km = estimate.reshape(shape)
        reports = grid.locate(km / grid.box.km_per_degree + grid.box[:2])
        evidence = replace(trial.evidence, release=reports, release_emission=emission)
        yield knowledge, Case(trial, released.reshape(shape), km, evidence)


def distance_error(true_km: Floats, released_km: Floats) -> float:
    """Mean absolute change in the distance between two locations, which ignores rigid motions.

    Each location is paired with the one in the same slot of the next trace. Traces are in random
    order, so these are random pairs.
    """
    before, after = (np.linalg.norm(np.diff(km, axis=0), axis=-1) for km in (true_km, released_km))
    return float(np.abs(after - before).mean())


def _errors(case: Case) -> dict[str, float]:
    true = case.trial.grid.to_km(case.trial.release_points)
    return {
        "distance_error_km": distance_error(true, case.released),
        "position_error_km": float(np.linalg.norm(case.estimate - true, axis=-1).mean()),
    }
