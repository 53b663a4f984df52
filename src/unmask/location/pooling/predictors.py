"""From some reports of a user to the chance of the next, smoothed as the release suggests."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from unmask.arrays import Floats, Ints
from unmask.location.evidence import Evidence
from unmask.location.pooling.places import among, regions_that_matter
from unmask.location.row_sums import add_row_sums
from unmask.location.smoothing import (
    count_visits,
    population_shares,
    report_posterior,
    sparse_if_faster,
)

# Visits come in bursts, so n reports of one region count as n ** DISCOUNT.
DISCOUNT = 0.8
REACHES = (0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0)
HELD_OUT_TRACES = 2048
EM_STEPS = 30


class Smoothing(NamedTuple):
    reach: float
    """Distance in cells over which a neighbour's weight falls by a factor e."""
    nearby: float
    """Pseudo-visits spread around the visited regions."""
    anywhere: float
    """Pseudo-visits spread like everyone's visits."""


@dataclass(frozen=True, eq=False)
class Reports:
    """The training traces or the release, over the places: the regions that matter."""

    counts: sparse.csr_array
    """(rows, places), not discounted."""
    emission: Floats | None
    posterior: Floats | None
    """(report, place) chance of the true place, if there is an emission matrix."""

    @classmethod
    def of(cls, counts: sparse.csr_array, emission: Floats | None) -> Reports:
        if emission is None:
            return cls(counts, None, None)
        return cls(counts, emission, report_posterior(counts.sum(axis=0), emission))

    @cached_property
    def weights(self) -> sparse.csr_array:
        """(rows, places) discounted counts."""
        return self.counts.power(DISCOUNT)

    def from_reports(self, matrix: Floats) -> Floats:
        """Turn rows that stand for true places into rows that stand for reports."""
        return matrix if self.posterior is None else self._sparse[0] @ matrix

    def to_reports(self, matrix: Floats) -> Floats:
        """Turn columns that stand for true places into columns that stand for reports."""
        return matrix if self.emission is None else matrix @ self._sparse[1]

    @cached_property
    def _sparse(self) -> list[Floats | sparse.csr_array]:
        return [sparse_if_faster(m) for m in (self.posterior, self.emission) if m is not None]


@dataclass(frozen=True, eq=False)
class Predictor:
    """How much likelier a report is from a user with some visits than from just anyone."""

    transfer: Floats
    """(seen, next) weight that a report lends to the next, over the latter's overall share."""
    spread: float
    """Total weight that one report lends."""
    anywhere: float

    def log_lift(self, seen: sparse.csr_array, reports: Ints | slice = slice(None)) -> Floats:
        """(rows, reports) for each row of `seen` (rows, places)."""
        transfer = self.transfer[:, reports]
        lift = np.full((seen.shape[0], transfer.shape[1]), self.anywhere)
        add_row_sums(seen, transfer, lift)
        lift /= (self.spread * seen.sum(axis=1) + self.anywhere)[:, None]
        return np.asarray(np.log(lift, out=lift))


class City:
    """What the evidence says about everyone: where they go, and how far habits carry over."""

    def __init__(self, evidence: Evidence) -> None:
        regions = evidence.grid.regions
        known = count_visits(evidence.training, regions)
        released = count_visits(evidence.release, regions)
        places = regions_that_matter(evidence)
        self.known = Reports.of(known[:, places], among(evidence.training_emission, places))
        self.released = Reports.of(released[:, places], among(evidence.release_emission, places))

        visits = self.released.weights.sum(axis=0)
        visits = visits if self.released.posterior is None else visits @ self.released.posterior
        self.population = population_shares(sparse.csr_array(visits[None]))
        cells = np.column_stack(np.unravel_index(places, evidence.grid.shape))
        self._distances = cdist(cells, cells)

        sample = evidence.release[:: -(-len(evidence.release) // HELD_OUT_TRACES)]
        halves = [count_visits(half, regions)[:, places] for half in np.array_split(sample, 2, 1)]
        self.smoothing = self._estimate(*(half.power(DISCOUNT) for half in halves))
        self._nearby = self._kernel(self.smoothing.reach)

    def predictor(self, seen: Reports, predicted: Reports, visits: float) -> Predictor:
        """A predictor for rows that hold about `visits` discounted visits."""
        nearby = self.smoothing.nearby / max(visits, 1)
        mixing = nearby * self._nearby
        mixing[np.diag_indices_from(mixing)] += 1
        transfer = self._lift(mixing, seen, predicted)
        return Predictor(transfer, 1 + nearby, self.smoothing.anywhere)

    def _kernel(self, reach: float) -> Floats:
        weights: Floats = self._distances * (-1 / reach)
        np.exp(weights, out=weights)
        weights *= self.population
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def _lift(self, mixing: Floats, seen: Reports, predicted: Reports) -> Floats:
        shares = predicted.to_reports(self.population).clip(np.finfo(float).tiny)
        return np.asarray(seen.from_reports(predicted.to_reports(mixing)) / shares)

    def _estimate(self, first: sparse.csr_array, second: sparse.csr_array) -> Smoothing:
        """The smoothing under which each half of a trace best predicts the other."""
        seen, held_out = sparse.vstack([first, second]), sparse.vstack([second, first])
        visits = seen.sum(axis=1)
        held_out = held_out[visits > 0].tocoo()
        seen = sparse.diags_array(1 / visits[visits > 0]) @ seen[visits > 0]
        typical = max(visits.sum() / max(seen.shape[0], 1), 1)
        # Each held-out report, paired with each report of the other half.
        pairs = seen[held_out.row].tocoo()

        def lift(mixing: Floats) -> Floats:
            lifts = self._lift(mixing, self.released, self.released)
            terms = pairs.data * lifts[pairs.col, held_out.col[pairs.row]]
            return np.bincount(pairs.row, terms, held_out.nnz).astype(np.float64)

        own = lift(np.eye(len(self.population)))
        fits = []
        for reach in REACHES:
            parts = np.array([own, lift(self._kernel(reach)), np.ones(held_out.nnz)])
            shares = mixture_shares(parts, held_out.data)
            smoothing = Smoothing(reach, *(typical * shares[1:] / shares[0]).tolist())
            fits.append((round(float(held_out.data @ np.log(shares @ parts)), 6), smoothing))
        return max(fits)[1]


def mixture_shares(parts: Floats, weights: Floats) -> Floats:
    """Shares of the `parts` (parts, observations) that EM finds, with a pseudo-count for each."""
    shares = np.full(len(parts), 1 / len(parts))
    for _ in range(EM_STEPS):
        shares = shares * (parts @ (weights / (shares @ parts))) + 1
        shares /= shares.sum()
    return shares
