"""Which releases of a table are studied, and how often. Light to import: `--help` loads it."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from unmask.settings import Distinct, Settings

Rotation = Literal["random", "naive-optimised", "lecture-optimised", "optimised"]
ROTATIONS: tuple[Rotation, ...] = get_args(Rotation)
Sigma = Annotated[float, Field(ge=0, le=10)]


class Study(Settings):
    """Privacy against utility for one table under geometric perturbation."""

    perturbations: Distinct[Rotation] = Field(default_factory=lambda: list(ROTATIONS))
    sigmas: Distinct[Sigma] = Field(default_factory=lambda: [0, 0.1, 0.2, 0.4])
    reference_sigma: Sigma = 0.1
    repeats: int = Field(3, ge=1, le=1000)
    candidates: int = Field(50, ge=1, le=10_000)
    search_effort: float = Field(1, gt=0, le=1000)
    folds: int = Field(5, ge=2, le=20)

    @property
    def swept(self) -> Rotation:
        """The perturbation that is studied at every sigma."""
        return self.perturbations[-1]

    def sigmas_of(self, perturbation: str) -> list[float]:
        """The others are only compared with it, without noise and at the reference."""
        compared = (0, self.reference_sigma)
        return [s for s in sorted(self.sigmas) if perturbation == self.swept or s in compared]
