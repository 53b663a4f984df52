"""The registry of defences. Each is imported on first use, so that a config loads quickly.

A defence is a module in this folder with `defend(release, strength, context) -> Changed`, whose
types are in `change.py`. If it moves places, it may add `emission(grid, strength)`: the matrix
that `Evidence` describes. `apply.py` applies defences to a release or to a trial.
"""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from unmask.location.settings import MAX_GRID

YEAR_HOURS = 366 * 24


class Mechanism(NamedTuple):
    module: str
    title: str
    strength: str = ""
    """What the strength is, and the values that it may take; empty if there is none."""
    allows: Callable[[float], bool] = lambda strength: strength == 0
    label: str = ""
    """A format for one strength."""
    needs: tuple[Literal["coordinates", "times"], ...] = ()
    regroups: bool = False
    """Whether it changes which points share a pseudonym."""
    options: Mapping[str, float] = {}
    """Further keywords of `defend`, for variants that share a module."""


def _grouping(title: str, **options: float) -> Mechanism:
    strength = "the fewest people in a group, a whole number from 2"
    return Mechanism("grouping", title, strength, _whole_from(2), "{:g} people", (), True, options)


def _whole_from(least: int) -> Callable[[float], bool]:
    return lambda number: number >= least and number % 1 == 0


DEFENCES = {
    "hide": Mechanism(
        "hiding",
        "location hiding",
        "the chance that a location is hidden, from 0 to below 1",
        lambda chance: 0 <= chance < 1,
        "{:.0%} hidden",
    ),
    "merge": Mechanism(
        "merging",
        "region merging",
        f"the cells a side of a merged region, a whole number from 1 to {MAX_GRID}",
        lambda side: side in range(1, MAX_GRID + 1),
        "{0:g} x {0:g} cells",
        needs=("coordinates",),
    ),
    "laplace": Mechanism(
        "laplace",
        "geo-indistinguishability",
        "epsilon per kilometre, from 0.001 (most noise) to 1000 (least)",
        lambda epsilon: 0.001 <= epsilon <= 1000,
        "\N{GREEK SMALL LETTER EPSILON} = {:g}/km",
        needs=("coordinates",),
    ),
    "round": Mechanism(
        "rounding",
        "rounded places",
        "the side of a cell in metres, from 1 to 1000000",
        lambda metres: 1 <= metres <= 1e6,
        "{:,.0f} m",
        needs=("coordinates",),
    ),
    "round-times": Mechanism(
        "rounded_times",
        "rounded times",
        f"the hours in a period, from 0.001 to {YEAR_HOURS}",
        lambda hours: 0.001 <= hours <= YEAR_HOURS,
        "{:g} h",
        needs=("times",),
    ),
    "drop-times": Mechanism("dropped_times", "dropped times"),
    "suppress": Mechanism(
        "rare_places",
        "rare places removed",
        "the fewest visitors that a place needs, a whole number from 2",
        _whole_from(2),
        "under {:g} visitors",
    ),
    "top-places": Mechanism(
        "top_places",
        "top places removed",
        "how many of each person's most visited places go, a whole number from 1",
        _whole_from(1),
        "{:g} per person",
    ),
    "pseudonyms": Mechanism(
        "periods",
        "a pseudonym per period",
        f"the hours that a pseudonym lasts (24 for a day), from 0.001 to {YEAR_HOURS}",
        lambda hours: 0.001 <= hours <= YEAR_HOURS,
        "{:g} h",
        needs=("times",),
        regroups=True,
    ),
    "trips": Mechanism(
        "trips",
        "a pseudonym per trip",
        "the pause that ends a trip, in minutes above 0",
        lambda minutes: minutes > 0,
        "after a pause of {:g} min",
        needs=("times",),
        regroups=True,
    ),
    "pieces": Mechanism(
        "pieces",
        "a pseudonym per piece",
        "the points in a piece, a whole number from 1",
        _whole_from(1),
        "length {:g}",
        regroups=True,
    ),
    "swap": Mechanism(
        "swapping",
        "swapped traces",
        "the side in metres of a cell in which traces meet, from 1 to 1000000",
        lambda metres: 1 <= metres <= 1e6,
        "within {:,.0f} m",
        needs=("times",),
        regroups=True,
    ),
    "group": _grouping("groups of identical traces"),
    "group-places": _grouping("groups alike in place", hours=1e4, periods=1e4),
    "group-hours": _grouping("groups alike in place and hour", hours=16, periods=1e4),
    "group-dates": _grouping("groups alike in place and date", hours=1e4, periods=0.1),
    "shuffle": Mechanism("shuffling", "points shuffled among people"),
}

# What `costs.py` measures, in words.
COSTS = {
    "points": "number of points",
    "density": "density map",
    "hours": "visits by cell and hour",
    "dates": "visits by date",
    "flows": "flows between places",
    "trip_lengths": "trip lengths",
    "radius": "radius of gyration",
    "next_place": "next-place model",
    "overall": "mean of all costs",
}


def known_defence(name: str) -> str:
    if name not in DEFENCES:
        raise ValueError(f"no defence is called {name!r}; choose from {', '.join(DEFENCES)}")
    return name
