"""The registry of defences. Each is imported on first use, so that a config loads quickly.

A defence is a module in this folder with two functions:

- `report(points, grid, strength, rng)`: what is published for coordinates (..., 2), NaN for nothing
- `emission(grid, strength)`: the matrix that `Evidence` describes, or None if reports are true

`unmask.location.defences.apply.defended_evidence` gives what an attacker then sees.
"""

from collections.abc import Callable
from typing import NamedTuple

from unmask.location.settings import MAX_GRID


class Mechanism(NamedTuple):
    module: str
    title: str
    strength: str
    """What the strength is, and the values that it may take."""
    allows: Callable[[float], bool]
    label: str
    """A format for one strength."""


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
    ),
    "laplace": Mechanism(
        "laplace",
        "geo-indistinguishability",
        "epsilon per kilometre, from 0.001 (most noise) to 1000 (least)",
        lambda epsilon: 0.001 <= epsilon <= 1000,
        "\N{GREEK SMALL LETTER EPSILON} = {:g}/km",
    ),
}


def known_defence(name: str) -> str:
    if name not in DEFENCES:
        raise ValueError(f"no defence is called {name!r}; choose from {', '.join(DEFENCES)}")
    return name
