"""The base of every group of settings. Light to import: the Snakefile loads it on each start."""

from collections.abc import Hashable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from unmask.errors import UnmaskError


def _without_repeats[T: Hashable](values: list[T]) -> list[T]:
    if len(set(values)) < len(values):
        raise ValueError("holds a value twice; list each once")
    return values


type Distinct[T: Hashable] = Annotated[
    list[T], Field(min_length=1), AfterValidator(_without_repeats)
]


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, with one line for each fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise UnmaskError("\n".join(map(_describe, error.errors()))) from None

    def but(self, **changes: Any) -> Self:
        """A validated copy with some values changed."""
        return self.checked({**dict(self), **changes})


def _describe(fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"{key}: unknown key; correct its spelling or remove it"
    if fault["type"] == "missing":
        return f"{key}: this key is required; add it"
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}".removeprefix(": ")
    return f"{key}: {fault['msg']}, not {fault['input']!r}"
