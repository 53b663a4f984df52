"""What a claim is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Verdict = Literal["holds", "partly", "fails"]


class Finding(NamedTuple):
    measured: str
    """The numbers that decide the claim, in one sentence."""
    verdict: Verdict


@dataclass(frozen=True)
class Claim:
    id: str
    source: Literal["talk", "lecture", "ours"]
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
    if not any(passed):
        return "fails"
    return "holds" if all(passed) else "partly"
