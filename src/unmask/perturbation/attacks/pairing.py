"""Find the images of known records by their distances, which rotation and translation keep."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.perturbation.matrices import as_matrix, centred

ANCHORS = 10
BEAM = 48
FINALISTS = 4
ROUNDS = 3


def pair_records(released: ArrayLike, originals: ArrayLike) -> Ints:
    """The row of the release that each known record became.

    `originals` are z-scored like the whole table, so the release's mean is the image of 0. With
    that one pair for free, the search is linear in the rows and never enumerates pairs of them.
    """
    points = centred(as_matrix(released, "The release"))
    known = as_matrix(originals, "The known table")
    if len(known) > len(points):
        raise UnmaskError("There are more known records than released ones. Give fewer.")
    # Records far from the centre have the fewest look-alikes.
    anchors = known[np.argsort(-np.linalg.norm(known, axis=1), kind="stable")[:ANCHORS]]
    finals = [_extend(points, known, anchors, rows) for rows in _beam_search(points, anchors)]
    return min(finals, key=lambda final: final[0])[1]


def _distances(first: Floats, second: Floats) -> Floats:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _beam_search(points: Floats, anchors: Floats) -> Ints:
    """(finalists, anchors): the placements that best keep distances, to the centre and mutual."""
    radii, gaps = np.linalg.norm(points, axis=1), _distances(anchors, anchors).astype(np.float32)
    placed, stress = np.empty((1, 0), np.int64), np.zeros(1)
    for step, anchor in enumerate(anchors):
        used, where = np.unique(placed, return_inverse=True)
        misfit = _distances(points[used], points).astype(np.float32)[where.reshape(placed.shape)]
        misfit -= gaps[step, :step, None]
        costs = np.einsum("bar,bar->br", misfit, misfit) + (radii - np.linalg.norm(anchor)) ** 2
        costs += stress[:, None]
        np.put_along_axis(costs, placed, np.inf, axis=1)
        width = min(BEAM, len(placed) * (len(points) - step))
        best = np.argpartition(costs, width - 1, axis=None)[:width]
        parents, rows = np.divmod(best, len(points))
        placed, stress = np.column_stack([placed[parents], rows]), costs.ravel()[best]
    return placed[np.argsort(stress, kind="stable")[:FINALISTS]]


def _extend(points: Floats, known: Floats, anchors: Floats, rows: Ints) -> tuple[float, Ints]:
    """Place every record by its distances to the anchors, then let all of them be anchors."""
    centre = np.zeros((1, points.shape[1])), np.zeros((1, known.shape[1]))
    for _ in range(ROUNDS):
        wanted = _distances(known, np.vstack([centre[1], anchors]))
        found = _distances(points, np.vstack([centre[0], points[rows]]))
        previous = rows
        rows = linear_sum_assignment((found**2).sum(axis=1) - 2 * wanted @ found.T)[1]
        anchors = known
        if np.array_equal(rows, previous):
            break
    stress = np.sum((_distances(known, known) - _distances(points[rows], points[rows])) ** 2)
    return float(stress), rows
