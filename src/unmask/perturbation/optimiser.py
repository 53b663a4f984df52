"""Ways to choose the rotation: Chen and Liu's hill climbing, and our gradient ascent."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from unmask.arrays import Floats
from unmask.perturbation.attacks.ica import ica
from unmask.perturbation.attacks.knowledge import Distributions
from unmask.perturbation.guarantee import of_correlation, plain_guarantee
from unmask.perturbation.matrices import (
    covariance_of,
    nearest_orthogonal,
    random_rotations,
    turned,
    varies,
)
from unmask.perturbation.protocol import Rotation, Study

CANDIDATES = Study().candidates
STARTS = 6
STEPS = 200
# Keeps the correlations of a constant column at 0.
TINY = 1e-12


class Climb(NamedTuple):
    rotation: Floats
    ica_guarantee: float
    """The plain minimum in the one ICA test that the winner passed."""


def choose_rotation(
    name: Rotation, values: Floats, rng: np.random.Generator, candidates: int = CANDIDATES
) -> Floats:
    if name == "random" or not varies(values).any():
        return np.asarray(random_rotations(1, values.shape[1], rng)[0])
    if name == "naive-optimised":
        return _reordered_draws(values, rng, candidates)[0][1]
    if name == "lecture-optimised":
        return hill_climb(values, rng, candidates).rotation
    return gradient_climb(values, rng)


def worst_rotation(values: Floats, rng: np.random.Generator, candidates: int) -> Floats:
    """The draw with the lowest plain guarantee against the naive attack: Xiong's baseline."""
    draws = random_rotations(candidates, values.shape[1], rng)
    correlations, _ = _correlations(draws, covariance_of(values))
    return np.asarray(draws[correlations.diagonal(axis1=1, axis2=2).max(axis=1).argmax()])


def fast_opt(rotation: Floats, covariance: Floats) -> tuple[float, Floats]:
    """The best plain minimum that any order of the rows gives, and the rows in that order."""
    guarantees = of_correlation(_correlations(rotation, covariance)[0]).T

    def out_of_reach(floor: float) -> bool:
        below = guarantees < floor
        return bool(below[linear_sum_assignment(below)].any())

    # A bottleneck assignment: bisect for the highest floor, then take the best mean above it.
    floors = np.unique(guarantees).tolist()
    floor = floors[bisect_left(floors, True, key=out_of_reach) - 1]
    _, rows = linear_sum_assignment(np.where(guarantees < floor, np.inf, -guarantees))
    return floor, rotation[rows]


def hill_climb(values: Floats, rng: np.random.Generator, candidates: int = CANDIDATES) -> Climb:
    """Chen and Liu's: keep the draw whose lower guarantee, against naive and ICA, is highest."""
    known, varying = Distributions.of(values), varies(values)
    draws = _reordered_draws(values, rng, candidates)
    best, winner = -1.0, Climb(draws[0][1], 0.0)
    for against_naive, rotation in draws:
        if against_naive <= best:
            break
        estimate = ica(values @ rotation.T, known, rng)
        against_ica = float(plain_guarantee(values[:, varying], estimate[:, varying]).min())
        if (score := min(against_naive, against_ica)) > best:
            best, winner = score, Climb(rotation, against_ica)
    return winner


def gradient_climb(values: Floats, rng: np.random.Generator) -> Floats:
    """Ours: lower a soft maximum of |correlation| between original and released columns."""
    covariance, columns = covariance_of(values), values.shape[1]
    covariance /= covariance.diagonal().mean()
    scale = np.sqrt(covariance.diagonal() + TINY)
    rotations = random_rotations(STARTS, columns, rng)
    velocity = np.zeros_like(rotations)
    schedule = zip(np.geomspace(8, 400, STEPS), np.geomspace(0.05, 0.0005, STEPS), strict=True)
    for sharpness, stride in schedule:
        correlations, deviations = _correlations(rotations, covariance)
        size = np.abs(correlations)
        peak = size.max(axis=(1, 2), keepdims=True)
        weights = np.copysign(np.exp(sharpness * (size - peak)), correlations)
        shrink = (weights * correlations).sum(axis=2, keepdims=True) / deviations
        gradient = ((weights / scale - shrink * rotations) / deviations) @ covariance
        skew = gradient.mT @ rotations
        skew = skew - skew.mT
        length = np.linalg.norm(skew, axis=(1, 2), keepdims=True) + TINY
        velocity = 0.8 * velocity + stride * min(columns, 16) ** 0.5 * skew / length / 2
        rotations = turned(rotations, velocity)
    rotations = nearest_orthogonal(rotations)
    peaks = np.abs(_correlations(rotations, covariance)[0]).max(axis=(1, 2))
    return np.asarray(rotations[peaks.argmin()])


def _reordered_draws(
    values: Floats, rng: np.random.Generator, candidates: int
) -> list[tuple[float, Floats]]:
    """Random rotations after Fast_Opt, from the best against the naive attack down."""
    covariance = covariance_of(values)
    draws = random_rotations(candidates, values.shape[1], rng)
    return sorted((fast_opt(draw, covariance) for draw in draws), key=lambda draw: -draw[0])


def _correlations(rotations: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """(..., released column, original column), and the released columns' standard deviations."""
    cross = rotations @ covariance
    deviations = np.sqrt(np.abs((cross * rotations).sum(axis=-1, keepdims=True)) + TINY)
    return cross / deviations / np.sqrt(covariance.diagonal() + TINY), deviations
