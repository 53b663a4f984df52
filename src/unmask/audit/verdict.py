"""What an audit concludes, as text and as JSON. Light to import: `--help` loads it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

LOWER_BOUND = "These figures are a lower bound: an attacker who knows more may do better."


def percent(share: float) -> str:
    """With one decimal, or as many as a small share needs. Only none is 0%, and only all 100%."""
    if 0 < share < 0.001:
        return f"{share * 100:.1g}%" if share >= 1e-6 else "<0.0001%"
    return "99.9%" if 0.999 < share < 1 - 1e-9 else f"{share:.1%}"


@dataclass(frozen=True)
class Finding:
    """How often the first guess of the strongest attack is right, given some knowledge."""

    scenario: str
    knows: str
    """Ends the sentence "Someone who knows ...", as in "2 places of a person"."""
    attack: str
    accuracy: float
    low: float
    high: float
    chance: float
    assessed: int
    unit: str = "people"
    """What `assessed` counts."""

    @classmethod
    def of(cls, row: Any, knows: str, unit: str = "people") -> Finding:
        """From a row of `scenarios.csv`, as `itertuples` or `iloc` gives it."""
        shares = (float(row.accuracy), float(row.low), float(row.high), float(row.chance))
        return cls(str(row.scenario), knows, str(row.attack), *shares, int(row.assessed), unit)

    @property
    def interval(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"

    def __str__(self) -> str:
        return (
            f"Someone who knows {self.knows} re-identifies {percent(self.accuracy)} of "
            f"{self.assessed:,} {self.unit} at the first guess (95% interval {self.interval}; "
            f"chance {percent(self.chance)})."
        )


@dataclass(frozen=True)
class Verdict:
    """It holds no ids and no person's values, since it goes into the report."""

    ladder: Sequence[Finding]
    """From little knowledge to much. Never empty: an audit that measured nothing is an error."""
    lead: Sequence[str] = ()
    """Sentences that must come before the highest risk, such as direct identifiers."""
    notes: Sequence[str] = ()
    """What was assessed, and how; after the ladder."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """The reason for each scenario that could not run."""
    cautions: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further entries of the JSON."""
    doubts: Sequence[str] = ()
    """Why the true risk may lie far above the figures. With any, `--fail-above` fails."""

    @property
    def highest(self) -> Finding:
        return max(self.ladder, key=lambda finding: round(finding.accuracy, 12))

    @property
    def risk(self) -> float:
        """What `--fail-above` is compared with."""
        return self.highest.accuracy

    @property
    def headline(self) -> str:
        return f"Highest risk: {percent(self.risk)}. {self.highest}"

    @property
    def opening(self) -> list[str]:
        """All that comes before the highest risk."""
        warning = ["The figures below cannot show that this release is safe."] * bool(self.doubts)
        return [*warning, *self.doubts, *self.lead]

    def __str__(self) -> str:
        rungs = [("Found", "Chance", "Someone who knows")]
        rungs += [(percent(it.accuracy), percent(it.chance), it.knows) for it in self.ladder]
        return "\n".join(
            [
                *self.opening,
                self.headline,
                "",
                *(f"{found:>8} {chance:>8}  {knows}" for found, chance, knows in rungs),
                "",
                *self.notes,
                *(f"Skipped {name}: {reason}" for name, reason in self.skipped.items()),
                *(f"Caution: {caution}" for caution in self.cautions),
                LOWER_BOUND,
            ]
        )

    def to_json(self) -> str:
        content = {
            "risk": self.risk,
            "highest": asdict(self.highest),
            "ladder": [asdict(finding) for finding in self.ladder],
            "skipped": dict(self.skipped),
            "cautions": list(self.cautions),
            "doubts": list(self.doubts),
            **self.details,
            "verdict": str(self),
        }
        # NumPy's numbers turn into Python's with `item`.
        return json.dumps(content, indent=2, allow_nan=False, default=lambda it: it.item())
