"""Our attack with column distributions: find the rotation under which every column fits its own."""

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.attacks.knowledge import Distributions
from unmask.perturbation.attacks.matching import match_components
from unmask.perturbation.matrices import centred, nearest_orthogonal, random_rotations


def marginals(
    released: Floats, known: Distributions, rng: np.random.Generator, effort: float = 1.0
) -> Floats:
    """Alternate matching sorted columns to the distributions with a Procrustes step."""
    points, quantiles = centred(released), centred(known.quantiles(released).T).T
    best, estimate = np.inf, points
    for rotation in random_rotations(int(np.ceil(4 * effort)), points.shape[1], rng):
        chosen, signs = match_components(rotation @ points.T, quantiles)
        rotation = rotation[chosen] * signs[:, None]
        for _ in range(30):
            targets = np.empty_like(quantiles)
            np.put_along_axis(targets, (rotation @ points.T).argsort(axis=1), quantiles, axis=1)
            rotation = nearest_orthogonal(targets @ points)
        if (misfit := np.mean((rotation @ points.T - targets) ** 2)) < best:
            best, estimate = misfit, points @ rotation.T
    return np.asarray(estimate + known.sorted_columns.mean(axis=0))
