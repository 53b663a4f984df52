"""Undo what was done to every point alike: a constant shift, or rounding. It takes no labels.

Noise is left to the attacks, which learn its size.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy import fft, stats
from scipy.spatial import KDTree

from unmask.arrays import Floats, Ints
from unmask.location.linkage.baselines import as_sighted
from unmask.location.linkage.cells import DAY, HOUR, METRES_PER_DEGREE, cells, combine, wrap
from unmask.location.traces import Traces

SAMPLE = 30_000
BINS = 1 << 16
"""Of the histograms that are correlated; a power of four. Points beyond them are folded back in."""
DEGREE_STEPS = 360 / 256 / 8.0 ** np.arange(6)
SECOND_STEPS = np.array([30 * DAY, DAY, HOUR], float)
MARGIN = 0.03
"""By how much a shift must raise the agreement, which is at most 1 for each step."""


def look_up_places(known: Traces, release: Traces) -> Traces:
    """Give released points the known coordinates of their place id, if ids say more than theirs."""
    if known.coordinates is None or release.coordinates is None:
        return release
    if known.places is None or release.places is None:
        return release
    rows = pd.DataFrame(known.coordinates).groupby(known.places)
    found = rows.first().drop(-1, errors="ignore").reindex(release.places).to_numpy()
    listed = ~np.isnan(found[:, 0])
    if not listed.any() or not same_ids(known.places, release.places):
        return release
    spread = np.abs(rows.transform("first").to_numpy() - known.coordinates)[known.places >= 0]
    moved = np.abs(found - release.coordinates)[listed]
    if np.quantile(moved, 0.9) <= 2 * np.quantile(spread, 0.9) + 1e-6:
        return release
    return replace(release, coordinates=np.where(listed[:, None], found, release.coordinates))


def same_ids(known: Ints, released: Ints) -> bool:
    """Whether ids mean the same on both sides: new ones would not be popular in the same order."""
    size = max(known.max(initial=0), released.max(initial=0)) + 1
    a, b = (np.bincount(ids[ids >= 0], minlength=size) for ids in (known, released))
    a, b = np.sqrt(a[b > 0]), np.sqrt(b[b > 0])
    return bool(a.any() and (a.std() * b.std() == 0 or np.corrcoef(a, b)[0, 1] > 0.4))


def align_places(known: Traces, release: Traces, metres: float) -> tuple[Traces, Traces, list[str]]:
    """Move the release back, and round the known places as it is. They are known to `metres`."""
    if known.coordinates is None or release.coordinates is None:
        return known, release, []
    # Longitudes are taken about each side's own middle, so the antimeridian cuts neither.
    mine, theirs = unwrap(known.coordinates), unwrap(release.coordinates)
    theirs[:, 1] -= 360 * np.round((np.median(theirs[:, 1]) - np.median(mine[:, 1])) / 360)
    scale = METRES_PER_DEGREE * np.array([1, max(np.cos(np.radians(np.median(mine[:, 0]))), 0.01)])
    steps = DEGREE_STEPS[metres / 3 < DEGREE_STEPS * METRES_PER_DEGREE]
    mine, shift, spacing = _align(mine, theirs, steps, scale, 0.75 * metres)
    notes = []
    if shift.any() and not spacing:
        shift = _polish(_sample(mine), _sample(theirs), shift, metres)
    if np.hypot(*shift * scale) > 0.75 * metres:
        release = replace(release, coordinates=on_globe(theirs - shift))
        notes.append(f"All places seem shifted by {np.hypot(*shift * scale) / 1000:,.2f} km.")
    if spacing:
        known = replace(known, coordinates=on_globe(mine))
        notes.append(f"Places seem rounded to about {spacing:,.0f} m.")
    return known, release, notes


def align_times(known: Traces, release: Traces) -> tuple[Traces, Traces, list[str]]:
    """The same for times, which are known to the hour."""
    if known.times is None or release.times is None:
        return known, release, []
    mine, theirs, notes = known.times, release.times, []
    for period in (DAY, 7 * DAY):
        if 0 < np.ptp(theirs) < period < np.ptp(mine) / 2:
            mine = theirs.min() + (mine - theirs.min()) % period
            notes.append("Dates seem to have been removed from the times.")
    rounded, shift, spacing = _align(
        mine[:, None].astype(float),
        theirs[:, None].astype(float),
        SECOND_STEPS,
        np.ones(1),
        HOUR / 2,
    )
    if shift.any() and not spacing:
        moved = replace(release, times=theirs - int(shift[0]))
        # Few people's times may correlate best at a shift that tears them from their places.
        shift *= _matches(known, release) <= 2 * _matches(known, moved) + 1
    if shift.any():
        notes.append(f"All times seem shifted by {shift[0] / HOUR:,.0f} hours.")
    if spacing:
        notes.append(f"Times seem rounded to about {spacing / HOUR:,.0f} hours.")
    known = replace(known, times=rounded[:, 0].astype(np.int64))
    return known, replace(release, times=theirs - int(shift[0])), notes


def _matches(known: Traces, release: Traces) -> int:
    return int(pd.Index(as_sighted(known, True)).isin(as_sighted(release, True)).sum())


def _align(
    known: Floats, released: Floats, steps: Floats, scale: Floats, tolerance: float
) -> tuple[Floats, Floats, float]:
    """The known values, rounded if the released ones are; the shift; and the step of rounding."""
    if (released == released[0]).all():
        return known, np.zeros(known.shape[1]), 0
    shift = _find_shift(_sample(known), _sample(released), steps)
    code, _ = pd.factorize(combine(*(released + 0.0).view(np.int64).T))
    counts = np.bincount(code)
    if len(counts) >= len(code) / 2:
        return known, shift, 0
    values = np.empty((len(counts), released.shape[1]))
    values[code] = released
    tree = KDTree(values * scale, balanced_tree=False)
    drawn, inverse = np.unique(_sample(code), return_inverse=True)
    spacing = float(np.median(tree.query(tree.data[drawn], k=[2])[0][inverse]))
    if spacing <= 2 * tolerance:
        return known, shift, 0
    sample = (_sample(known, SAMPLE // 3) + shift) * scale
    distances = tree.query(sample, distance_upper_bound=spacing)[0]
    if (distances <= tolerance).sum() > 0.4 * np.isfinite(distances).sum():
        return known, shift, 0  # The values match as they are: others were suppressed.
    if np.isfinite(distances).mean() < 0.25:
        return known, shift, 0  # The values are elsewhere, and rounding does not explain that.
    if np.linalg.norm(shift * scale) < 1.5 * spacing:
        sample, shift = sample - shift * scale, 0 * shift

    def nearest(points: Floats, offset: Floats, norm: float) -> Ints:
        return np.asarray(tree.query(points + offset, p=norm, distance_upper_bound=spacing)[1])

    def agreement(way: tuple[Floats, float]) -> float:
        return float(
            np.sqrt(
                np.bincount(nearest(sample, *way), minlength=len(counts) + 1)[:-1] * counts
            ).sum()
        )

    # Rounding goes to the nearest value, to the centre of a square cell, or to a corner.
    half = [np.median(np.diff(np.unique(axis))) / 2 if np.ptp(axis) else 0 for axis in values.T]
    corners = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])[: 2 * len(half), : len(half)]
    ways = [(0 * shift, 2.0), (0 * shift, np.inf), *((c * half * scale, 2.0) for c in corners)]
    snapped = nearest((known + shift) * scale, *max(ways, key=agreement))
    found = (snapped < len(counts))[:, None]
    return np.where(found, values[snapped.clip(max=len(counts) - 1)] - shift, known), shift, spacing


def _find_shift(known: Floats, released: Floats, steps: Floats) -> Floats:
    """From the difference of the centres, refined by phase correlation at ever finer steps."""
    shape = (round(BINS ** (1 / known.shape[1])),) * known.shape[1]

    def histograms(points: Floats) -> list[Floats]:
        found, axes = [], points.T.copy()
        for step in steps:
            bins = np.floor(axes / step).astype(np.int64) & shape[0] - 1
            counts = np.bincount(np.ravel_multi_index(tuple(bins), shape), minlength=BINS)
            found.append(np.sqrt(counts / len(points)).reshape(shape))
        return found

    mine, theirs = histograms(known), _once(lambda shift: histograms(released - shift))

    @_once
    def agreement(shift: Floats) -> float:
        return sum((a * b).sum() for a, b in zip(mine, theirs(shift), strict=True))

    none = np.zeros(known.shape[1])
    shift = max(none, stats.trim_mean(released, 0.25) - stats.trim_mean(known, 0.25), key=agreement)
    for level, step in enumerate(steps):
        start = np.round(shift / steps[-1]) * steps[-1]
        cross = fft.rfftn(theirs(start)[level]) * fft.rfftn(mine[level]).conj()
        correlation = fft.irfftn(cross / np.sqrt(np.abs(cross) + 1e-12), shape)
        peak = np.array(np.unravel_index(correlation.argmax(), shape))
        move = (peak + shape[0] // 2) % shape[0] - shape[0] // 2
        shift = max(shift, start + move * step, key=agreement)
    return shift if agreement(shift) > agreement(none) + MARGIN else none


def _polish(known: Floats, released: Floats, shift: Floats, metres: float) -> Floats:
    """Nudge the shift until as many points as can be are back in the known cells, or drop it."""
    codes, occupied = pd.factorize(cells(known, metres))
    index, counts = pd.Index(occupied), np.bincount(codes)

    @_once
    def agreement(shift: Floats) -> float:
        found = index.get_indexer(pd.Index(cells(released - shift, metres)))
        return float(np.sqrt(counts * np.bincount(found[found >= 0], minlength=len(counts))).sum())

    moves = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) * metres / METRES_PER_DEGREE
    for size in np.repeat(0.25 / 2.0 ** np.arange(5), 2):
        shift = max(shift + size * moves, key=agreement)
    return shift if agreement(shift) >= agreement(0 * shift) else 0 * shift


def _once[Value](function: Callable[[Floats], Value]) -> Callable[[Floats], Value]:
    """Searches come back to the same few shifts."""
    cached = cache(lambda *shift: function(np.array(shift)))
    return lambda shift: cached(*shift)


def _sample[Points: (Floats, Ints)](points: Points, size: int = SAMPLE) -> Points:
    return points[:: -(-len(points) // size)]


def unwrap(coordinates: Floats) -> Floats:
    middle = stats.circmean(_sample(coordinates)[:, 1], 180, -180)
    return np.column_stack([coordinates[:, 0], middle + wrap(coordinates[:, 1] - middle)])


def on_globe(coordinates: Floats) -> Floats:
    return np.column_stack([coordinates[:, 0].clip(-90, 90), wrap(coordinates[:, 1])])
