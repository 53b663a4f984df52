"""From an attack's scores and the key to hits, accuracies and chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import betaincinv

from unmask.arrays import Floats, Ints
from unmask.scoring.metrics import QUANTILES, Estimate
from unmask.scoring.ranking import TIE_TOLERANCE


@dataclass(frozen=True, eq=False)
class Shortlist:
    """An attack's best candidates for each query."""

    candidates: Ints
    scores: Floats
    """Of the same shape (queries, places on the list); higher is more likely."""

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        """The query and the candidate of each entry."""
        queries, length = self.candidates.shape
        return np.repeat(np.arange(queries), length), self.candidates.ravel()

    @property
    def best(self) -> Ints:
        return self.candidates[np.arange(len(self.scores)), self.scores.argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """For each query, where its best right candidate ranks. A query may have several, or none."""

    above: Ints
    tied: Ints
    right: Ints
    """How many of the tied candidates are right."""

    @classmethod
    def of(cls, shortlist: Shortlist, truth: sparse.csr_array) -> Self:
        """`truth` is (queries, candidates). A right candidate that is not listed is a miss."""
        right = truth[shortlist.pairs].reshape(shortlist.scores.shape)
        own = np.where(right, shortlist.scores, -np.inf).max(axis=1, keepdims=True)
        above = shortlist.scores > own + TIE_TOLERANCE
        tied = ~above & (shortlist.scores >= own - TIE_TOLERANCE)
        return cls(above.sum(axis=1), tied.sum(axis=1), (tied & right).sum(axis=1))

    @classmethod
    def by_chance(cls, truth: sparse.csr_array) -> Self:
        queries, candidates = truth.shape
        return cls(np.zeros(queries, np.int64), np.full(queries, candidates), np.diff(truth.indptr))

    def hits(self, k: int) -> Floats:
        """The chance that a right candidate is among the first k, with ties in random order."""
        missed = np.ones(len(self.above))
        for guess in range(k):
            share = (self.right / np.maximum(self.tied - guess, 1)).clip(max=1)
            missed *= np.where(self.above + guess < k, 1 - share, 1)
        return 1 - missed


def keep_ties(scores: Floats) -> Floats:
    """Make equal the scores in a row that differ only by the rounding of single precision."""
    order = scores.argsort(axis=1)
    ranked = np.take_along_axis(scores, order, axis=1)
    new = np.diff(ranked, axis=1, prepend=-np.inf) > 1e-4 + 1e-6 * np.abs(ranked)
    tied = np.empty_like(scores)
    np.put_along_axis(tied, order, np.maximum.accumulate(np.where(new, ranked, -np.inf), 1), 1)
    return tied


def estimate_share(hits: Floats, person: Ints) -> Estimate:
    """The mean, with a 95% Clopper-Pearson interval, which is not empty when nobody is found.

    One person's traces are not independent, so their number is divided by the design effect.
    """
    share, size = float(hits.mean()), float(len(hits))
    variance = (np.bincount(person, hits - share) ** 2).sum() / size**2
    people = len(np.unique(person))
    size = np.clip(share * (1 - share) / variance, people, size) if variance > 1e-18 else people
    found, missed = share * size, (1 - share) * size
    low = betaincinv(found, missed + 1, QUANTILES[0]) if found > 0 else 0
    high = betaincinv(found + 1, missed, QUANTILES[1]) if missed > 0 else 1
    return Estimate(share, float(low), float(high))
