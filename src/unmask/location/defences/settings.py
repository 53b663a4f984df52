"""The settings of one defence."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from unmask.errors import UnmaskError
from unmask.location.defences import DEFENCES, known_defence
from unmask.location.settings import Target
from unmask.settings import Settings


def _keeps_fragments(name: str) -> str:
    if DEFENCES[name].regroups:
        raise ValueError(f"{name} sets the pseudonyms, which Murakami's protocol fixes itself")
    return name


type Name = Annotated[str, AfterValidator(known_defence)]
type GridDefence = Annotated[Name, AfterValidator(_keeps_fragments)]


def check_strength(name: str, strength: float) -> None:
    mechanism = DEFENCES[name]
    if not mechanism.strength and strength:
        raise ValueError(f"{name} takes no strength; leave it out")
    if not mechanism.allows(strength):
        raise ValueError(f"the strength of {name} is {mechanism.strength}, not {strength:g}")


class Defence(Settings):
    """A mechanism, its strength, and the traces that it is applied to."""

    name: Name
    strength: float = 0
    target: Target = "release"

    @model_validator(mode="after")
    def _possible_strength(self) -> Self:
        if DEFENCES[self.name].strength and "strength" not in self.model_fields_set:
            raise ValueError(f"{self.name} needs a strength: {DEFENCES[self.name].strength}")
        check_strength(self.name, self.strength)
        return self

    @classmethod
    def parse(cls, text: str) -> list[Self]:
        """The defences of a text such as `round:500,drop-times`, or of `none`."""
        steps = [step.strip().split(":", 1) for step in text.split(",") if text != "none"]
        try:
            return [cls.checked(dict(zip(("name", "strength"), s, strict=False))) for s in steps]
        except UnmaskError as error:
            raise UnmaskError(f"In the defence {text!r}, {error}") from None

    @property
    def code(self) -> str:
        """As `parse` reads it."""
        return f"{self.name}:{self.strength:.12g}" if DEFENCES[self.name].strength else self.name

    def __str__(self) -> str:
        mechanism = DEFENCES[self.name]
        label = mechanism.label.format(self.strength)
        return f"{mechanism.title} ({label})" if label else mechanism.title


def describe(defences: Iterable[Defence]) -> str:
    return ", then ".join(map(str, defences)) or "no defence"
