"""The `defences` section of a config."""

from typing import Self

from pydantic import Field, model_validator

from unmask.location.defences.settings import GridDefence, check_strength
from unmask.location.profiles import Attackers
from unmask.settings import Distinct, Settings


class DefenceSweep(Settings):
    """The defences that are compared, and each attacker's number of repeats."""

    strengths: dict[GridDefence, Distinct[float]] = Field(
        {"hide": [0.5, 0.9], "merge": [2, 4], "laplace": [1, 0.3, 0.1]}, min_length=1
    )
    attackers: Attackers = Field({"visits": 2, "pooled": 2, "emtf-ffbs": 1})
    k: int = Field(10, ge=1)

    @model_validator(mode="after")
    def _possible_strengths(self) -> Self:
        for name, strengths in self.strengths.items():
            for strength in strengths:
                check_strength(name, strength)
        return self
