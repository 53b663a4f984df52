"""`swap`: traces that meet in one cell and clock hour exchange their pseudonyms at random.

A swapped trace holds points of several people. Without coordinates, traces meet at a place id.
"""

from dataclasses import replace

import numpy as np

from unmask.location.defences.cells import codes, places_of
from unmask.location.defences.change import Changed, Context
from unmask.location.traces import Traces


def defend(release: Traces, metres: float, context: Context) -> Changed:
    assert release.times is not None
    trace, hour = release.trace, release.times // 3600
    place = places_of(
        release if release.coordinates is None else replace(release, places=None), metres
    )
    # A trace takes part from its last point of an hour, so that no pseudonym goes back in time.
    last = np.flatnonzero((np.diff(trace, append=-1) != 0) | (np.diff(hour, append=0) != 0))
    meeting = codes(place[last], hour[last])
    follows = np.where(np.diff(trace, append=-1) == 0, np.arange(1, len(trace) + 1), -1)
    drawn = np.lexsort((context.rng.random(len(last)), meeting))
    follows[last[np.argsort(meeting, kind="stable")]] = follows[last[drawn]]

    # Each point takes the trace of the first point in its chain, found by doubling the step back.
    first = np.arange(len(trace))
    first[follows[follows >= 0]] = np.flatnonzero(follows >= 0)
    while (first != (earlier := first[first])).any():
        first = earlier
    return Changed(*release.regroup(trace[first], len(release)))
