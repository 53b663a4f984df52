"""Where a run's data comes from, and how to read a file that is open to doubt."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from unmask.geography import ValidBox
from unmask.settings import Settings


class Download(Settings):
    """A public file: the name under which it is kept, its address and its checksum."""

    file: str = Field(pattern=r"^\w[\w.+-]*$")
    url: str = Field(pattern=r"^https?://\S+$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class Simulation(Settings):
    users: int = Field(ge=2, le=200_000)
    checkins: int = Field(130, ge=20, le=1000, description="mean per user")


class TableOptions(Settings):
    """Needed only where a file does not show these itself."""

    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError("is unknown; try utf-8, cp1252 or utf-16") from None
        return encoding


class CheckInOptions(TableOptions):
    """A column is given by its name, or by its position counted from 1."""

    user: str | int | None = None
    time: str | int | None = None
    latitude: str | int | None = None
    longitude: str | int | None = None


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
