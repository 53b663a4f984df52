"""The values that each sweep takes."""

from typing import Annotated

from pydantic import Field

from unmask.location.profiles import Attackers
from unmask.location.settings import Deletion, Side, Users
from unmask.settings import Distinct, Settings


class RiskSweep(Settings):
    deletions: Distinct[Deletion] = Field([0, 0.4, 0.6, 0.8, 0.9, 0.95])
    training_traces: Distinct[Annotated[int, Field(ge=1, le=99)]] = Field([1, 2, 4, 8])
    grids: Distinct[Side] = Field([4, 8, 16, 32, 64])
    equal_frequency_grids: Distinct[Side] = Field([4, 8, 16, 32])
    users: Distinct[Users] = Field([50, 100, 250, 1000])
    attackers: Attackers = Field({"ml": 3, "emtf-ffbs": 1, "visits": 3, "pooled": 3})
    k: int = Field(10, ge=1)
