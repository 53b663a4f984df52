"""`pieces`: a new pseudonym after every few points."""

from unmask.location.defences.change import Changed, Context, cut
from unmask.location.traces import Traces, positions


def defend(release: Traces, points: float, context: Context) -> Changed:
    return cut(release, positions(release.lengths) % int(points) == 0, context.rng)
