"""Settings of one defence, and of the studies that sweep over defences."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from unmask.location.defences import DEFENCES, known_defence
from unmask.location.profiles import known_method
from unmask.location.settings import Repeats
from unmask.settings import Distinct, Settings

Name = Annotated[str, AfterValidator(known_defence)]
Target = Literal["training", "release"]


def _check_strength(name: str, strength: float) -> None:
    if not DEFENCES[name].allows(strength):
        raise ValueError(f"the strength of {name} is {DEFENCES[name].strength}, not {strength:g}")


class Defence(Settings):
    """A mechanism, its strength, and the traces that it is applied to."""

    name: Name
    strength: float
    target: Target = "release"

    @model_validator(mode="after")
    def _possible_strength(self) -> Self:
        _check_strength(self.name, self.strength)
        return self

    def __str__(self) -> str:
        mechanism = DEFENCES[self.name]
        return f"{mechanism.title} ({mechanism.label.format(self.strength)})"


Attackers = Annotated[
    dict[Annotated[str, AfterValidator(known_method)], Repeats], Field(min_length=1)
]


class Localization(Settings):
    """The obfuscations that the localization attack is run against."""

    strengths: dict[Name, float] = Field({"hide": 0.5, "merge": 4, "laplace": 0.5}, min_length=1)
    repeats: Repeats = 2
    ks: Distinct[Annotated[int, Field(ge=1)]] = Field([1, 3, 5, 10])

    @model_validator(mode="after")
    def _possible_strengths(self) -> Self:
        for name, strength in self.strengths.items():
            _check_strength(name, strength)
        return self


class DefenceSweep(Settings):
    """The defences that are compared, and each attacker's number of repeats."""

    strengths: dict[Name, Distinct[float]] = Field(
        {"hide": [0.5, 0.9], "merge": [2, 4], "laplace": [1, 0.3, 0.1]}, min_length=1
    )
    attackers: Attackers = Field({"visits": 2, "pooled": 2, "emtf-ffbs": 1})
    k: int = Field(10, ge=1)

    @model_validator(mode="after")
    def _possible_strengths(self) -> Self:
        for name, strengths in self.strengths.items():
            for strength in strengths:
                _check_strength(name, strength)
        return self
