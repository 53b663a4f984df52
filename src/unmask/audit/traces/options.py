"""What `trace_risk` takes as keywords. Light to import: `--help` loads it."""

from pydantic import Field, field_validator

from unmask.data.options import CheckInOptions
from unmask.geography import ValidBox
from unmask.location.defences.settings import Defence
from unmask.location.profiles import METHODS, Methods, is_attack
from unmask.location.settings import Models, Protocol, Users

# Time and memory grow with users x cells. Past the first size, the default is the leading methods.
USER_CELLS_FOR_EVERY_METHOD = 500_000
MAX_USER_CELLS = 110_000_000
LEADING_METHODS = ("emtf-ffbs", "visits", "pooled")

TRACE_FILES = ("report.html", "deanonymization.csv", "deanonymization.png", "users.csv")


class TraceSettings(Protocol, CheckInOptions):
    """The study's protocol and the reader's options, with everyone eligible as the cohort."""

    users: Users | None = None
    box: ValidBox | None = None
    methods: Methods | None = None
    models: Models = Models()
    defence: Defence | None = None
    top: int = Field(10, ge=1)
    seed: int = Field(0, ge=0)

    @field_validator("methods")
    @classmethod
    def _holds_an_attack(cls, methods: list[str] | None) -> list[str] | None:
        if methods and not any(map(is_attack, methods)):
            attacks = ", ".join(filter(is_attack, METHODS))
            raise ValueError(f"these are only yardsticks; add an attack: {attacks}")
        return methods
