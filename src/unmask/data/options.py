"""How to read a file that is open to doubt. Light to import: `--help` loads it."""

from typing import Literal

from pydantic import Field, field_validator

from unmask.settings import Settings

type Column = str | int
"""A name, or a position counted from 1."""
type Mark = Literal["point", "comma"]
type Order = Literal["day-first", "month-first"]
type TimeUnit = Literal["milliseconds", "seconds", "minutes", "hours", "days"]


class FileOptions(Settings):
    """Needed only where a file does not show these itself."""

    decimal: Mark | None = None
    dates: Order | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    gaps: list[str] | None = None
    """All that marks a gap, beside an empty cell. It replaces the reader's own judgement."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError("is unknown; try utf-8, cp1252 or utf-16") from None
        return encoding


class TableOptions(FileOptions):
    text: list[Column] = Field(default_factory=list)
    """Columns that stay text, whatever they look like."""


class CheckInOptions(FileOptions):
    user: Column | None = None
    pseudonym: Column | None = None
    time: Column | None = None
    latitude: Column | None = None
    longitude: Column | None = None
    place: Column | None = None
    end_time: Column | None = None
    end_latitude: Column | None = None
    end_longitude: Column | None = None
    end_place: Column | None = None
    time_unit: TimeUnit | None = None
    """Of times that are plain numbers, counted from any start."""
    drop: list[Column] = Field(default_factory=list)
