"""The distinct places of a population, and how crowded it is around each, at every scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.linkage.cells import METRES_PER_DEGREE, cells, exact_places
from unmask.location.linkage.index import count_cells
from unmask.location.traces import Traces

type Singles = np.typing.NDArray[np.float32]

SCALES = np.r_[2.5 ** np.arange(15), np.inf]
"""Sides of cells in metres, from 1 m to 373 km; the last one holds the world."""
MAX_SITES = 1_500_000
DENSE = 200
"""Sites for each trace, past which points are taken for GPS fixes and merged within 64 m."""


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
            code = self.cells[scale][traces.places].astype(np.int64)
            return (traces.times + scale % 2 * (span // 2)) // span * 2**32 + code if span else code  # type: ignore[operator]

        queries, index = count_cells(asked, cell(asked), held, cell(held), weight, mass)
        index.data *= np.repeat(len(held) / index.sum(axis=1).clip(1e-9), np.diff(index.indptr))
        return queries, index


def locate(sides: Sequence[Traces], population: Sequence[int]) -> tuple[Sites, list[Traces]]:
    """The sites, and the sides with sites for `places`. Some of the sides make the population."""
    site, first = _merge(sides)
    parts = np.split(site, np.cumsum([side.offsets[-1] for side in sides])[:-1])
    share = sum(
        np.bincount(parts[side], 1 / sides[side].lengths[sides[side].trace], len(first))
        for side in population
    )
    share = np.asarray(share / np.sum(share))
    least = share[share > 0].mean() / 100
    codes = np.zeros((len(SCALES), len(first)), np.int32)
    rarity = np.ones((len(first), len(SCALES)), np.float32)
    if sides[0].coordinates is None:
        # Place ids say nothing of distance, so they are set farther apart than any scale.
        xyz = 1e7 * np.column_stack(np.unravel_index(np.arange(len(first)), (2048,) * 3))
        codes[:-1], rarity[:, :-1] = np.arange(len(first)), 1 / (share + least)[:, None]
    else:
        where = np.concatenate([side.coordinates for side in sides])[first]  # type: ignore[misc]
        north, east = np.radians(where.T)
        xyz = np.column_stack(
            [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        )
        xyz = (xyz - np.median(xyz, axis=0)) * np.degrees(METRES_PER_DEGREE)
        for scale, metres in enumerate(SCALES[:-1]):
            grids = [pd.factorize(cells(where, metres, shift))[0] for shift in (0.25, 0.75)]
            codes[scale] = grids[scale % 2]
            rarity[:, scale] = 2 / (least + sum(np.bincount(grid, share)[grid] for grid in grids))
    located = [
        replace(side, coordinates=None, places=part)
        for side, part in zip(sides, parts, strict=True)
    ]
    return Sites(xyz.astype(np.float32), codes, rarity), located


def _merge(sides: Sequence[Traces]) -> tuple[Ints, Ints]:
    """The site of each point, and a point of each site."""
    site, distinct = pd.factorize(np.concatenate([exact_places(side) for side in sides]))
    metres = 4
    while sides[0].coordinates is not None and len(distinct) > (
        MAX_SITES if metres > 64 else min(MAX_SITES, DENSE * sum(map(len, sides)))
    ):
        site, distinct = pd.factorize(
            np.concatenate([cells(side.coordinates, metres) for side in sides])  # type: ignore[arg-type]
        )
        metres *= 4
    first = np.empty(len(distinct), np.int64)
    first[site] = np.arange(len(site))
    return site, first
