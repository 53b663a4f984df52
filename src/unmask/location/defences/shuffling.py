"""`shuffle`: all points are dealt out anew among the traces. It is a control, not a release.

It keeps every map and count exactly, and nothing of who went where. Times go with their places:
left behind, they alone would tell whose a trace is. The key stays with the traces.
"""

from unmask.location.defences.change import Changed, Context, alter
from unmask.location.traces import Traces


def defend(release: Traces, strength: float, context: Context) -> Changed:
    dealt = release.gather(context.rng.permutation(len(context.person)), release.lengths)
    return alter(dealt.regroup(dealt.trace, len(dealt))[0])
