"""`round-times`: a time is reported as the start of its period, counted in UTC from 1970."""

from unmask.location.defences.change import Changed, Context, alter
from unmask.location.traces import Traces


def defend(release: Traces, hours: float, context: Context) -> Changed:
    assert release.times is not None
    return alter(release, times=release.times - release.times % round(3600 * hours))
