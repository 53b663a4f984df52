"""Sample ways to split the release into users, and match each split with the known users."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine
from unmask.location.assignment import sinkhorn_offsets
from unmask.location.pooling.predictors import City, Predictor
from unmask.location.traces import positions

BURN_IN = 3
SAMPLES = 20
# How closely a trace follows its cluster's profile: the concentration of a Dirichlet around it.
CONCENTRATION = 50.0
# A sampled cluster mixes up users, so it is smoothed as if it held this many times fewer visits.
IMPURITY = 3
# Smaller chances change no ranking, and their products would be slow subnormal numbers.
SMALLEST_CHANCE = 1e-12
VISITS_BETWEEN_RESCALINGS = 20
# Loops over the clusters run on to a multiple of this, since a remainder is not vectorised.
STRIDE = 32


def cluster_posterior(city: City, rng: np.random.Generator) -> Floats:
    """(traces, users) chance that a trace is a user's, averaged over Gibbs samples."""
    weights = city.released.weights
    reported = np.unique(city.known.weights.indices)
    known = city.known.weights[:, reported]
    users = known.shape[0]
    visits = weights.sum() / users / IMPURITY
    to_known = city.predictor(city.released, city.known, visits)
    sampler = Sampler(city, city.predictor(city.released, city.released, visits), users)
    for _ in range(BURN_IN):
        sampler.sweep(rng)

    # Users with the same known visits are matched as one kind, and so tie exactly.
    _, first, kind, alike = np.unique(known.toarray(), True, True, True, axis=0)
    known, posterior = known[first], np.zeros((weights.shape[0], len(first)), np.float32)
    for _ in range(SAMPLES):
        chances = sampler.sweep(rng)
        scores = known @ to_known.log_lift(sampler.members() @ weights, reported).T
        scores += (sinkhorn_offsets(scores.copy(), alike.astype(np.float64)) - np.log(alike))[
            :, None
        ]
        matches = np.exp(scores - scores.max(axis=0)).clip(SMALLEST_CHANCE)
        posterior += chances @ (matches / (alike @ matches)).T.astype(np.float32)
    return posterior[:, kind].astype(np.float64) / SAMPLES


class Sampler:
    """Gibbs sampling of each released trace's cluster, with the profiles integrated out."""

    def __init__(self, city: City, predictor: Predictor, clusters: int) -> None:
        weights = city.released.weights
        traces = weights.shape[0]
        shares = city.released.to_reports(city.population)
        counts = city.released.counts.astype(np.int64)
        # Where each trace's visits start; each visit's place, and the trace's earlier visits to it.
        self.visits = (
            np.append(0, counts.sum(axis=1).cumsum()),
            np.repeat(counts.indices.astype(np.int64), counts.data),
            positions(counts.data).astype(np.float64),
        )
        self.lent = (weights @ predictor.transfer) * shares
        self.masses = self.lent.sum(axis=1)
        self.width = clusters + -clusters % STRIDE
        # One more cache line to a row, or a cluster's column would fall into few sets of the cache.
        self.profiles = np.repeat(predictor.anywhere * shares[:, None], self.width + 8, axis=1)
        # A cluster past the mean size attracts less; no user's own number of traces is used.
        self.room = np.maximum(np.arange(1, traces + 2) * clusters / traces, 1) ** -2
        self.cluster = np.full(traces, -1)
        self.sizes = np.zeros(clusters, np.int64)

    def sweep(self, rng: np.random.Generator) -> NDArray[np.float32]:
        """Redraw every trace's cluster, and return the (traces, clusters) chances it had."""
        traces, width = len(self.cluster), self.width
        chances = np.empty((traces, width), np.float32)
        _sweep(
            *self.visits,
            self.lent,
            self.masses,
            self.room,
            rng.permutation(traces),
            rng.random(traces),
            self.cluster,
            self.sizes,
            self.profiles,
            self.profiles.sum(axis=0),
            np.zeros((3, width)),
            chances,
        )
        return chances[:, : len(self.sizes)]

    def members(self) -> sparse.csr_array:
        """(clusters, traces) indicator."""
        traces = len(self.cluster)
        rows = np.argsort(self.cluster), np.append(0, self.sizes.cumsum())
        return sparse.csr_array((np.ones(traces), *rows), shape=(len(self.sizes), traces))


