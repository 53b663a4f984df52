"""The chains of defences that the search tries, and the rules by which one may be released."""

from collections.abc import Iterable, Mapping

from unmask.location.defences import DEFENCES
from unmask.location.defences.costs import typical_radius
from unmask.location.defences.settings import Defence
from unmask.location.traces import Traces

type Chain = tuple[Defence, ...]

# The most that a useful release may have lost.
USEFUL = {"points": 0.5, "density": 0.5, "overall": 0.75}
# Without a bound on every attacker, ours must stay under this share of the target.
MARGIN = 0.5
MEETS, TOO_SMALL = "meets the target", "groups too small"
COARSENING = ("round", "round-times")
REMOVING = ("suppress", "top-places")


def status(
    chain: Chain, traces: Traces, row: Mapping[str, float], risk: float, target: float
) -> str:
    """`MEETS` if a chain with this `row` of costs and bound may be released, or else why not."""
    if risk > target:
        return "too risky"
    if any(row[cost] > most for cost, most in USEFUL.items()):
        return "not useful"
    if is_grouped(chain):
        return MEETS if round(row["bound"], 12) <= target else "too risky"
    # Measured risk is believed only where we can attack a chain knowing just what it did. Noise
    # averages out, short pseudonyms can be chained, and unrounded values keep all their digits.
    rounded = {name for name in COARSENING if _applies(name, traces)}
    if not chain or not rounded <= {step.name for step in chain} <= {*COARSENING, *REMOVING}:
        return "not trusted"
    return MEETS if risk <= MARGIN * target else "no margin"


def is_grouped(chain: Chain) -> bool:
    return bool(chain) and DEFENCES[chain[-1].name].module == "grouping"


def customary(traces: Traces) -> list[Chain]:
    """No defence, and what practitioners use, at sizes that suit how far people move."""
    radius = typical_radius(traces)
    fine, street, district, town = (max(10, _plain(radius * x)) for x in (1 / 32, 1 / 8, 1 / 2, 2))
    return chains(
        traces,
        [
            "none",
            f"round:{fine},round-times:1",
            f"round:{street},round-times:24",
            f"round:{street},round-times:8760,suppress:10,top-places:3",
            f"round:{district},round-times:720,suppress:10",
            f"round:{district},round-times:8760",
            f"round:{town},round-times:8760",
            f"hide:0.5,laplace:{max(0.001, _plain(4000 / radius))},round-times:24",
            f"pseudonyms:24,round:{district},round-times:24",
            f"trips:60,round:{street},round-times:720",
        ],
    )


def grouped(traces: Traces, people: int) -> list[Chain]:
    """Groups of identical pieces: short ones keep more of the places, long ones more of a route."""
    texts = [f"pieces:{points},group:{people}" for points in (2, 4, 16)]
    for kind in ("places", "hours", "dates") if traces.times is not None else ("places",):
        texts += [f"pieces:{points},group-{kind}:{people}" for points in (1, 2)]
    return chains(traces, texts)


def chains(traces: Traces, texts: Iterable[str]) -> list[Chain]:
    """Each once, without the steps that need what the traces lack."""
    parsed = map(Defence.parse, texts)
    possible = (tuple(step for step in steps if _applies(step.name, traces)) for steps in parsed)
    return list(dict.fromkeys(possible))


def _applies(name: str, traces: Traces) -> bool:
    return all(getattr(traces, field) is not None for field in DEFENCES[name].needs)


def _plain(number: float) -> float:
    """To one significant digit, and within what `round` allows."""
    return min(1e6, float(f"{number:.1g}"))
