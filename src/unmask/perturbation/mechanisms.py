"""The mechanisms, as scikit-learn transformers.

Without `random_state`, each fit takes its secrets from the operating system and never from numpy's
global state. A fitted transformer holds those secrets: do not publish it.
"""

import hashlib
from numbers import Integral, Real
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from unmask.arrays import Floats
from unmask.errors import UnmaskError
from unmask.perturbation.matrices import as_matrix, spread, varies
from unmask.perturbation.optimiser import choose_rotation
from unmask.perturbation.protocol import ROTATIONS, Rotation

type Seed = int | np.random.Generator | None
type Noise = Literal["uniform", "gaussian"]
type Scaling = Literal["z-score", "range"] | None
NOISES: tuple[Noise, ...] = ("uniform", "gaussian")
# The width of the central 95% interval at a standard deviation of 1.
INTERVAL_WIDTH = {"uniform": 0.95 * 12**0.5, "gaussian": 2 * float(ndtri(0.975))}
# Tables that differ by less, in standard deviations, count as the same one: otherwise another
# processor's rounding would change all the noise of a seeded release.
RESOLUTION = 1e-6


class _Mechanism(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    random_state: Seed

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        rng = np.random.default_rng(self.random_state)
        values = self._checked(X, reset=True)
        self._fit(values, rng)
        self.resolution_ = RESOLUTION * spread(values)
        self.noise_key_ = rng.bytes(32)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "noise_key_")
        return self._transform(self._checked(X, reset=False))

    def _fit(self, values: Floats, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def _transform(self, values: Floats) -> Floats:
        raise NotImplementedError

    def _checked(self, X: ArrayLike, reset: bool) -> Floats:
        return as_matrix(validate_data(self, X, reset=reset, dtype=float, ensure_all_finite=False))

    def _noise_source(self, values: Floats, *settings: object) -> np.random.Generator:
        """The same table gets the same noise, so that asking twice gives nothing to average.

        Any other table or `settings` get independent noise, so that subtracting two releases
        cancels none, even if they share a seed.
        """
        rounded = np.rint(values / self.resolution_) + 0  # Adding 0 turns -0 into 0.
        message = " ".join(map(str, settings)).encode() + rounded.tobytes()
        digest = hashlib.blake2b(message, key=self.noise_key_).digest()
        return np.random.default_rng(int.from_bytes(digest))


class AdditiveNoise(OneToOneFeatureMixin, _Mechanism):  # type: ignore[misc]
    """X + D. The noise's 95% interval is `level` times as wide as the column's range."""

    def __init__(
        self, level: float = 1.0, noise: Noise = "gaussian", random_state: Seed = None
    ) -> None:
        self.level = level
        self.noise = noise
        self.random_state = random_state

    def _fit(self, values: Floats, rng: np.random.Generator) -> None:
        _check_amount("level", self.level)
        _check_choice("noise", self.noise, NOISES)
        self.sigma_ = self.level * np.ptp(values, axis=0) / INTERVAL_WIDTH[self.noise]

    def _transform(self, values: Floats) -> Floats:
        rng = self._noise_source(values, float(self.level), self.noise)
        if self.noise == "uniform":
            return np.asarray(values + self.sigma_ * rng.uniform(-(3**0.5), 3**0.5, values.shape))
        return np.asarray(values + self.sigma_ * rng.standard_normal(values.shape))


class GeometricPerturbation(ClassNamePrefixFeaturesOutMixin, _Mechanism):  # type: ignore[misc]
    """G(x) = Rx + T + D on scaled columns, with T ~ N(0, translation^2) and D ~ N(0, sigma^2).

    `rotation` names a way to choose R, or is R itself. `scaling=None` keeps the columns' units.
    """

    def __init__(
        self,
        sigma: float = 0.1,
        rotation: Rotation | Floats = "optimised",
        translation: float = 1.0,
        scaling: Scaling = "z-score",
        random_state: Seed = None,
    ) -> None:
        self.sigma = sigma
        self.rotation = rotation
        self.translation = translation
        self.scaling = scaling
        self.random_state = random_state

    def scaled(self, values: Floats) -> Floats:
        """The records as they are just before the rotation."""
        return np.asarray((values - self.offset_) / self.scale_)

    def _fit(self, values: Floats, rng: np.random.Generator) -> None:
        _check_amount("sigma", self.sigma)
        _check_amount("translation", self.translation)
        _check_choice("scaling", self.scaling, ("z-score", "range", None))
        columns = self._n_features_out = values.shape[1]
        self.offset_, self.scale_ = np.zeros(columns), np.ones(columns)
        if self.scaling == "z-score":
            self.offset_, self.scale_ = values.mean(axis=0), spread(values)
        elif self.scaling == "range":
            self.offset_ = values.min(axis=0)
            self.scale_ = np.where(varies(values), np.ptp(values, axis=0), 1.0)
        if isinstance(self.rotation, str):
            _check_choice("rotation", self.rotation, ROTATIONS)
            self.rotation_ = choose_rotation(self.rotation, self.scaled(values), rng)
        else:
            self.rotation_ = _orthogonal(self.rotation, columns)
        self.translation_ = self.translation * rng.standard_normal(columns)

    def _transform(self, values: Floats) -> Floats:
        rng = self._noise_source(values, float(self.sigma), self.scaling)
        # A rotation keeps the noise's distribution. Added first, the noise turns with the records,
        # so it cannot be cancelled between two releases that differ only in R.
        noisy = self.scaled(values) + self.sigma * rng.standard_normal(values.shape)
        return np.asarray(noisy @ self.rotation_.T + self.translation_)


class RandomProjection(ClassNamePrefixFeaturesOutMixin, _Mechanism):  # type: ignore[misc]
    """F(x) = Px / sqrt(k), with k x d standard normal P. By default k is half of d, rounded up."""

    def __init__(self, n_components: int | None = None, random_state: Seed = None) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def _fit(self, values: Floats, rng: np.random.Generator) -> None:
        columns = values.shape[1]
        k = (columns + 1) // 2 if self.n_components is None else self.n_components
        if not isinstance(k, Integral) or not 1 <= int(k) <= columns:
            raise UnmaskError(
                f"Cannot project {columns} feature(s) to k = {k!r}. "
                f"Set n_components to a whole number from 1 to {columns}."
            )
        self._n_features_out = int(k)
        self.projection_ = rng.standard_normal((int(k), columns)) / np.sqrt(int(k))

    def _transform(self, values: Floats) -> Floats:
        return np.asarray(values @ self.projection_.T)


def _check_amount(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise UnmaskError(f"{name} is {value!r}. Give a finite number, 0 or more.")


def _check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise UnmaskError(f"{name} is {value!r}. Choose from {', '.join(map(repr, choices))}.")


def _orthogonal(rotation: ArrayLike, size: int) -> Floats:
    matrix = as_matrix(rotation, "The rotation")
    # Loose enough for a matrix that was printed with two decimals, as Xiong's is.
    if matrix.shape != (size, size) or not np.allclose(matrix @ matrix.T, np.eye(size), atol=0.02):
        raise UnmaskError(f"The rotation must be an orthogonal {size} x {size} matrix. Correct it.")
    return matrix
