"""Checks and small pieces of linear algebra that mechanisms and attacks share."""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from unmask.arrays import Bools, Floats
from unmask.errors import UnmaskError


def as_matrix(values: ArrayLike, what: str = "The table") -> Floats:
    """Finite numbers, (records, columns)."""
    try:
        matrix = np.asarray(values, dtype=np.float64)
    except TypeError, ValueError:
        raise UnmaskError(f"{what} must hold numbers only. Code it with code_table.") from None
    if matrix.ndim != 2 or matrix.size == 0:
        raise UnmaskError(f"{what} has shape {matrix.shape}. Give rows of one or more columns.")
    if not np.isfinite(matrix).all():
        raise UnmaskError(f"{what} holds NaN or infinite values. Fill them or drop their rows.")
    return matrix


def varies(values: Floats) -> Bools:
    """Which columns differ by more than rounding."""
    return np.asarray((np.abs(values - values[0]) > 1e-13 * np.abs(values[0])).any(axis=0))


def spread(values: Floats) -> Floats:
    """Standard deviations, with 1 for a constant column so that one can divide by them."""
    return np.where(varies(values), values.std(axis=0), 1.0)


def centred(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=0))


def z_scores(values: Floats) -> Floats:
    """A constant column becomes 0."""
    deviations = centred(values)
    squares = np.einsum("r...,r...->...", deviations, deviations)
    return np.asarray(deviations / np.where(varies(values), np.sqrt(squares / len(values)), np.inf))


def single(values: Floats) -> Floats:
    """A contiguous copy in single precision, which sorts and multiplies twice as fast."""
    return cast(Floats, values.astype(np.float32, order="C"))


def covariance_of(values: Floats) -> Floats:
    deviations = centred(values)
    return deviations.T @ deviations / len(values)


def principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    """Variances from the largest down, and their axes as columns."""
    variances, axes = np.linalg.eigh(covariance)
    return np.maximum(variances[::-1], 0), axes[:, ::-1]


def nearest_orthogonal(matrices: Floats) -> Floats:
    """The orthogonal factor of each polar decomposition."""
    left, _, right = np.linalg.svd(matrices)
    return np.asarray(left @ right)


def random_rotations(count: int, size: int, rng: np.random.Generator) -> Floats:
    """(count, size, size), uniform on the orthogonal group, reflections included."""
    return nearest_orthogonal(rng.standard_normal((count, size, size)))


def turned(rotations: Floats, skew: Floats) -> Floats:
    """Each rotation after a small step along a skew-symmetric matrix."""
    moved = rotations + rotations @ skew
    # Two Newton-Schulz steps lead back to the group at a fraction of the cost of an SVD.
    for _ in range(2):
        moved = 1.5 * moved - 0.5 * (moved @ moved.mT) @ moved
    return moved
