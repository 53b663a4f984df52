"""Visit counts, and their smoothing over nearby regions and over the population."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.grid import MISSING, Grid

POPULATION_PSEUDOCOUNT = 0.2
POPULATION_WEIGHT = 3
DECONVOLUTION_STEPS = 20
# Below this share of non-zero entries, a sparse product is the faster one.
SPARSE_SHARE = 0.05


def count_visits(traces: Ints, regions: int, emission: Floats | None = None) -> sparse.csr_array:
    """(rows, regions) counts of the locations in each row of `traces` (rows, ...).

    Under an emission matrix, a report is spread over its posterior given the population's density.
    """
    reports = traces.reshape(len(traces), -1)
    row, slot = np.nonzero(reports != MISSING)
    # Short indices carry over to every product, and save a quarter of its memory.
    where = row.astype(np.int32), reports[row, slot].astype(np.int32)
    counts = sparse.csr_array((np.ones(len(row)), where), shape=(len(traces), regions))
    if emission is None:
        return counts
    return counts @ sparse.csr_array(report_posterior(counts.sum(axis=0), emission))


def report_posterior(reports: Floats, emission: Floats) -> Floats:
    """(report, region) posteriors, under the density that EM finds from the counts of reports."""
    density = np.ones(len(emission))
    tiny = np.finfo(float).tiny
    for _ in range(DECONVOLUTION_STEPS - 1):
        chances = density @ emission
        surprise = np.divide(reports, chances, out=np.zeros(len(chances)), where=chances > tiny)
        density = density * (emission @ surprise) + POPULATION_PSEUDOCOUNT
    return np.asarray(emission.T * density / (density @ emission).clip(tiny)[:, None])


def sparse_if_faster(matrix: Floats) -> Floats | sparse.csr_array:
    few = np.count_nonzero(matrix) < SPARSE_SHARE * matrix.size
    return sparse.csr_array(matrix) if few else matrix


def population_shares(counts: sparse.csr_array) -> Floats:
    """(regions,) everyone's visits, as a distribution with no zero."""
    totals = counts.sum(axis=0) + POPULATION_PSEUDOCOUNT
    return np.asarray(totals / totals.sum())


def neighbour_kernel(grid: Grid, population: Floats, origins: Ints) -> Floats:
    """(origins, regions) rows proportional to exp(-distance in cells) * population."""
    north, east = (np.arange(1 - side, side) for side in grid.shape)
    around = sliding_window_view(np.exp(-np.hypot(north[:, None], east)), grid.shape)[::-1, ::-1]
    weights: Floats = around[np.unravel_index(origins, grid.shape)].reshape(-1, grid.regions)
    weights *= population
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def smooth_visits(counts: sparse.csr_array, grid: Grid, own: float, nearby: float) -> Floats:
    """(rows, regions) proportional to own * counts + nearby * counts @ kernel + 3 * population."""
    population = population_shares(counts)
    visited = np.flatnonzero(counts.sum(axis=0))
    mixing = nearby * neighbour_kernel(grid, population, visited)
    mixing[np.arange(len(visited)), visited] += own
    shares = counts[:, visited] @ mixing
    shares += POPULATION_WEIGHT * population
    shares /= shares.sum(axis=1, keepdims=True)
    return np.asarray(shares)
