"""Fewer regions or reports for an attack on a fine grid, where a defence makes each one dear."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING, Grid

# Up to this many regions, a defended release is attacked on all of them.
MAX_REGIONS = 1024
# Noise that spreads a report over this many cells leaves little for cells of half the side to tell.
WIDE_NOISE_CELLS = 8
# While a release has too many distinct reports, the rare ones join up in blocks of each side.
MAX_REPORTS, RARE_REPORTS, JOINED_SIDES = 800, 16, (2, 4)


def coarsened(evidence: Evidence) -> Evidence:
    """On cells of twice the side, if the grid is fine and the noise much wider than its cells."""
    grid, defended = evidence.grid, _defended(evidence)
    if grid.regions <= MAX_REGIONS or not any(map(_wide, defended)):
        return evidence
    coarse = Grid(
        *(np.append(edges[:-1:2], edges[-1]) for edges in (grid.latitudes, grid.longitudes))
    )
    parent = np.ravel_multi_index(tuple(np.indices(grid.shape).reshape(2, -1) // 2), coarse.shape)
    members = sparse.csr_array((np.ones(grid.regions), (parent, np.arange(grid.regions))))

    def merged(emission: Floats | None) -> Floats | None:
        if emission is None:
            return None
        return np.asarray(members @ emission @ members.T / members.sum(axis=1)[:, None])

    report = np.append(parent, MISSING)
    return Evidence(
        coarse,
        report[evidence.training],
        report[evidence.release],
        merged(evidence.training_emission),
        merged(evidence.release_emission),
    )


def regions_that_matter(evidence: Evidence) -> Ints:
    """The regions that are reported, or are among the likeliest to have given a report."""
    regions, defended = evidence.grid.regions, _defended(evidence)
    if defended and regions <= MAX_REGIONS:
        return np.arange(regions)
    # The others change no ranking, and are most of a fine grid. The last entry takes MISSING.
    matters = np.arange(regions + 1) == 0
    matters[evidence.training] = matters[evidence.release] = True
    for origins in defended:
        matters[:-1] |= (origins > 0.7 * origins.max(axis=0)).any(axis=1)
    return np.flatnonzero(matters[:-1])


def among(emission: Floats | None, kept: Ints) -> Floats | None:
    """The emission matrix, given that both the region and its report are `kept`."""
    if emission is None or len(kept) == len(emission):
        return emission
    emission = emission[np.ix_(kept, kept)]
    emission /= emission.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    return emission


def rare_reports_joined(evidence: Evidence) -> Evidence:
    """Under wide noise on a fine grid, rare reports of the release stand for small blocks of cells.

    The true places stay as fine as they were, and a joined report's chance is exact.
    """
    grid, emission, release = evidence.grid, evidence.release_emission, evidence.release
    if emission is None or grid.regions <= MAX_REGIONS:
        return evidence
    counts = np.bincount(release[release != MISSING], minlength=grid.regions)
    if np.count_nonzero(counts) <= MAX_REPORTS or not _wide(emission[:, counts > 0]):
        return evidence
    report, cells = np.arange(grid.regions), np.indices(grid.shape).reshape(2, -1)
    for side in JOINED_SIDES:
        rare = np.flatnonzero(np.bincount(report, counts)[report] < RARE_REPORTS)
        block = np.ravel_multi_index(tuple(cells[:, rare] // side), grid.shape)
        _, first, label = np.unique(block, return_index=True, return_inverse=True)
        report[rare] = rare[first[label]]
        if len(np.unique(report[counts > 0])) <= MAX_REPORTS:
            break
    where = report, np.arange(grid.regions)
    members = sparse.csr_array((np.ones(grid.regions), where), emission.shape)
    joined = np.append(report, MISSING)[release]
    return replace(evidence, release=joined, release_emission=(members @ emission.T).T)


def _wide(origins: Floats) -> bool:
    return bool(np.median(origins.sum(axis=0) / origins.max(axis=0)) >= WIDE_NOISE_CELLS)


def _defended(evidence: Evidence) -> list[Floats]:
    """For each defended part, the (regions, reports) chances of the reports that it holds."""
    parts = (
        (evidence.training, evidence.training_emission),
        (evidence.release, evidence.release_emission),
    )
    return [
        emission[:, np.union1d(reports[reports != MISSING], emission[0].argmax())]
        for reports, emission in parts
        if emission is not None
    ]
