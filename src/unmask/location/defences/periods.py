"""`pseudonyms`: a new pseudonym for each period, such as a day, counted in UTC from 1970."""

import numpy as np

from unmask.location.defences.change import Changed, Context, cut
from unmask.location.traces import Traces


def defend(release: Traces, hours: float, context: Context) -> Changed:
    assert release.times is not None
    period = release.times // round(3600 * hours)
    return cut(release, np.diff(period, prepend=0) != 0, context.rng)
