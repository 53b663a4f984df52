"""An inverted index from cells to traces, and searches that never hold queries x candidates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine
from unmask.location.linkage.outcomes import Outcomes, Shortlist
from unmask.location.traces import Traces
from unmask.scoring.ranking import TIE_TOLERANCE

type Rows = tuple[Ints, NDArray[np.uint32], NDArray[np.floating]]
type Index = tuple[Rows, Ints, NDArray[np.float32]]
type Scores = NDArray[np.floating]

CROWDED = 0.15
STRETCH = 64
PEAKS = 128


def count_cells(
    queries: Traces,
    asked: Ints,
    candidates: Traces,
    held: Ints,
    weight: Floats | None = None,
    mass: Floats | None = None,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Visits as (queries, cells) and (cells, candidates), given the cell of each point.

    Only the cells that a query asks for are kept. `weight` and `mass` weigh the two sides' points.
    """
    column, distinct = pd.factorize(asked)
    row = pd.Index(distinct).get_indexer(pd.Index(held, copy=False))
    kept = np.flatnonzero(row >= 0)
    weights = np.ones(len(kept)) if mass is None else mass[kept]
    return (
        sparse.csr_array(
            (np.ones(len(column)) if weight is None else weight, (queries.trace, column)),
            (len(queries), len(distinct)),
        ),
        sparse.csr_array(
            (weights, (row[kept], candidates.trace[kept])), (len(distinct), len(candidates))
        ),
    )


def over_mean(index: sparse.csr_array) -> sparse.csr_array:
    """Each candidate's mass in a cell over the mean of all candidates, in place."""
    index.data *= np.repeat(index.shape[1] / index.sum(axis=1).clip(1e-9), np.diff(index.indptr))
    return index


@dataclass(frozen=True, eq=False)
class Product:
    """The scores `queries @ index`, plus `prior` for each unit of a query's weight."""

    queries: sparse.csr_array
    index: sparse.csr_array
    prior: Floats
    """(candidates,)"""

    @staticmethod
    def of(parts: Iterable[tuple[sparse.csr_array, sparse.csr_array]], prior: Floats) -> Product:
        """The sum of several products."""
        queries, indexes = zip(*parts, strict=True)
        return Product(sparse.hstack(queries, "csr"), sparse.vstack(indexes, "csr"), prior)

    def shortlist(self, length: int) -> Shortlist:
        """The best candidates of each query; of those that tie, the first."""
        shape = self.queries.shape[0], min(length, len(self.prior))
        found = Shortlist(np.full(shape, -1), np.full(shape, -np.inf))
        # Single precision doubles the speed, and a list is scored again anyway.
        work = np.empty(len(self.prior), np.float32), np.empty(PEAKS, np.float32)
        _shortlist(*self._arrays(), *work, found.candidates, found.scores)
        return found

    def outcomes(self, truth: sparse.csr_array) -> Outcomes:
        """Where the right candidates rank among all."""
        counts = np.zeros((3, truth.shape[0]), np.int64)
        right = truth.indptr.astype(np.int64), truth.indices.astype(np.int64)
        _rank(*self._arrays(), np.empty(len(self.prior)), *right, counts)
        return Outcomes(*counts)

    def _arrays(self) -> tuple[Rows, Index, Floats]:
        """Cells that many candidates hold become dense rows, which are added as vectors."""
        held = np.diff(self.index.indptr)
        crowded = held > len(self.prior) * CROWDED
        dense = self.index[np.flatnonzero(crowded)].astype(np.float32).toarray()
        row = np.where(crowded, np.cumsum(crowded) - 1, -1)
        prior = self.prior if self.prior.any() else self.prior[:0]
        return _rows(self.queries), (_rows(self.index, np.float32), row, dense), prior


def _rows(matrix: sparse.csr_array, kind: type = float) -> Rows:
    # One signature means one compilation, and unsigned indices need no check for wrapping.
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
    return starts, columns, matrix.data.astype(kind, copy=False)


