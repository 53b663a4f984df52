"""Anneal a population of rotations towards one whose columns have the known distributions.

Matching sorted columns to their quantiles and then turning towards that match stalls within a few
steps. Momentum and heat carry a rotation out of such dips, and the fitter replace the less fit.
"""

from typing import Any

import numpy as np

from unmask.arrays import Floats
from unmask.compiled import kernel, subroutine
from unmask.perturbation.attacks.matching import match_components
from unmask.perturbation.matrices import single

# In standard deviations. Values are ranked by counting them into bins, several times as fast as
# a sort, and values in one bin tie.
BIN_WIDTH = 0.06
MARGIN = 0.3
STRIDE = 2.0
MOMENTUM = 0.95
STAGE_STEPS = 50
REPLACED_SHARE = 1 / 8

type Tally = tuple[Any, Any, Any]
"""Room for each record's bin, and for each bin's count and mean quantile."""


class Landscape:
    """`points` is (records, principal axes), and `quantiles` (columns, records).

    Both are centred, with a variance of about 1 a column.
    """

    def __init__(self, points: Floats, quantiles: Floats) -> None:
        self.points, self.quantiles = single(points), single(quantiles)
        self._transposed = single(points.T)
        self._cumulative = np.cumulative_sum(quantiles, axis=1, include_initial=True)
        self._lowest = single(quantiles[:, 0] - MARGIN)
        self._last_bin = single((np.ptp(quantiles, axis=1) + 2 * MARGIN) // BIN_WIDTH)
        variances = self.points.var(axis=0)
        # Turning two axes into each other moves the columns by the sum of their variances.
        self._mobility = 2 / (variances[:, None] + variances + 0.2)

    def rematched(self, rotations: Floats) -> Floats:
        """Each rotation with its rows in the order, and with the signs, that fit best."""
        matches = (match_components(each @ self._transposed, self.quantiles) for each in rotations)
        return np.stack(
            [r[rows] * signs[:, None] for r, (rows, signs) in zip(rotations, matches, strict=True)]
        )

    def walk(
        self,
        rotations: Floats,
        velocity: Floats,
        temperature: float,
        softening: float,
        rng: np.random.Generator,
    ) -> Floats:
        """Move in place for one stage. Returns each column's misfit over its second half."""
        misfits = np.zeros(rotations.shape[:2])
        momentum = MOMENTUM if temperature else 0.75
        # Uniform kicks are quicker to draw than Gaussian ones, and the momentum sums many of them.
        kicks = single(np.sqrt(24 * temperature * (1 - momentum) / STRIDE * self._mobility))
        data = self.points, self._transposed, self._cumulative, self._lowest, self._last_bin
        dynamics = self._mobility, kicks, momentum, softening
        room = int(self._last_bin.max()) + 1
        tally = (
            np.empty(len(self.points), np.uint32),
            np.zeros(room, np.uint32),
            np.empty(room, np.float32),
        )
        work = (
            np.empty_like(self._transposed),
            np.empty((3, *kicks.shape), np.float32),
            np.empty(len(kicks)),
        )
        for rotation, speed, misfit in zip(rotations, velocity, misfits, strict=True):
            _walk(rotation, speed, misfit, data, dynamics, tally, work, rng)
        return misfits


def anneal(
    landscape: Landscape,
    rotations: Floats,
    temperatures: Floats,
    softening: float,
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """The lowest mean squared misfit in the population once it has cooled, and its rotation.

    Each temperature lasts one stage. The objective is the sum of the logarithms of the columns'
    misfits: the lower `softening` is, the more one right column counts against many fair ones.
    """
    rotations = single(rotations)
    velocity = np.zeros_like(rotations)
    for stage, temperature in enumerate([*temperatures.tolist(), 0.0]):
        if stage < 8 or stage % 2 == 0:
            rotations = landscape.rematched(rotations)
        misfits = landscape.walk(rotations, velocity, temperature, softening, rng)
        if stage % 2 and temperature:
            _select(
                rotations, velocity, np.log(misfits + softening * misfits.mean() + 1e-4).sum(axis=1)
            )
    best = misfits.mean(axis=1).argmin()
    return float(misfits[best].mean()), rotations[best]


def _select(rotations: Floats, velocity: Floats, unfitness: Floats) -> None:
    """Overwrite the least fit with copies of the fittest, which set off the opposite way."""
    order = unfitness.argsort(kind="stable")
    count = int(np.ceil(REPLACED_SHARE * (len(order) - 1)))
    fittest, weakest = order[:count], order[::-1][:count]
    rotations[weakest], velocity[weakest] = rotations[fittest], -velocity[fittest]


@subroutine
def _residuals(
    column: Floats, cumulative: Floats, lowest: float, last_bin: float, tally: Tally
) -> float:
    """Replace each value by the quantile of its rank less itself. Returns their mean square."""
    bins, counts, targets = tally
    zero = np.float32(0)
    for record in range(len(column)):
        place = (column[record] - lowest) * np.float32(1 / BIN_WIDTH)
        bins[record] = np.int32(min(max(place, zero), last_bin))
    for record in range(len(column)):
        counts[bins[record]] += 1
    below = np.uint64(0)  # Unsigned indices need no check for wrapping around.
    for b in range(int(last_bin) + 1):
        above = below + counts[b]
        targets[b] = np.float32(cumulative[above] - cumulative[below]) / np.float32(
            max(counts[b], 1)
        )
        below, counts[b] = above, 0
    squares = zero
    for record in range(len(column)):
        column[record] = targets[bins[record]] - column[record]
    for record in range(len(column)):
        squares += column[record] * column[record]
    return float(squares) / len(column)


@kernel
def _walk(
    rotation: Floats,
    velocity: Floats,
    misfits: Floats,
    data: tuple[Floats, ...],
    dynamics: tuple[Floats, Floats, float, float],
    tally: Tally,
    work: tuple[Any, ...],
    rng: np.random.Generator,
) -> None:
    points, transposed, cumulative, lowest, last_bin = data
    mobility, kicks, momentum, softening = dynamics
    columns, squares, weights = work
    size, records = columns.shape
    pull, force, moved = squares[0], squares[1], squares[2]
    for step in range(STAGE_STEPS):
        np.dot(rotation, transposed, columns)
        total = 0.0
        for j in range(size):
            weights[j] = _residuals(columns[j], cumulative[j], lowest[j], last_bin[j], tally)
            total += weights[j]
            if step >= STAGE_STEPS // 2:
                misfits[j] += weights[j] / (STAGE_STEPS // 2)
        floor, total = softening * total / size + 1e-4, 0.0
        for j in range(size):
            weights[j] = 1 / (weights[j] + floor)
            total += weights[j]
        np.dot(columns, points, pull)
        for j in range(size):
            weight = np.float32(weights[j] * size / total / records)
            for a in range(size):
                pull[j, a] *= weight
        np.dot(rotation.T, pull, force)
        for a in range(size):
            for b in range(a):
                push = mobility[a, b] * (force[a, b] - force[b, a]) + kicks[a, b] * (
                    rng.random() - 0.5
                )
                velocity[a, b] = momentum * velocity[a, b] + STRIDE / 2 * push
                velocity[b, a] = -velocity[a, b]
        _turn(rotation, velocity, force, moved)


@subroutine
def _turn(rotation: Floats, velocity: Floats, gram: Floats, moved: Floats) -> None:
    """`matrices.turned` in place, with a brake: a long step would leave the orthogonal group."""
    size, longest = len(rotation), 0.0
    for a in range(size):
        length = 0.0
        for b in range(size):
            length += velocity[a, b] ** 2
        longest = max(longest, length)
    brake = np.float32(1 / max(1, 2 * np.sqrt(longest)))
    np.dot(rotation, velocity, moved)
    for a in range(size):
        for b in range(size):
            velocity[a, b] *= brake
            rotation[a, b] += brake * moved[a, b]
    for _ in range(2):
        np.dot(rotation.T, rotation, gram)
        np.dot(rotation, gram, moved)
        for a in range(size):
            for b in range(size):
                rotation[a, b] += np.float32(0.5) * (rotation[a, b] - moved[a, b])
