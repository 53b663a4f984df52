"""What the other traces of a trace's user probably look like, judged pair by pair."""

import numpy as np
from scipy import sparse

from unmask.arrays import Floats
from unmask.location.pooling.predictors import Predictor

# A larger release is dealt out into blocks, and traces are compared only within their own.
BLOCK_TRACES = 4096
# The locations of a trace are not independent, so their joint evidence is tempered.
SHARPNESS = 0.55
BALANCING_ROUNDS = 6
KEPT_PLACES = 64
SMALLEST_LOG_WEIGHT = -30
# So many rows stay in the cache while they are transposed.
STRIP = 64


def expected_neighbour(traces: sparse.csr_array, predictor: Predictor) -> sparse.csr_array:
    """(traces, places) for each trace, the mean of the others, weighted by their likeness to it."""
    count = -(-traces.shape[0] // BLOCK_TRACES)
    blocks = [np.arange(first, traces.shape[0], count) for first in range(count)]
    neighbours = []
    for rows in blocks:
        means = traces[rows].astype(np.float32).T @ neighbour_weights(traces[rows], predictor)
        neighbours.append(largest_entries(np.ascontiguousarray(means.T)))
    return sparse.vstack(neighbours, format="csr")[np.argsort(np.concatenate(blocks))]


def neighbour_weights(traces: sparse.csr_array, predictor: Predictor) -> Floats:
    """(traces, traces) symmetric, with rows that sum to about 1: nobody is everyone's neighbour."""
    lifts = (predictor.log_lift(traces).T * (SHARPNESS / 2)).astype(np.float32, order="C")
    likeness = traces.astype(np.float32) @ lifts
    for first in range(0, len(likeness), STRIP):
        strip = slice(first, first + STRIP)
        both = likeness[first:, strip] + likeness[strip, first:].T
        likeness[first:, strip], likeness[strip, first:] = both, both.T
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


def largest_entries(visits: Floats) -> sparse.csr_array:
    """`visits`, which is overwritten, with at most KEPT_PLACES entries left in a row."""
    if visits.shape[1] > KEPT_PLACES:
        cut = np.partition(visits, -KEPT_PLACES - 1, axis=1)[:, -KEPT_PLACES - 1, None]
        visits[visits <= cut] = 0
    return sparse.csr_array(visits, dtype=np.float64)
