"""What a claim is, and how a rule judges one by intervals.

A config may leave out a method or a setting that a claim needs. Its rule must then raise `Absent`,
as `rows` does, and the claim is left out of the run. Any other error in a rule stops the run.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from scipy.special import stdtrit

from unmask.scoring.metrics import QUANTILES, Estimate

type Source = Literal["talk", "lecture", "ours"]
type Verdict = Literal["holds", "partly", "inconclusive", "fails"]
type Check = bool | None
"""True or False if a whole interval says so, and None if it straddles the threshold."""
type Intervals = Estimate | pd.Series[Any] | pd.DataFrame
"""One estimate, one row, or a table with the columns `low` and `high`."""


class Finding(NamedTuple):
    measured: str
    """The numbers that decide the claim, in a sentence or two."""
    verdict: Verdict


@dataclass(frozen=True)
class Claim:
    id: str
    source: Source
    claim: str
    tables: tuple[str, ...]
    """Names of the run's tables that `rule` takes, in order, as data frames."""
    figure: str
    """The figure that shows the evidence."""
    rule: Callable[..., Finding]
    """Its docstring states the rule for readers."""


class Absent(LookupError):
    """The run's config left out what a rule needs, as in `Absent("a second grid")`."""


class AbsentValue(Absent):
    """Keeps what was asked for and what is there, so that the judge can tell a misspelling."""

    def __init__(self, column: pd.Series[Any], value: object) -> None:
        super().__init__(f"rows with {column.name} {value!r}")
        self.column, self.value = column, value


def rows(table: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """The rows that have these values. A list asks for each of its values; none may be absent."""
    whole = table[list(wanted)]  # A misspelt column fails even if rows are absent too.
    for column, value in wanted.items():
        values = value if isinstance(value, list | tuple) else [value]
        table = table[table[column].isin(values)]
        if absent := [each for each in values if not (table[column] == each).any()]:
            raise AbsentValue(whole[column], absent[0])
    return table


def verdict_of(checks: Iterable[object]) -> Verdict:
    """`holds` if every check is true. If one is false, `partly` if another is true, else `fails`.

    With none false, one undecided check (None), or no check at all, makes it `inconclusive`.
    An item may be a list of checks, as `above` returns.
    """
    flat = (each for check in checks for each in (check if isinstance(check, list) else [check]))
    found = {None if check is None else bool(check) for check in flat}
    if False in found:
        return "partly" if True in found else "fails"
    return "holds" if found == {True} else "inconclusive"


def above(intervals: Intervals, threshold: ArrayLike = 0, of: str = "") -> list[Check]:
    """A check for each interval. `of="gain"` reads the columns `gain_low` and `gain_high`."""
    low, high = _ends(intervals, of)
    return _checks(low > np.asarray(threshold), high <= np.asarray(threshold))


def below(intervals: Intervals, threshold: ArrayLike = 0, of: str = "") -> list[Check]:
    low, high = _ends(intervals, of)
    return _checks(high < np.asarray(threshold), low >= np.asarray(threshold))


def within(intervals: Intervals, margin: float, around: ArrayLike = 0, of: str = "") -> list[Check]:
    """For "about the same": true if an interval is inside the margin, false if wholly outside."""
    low, high = (end - np.asarray(around) for end in _ends(intervals, of))
    return _checks((low >= -margin) & (high <= margin), (low > margin) | (high < -margin))


def mean_interval(values: ArrayLike) -> Estimate:
    """Student's 95% interval over independent tables or repeats. One value decides nothing.

    To compare two methods, pass their differences on the same tables or repeats.
    """
    sample = np.asarray(values, float)
    if len(sample) < 2:
        return Estimate(float(sample[0]) if len(sample) else np.nan, -np.inf, np.inf)
    half = stdtrit(len(sample) - 1, QUANTILES[1]) * sample.std(ddof=1) / np.sqrt(len(sample))
    return Estimate(*(float(sample.mean() + side * half) for side in (0, -1, 1)))


def in_words(rule: Callable[..., Finding], *tables: pd.DataFrame) -> str:
    """A rule's finding as Markdown, for a notebook."""
    try:
        measured, verdict = rule(*tables)
    except Absent as error:
        return f"This run cannot tell, since it lacks {error}."
    return f"{measured} Verdict: **{verdict}**."


def percent(value: float, low: float, high: float) -> str:
    """A share with its interval, as in "12.0% (10.1% to 14.2%)"."""
    return f"{value:.1%} {_bracket(low, high, f'{low:.1%} to {high:.1%}')}"


def points(value: float, low: float, high: float) -> str:
    """A difference of shares with its interval, as in "+2.0 points (+0.5 to +3.4)"."""
    ends = f"{100 * low:+.1f} to {100 * high:+.1f}"
    return f"{100 * value:+.1f} points {_bracket(low, high, ends)}"


def _bracket(low: float, high: float, ends: str) -> str:
    return "(one value, so no interval)" if np.isinf(high - low) else f"({ends})"


def _ends(intervals: Intervals, of: str) -> list[Any]:
    found = intervals._asdict() if isinstance(intervals, Estimate) else intervals
    names = [f"{of}_{end}" if of else end for end in ("low", "high")]
    return [np.atleast_1d(np.asarray(found[name], float)) for name in names]


def _checks(true: Iterable[bool], false: Iterable[bool]) -> list[Check]:
    return [True if yes else False if no else None for yes, no in zip(true, false, strict=True)]
