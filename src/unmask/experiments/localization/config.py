"""The `localization` section of a config."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from unmask.location.defences.settings import GridDefence, check_strength
from unmask.location.settings import Repeats
from unmask.settings import Distinct, Settings


class Localization(Settings):
    """The obfuscations that the localization attack is run against."""

    strengths: dict[GridDefence, float] = Field(
        {"hide": 0.5, "merge": 4, "laplace": 0.5}, min_length=1
    )
    repeats: Repeats = 2
    ks: Distinct[Annotated[int, Field(ge=1)]] = Field([1, 3, 5, 10])

    @model_validator(mode="after")
    def _possible_strengths(self) -> Self:
        for name, strength in self.strengths.items():
            check_strength(name, strength)
        return self
