"""Our attack with column distributions: find the rotation under which every column fits its own."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from unmask.arrays import Floats
from unmask.perturbation.attacks.annealing import BIN_WIDTH, STAGE_STEPS, Landscape, anneal
from unmask.perturbation.attacks.knowledge import Distributions
from unmask.perturbation.attacks.likelihood import refine
from unmask.perturbation.matrices import (
    centred,
    covariance_of,
    nearest_orthogonal,
    principal_axes,
    random_rotations,
)


class Round(NamedTuple):
    work: float
    """At most this many cells are ranked, whatever the size of the table."""
    population: int
    steps: int
    heat: tuple[float, float]
    softening: float = 0.5
    follows_length: bool = False
    """More records make every misfit smaller, so a long table gets less heat."""

    def run(
        self,
        landscape: Landscape,
        effort: float,
        rng: np.random.Generator,
        start: Floats | None = None,
    ) -> tuple[float, Floats]:
        """Anneal random rotations, or copies of `start`."""
        sorts = effort * self.work / landscape.points.size
        steps = int(np.clip(sorts, STAGE_STEPS, self.steps))
        population = int(np.clip(sorts / steps, 1, max(1, effort) * self.population))
        if start is None:
            rotations = random_rotations(population, len(landscape.quantiles), rng)
        else:
            rotations = np.repeat(start[None], population, axis=0)
        temperatures = np.geomspace(*self.heat, steps // STAGE_STEPS)
        if self.follows_length:
            temperatures *= min(1, 200 / len(landscape.points)) ** 0.8
        return anneal(landscape, rotations, temperatures, self.softening, rng)


# Discrete or skewed columns fall to the first. Smooth ones stand out from false fits by so little
# that the population has to linger at the temperature where the true rotation is just stable.
QUICK = Round(2e7, 4, 260, (1e-2, 3e-4), softening=0.15)
LONG = Round(1.1e8, 4, 3000, (1.8e-3, 3e-4))
DEEP = Round(1.7e8, 2, 12000, (1.4e-3, 4e-4), softening=0, follows_length=True)
WIDE = Round(6e8, 48, 5000, (1.3e-3, 4e-4), softening=0.15)
REHEAT = Round(4e7, 8, 800, (9e-4, 2e-4), softening=0.15, follows_length=True)
# A share of the variance. Above it, the default effort is too little for the wide round to pay.
SLIGHT_NOISE = 0.025
HEAVY_NOISE = 0.08
# With more records than this for each angle of the rotation, the shorter rounds suffice.
FEW_RECORDS = 5
# By the wide round false fits differ little, so one that cuts the misfit to this share is true.
OUTSTANDING = 0.7
# One of the independent searches that a sample's distributions get.
DRAW = Round(6e6, 2, 350, (1e-2, 1e-3))
DRAWS = 10
# A rotation weighs 1 / e of the best in the average if a record's log-likelihood is this much less.
LIKELIHOOD_SCALE = 0.15
# Where a search does not settle, rotations count whose misfit is at most this many times the best.
PLAUSIBLE = 1.5
MAX_RECORDS = 2**13
NOISE_DRAWS = 8
POLISHING_STEPS = 10


def marginals(
    released: Floats, known: Distributions, rng: np.random.Generator, effort: float = 1.0
) -> Floats:
    """Search in ever longer rounds, until the fit is as good as the noise allows or two agree.

    Where no rotation stands out, as with a sample's distributions, the estimate is the mean of
    those that fit: it keeps what they agree on. `effort` multiplies the work.
    """
    variances, axes = principal_axes(covariance_of(released))
    scores, scale = centred(released) @ axes, np.sqrt(variances.mean()) or 1.0
    points = rng.permutation(scores)[:MAX_RECORDS] / scale
    sharp = centred(known.quantiles(points).T).T / scale
    # A rotation keeps the total variance, so what the release has in excess is the noise's.
    noise = max(float(np.mean(points**2) - np.mean(sharp**2)), 0.0)
    if known.exact:
        rotations, weights = _from_exact(points, sharp, noise, effort, rng)
    else:
        sample = centred(known.sorted_columns).T / scale
        rotations, weights = _from_sample(points, sharp, sample, noise, effort, rng)
    aligned = [_aligned(each, rotations[weights.argmax()], variances) for each in rotations]
    mean = np.average(aligned, axis=0, weights=weights)
    return np.asarray(scores @ mean.T + known.sorted_columns.mean(axis=0))


def _from_exact(
    points: Floats, sharp: Floats, noise: float, effort: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Rotations that fit, from the best down, and their weights."""
    quantiles, floor = _blurred(sharp, noise, rng)
    rounds = _rounds(len(points), len(quantiles), noise, effort)
    found, settled = _search(Landscape(points, quantiles), rounds, floor, effort, rng)
    found.sort(key=lambda result: result[0])
    fitting = [rotation for misfit, rotation in found if misfit <= PLAUSIBLE * found[0][0]]
    polished = [_polished(each, points, quantiles) for each in fitting[: 1 if settled else None]]
    return np.stack(polished), np.ones(len(polished))