@subroutine
def _score(queries: Rows, index: Index, prior: Floats, query: int, scores: Scores) -> None:
    starts, cells, weights = queries
    (firsts, holders, values), rows, dense = index
    total, crowded = 0.0, 0
    for entry in range(starts[query], starts[query + 1]):
        total += weights[entry]
        crowded += rows[cells[entry]] >= 0
    for candidate in range(len(scores)):
        scores[candidate] = total * prior[candidate] if len(prior) else 0
    # Dense rows wait until they are four, and the scores are then read and written once.
    a = b = c = waiting = 0
    of_a = of_b = of_c = zero = scores.dtype.type(0)
    for entry in range(starts[query], starts[query + 1]):
        cell, weight = np.int64(cells[entry]), scores.dtype.type(weights[entry])
        row = rows[cell]
        if row >= 0:
            waiting += 1
            if waiting % 4 and waiting < crowded:
                a, b, c, of_a, of_b, of_c = row, a, b, weight, of_a, of_b
                continue
            for at in range(len(scores)):
                some = weight * dense[row, at] + of_a * dense[a, at]
                scores[at] += some + of_b * dense[b, at] + of_c * dense[c, at]
            a = b = c = 0
            of_a = of_b = of_c = zero
        else:
            for held in range(np.uint64(firsts[cell]), np.uint64(firsts[cell + 1])):
                scores[holders[held]] += weight * values[held]


@subroutine
def _floor(scores: Scores, peaks: Scores, length: int) -> float:
    """A score below the best `length`: that many interleaved parts have a higher peak."""
    floor = -1e300
    if len(scores) >= PEAKS:
        for at in range(len(peaks)):
            peaks[at] = scores[at]
        for part in range(1, min(len(scores) // PEAKS, PEAKS)):
            for at in range(len(peaks)):
                peaks[at] = max(peaks[at], scores[np.uint64(part * PEAKS + at)])
        for peak in peaks:
            if peak > floor:
                reached = 0
                for at in range(len(peaks)):
                    reached += peaks[at] >= peak
                floor = peak if reached >= length else floor
    return floor - 1e-3 * (1 + abs(floor))


@kernel
def _shortlist(
    queries: Rows,
    index: Index,
    prior: Floats,
    scores: Scores,
    peaks: Scores,
    found: Ints,
    best: Floats,
) -> None:
    last = found.shape[1] - 1
    for query in range(len(found)):
        _score(queries, index, prior, query, scores)
        lowest, count = _floor(scores, peaks, last + 1), 0
        for first in range(0, len(scores), STRETCH):
            stretch, higher = scores[first : first + STRETCH], 0
            for at in range(len(stretch)):
                higher += stretch[at] > lowest
            # Most stretches hold nothing for the list, which one vector comparison shows.
            for at in range(len(stretch) if higher else 0):
                score = stretch[at]
                if score > lowest:
                    slot, count = min(count, last), count + 1
                    while slot > 0 and best[query, slot - 1] + TIE_TOLERANCE < score:
                        best[query, slot] = best[query, slot - 1]
                        found[query, slot] = found[query, slot - 1]
                        slot -= 1
                    best[query, slot], found[query, slot] = score, first + at
                    if count > last:
                        lowest = best[query, last] + TIE_TOLERANCE


@kernel
def _rank(
    queries: Rows,
    index: Index,
    prior: Floats,
    scores: Floats,
    starts: Ints,
    right: Ints,
    counts: Ints,
) -> None:
    for query in range(len(starts) - 1):
        _score(queries, index, prior, query, scores)
        own = -1e300
        for entry in range(starts[query], starts[query + 1]):
            own = max(own, scores[right[entry]])
        higher = not_lower = 0
        for candidate in range(len(scores)):
            higher += scores[candidate] > own + TIE_TOLERANCE
            not_lower += scores[candidate] >= own - TIE_TOLERANCE
        counts[0, query], counts[1, query] = higher, not_lower - higher
        for entry in range(starts[query], starts[query + 1]):
            counts[2, query] += scores[right[entry]] >= own - TIE_TOLERANCE
