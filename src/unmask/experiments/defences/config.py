"""The `defences` section of a config."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from unmask.errors import UnmaskError
from unmask.location.defences.settings import Defence, GridDefence, check_strength
from unmask.location.profiles import Attackers
from unmask.settings import Distinct, Settings

CHAINS = [
    *("round:1000", "laplace:1", "drop-times", "hide:0.8", "suppress:10", "top-places:3"),
    *("pseudonyms:24", "swap:100", "round:1000,drop-times", "round:5000,drop-times"),
    *("pseudonyms:24,round:1000,round-times:24", "pieces:2,group:10", "shuffle"),
]


def _readable(text: str) -> str:
    try:
        names = [step.name for step in Defence.parse(text)]
    except UnmaskError as error:
        raise ValueError(str(error)) from None
    if "merge" in names:
        raise ValueError("merge works on the grid; use round, in metres")
    return text


class DefenceSweep(Settings):
    """The defences that are compared, and each attacker's number of repeats."""

    strengths: dict[GridDefence, Distinct[float]] = Field(
        {"hide": [0.5, 0.9], "merge": [2, 4], "laplace": [1, 0.3, 0.1]}, min_length=1
    )
    attackers: Attackers = Field({"visits": 2, "pooled": 2, "emtf-ffbs": 1})
    k: int = Field(10, ge=1)
    chains: Distinct[Annotated[str, AfterValidator(_readable)]] = CHAINS
    """Defences of the whole file, on exact places and times."""
    targets: int = Field(500, ge=10)

    @model_validator(mode="after")
    def _possible_strengths(self) -> Self:
        for name, strengths in self.strengths.items():
            for strength in strengths:
                check_strength(name, strength)
        return self
