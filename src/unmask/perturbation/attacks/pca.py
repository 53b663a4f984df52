"""The attack with the covariance: a rotation turns its eigenvectors and keeps their order."""

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.attacks.knowledge import Covariance
from unmask.perturbation.matrices import centred, covariance_of, principal_axes, single

# Enough records to tell a distribution from its mirror image.
MAX_RECORDS = 1000
LEADING = 3


def pca(released: Floats, known: Covariance, rng: np.random.Generator) -> Floats:
    """Align the eigenvectors, and give them the signs that best restore the distributions."""
    scores = centred(released) @ principal_axes(covariance_of(released))[1]
    axes = principal_axes(known.matrix)[1]
    sample = rng.permutation(scores)[:MAX_RECORDS]
    quantiles = centred(known.quantiles(sample).T).T
    signs = _signs(single(sample.T), single(axes), single(quantiles))
    return np.asarray((scores * signs) @ axes.T + known.sorted_columns.mean(axis=0))


def _signs(scores: Floats, axes: Floats, quantiles: Floats) -> Floats:
    """Flip one sign at a time while that helps, from each choice for the leading axes."""
    columns = len(axes)
    starts = 2 ** min(LEADING, columns)
    signs = np.ones((starts, columns), np.float32)
    signs[:, :LEADING] -= 2 * (np.arange(starts)[:, None] >> np.arange(min(LEADING, columns)) & 1)

    def overlap(signs: Floats) -> Floats:
        ordered = np.sort((axes * signs[:, None]) @ scores, axis=2)
        return ordered.reshape(len(signs), -1) @ quantiles.ravel()

    # For each start, how many flips are left to try before none can help.
    best, untried = overlap(signs), np.full(starts, columns)
    while True:
        for axis in np.roll(np.arange(columns), -LEADING):
            if not len(live := np.flatnonzero(untried)):
                return np.asarray(signs[best.argmax()])
            flipped = signs[live]
            flipped[:, axis] *= -1
            tried = overlap(flipped)
            better = tried > best[live] * (1 + 1e-6)
            signs[live[better]], best[live[better]] = flipped[better], tried[better]
            untried[live] = np.where(better, columns, untried[live]) - 1
        leaders = np.argsort(-best, kind="stable")[: (len(best) + 1) // 2]
        signs, best, untried = signs[leaders], best[leaders], untried[leaders]
