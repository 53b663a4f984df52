"""Undo a rotation, scaling or projection: bring people and released rows into the same space."""

from collections.abc import Sequence

import numpy as np

from unmask.arrays import Floats
from unmask.perturbation.attacks.knowledge import Covariance, Records
from unmask.perturbation.linkage.columns import Column
from unmask.perturbation.linkage.learning import Pairs
from unmask.perturbation.matrices import centred, covariance_of, principal_axes, z_scores
lazy from unmask.perturbation.attacks.registry import ATTACKS

type Space = tuple[Floats, Floats]
"""People, and released rows."""

WITHOUT_PAIRS = ("ica", "marginals", "pca")
WITH_PAIRS = ("distance", "procrustes")
# Of the effort that the perturbation study gives to `marginals`.
SEARCH_EFFORT = 0.1
MAX_INDICATORS = 50
# Known pairs that a regression needs for each feature.
PAIRS_EACH = 3


def matrix(columns: Sequence[Column]) -> Floats:
    return np.column_stack([column.numbers() for column in columns])


def scaled_like(originals: Floats, released: Floats) -> Space:
    """A rotation keeps the total variance, which shows how the columns were scaled before it."""
    plain = centred(originals)
    options = z_scores(originals), plain / np.ptp(originals, axis=0), plain
    total = released.var(axis=0).sum()
    # Noise can only add variance, so an excess speaks less against a scaling than a lack.
    ratios = np.log(total / np.array([each.var(axis=0).sum() for each in options]))
    people = options[int(np.where(ratios > 0, ratios, -3 * ratios).argmin())]
    return people, released


def undo(attack: str, space: Space, pairs: Pairs | None, rng: np.random.Generator) -> Space:
    """By one of the attacks on a rotation. Both sides have the same number of columns."""
    people, rows = space
    knowledge = Records(people[pairs.people], rows[pairs.rows]) if pairs else Covariance.of(people)
    options = {"effort": SEARCH_EFFORT} if ATTACKS[attack].searches else {}
    return people, ATTACKS[attack](rows, knowledge, rng, **options)


def features(columns: Sequence[Column], room: int) -> Floats:
    """Numbers, and words by their number and, if there is `room` for as many, as indicators."""
    nominal = _nominal(columns) if width(columns) <= room else []
    indicators = [c.codes[:, None] == np.arange(1, len(c.counts)) for c in nominal]
    return np.column_stack([matrix(columns), *indicators])


def width(columns: Sequence[Column]) -> int:
    """Of `features`, with all indicators."""
    return len(columns) + sum(len(column.labels) for column in _nominal(columns))


def _nominal(columns: Sequence[Column]) -> list[Column]:
    return [c for c in columns if not c.numeric and 2 < len(c.labels) <= MAX_INDICATORS]


def regress(people: Floats, rows: Floats, pairs: Pairs) -> Space | None:
    """Canonical correlation: the directions of each side that the other side predicts.

    This serves any linear map, also where columns were dropped or the attacker knows only some.
    """
    sides = z_scores(people), z_scores(rows)
    known = sides[0][pairs.people], sides[1][pairs.rows]
    whiteners = [_whitener(each) for each in known]
    first, second = (centred(each) @ w for each, w in zip(known, whiteners, strict=True))
    left, correlations, right = np.linalg.svd(first.T @ second / len(first), full_matrices=False)
    # Unrelated columns reach about this correlation in so few pairs.
    chance = (np.sqrt(first.shape[1]) + np.sqrt(second.shape[1])) / np.sqrt(len(first))
    if not (real := correlations > min(chance, 0.9)).any():
        return None
    return (
        (sides[0] - known[0].mean(axis=0)) @ (whiteners[0] @ left[:, real]),
        (sides[1] - known[1].mean(axis=0)) @ (whiteners[1] @ right[real].T),
    )


def _whitener(values: Floats) -> Floats:
    variances, axes = principal_axes(covariance_of(values))
    spanned = variances > 1e-10 * max(variances[0], 1e-10)
    return np.asarray(axes[:, spanned] / np.sqrt(variances[spanned]))
