"""The `joined` section of a config, which steers the study of rotated traces."""

from typing import Annotated

from pydantic import Field

from unmask.location.profiles import Attackers
from unmask.settings import Distinct, Settings


class RotatedTraces(Settings):
    sigmas_km: Distinct[Annotated[float, Field(ge=0.01, le=1000)]] = Field([0.01, 1, 3, 10])
    known_points: int = Field(10, ge=3)
    attackers: Attackers = Field({"visits": 5})
    k: int = Field(10, ge=1)
