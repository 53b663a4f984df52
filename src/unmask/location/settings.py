"""Settings of the location study. `docs/location.md` says which come from the source."""

from typing import Annotated, Literal

from pydantic import Field

from unmask.settings import Settings

MAX_GRID = 64
MAX_USERS = 100_000

Side = Annotated[int, Field(ge=2, le=MAX_GRID)]
Users = Annotated[int, Field(ge=2, le=MAX_USERS)]
Deletion = Annotated[float, Field(ge=0, lt=1)]
Repeats = Annotated[int, Field(ge=1, le=1000)]
Target = Literal["training", "release"]
Cuts = Literal["regular", "equal-frequency"]


class Protocol(Settings):
    """How check-ins become training and test traces."""

    grid: Side = 16
    cuts: Cuts = "regular"
    gap_minutes: float = Field(30, ge=0, le=525_600)
    trace_length: int = Field(10, ge=2, le=100)
    max_traces: int = Field(10, ge=2, le=100)
    users: Users | None = 250
    deletion: Deletion = 0.8
    repeats: Repeats = 10


class Models(Settings):
    """How profiles are fitted."""

    rank: int = Field(16, ge=1, le=128)
    penalty: float = Field(0.001, gt=0)
    sweeps: int = Field(25, ge=1, le=100_000)
    tolerance: float = Field(0.001, ge=0)
    cycles: int = Field(5, ge=1, le=100)
    samples: int = Field(10, ge=1, le=10_000)
    gibbs_sweeps: int = Field(100, ge=1, le=100_000)
    gibbs_prior: float = Field(0.01, ge=1e-6, le=1e6)
