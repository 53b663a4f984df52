"""Every attack behind one interface, which says what the attacker knows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.perturbation.attacks.ica import ica
from unmask.perturbation.attacks.knowledge import Covariance, Distributions, Nothing, Records
from unmask.perturbation.attacks.marginals import marginals
from unmask.perturbation.attacks.pca import pca
from unmask.perturbation.attacks.records import distance, procrustes
from unmask.perturbation.attacks.spectral import spectral_filter
from unmask.perturbation.matrices import as_matrix


@dataclass(frozen=True)
class Attack:
    knows: type[Nothing]
    method: Callable[..., Floats]
    """Takes the release, the knowledge and a generator."""
    title: str = ""
    """What legends call it; by default, its name."""
    searches: bool = False
    """A long search: it takes an `effort`, and the study runs it on fewer releases."""

    def __call__(
        self,
        released: ArrayLike,
        knowledge: Nothing = Nothing(),  # noqa: B008  It is immutable.
        rng: np.random.Generator | int | None = None,
        **options: Any,
    ) -> Floats:
        """An estimate of the scaled original, row by row."""
        if not isinstance(knowledge, self.knows):
            raise UnmaskError(f"This attack needs more knowledge. Pass {self.knows.__name__}.")
        release = as_matrix(released, "The release")
        return self.method(release, knowledge, np.random.default_rng(rng), **options)


ATTACKS = {
    "naive": Attack(Nothing, lambda released, known, rng: released, "Release taken as it is"),
    "spectral": Attack(
        Nothing, lambda released, known, rng: spectral_filter(released), "Spectral filter"
    ),
    "ica": Attack(Distributions, ica, "Independent components"),
    "marginals": Attack(Distributions, marginals, "Distribution matching", searches=True),
    "pca": Attack(Covariance, pca, "Principal components"),
    "distance": Attack(
        Records, lambda released, known, rng: distance(released, known), "Least squares"
    ),
    "procrustes": Attack(
        Records, lambda released, known, rng: procrustes(released, known), "Procrustes fit"
    ),
}
