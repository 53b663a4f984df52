"""A sparse matrix times a dense one: scoring's inner loop, vectorised as SciPy's is not."""

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel

# This much of the table is worked on at once, and stays in the cache.
TILE_ENTRIES = 1 << 16


def add_row_sums(weights: sparse.csr_array, table: Floats, out: Floats) -> None:
    """out += weights @ table"""
    starts, rows = (
        index.astype(np.int64, copy=False) for index in (weights.indptr, weights.indices)
    )
    tile = max(64, TILE_ENTRIES // len(table) // 32 * 32)
    for first in range(0, table.shape[1], tile):
        part = np.ascontiguousarray(table[:, first : first + tile])
        _add(starts, rows, weights.data, part, out, first)


@kernel
def _add(starts: Ints, rows: Ints, weights: Floats, table: Floats, out: Floats, first: int) -> None:
    width = table.shape[1]
    for target in range(len(out)):
        total, last = out[target, first : first + width], starts[target + 1] - 1
        # Five rows to a pass; past the last, it is read again with no weight.
        for e in range(starts[target], last + 1, 5):
            e1, e2, e3, e4 = min(e + 1, last), min(e + 2, last), min(e + 3, last), min(e + 4, last)
            w0, w1, w2 = weights[e], weights[e1] * (e1 - e), weights[e2] * (e2 - e1)
            w3, w4 = weights[e3] * (e3 - e2), weights[e4] * (e4 - e3)
            r0, r1, r2, r3, r4 = rows[e], rows[e1], rows[e2], rows[e3], rows[e4]
            for c in range(width):
                total[c] += (
                    w0 * table[r0, c]
                    + w1 * table[r1, c]
                    + w2 * table[r2, c]
                    + w3 * table[r3, c]
                    + w4 * table[r4, c]
                )
