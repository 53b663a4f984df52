"""Sample ways to split the release into users, and match each split with the known users."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel, subroutine
from unmask.location.assignment import sinkhorn_offsets
from unmask.location.pooling.predictors import City, Predictor

BURN_IN = 3
SAMPLES = 20
# How closely a trace follows its cluster's profile: the concentration of a Dirichlet around it.
CONCENTRATION = 50.0
# A sampled cluster mixes up users, so it is smoothed as if it held this many times fewer visits.
IMPURITY = 3
# Smaller chances change no ranking, and their products would be slow subnormal numbers.
SMALLEST_CHANCE = 1e-12
PLACES_BETWEEN_RESCALINGS = 8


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

    posterior = np.zeros((weights.shape[0], users), np.float32)
    for _ in range(SAMPLES):
        chances = sampler.sweep(rng)
        scores = known @ to_known.log_lift(sampler.members() @ weights, reported).T
        scores += sinkhorn_offsets(scores.copy())[:, None]
        matches = np.exp(scores - scores.max(axis=0)).clip(SMALLEST_CHANCE)
        posterior += chances @ (matches / matches.sum(axis=0)).T.astype(np.float32)
    # Users with the same known visits must tie, and single precision would round them apart.
    _, first, kind = np.unique(known.toarray(), return_index=True, return_inverse=True, axis=0)
    return posterior[:, first[kind]].astype(np.float64) / SAMPLES


class Sampler:
    """Gibbs sampling of each released trace's cluster, with the profiles integrated out."""

    def __init__(self, city: City, predictor: Predictor, clusters: int) -> None:
        weights = city.released.weights
        traces = weights.shape[0]
        shares = city.released.to_reports(city.population)
        self.counts = city.released.counts
        self.lent = (weights @ predictor.transfer) * shares
        self.profiles = np.repeat(predictor.anywhere * shares[:, None], clusters, axis=1)
        # A cluster past the mean size attracts less; no user's own number of traces is used.
        self.room = np.maximum(np.arange(1, traces + 2) * clusters / traces, 1) ** -2
        self.cluster = np.full(traces, -1)
        self.sizes = np.zeros(clusters, np.int64)

    def sweep(self, rng: np.random.Generator) -> NDArray[np.float32]:
        """Redraw every trace's cluster, and return the (traces, clusters) chances it had."""
        traces = len(self.cluster)
        chances = np.empty((traces, len(self.sizes)), np.float32)
        _sweep(
            self.counts.indptr.astype(np.int64),
            self.counts.indices.astype(np.int64),
            self.counts.data,
            self.lent,
            self.room,
            rng.permutation(traces),
            rng.random(traces),
            self.cluster,
            self.sizes,
            self.profiles,
            self.profiles.sum(axis=0),
            np.empty((3, len(self.sizes))),
            chances,
        )
        return chances

    def members(self) -> sparse.csr_array:
        """(clusters, traces) indicator."""
        traces = len(self.cluster)
        where = self.cluster, np.arange(traces)
        return sparse.csr_array((np.ones(traces), where), shape=(len(self.sizes), traces))


@kernel
def _sweep(
    starts: Ints,
    places: Ints,
    counts: Floats,
    lent: Floats,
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
    clusters = len(sizes)
    odds, prior, scale = scratch[0], scratch[1], scratch[2]
    for c in range(clusters):
        prior[c], scale[c] = room[sizes[c]], CONCENTRATION / totals[c]
    for trace in order:
        old = cluster[trace]
        if old >= 0:
            _move(lent[trace], old, -1.0, sizes, profiles, totals)
            prior[old], scale[old] = room[sizes[old]], CONCENTRATION / totals[old]
        for c in range(clusters):
            odds[c] = prior[c]
        for entry in range(starts[trace], starts[trace + 1]):
            profile = profiles[places[entry]]
            for earlier in range(int(counts[entry])):
                for c in range(clusters):
                    odds[c] *= scale[c] * profile[c] + earlier
            if entry % PLACES_BETWEEN_RESCALINGS == 0:
                _normalise(odds)
        _normalise(odds)
        for c in range(clusters):
            chances[trace, c] = max(odds[c], SMALLEST_CHANCE)
        new, left = 0, draws[trace] - odds[0]
        while left > 0 and new < clusters - 1:
            new += 1
            left -= odds[new]
        cluster[trace] = new
        _move(lent[trace], new, 1.0, sizes, profiles, totals)
        prior[new], scale[new] = room[sizes[new]], CONCENTRATION / totals[new]


@subroutine
def _move(lent: Floats, c: int, sign: float, sizes: Ints, profiles: Floats, totals: Floats) -> None:
    total = 0.0
    for place in range(len(lent)):
        profiles[place, c] += sign * lent[place]
        total += lent[place]
    totals[c] += sign * total
    sizes[c] += int(sign)


@subroutine
def _normalise(odds: Floats) -> None:
    total = 0.0
    for c in range(len(odds)):
        total += odds[c]
    scale = 1 / total
    for c in range(len(odds)):
        odds[c] *= scale
