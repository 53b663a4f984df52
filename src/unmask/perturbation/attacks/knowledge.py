"""What an attacker may know beside the release, in the scaled units that the mechanism rotates."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.perturbation.matrices import as_matrix, covariance_of


@dataclass(frozen=True)
class Nothing:
    """The release alone. Every other kind of knowledge includes it."""

    level: ClassVar[str] = "nothing"

    def seen_values(self) -> Floats | None:
        """(any, columns): values known to occur in each column."""
        return None


@dataclass(frozen=True)
class Distributions(Nothing):
    """Each column's distribution, and nothing of how the columns go together."""

    level: ClassVar[str] = "distributions"
    sorted_columns: Floats
    exact: bool
    """Whether these are the released records' own values, rather than a sample's."""

    @classmethod
    def of(cls, records: ArrayLike, exact: bool = True) -> Distributions:
        return Distributions(np.sort(as_matrix(records, "The known table"), axis=0), exact)

    def quantiles(self, released: Floats) -> Floats:
        """(columns, records): what the original's columns should look like once sorted."""
        records, columns = released.shape
        if columns != self.sorted_columns.shape[1]:
            raise UnmaskError(
                f"The release has {columns} columns, and {self.sorted_columns.shape[1]} "
                "distributions are known. Give one for each column."
            )
        ranks = (np.arange(records) + 0.5) * len(self.sorted_columns) / records
        return np.ascontiguousarray(self.sorted_columns[ranks.astype(int)].T)

    def seen_values(self) -> Floats:
        return self.sorted_columns


@dataclass(frozen=True)
class Covariance(Distributions):
    """The covariance matrix as well as the distributions."""

    level: ClassVar[str] = "covariance"
    matrix: Floats

    @classmethod
    def of(cls, records: ArrayLike, exact: bool = True) -> Self:
        columns = Distributions.of(records).sorted_columns
        return cls(columns, exact, covariance_of(as_matrix(records)))


@dataclass(frozen=True)
class Records(Nothing):
    """Some original records, and row by row their images in the release."""

    level: ClassVar[str] = "records"
    originals: Floats
    images: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "originals", as_matrix(self.originals, "The known table"))
        object.__setattr__(self, "images", as_matrix(self.images, "The table of images"))
        known, columns = self.originals.shape
        if known != len(self.images):
            raise UnmaskError(f"{known} known records have {len(self.images)} images. Pair them.")
        if known <= columns:
            raise UnmaskError(
                f"{known} known records cannot fix a map of {columns} columns. "
                f"Give at least {columns + 1}."
            )

    def seen_values(self) -> Floats:
        return self.originals


LEVELS = (Nothing, Distributions, Covariance, Records)
