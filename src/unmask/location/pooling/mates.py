"""What the other traces of a trace's user probably look like, judged pair by pair."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.pooling.predictors import Predictor

# Traces are compared only within a block, so that the cost is linear in their number.
BLOCK_TRACES = 2560
# The locations of a trace are not independent, so their joint evidence is tempered.
SHARPNESS = 0.55
BALANCING_ROUNDS = 6
KEPT_PLACES = 64
SMALLEST_LOG_WEIGHT = -30
POWER_STEPS = 8


def expected_mate(traces: sparse.csr_array, predictor: Predictor) -> sparse.csr_array:
    """(traces, places) for each trace, the mean of the others, weighted by their likeness to it."""
    blocks = list(similar_blocks(traces, np.arange(traces.shape[0])))
    mates = [_largest(mate_weights(traces[rows], predictor), traces[rows]) for rows in blocks]
    return sparse.vstack(mates, format="csr")[np.argsort(np.concatenate(blocks))]


def similar_blocks(traces: sparse.csr_array, rows: Ints) -> Iterator[Ints]:
    """Halve the `rows` along their first principal axis until they fit a block."""
    if len(rows) <= BLOCK_TRACES:
        yield rows
        return
    points = traces[rows].sqrt()
    axis = np.linspace(1, 2, points.shape[1])
    for _ in range(POWER_STEPS):
        position = points @ axis
        axis = (position - position.mean()) @ points
        axis /= max(np.abs(axis).max(), 1)
    for half in np.array_split(rows[np.argsort(points @ axis, kind="stable")], 2):
        yield from similar_blocks(traces, half)


def mate_weights(traces: sparse.csr_array, predictor: Predictor) -> Floats:
    """(traces, traces) symmetric, with rows that sum to about 1: nobody is everyone's mate."""
    lifts = (predictor.log_lift(traces).T * (SHARPNESS / 2)).astype(np.float32, order="C")
    likeness = traces.astype(np.float32) @ lifts
    likeness = likeness + likeness.T
    np.fill_diagonal(likeness, likeness.min() + SMALLEST_LOG_WEIGHT)
    half_peaks = likeness.max(axis=0) / 2
    likeness -= half_peaks
    likeness -= half_peaks[:, None]
    weights = np.exp(likeness.clip(SMALLEST_LOG_WEIGHT, out=likeness), out=likeness)
    scale = np.ones(len(weights), np.float32)
    for _ in range(BALANCING_ROUNDS):
        scale = np.sqrt(scale / (weights @ scale))
    weights *= scale
    weights *= scale[:, None]
    return np.asarray(weights)


def _largest(weights: Floats, traces: sparse.csr_array) -> sparse.csr_array:
    """`weights @ traces`, with at most KEPT_PLACES entries in a row."""
    means = np.ascontiguousarray((traces.astype(np.float32).T @ weights).T)
    if means.shape[1] > KEPT_PLACES:
        cut = np.partition(means, -KEPT_PLACES - 1, axis=1)[:, -KEPT_PLACES - 1, None]
        means[means <= cut] = 0
    return sparse.csr_array(means, dtype=np.float64)
