"""What `table_risk` takes as keywords. Light to import: `--help` loads it."""

from pydantic import Field

from unmask.audit.output import REPORT
from unmask.data.options import Column, TableOptions
from unmask.location.settings import Repeats
from unmask.perturbation.protocol import Rotation, Sigma, Study
from unmask.settings import Distinct

MAX_KNOWN = 200
"""Columns that an attacker on a release may know."""
MAX_COLUMNS = 100
MAX_LABELS = 200
MAX_SAMPLE = 50_000
MAX_SIGMAS = 20
STUDY = Study()

RISKIEST = "riskiest.csv"
FILES = (REPORT, "scenarios.csv", "scenarios.png", "columns.csv", RISKIEST)
WHAT_IF_FILES = tuple(
    f"{name}.{kind}" for name in ("summary", "privacy", "utility") for kind in ("csv", "png")
)


class TableSettings(TableOptions):
    """What the attacker knows, the what-if's perturbation, and the reader's options."""

    known_columns: Distinct[Column] | None = None
    id: Column | None = None
    """Pairs the rows of the table with those of its release, for scoring only."""
    paired_rows: int = Field(100, ge=0, le=50_000)
    """People whose released rows the best-informed attacker knows."""
    drop: list[Column] = Field(default_factory=list)
    sample: int = Field(5000, ge=200, le=MAX_SAMPLE)
    seed: int = Field(0, ge=0)

    rotation: Rotation = "optimised"
    sigmas: Distinct[Sigma] = Field(default_factory=STUDY.sigmas.copy, max_length=MAX_SIGMAS)
    sigma: Sigma = STUDY.reference_sigma
    """The noise that the what-if's verdict is about. It is added to `sigmas`."""
    repeats: Repeats = STUDY.repeats

    @property
    def study(self) -> Study:
        return STUDY.but(
            perturbations=[self.rotation],
            sigmas=sorted({*self.sigmas, self.sigma}),
            reference_sigma=self.sigma,
            repeats=self.repeats,
        )
