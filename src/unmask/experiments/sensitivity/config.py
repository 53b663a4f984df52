"""The settings of EMTF and of the Gibbs sampler that are tried beside those in `models`."""

from typing import Annotated

from pydantic import Field

from unmask.location.settings import Cycles, GibbsPrior, Penalty, Rank, Repeats, Samples, Sweeps
from unmask.settings import Distinct, Settings


class Sensitivity(Settings):
    rank: Distinct[Rank] = Field([4, 32, 64])
    penalty: Distinct[Penalty] = Field([0.0001, 0.01, 0.1])
    cycles: Distinct[Cycles] = Field([2, 10])
    samples: Distinct[Samples] = Field([3, 30])
    choosing_repeats: Repeats = 4
    repeats: Repeats = 3
    gibbs_sweeps: Annotated[dict[Sweeps, Repeats], Field(min_length=1)] = Field(
        {10: 3, 100: 3, 1000: 3, 10_000: 1}
    )
    gibbs_prior: Distinct[GibbsPrior] = Field([0.1, 1, 10])
