"""An earlier period for the attacker and a later one for the release, out of one file.

This sets up the experiment, so it may use the key. No attack calls `later_in_release`.
"""

import numpy as np

from unmask.arrays import Bools
from unmask.location.traces import Key, Traces, positions
from unmask.scoring.ranking import NOBODY


def later_half(traces: Traces) -> Bools:
    """Which points are in the later half of their trace; the middle one is."""
    return np.asarray(positions(traces.lengths) >= (traces.lengths // 2)[traces.trace])


def later_in_release(original: Traces, release: Traces, key: Key) -> Bools:
    """Which released points are of the period that `later_half` leaves to the release.

    Where a person's released times are all among their original ones, the original's cut holds,
    however many rows were suppressed. Otherwise the person's released rows are halved.
    """
    person = np.where(key.owner == NOBODY, key.people, key.owner)[release.trace]
    merged, source = release.regroup(person, key.people + 1)
    later = later_half(merged) | (merged.trace == key.people)
    if original.times is not None and merged.times is not None and len(merged.times):
        first = min(original.times.min(), merged.times.min())
        span = max(original.times.max(), merged.times.max()) - first + 1
        stamps = original.trace * span + (original.times - first)
        released = merged.trace * span + (merged.times - first)
        # The nth released row of an instant stands for the nth original row of that instant.
        repeat = positions(np.unique(released, return_counts=True)[1])
        row = (np.searchsorted(stamps, released) + repeat).clip(max=len(stamps) - 1)
        moved = np.bincount(merged.trace, stamps[row] != released, len(merged)) > 0
        later = np.where(moved[merged.trace], later, later_half(original)[row])
    kept = np.empty(len(source), bool)
    kept[source] = later
    return kept
