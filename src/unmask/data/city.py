"""Where a run's data comes from: a download, a file or the simulator."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from unmask.data.options import CheckInOptions
from unmask.geography import ValidBox
from unmask.settings import Settings

type Address = Annotated[str, Field(pattern=r"^https?://\S+$")]


class Download(Settings):
    """A public file: the name under which it is kept, its address and its checksum."""

    file: str = Field(pattern=r"^\w[\w.+-]*$")
    url: Address
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    mirrors: tuple[Address, ...] = ()
    """Further addresses of the same file, tried in turn."""


class Simulation(Settings):
    users: int = Field(ge=2, le=200_000)
    checkins: int = Field(130, ge=20, le=1000, description="mean per user")


class City(Settings):
    name: str
    box: ValidBox
    download: Download | None = None
    file: Path | None = None
    simulate: Simulation | None = None
    read: CheckInOptions = CheckInOptions()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.download, self.file, self.simulate)) != 1:
            raise ValueError("give exactly one of download, file and simulate")
        if self.simulate and self.read != CheckInOptions():
            raise ValueError("read has no effect on a simulated city; remove it")
        return self
