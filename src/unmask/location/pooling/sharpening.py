"""Undo a defence's noise in pooled reports, which is possible only because they are many."""

import numpy as np
from scipy import sparse

from unmask.arrays import Floats
from unmask.location.pooling.neighbours import BLOCK_TRACES, largest_entries
from unmask.location.row_sums import add_row_sums
from unmask.location.smoothing import sparse_if_faster

STEPS = 4
POPULATION_VISITS = 2


def deconvolve(reports: sparse.csr_array, emission: Floats, population: Floats) -> sparse.csr_array:
    """(rows, places) expected true visits: a few EM steps for each row, from the population."""
    blocks, channel = [], sparse_if_faster(emission)
    for first in range(0, reports.shape[0], BLOCK_TRACES):
        block = reports[first : first + BLOCK_TRACES].tocoo()
        # In the first step, one row stands for all.
        visits = np.zeros((1, block.shape[1]))
        for _ in range(STEPS):
            density = visits + POPULATION_VISITS * population
            chances = np.broadcast_to(density @ channel, block.shape)[block.coords]
            surprise = sparse.csr_array((block.data / chances, block.coords), block.shape)
            if sparse.issparse(channel):
                visits = (surprise @ channel.T).toarray()
            else:
                add_row_sums(surprise, emission.T, visits := np.zeros(block.shape))
            visits *= density
        blocks.append(largest_entries(visits))
    return sparse.vstack(blocks, format="csr")
