"""Settings of one defence, and of the studies that sweep over defences."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from unmask.location.defences import DEFENCES, known_defence
from unmask.settings import Settings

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
