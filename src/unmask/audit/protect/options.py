"""What `protect` takes as keywords. Light to import: `--help` loads it."""

from pydantic import Field, field_validator

from unmask.data.options import CheckInOptions
from unmask.location.defences import COSTS

RELEASE, KEY, FRONTIER = "release.csv", "key.csv", "frontier.csv"
PROTECT_FILES = ("report.html", RELEASE, KEY, FRONTIER)


class ProtectSettings(CheckInOptions):
    max_risk: float = 0.1
    cost: str = "overall"
    seed: int = Field(0, ge=0)
    """Decides what the attackers know, and the trial runs. The release never depends on it."""

    @field_validator("max_risk")
    @classmethod
    def _a_share(cls, share: float) -> float:
        if not 1e-9 <= share < 1:
            raise ValueError(f"give a share above 0 and below 1, as 0.1 for 10%, not {share:g}")
        return share

    @field_validator("cost")
    @classmethod
    def _known_cost(cls, cost: str) -> str:
        if cost not in COSTS:
            raise ValueError(f"no cost is called {cost!r}; choose from {', '.join(COSTS)}")
        return cost
