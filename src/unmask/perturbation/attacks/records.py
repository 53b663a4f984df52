"""Attacks with known records. Subtracting their mean cancels the translation."""

import numpy as np

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.perturbation.attacks.knowledge import Records
from unmask.perturbation.matrices import centred, nearest_orthogonal

# Known records of discrete columns often span too few directions; treat those as unknown.
RANK_TOLERANCE = 1e-9


def distance(released: Floats, known: Records) -> Floats:
    """Chen and Liu's distance inference: solve for the map by least squares, and invert it."""
    forward = _least_squares(known.originals, known.images)
    back = np.asarray(np.linalg.pinv(forward, rtol=RANK_TOLERANCE), np.float64)
    return _mapped_back(released, known, back)


def procrustes(released: Floats, known: Records) -> Floats:
    """The same with the map held orthogonal, so that inverting it cannot amplify the noise."""
    if known.images.shape != known.originals.shape:
        raise UnmaskError("A rotation keeps the number of columns. Attack this with `distance`.")
    back = nearest_orthogonal(centred(known.images).T @ centred(known.originals))
    return _mapped_back(released, known, back)


def regression(released: Floats, known: Records) -> Floats:
    """Regress originals on images. Correlations then restore some of what a projection drops."""
    return _mapped_back(released, known, _least_squares(known.images, known.originals))


def _least_squares(inputs: Floats, outputs: Floats) -> Floats:
    return np.asarray(np.linalg.lstsq(centred(inputs), centred(outputs), RANK_TOLERANCE)[0])


def _mapped_back(released: Floats, known: Records, back: Floats) -> Floats:
    if released.shape[1] != len(back):
        raise UnmaskError("The images and the release differ in width. Take the images from it.")
    return np.asarray((released - known.images.mean(axis=0)) @ back + known.originals.mean(axis=0))
