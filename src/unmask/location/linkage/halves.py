"""An earlier period for the attacker and a later one for the release, out of one file.

This sets up the experiment, so it may use the key. No attack calls it.
"""

import numpy as np
from scipy.spatial import KDTree

from unmask.arrays import Bools, Floats
from unmask.location.linkage.cells import exact_places
from unmask.location.traces import Key, Traces, positions
from unmask.scoring.ranking import NOBODY


def later_half(traces: Traces) -> Bools:
    """Which points are in the later half of their trace; the middle one is."""
    return np.asarray(positions(traces.lengths) >= (traces.lengths // 2)[traces.trace])


def periods(
    original: Traces, release: Traces, key: Key, known: Traces | None, later: Bools | None = None
) -> tuple[Traces, Traces]:
    """What `history` knows, and what it attacks: the two halves, unless something is `known`."""
    if known is not None:
        return known, release
    later = later_in_release(original, release, key) if later is None else later
    return original.where(~later_half(original)), release.where(later)


def later_in_release(original: Traces, release: Traces, key: Key) -> Bools:
    """Which released points are of the period that `later_half` leaves to the release.

    Where a person's released times are all among their original ones, the original's cut holds,
    however many rows were suppressed. Otherwise the person's released rows are halved.
    """
    if release is original:
        return later_half(original)
    kept = key.owner[release.trace] == NOBODY
    if not kept.all():
        owned = release.where(~kept)
        merged, source = owned.regroup(key.owner[owned.trace], key.people)
        kept[np.flatnonzero(~kept)[source]] = _later(original, merged)
    return np.asarray(kept)


def _later(original: Traces, merged: Traces) -> Bools:
    """For a release with a trace for each person."""
    later, instant = later_half(merged), merged.trace
    if merged.times is not None:
        instant = np.cumsum(
            (np.diff(merged.times, prepend=0) != 0) | (positions(merged.lengths) == 0)
        )
    if original.times is not None and merged.times is not None:
        first = min(original.times.min(), merged.times.min())
        span = max(original.times.max(), merged.times.max()) - first + 1
        stamps, released = (side.trace * span + (side.time - first) for side in (original, merged))
        # The nth released row of an instant stands for the nth original row of that instant.
        row = np.searchsorted(stamps, released) + positions(np.bincount(instant))
        row = row.clip(max=len(stamps) - 1)
        moved = np.bincount(merged.trace, stamps[row] != released, len(merged)) > 0
        later = np.where(moved[merged.trace], later, later_half(original)[row])
    # Where the cut falls within an instant, as it does without times, the places settle the order.
    share = np.bincount(instant, later)[instant] / np.bincount(instant)[instant]
    unsettled = (share > 0) & (share < 1) & _differs(original, merged)[merged.trace]
    if unsettled.any():
        lead = _lead(original, merged.where(unsettled))
        rows = np.flatnonzero(unsettled)
        later[rows[np.lexsort((lead, instant[rows]))]] = later[rows]
    return later


def _differs(original: Traces, merged: Traces) -> Bools:
    """Whose places are not the original ones in their order. Nobody's, if none can be compared."""
    if (original.coordinates is None) != (merged.coordinates is None) or (
        merged.coordinates is None and merged.places is None
    ):
        return np.zeros(len(merged), bool)
    row = (original.offsets[merged.trace] + positions(merged.lengths)).clip(
        max=len(original.trace) - 1
    )
    changed = np.bincount(
        merged.trace, exact_places(original)[row] != exact_places(merged), len(merged)
    )
    return np.asarray((changed > 0) | (original.lengths != merged.lengths))


def _lead(original: Traces, points: Traces) -> Floats:
    """How much nearer each point is to its person's later places than to their earlier ones."""

    def located(traces: Traces) -> Floats:
        if traces.coordinates is None:
            return np.column_stack([traces.trace * 1e10, traces.place])
        return np.column_stack([traces.trace * 1e3, traces.coordinates])

    concerned, later = points.lengths[original.trace] > 0, later_half(original)
    earlier_distance, later_distance = (
        KDTree(located(original.where(concerned & half)), balanced_tree=False).query(
            located(points)
        )[0]
        for half in (~later, later)
    )
    return np.asarray(earlier_distance - later_distance)
