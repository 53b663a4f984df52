"""What a claim is.

A config may leave out a method or a setting that a claim needs. Its rule must then raise
`KeyError`, as `rows` and `.loc` do, and the claim is left out of the run instead of failing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

Source = Literal["talk", "lecture", "ours"]
Verdict = Literal["holds", "partly", "fails"]


class Finding(NamedTuple):
    measured: str
    """The numbers that decide the claim, in one sentence."""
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


def verdict_of(checks: Iterable[object]) -> Verdict:
    """`holds` if every check is true, `fails` if none is, and `partly` otherwise."""
    passed = [bool(check) for check in checks]
    if not passed:
        raise KeyError("anything to check")
    if not any(passed):
        return "fails"
    return "holds" if all(passed) else "partly"


def rows(table: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """The rows that have these values. A list asks for each of its values; none may be absent."""
    for column, value in wanted.items():
        values = value if isinstance(value, list | tuple) else [value]
        table = table[table[column].isin(values)]
        if absent := [each for each in values if not (table[column] == each).any()]:
            raise KeyError(f"{column} {absent[0]}")
    return table
