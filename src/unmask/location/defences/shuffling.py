"""`shuffle`: all locations are dealt out anew among the points. It is a control, not a release.

It keeps the density map exactly, and nothing of who went where.
"""

from dataclasses import replace

from unmask.location.defences.change import Changed, Context, alter
from unmask.location.traces import Traces


def defend(release: Traces, strength: float, context: Context) -> Changed:
    dealt = release.gather(context.rng.permutation(len(context.person)), release.lengths)
    return alter(replace(dealt, times=release.times))
