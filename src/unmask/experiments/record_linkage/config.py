"""The `record_linkage` section of the config."""

from typing import Annotated

from pydantic import Field

from unmask.data.uci import SMALL
from unmask.experiments.table_privacy.config import Perturbation, TableName
from unmask.perturbation.protocol import Sigma
from unmask.settings import Distinct, Settings


class RecordLinkage(Settings):
    dataset: TableName | None = None
    sigmas: Distinct[Sigma] = Field(default_factory=lambda: [0.01, 0.05, 0.1, 0.4])
    dimensions: Distinct[Annotated[float, Field(gt=0, le=1)]] = Field(
        default_factory=lambda: [0.33, 0.67]
    )
    """The shares of the columns that a projection keeps."""
    anonymities: Distinct[Annotated[int, Field(ge=2)]] = Field(default_factory=lambda: [2, 10, 50])
    paired_rows: int = Field(100, ge=5)
    people: int = Field(2000, ge=100)
    """On how many people each attack and each model is scored, at most."""

    def table(self, perturbation: Perturbation) -> str:
        """A config that chose its own tables needs no further download."""
        return self.dataset or (
            "adult" if perturbation.datasets == SMALL else perturbation.datasets[0]
        )
