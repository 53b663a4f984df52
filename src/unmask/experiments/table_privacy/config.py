"""The `perturbation` section of the config, which all the notebooks on tables share."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from unmask.data.uci import CLASSIFICATION, SMALL
from unmask.perturbation.protocol import ROTATIONS, Study
from unmask.settings import Distinct


def _known_table(name: str) -> str:
    if name not in CLASSIFICATION:
        raise ValueError(f"there is no table {name!r}; choose from {', '.join(CLASSIFICATION)}")
    return name


type TableName = Annotated[str, AfterValidator(_known_table)]


class Perturbation(Study):
    """The whole study, as the workflow runs it."""

    datasets: Distinct[TableName] = Field(default_factory=lambda: list(SMALL))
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