def _from_sample(
    points: Floats,
    sharp: Floats,
    sample: Floats,
    noise: float,
    effort: float,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """A sample's quantiles are so far off that a long search only finds better false fits.

    So they give starts, and the likelihood does the rest.
    """
    # A sample's variance is too uncertain to show slight noise, so half the starts assume that.
    landscapes = [Landscape(points, _blurred(sharp, v, rng)[0]) for v in (0.01, noise)]
    draws = int(np.clip(effort * DRAWS, 2, 10 * DRAWS))
    starts = [DRAW.run(landscapes[draw % 2], 1, rng)[1] for draw in range(draws)]
    rotations, likelihoods = refine(np.stack(starts), points, sample)
    return rotations, np.exp((likelihoods - likelihoods.max()) / LIKELIHOOD_SCALE)


def _rounds(records: int, columns: int, noise: float, effort: float) -> list[Round]:
    if noise > effort * HEAVY_NOISE:
        return [QUICK, QUICK, QUICK, LONG]
    if noise >= effort * SLIGHT_NOISE:
        return [QUICK, QUICK, LONG, DEEP]
    short = records < effort * FEW_RECORDS * columns * (columns - 1) / 2
    return [QUICK, QUICK, LONG, DEEP, *([WIDE] * 3 if short else [DEEP])]


def _polished(rotation: Floats, points: Floats, quantiles: Floats) -> Floats:
    """Alternate an exact sort with a Procrustes step, in double precision."""
    matched = np.empty_like(quantiles)
    for _ in range(POLISHING_STEPS):
        np.put_along_axis(matched, (rotation @ points.T).argsort(axis=1), quantiles, axis=1)
        rotation = nearest_orthogonal(matched @ points)
    return rotation


def _aligned(rotation: Floats, best: Floats, variances: Floats) -> Floats:
    """Columns with like distributions may have swapped places or signs: follow those of `best`."""
    overlap = (best * variances) @ rotation.T
    rows, chosen = linear_sum_assignment(np.abs(overlap), maximize=True)
    return np.asarray(rotation[chosen] * np.copysign(1, overlap[rows, chosen])[:, None])


def _blurred(quantiles: Floats, variance: float, rng: np.random.Generator) -> tuple[Floats, float]:
    """The quantiles expected under the noise, and the misfit of a search that has succeeded."""
    columns, records = quantiles.shape
    draws = np.sort(
        quantiles + variance**0.5 * rng.standard_normal((NOISE_DRAWS, columns, records))
    )
    # A fitted rotation absorbs some of the noise, and so fits a little better than the true one.
    floor = 0.8 * float(draws.var(axis=0, ddof=1).mean())
    # An overestimate of the noise would pass a false fit, so allow for two standard errors of it.
    doubt = 4 / np.sqrt(variance * quantiles.size + 16)
    return draws.mean(axis=0), floor * float(1 - doubt)


def _search(
    landscape: Landscape,
    rounds: list[Round],
    floor: float,
    effort: float,
    rng: np.random.Generator,
) -> tuple[list[tuple[float, Floats]], bool]:
    """Each round's misfit and rotation, and whether the best of them is beyond doubt."""
    found: list[tuple[float, Floats]] = []
    for each in rounds:
        misfit, rotation = each.run(landscape, effort, rng)
        confirmed = any(_agree(rotation, other) for _, other in found)
        confirmed |= each is WIDE and misfit < OUTSTANDING * _best(found)[0]
        found.append((misfit, rotation))
        if each is not QUICK:
            # A near miss has a few columns of similar shape mixed up, which reheating sorts out.
            found.append(REHEAT.run(landscape, effort, rng, start=_best(found)[1]))
        if confirmed or _best(found)[0] <= floor + BIN_WIDTH**2 / 12 + 5e-5:
            return found, True
    return found, False


def _best(found: list[tuple[float, Floats]]) -> tuple[float, Floats]:
    return min(found, key=lambda result: result[0])


def _agree(first: Floats, second: Floats) -> bool:
    """Whether two independent searches share most of their directions, as false fits never do."""
    return bool(np.quantile(np.abs(first @ second.T).max(axis=1), 0.25) > 0.95)
