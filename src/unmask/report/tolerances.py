"""How far a table may lie from the published one and still count as reproduced.

Another processor rounds sums differently. Most results then move in their last digits, but a
sampler or a search takes another path, and gives another draw from the same distribution.
`docs/reproduction.md` has the experiment from which these bounds come.
"""

from typing import NamedTuple


class Tolerance(NamedTuple):
    """Bounds on a column's differences, as shares of its largest published magnitude."""

    largest: float
    mean: float


class Chaotic(NamedTuple):
    """The part of a table that rounding can change by more than its last digits."""

    tolerance: Tolerance
    rows: str = ""
    """A regular expression that one of the row's text cells contains; by default every row."""
    choices: tuple[str, ...] = ()
    """Columns that name the winner of a close contest, and are not compared."""


# Tables are written with six significant digits.
TIGHT = Tolerance(largest=1e-4, mean=1e-4)

CHAOTIC: dict[str, Chaotic] = {}
