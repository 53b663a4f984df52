"""The distinct places of a population, and how crowded it is around each, at every scale."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.linkage.index import count_cells, over_mean
from unmask.location.traces import Traces

type Singles = np.typing.NDArray[np.float32]

SCALES = np.r_[2.5 ** np.arange(15), np.inf]
"""Sides of cells in metres, from 1 m to 373 km; the last one holds the world."""


@dataclass(frozen=True, eq=False)
class Sites:
    xyz: Singles
    """(sites, 3) in metres."""
    cells: np.typing.NDArray[np.int32]
    """(scales, sites)"""
    rarity: Singles
    """(sites, scales) one over the population's share of the cell around the site."""

    def index(
        self, asked: Traces, weight: Floats, held: Traces, mass: Floats, scale: int, span: int = 0
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The queries' weights in each cell, and each candidate's mass there over the mean mass.

        With a `span`, cells are also cut in time, into that many units.
        """

        def cell(traces: Traces) -> Ints:
            code: Ints = self.cells[scale][traces.place].astype(np.int64)
            return code + ((traces.time + scale % 2 * span // 2) // span << 32 if span else 0)

        queries, index = count_cells(asked, cell(asked), held, cell(held), weight, mass)
        return queries, over_mean(index)
