"""`trips`: a new pseudonym after each pause in a trace."""

import numpy as np

from unmask.location.defences.change import Changed, Context, cut
from unmask.location.traces import Traces


def defend(release: Traces, minutes: float, context: Context) -> Changed:
    assert release.times is not None
    return cut(release, np.diff(release.times, prepend=0) > 60 * minutes, context.rng)
