"""What `table_risk` takes as keywords. Light to import: `--help` loads it."""

from pydantic import Field

from unmask.data.options import TableOptions
from unmask.location.settings import Repeats
from unmask.perturbation.protocol import Rotation, Sigma, Study
from unmask.settings import Distinct

MAX_COLUMNS = 100
MAX_LABELS = 200
MAX_SAMPLE = 50_000
MAX_SIGMAS = 20
STUDY = Study()

TABLE_FILES = (
    *("report.html", "summary.csv", "privacy.csv", "utility.csv", "columns.csv"),
    *("summary.png", "privacy.png", "utility.png"),
)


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
