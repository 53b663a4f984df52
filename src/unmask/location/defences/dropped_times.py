"""`drop-times`: no time is reported. The points of a trace keep their order."""

from unmask.location.defences.change import Changed, Context, alter
from unmask.location.traces import Traces


def defend(release: Traces, strength: float, context: Context) -> Changed:
    return alter(release, times=None)
