"""What `trace_risk` takes as keywords. Light to import: `--help` loads it."""

from typing import Any

from pydantic import Field, field_validator

from unmask.data.options import CheckInOptions
from unmask.geography import ValidBox
from unmask.location.defences import DEFENCES
from unmask.location.defences.settings import Defence
from unmask.location.profiles import METHODS, Methods, is_attack
from unmask.location.settings import Models, Protocol, Repeats, Users

# Of the scenario `fragments`, whose time grows with users squared, and memory with users x cells.
DEFAULT_MOST_USERS = 3000
MAX_USER_CELLS = 110_000_000

TRACE_FILES = (
    "report.html",
    "scenarios.csv",
    "scenarios.png",
    "users.csv",
    "comparison.csv",
    "deanonymization.csv",
    "deanonymization.png",
)


class TraceSettings(Protocol, CheckInOptions):
    """The reader's options, the defences, and the protocol of the scenario `fragments`."""

    users: Users | None = None
    box: ValidBox | None = None
    methods: Methods = Field(["emtf-ffbs", "visits", "pooled"])
    repeats: Repeats = 2
    models: Models = Models()
    defence: list[Defence] = Field(default_factory=list)
    """In the order in which they apply. One may stand alone, and a text is parsed."""
    top: int = Field(10, ge=1)
    seed: int = Field(0, ge=0)

    @field_validator("methods")
    @classmethod
    def _holds_an_attack(cls, methods: list[str]) -> list[str]:
        if not any(map(is_attack, methods)):
            attacks = ", ".join(filter(is_attack, METHODS))
            raise ValueError(f"these are only for reference; add an attack: {attacks}")
        return methods

    @field_validator("defence", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        steps = given if isinstance(given, list | tuple) else [given]
        return [it for s in steps for it in (Defence.parse(s) if isinstance(s, str) else [s])]

    @field_validator("defence")
    @classmethod
    def _fits_its_target(cls, defences: list[Defence]) -> list[Defence]:
        for defence in defences:
            if defence.target == "training" and DEFENCES[defence.name].regroups:
                raise ValueError(f"{defence.name} sets pseudonyms, so it applies to the release")
        return defences