@kernel
def _sweep(
    starts: Ints,
    places: Ints,
    earlier: Floats,
    lent: Floats,
    masses: Floats,
    room: Floats,
    order: Ints,
    draws: Floats,
    cluster: Ints,
    sizes: Ints,
    profiles: Floats,
    totals: Floats,
    scratch: Floats,
    chances: NDArray[np.float32],
) -> None:
    """`lent` (traces, places) is what a trace adds to `profiles` (places, clusters)."""
    clusters, width = len(sizes), chances.shape[1]
    odds, prior, scale = scratch[0], scratch[1], scratch[2]
    for c in range(clusters):
        prior[c], scale[c] = room[sizes[c]], CONCENTRATION / totals[c]
    for trace in order:
        old, first, last = cluster[trace], starts[trace], starts[trace + 1] - 1
        if old >= 0:
            sizes[old] -= 1
            totals[old] -= masses[trace]
            prior[old], scale[old] = room[sizes[old]], CONCENTRATION / totals[old]
        # Half of the traces stay, so for now each leaves only the places that are read.
        for v in range(first, last + 1):
            if old >= 0:
                profiles[places[v], old] -= lent[trace, places[v]] * (earlier[v] == 0)
        for c in range(width):
            odds[c] = prior[c]
        # Five visits to a pass; past the last, it is read again as a factor of 1.
        for v in range(first, last + 1, 5):
            if v > first and (v - first) % VISITS_BETWEEN_RESCALINGS == 0:
                _normalise(odds)
            p0, e0 = places[v], earlier[v]
            p1, w1, e1 = (places[v + 1], 1.0, earlier[v + 1]) if v < last else (p0, 0.0, 1.0)
            p2, w2, e2 = (places[v + 2], 1.0, earlier[v + 2]) if v + 1 < last else (p0, 0.0, 1.0)
            p3, w3, e3 = (places[v + 3], 1.0, earlier[v + 3]) if v + 2 < last else (p0, 0.0, 1.0)
            p4, w4, e4 = (places[v + 4], 1.0, earlier[v + 4]) if v + 3 < last else (p0, 0.0, 1.0)
            for c in range(width):
                odds[c] *= (
                    (scale[c] * profiles[p0, c] + e0)
                    * (w1 * scale[c] * profiles[p1, c] + e1)
                    * (w2 * scale[c] * profiles[p2, c] + e2)
                    * (w3 * scale[c] * profiles[p3, c] + e3)
                    * (w4 * scale[c] * profiles[p4, c] + e4)
                )
        for v in range(first, last + 1):
            if old >= 0:
                profiles[places[v], old] += lent[trace, places[v]] * (earlier[v] == 0)
        _normalise(odds)
        for c in range(width):
            chances[trace, c] = max(odds[c], SMALLEST_CHANCE)
        cluster[trace] = new = min(_draw(odds, draws[trace]), clusters - 1)
        sizes[new] += 1
        totals[new] += masses[trace]
        prior[new], scale[new] = room[sizes[new]], CONCENTRATION / totals[new]
        if new != old:
            for place in range(len(profiles)):
                profiles[place, new] += lent[trace, place]
                profiles[place, old] -= lent[trace, place] * (old >= 0)


@subroutine
def _draw(chances: Floats, left: float) -> int:
    """Where the running total passes `left`: skip whole strides, then walk."""
    for stride in range(len(chances) // STRIDE):
        total = 0.0
        for c in range(STRIDE):
            total += chances[stride * STRIDE + c]
        if total >= left:
            break
        left -= total
    passed = stride * STRIDE
    for c in range(STRIDE - 1):
        left -= chances[stride * STRIDE + c]
        passed += left > 0
    return passed


@subroutine
def _normalise(odds: Floats) -> None:
    total = 0.0
    for c in range(len(odds)):
        total += odds[c]
    scale = 1 / total
    for c in range(len(odds)):
        odds[c] *= scale
