"""Where a run's check-ins come from."""

from pydantic import Field

from unmask.geography import ValidBox
from unmask.settings import Settings


class Simulation(Settings):
    users: int = Field(ge=2, le=200_000)
    checkins: int = Field(130, ge=20, le=1000, description="mean per user")


class City(Settings):
    name: str
    box: ValidBox
    simulate: Simulation | None = None
