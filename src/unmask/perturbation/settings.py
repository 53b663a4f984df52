"""Settings of the perturbation study. `docs/perturbation.md` says which come from the source."""

from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from unmask.data.uci import CLASSIFICATION, DOWNLOADS
from unmask.settings import Distinct, Settings

Rotation = Literal["random", "naive-optimised", "lecture-optimised", "optimised"]
ROTATIONS: tuple[Rotation, ...] = get_args(Rotation)
Sigma = Annotated[float, Field(ge=0, le=10)]


def _known_table(name: str) -> str:
    if name not in CLASSIFICATION:
        raise ValueError(f"there is no table {name!r}; choose from {', '.join(CLASSIFICATION)}")
    return name


class Study(Settings):
    """Privacy against utility for one table under geometric perturbation."""

    perturbations: Distinct[Rotation] = Field(default_factory=lambda: list(ROTATIONS))
    sigmas: Distinct[Sigma] = Field(default_factory=lambda: [0, 0.1, 0.2, 0.4])
    reference_sigma: Sigma = 0.1
    repeats: int = Field(3, ge=1, le=1000)
    candidates: int = Field(50, ge=1, le=10_000)
    search_effort: float = Field(1, gt=0, le=1000)
    folds: int = Field(5, ge=2, le=20)

    @property
    def swept(self) -> Rotation:
        """The perturbation that is studied at every sigma."""
        return self.perturbations[-1]

    def sigmas_of(self, perturbation: str) -> list[float]:
        """The others are only compared with it, without noise and at the reference."""
        compared = (0, self.reference_sigma)
        return [s for s in sorted(self.sigmas) if perturbation == self.swept or s in compared]


class Perturbation(Study):
    """The whole study, as the workflow runs it."""

    datasets: Distinct[Annotated[str, AfterValidator(_known_table)]] = Field(
        default_factory=lambda: list(DOWNLOADS)
    )
    privacy_levels: Distinct[Annotated[float, Field(gt=0, le=10)]] = Field(
        default_factory=lambda: [0.25, 0.5, 1, 2]
    )

    @model_validator(mode="after")
    def _claims_can_be_tested(self) -> Self:
        if self.reference_sigma == 0 or not {0, self.reference_sigma} <= set(self.sigmas):
            raise ValueError("sigmas must hold 0 and reference_sigma, which must be above 0")
        if set(self.perturbations) != set(ROTATIONS):
            raise ValueError(f"perturbations must list {', '.join(ROTATIONS)}, in any order")
        return self
