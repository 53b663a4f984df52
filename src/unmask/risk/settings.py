"""What `trace_risk` and `table_risk` take as keywords. Light to import: `--help` loads it."""

from pydantic import Field, field_validator

from unmask.data.settings import CheckInOptions, TableOptions
from unmask.errors import UnmaskError
from unmask.geography import ValidBox
from unmask.location.defences.settings import Defence
from unmask.location.profiles import METHODS, is_yardstick
from unmask.location.settings import Methods, Models, Protocol, Repeats, Users
from unmask.perturbation.settings import Rotation, Sigma, Study
from unmask.settings import Distinct

CHANCE = "random"
# Time and memory grow with users x cells. Past the first size, the default is the leading methods.
USER_CELLS_FOR_EVERY_METHOD = 500_000
MAX_USER_CELLS = 110_000_000
LEADING_METHODS = ("emtf-ffbs", "visits", "pooled")

MAX_COLUMNS = 100
MAX_LABELS = 200
MAX_SAMPLE = 50_000
MAX_SIGMAS = 20
STUDY = Study()

TRACE_FILES = ("report.html", "deanonymization.csv", "deanonymization.png", "users.csv")
TABLE_FILES = (
    *("report.html", "summary.csv", "privacy.csv", "utility.csv", "columns.csv"),
    *("summary.png", "privacy.png", "utility.png"),
)


def is_attack(method: str) -> bool:
    """Neither chance, nor a yardstick that is told more than an attacker knows."""
    return method != CHANCE and not is_yardstick(method)


def check_threads(threads: int | None) -> None:
    if threads is not None and threads < 0:
        raise UnmaskError(f"threads: give 1 or more, or None for all cores, not {threads}")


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


class TableSettings(TableOptions):
    """One perturbation of the study, on a sample of the rows, and the reader's options."""

    rotation: Rotation = "optimised"
    sigmas: Distinct[Sigma] = Field(default_factory=STUDY.sigmas.copy, max_length=MAX_SIGMAS)
    sigma: Sigma = STUDY.reference_sigma
    """The noise that the verdict is about. It is added to `sigmas`."""
    repeats: Repeats = STUDY.repeats
    sample: int = Field(5000, ge=200, le=MAX_SAMPLE)
    drop: list[str | int] = Field(default_factory=list)
    seed: int = Field(0, ge=0)

    @property
    def study(self) -> Study:
        return STUDY.but(
            perturbations=[self.rotation],
            sigmas=sorted({*self.sigmas, self.sigma}),
            reference_sigma=self.sigma,
            repeats=self.repeats,
        )
