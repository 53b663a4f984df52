"""`hide`: each location is withheld with some chance, whatever it is."""

from unmask.location.defences.change import Changed, Context, keep
from unmask.location.traces import Traces


def defend(release: Traces, chance: float, context: Context) -> Changed:
    return keep(release, context.rng.random(len(context.person)) >= chance)
