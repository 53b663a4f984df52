"""Find the sites of some traces, and measure how crowded it is around each."""

from dataclasses import replace

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.location.linkage.cells import METRES_PER_DEGREE, cells, exact_places
from unmask.location.linkage.nearness import ratios
from unmask.location.linkage.sites import SCALES, Sites
from unmask.location.traces import Traces

MAX_SITES = 1_500_000
DENSE = 200
"""Sites for each trace, past which points are taken for GPS fixes and merged within 64 m."""
SAMPLE = 400


def locate(known: Traces, release: Traces) -> tuple[Sites, Traces, Traces]:
    """The sites, and both sides with sites for `places`. Every trace counts the same."""
    sides, points = (known, release), known.join(release)
    site, first = _merge(points)
    share = np.bincount(site, np.concatenate([0.5 / len(t) / t.lengths[t.trace] for t in sides]))
    sites = (
        _by_id(share) if points.coordinates is None else _by_grid(points.coordinates[first], share)
    )
    known, release = (
        replace(side, coordinates=None, places=part)
        for side, part in zip(sides, np.split(site, [len(known.trace)]), strict=True)
    )
    return sites, known, release


def _merge(points: Traces) -> tuple[Ints, Ints]:
    """The site of each point, and a point of each site."""
    site, distinct = pd.factorize(exact_places(points))
    metres = 4
    while points.coordinates is not None and len(distinct) > (
        MAX_SITES if metres > 64 else min(MAX_SITES, DENSE * len(points))
    ):
        site, distinct = pd.factorize(cells(points.coordinates, metres))
        metres *= 4
    first = np.empty(len(distinct), np.int64)
    first[site] = np.arange(len(site))
    return site, first


def _by_id(share: Floats) -> Sites:
    """Place ids say nothing of distance, so they are set farther apart than any scale."""
    every = np.arange(len(share))
    xyz = 1e7 * np.column_stack(np.unravel_index(every, (2048,) * 3))
    finite = np.isfinite(SCALES)
    rarity = np.where(finite, 1 / share[:, None].astype(np.float32), np.float32(1))
    return Sites(xyz.astype(np.float32), np.outer(finite, every.astype(np.int32)), rarity)


def _by_grid(where: Floats, share: Floats) -> Sites:
    north, east = np.radians(where.T)
    xyz = np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )
    xyz = ((xyz - np.median(xyz, axis=0)) * np.degrees(METRES_PER_DEGREE)).astype(np.float32)
    codes = np.zeros((len(SCALES), len(share)), np.int32)
    crowd = np.ones((len(share), len(SCALES)), np.float32)
    for scale, metres in enumerate(SCALES[:-1]):
        grids = [pd.factorize(cells(where, metres, shift))[0] for shift in (0.25, 0.75)]
        codes[scale] = grids[scale % 2]
        crowd[:, scale] = sum(np.bincount(grid, share)[grid] for grid in grids) / 2
    # A cell's edge may cut a city in two. A sample of the population mends that.
    drawn = np.searchsorted(share.cumsum(), (np.arange(SAMPLE) + 0.5) / SAMPLE)
    sample = Traces(np.array([0, SAMPLE]), places=drawn)
    every = Traces(np.r_[0 : len(share) : 128, len(share)], places=np.arange(len(share)))
    pairs = np.arange(len(every)), np.zeros(len(every), np.int64)
    plain = Sites(xyz, codes, np.ones_like(crowd))
    for block in ratios(plain, every, sample, np.ones(SAMPLE), pairs):
        by_cells = crowd[block.point]
        crowd[block.point] = by_cells * (block.ratios + 8) / (SAMPLE * by_cells + 8)
    return Sites(xyz, codes, np.reciprocal(crowd, out=crowd))
