"""Anneal a population of rotations towards one whose columns have the known distributions.

Matching sorted columns to their quantiles and then turning towards that match stalls within a few
steps. Momentum and heat carry a rotation out of such dips, and the fitter replace the less fit.
"""

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.attacks.matching import match_components
from unmask.perturbation.matrices import single, turned

# A sort key holds a record's number in its lowest bits, which must leave it enough precision.
MAX_RECORDS = 2**13
STRIDE = 2.0
MOMENTUM = 0.95
COOLING_STEPS = 40
REMATCH_EVERY = 40
SELECT_EVERY = 100
REPLACED_SHARE = 1 / 8


class Landscape:
    """`points` is (records, principal axes), and `quantiles` (columns, records).

    Both are centred, with a variance of about 1 a column.
    """

    def __init__(self, points: Floats, quantiles: Floats) -> None:
        self.points, self.quantiles = single(points), single(quantiles)
        self._transposed = single(points.T)
        variances = self.points.var(axis=0)
        # Turning two axes into each other moves the columns by the sum of their variances.
        self.mobility = 2 / (variances[:, None] + variances + 0.2)

    def columns(self, rotations: Floats) -> Floats:
        """(rotations, columns, records)"""
        flat = rotations.reshape(-1, rotations.shape[-1]) @ self._transposed
        return flat.reshape(*rotations.shape[:-1], -1)

    def residuals(self, rotations: Floats) -> Floats:
        """For each value, the quantile of its rank less the value itself."""
        columns, records = self.columns(rotations), len(self.points)
        # Sorting values that carry their own positions is about twice as fast as argsort.
        mask = (1 << (records - 1).bit_length()) - 1
        keys = columns.view(np.int32) & ~mask
        keys |= np.arange(records, dtype=np.int32)
        keys.view(np.float32).sort()
        keys &= mask
        places = keys + np.arange(0, keys.size, records).reshape(*keys.shape[:-1], 1)
        matched = np.empty_like(columns)
        matched.ravel()[places] = self.quantiles
        matched -= columns
        return matched

    def rematched(self, rotations: Floats) -> Floats:
        """Each rotation with its rows in the order, and with the signs, that fit best."""
        matches = (match_components(each, self.quantiles) for each in self.columns(rotations))
        return np.stack(
            [r[rows] * signs[:, None] for r, (rows, signs) in zip(rotations, matches, strict=True)]
        )


def anneal(
    landscape: Landscape,
    rotations: Floats,
    temperatures: Floats,
    softening: float,
    rng: np.random.Generator,
) -> tuple[float, Floats]:
    """The lowest mean squared misfit in the population once it has cooled, and its rotation.

    The lower `softening` is, the more one right column counts against many fair ones.
    """
    rotations, records = single(rotations), len(landscape.points)
    velocity, unfitness = np.zeros_like(rotations), np.zeros(len(rotations))
    # Uniform kicks are quicker to draw than Gaussian ones, and the momentum sums many of them.
    kick = np.sqrt(12 * (1 - MOMENTUM) / STRIDE * landscape.mobility)
    for step, temperature in enumerate([*temperatures.tolist(), *[0.0] * COOLING_STEPS]):
        if step % SELECT_EVERY == 0 and step and temperature:
            _select(rotations, velocity, unfitness)
        if step % REMATCH_EVERY == 0:
            rotations = landscape.rematched(rotations)
        residuals = landscape.residuals(rotations)
        misfits = np.vecdot(residuals, residuals) / records
        # The objective is the sum of these values' logarithms; `weights` is its derivative.
        softened = misfits + softening * misfits.mean() + 1e-4
        if step % SELECT_EVERY > SELECT_EVERY // 2:
            unfitness += np.log(softened).sum(axis=1)
        weights = 1 / softened
        weights /= records * weights.mean(axis=1, keepdims=True)
        pull = (residuals.reshape(-1, records) @ landscape.points).reshape(rotations.shape)
        force = landscape.mobility * (rotations.mT @ (weights[..., None] * pull))
        force += temperature**0.5 * kick * (rng.random(force.shape, np.float32) - 0.5)
        velocity *= MOMENTUM if temperature else 0.75
        velocity += STRIDE / 2 * (force - force.mT)
        # A longer step would leave the orthogonal group for good.
        velocity /= np.maximum(1, 2 * np.sqrt(np.vecdot(velocity, velocity).max(axis=1)))[
            :, None, None
        ]
        rotations = turned(rotations, velocity)
    best = misfits.mean(axis=1).argmin()
    return float(misfits[best].mean()), rotations[best]


def _select(rotations: Floats, velocity: Floats, unfitness: Floats) -> None:
    """Overwrite the least fit with copies of the fittest, which set off the opposite way."""
    order = unfitness.argsort(kind="stable")
    count = int(np.ceil(REPLACED_SHARE * (len(order) - 1)))
    fittest, weakest = order[:count], order[::-1][:count]
    rotations[weakest], velocity[weakest] = rotations[fittest], -velocity[fittest]
    unfitness[:] = 0
