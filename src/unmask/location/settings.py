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
Rank = Annotated[int, Field(ge=1, le=128)]
Penalty = Annotated[float, Field(gt=0)]
Sweeps = Annotated[int, Field(ge=1, le=100_000)]
Cycles = Annotated[int, Field(ge=1, le=100)]
Samples = Annotated[int, Field(ge=1, le=10_000)]
GibbsPrior = Annotated[float, Field(ge=1e-6, le=1e6)]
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

    rank: Rank = 16
    penalty: Penalty = 0.001
    sweeps: Sweeps = 25
    tolerance: float = Field(0.001, ge=0)
    cycles: Cycles = 5
    samples: Samples = 10
    gibbs_sweeps: Sweeps = 100
    gibbs_prior: GibbsPrior = 0.01
