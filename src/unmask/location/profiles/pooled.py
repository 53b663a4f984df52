"""`pooled`: an attacker who learns from the whole release, and never from its labels.

`docs/pooled.md` gives the model, and says on what data its constants were chosen.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.assignment import assign, canonical_order
from unmask.location.evidence import Evidence
from unmask.location.pooling.clusters import cluster_posterior
from unmask.location.pooling.neighbours import expected_neighbour
from unmask.location.pooling.places import coarsened
from unmask.location.pooling.predictors import City, Predictor, Reports
from unmask.location.pooling.sharpening import deconvolve
from unmask.location.row_sums import add_row_sums
from unmask.location.settings import Models
from unmask.scoring.attack import Attack

# The weight of "the user's profile explains the trace", beside that of the converse.
CONVERSE_WEIGHT = 0.12
CONVERSE_WEIGHT_UNDER_NOISE = 0.3
# Clustering costs traces x users, so a larger release is attacked without it.
MAX_CLUSTERED_PAIRS = 1 << 21
# The known visits of a user at which the clusters' say has halved.
CLUSTER_HALF_WEIGHT = 10
# The scores of so many traces stay in the cache while they are put together.
TRACES_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class PooledAttack(Attack):
    row: Ints
    """(traces,) the row below that stands for a trace. Identical traces have the same."""
    pools: sparse.csr_array
    """(rows, places) a trace with all its expected neighbours."""
    pairs: sparse.csr_array
    """(rows, places) a trace with one expected neighbour, times the weight of the converse."""
    known: sparse.csr_array
    """(users, places)"""
    to_known: Predictor
    converse: Floats
    """(places, users) the log lift of a released report, given a user's known ones."""
    clustered: Floats | None
    """(rows, users) scores from the sampled clusters."""

    @property
    def by_trace(self) -> bool:
        return True

    def scores(self, traces: Ints, users: slice) -> Floats:
        known = self.known[users]
        reported = np.unique(known.indices)
        known = known[:, reported]
        scores = np.empty((len(traces), known.shape[0]))
        for first in range(0, len(traces), TRACES_AT_ONCE):
            part = slice(first, first + TRACES_AT_ONCE)
            rows, block = self.row[traces[part]], scores[part]
            block[:] = self.to_known.log_lift(self.pools[rows], reported) @ known.T
            add_row_sums(self.pairs[rows], self.converse[:, users], block)
            if self.clustered is not None:
                block += self.clustered[rows, users]
                block /= 2
        return scores


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> Attack:
    # Everything is computed in an order that the order of the release cannot change.
    order = canonical_order(evidence.release)
    release = evidence.release[order]
    city = City(coarsened(replace(evidence, release=release)))
    released, known = city.released.weights, city.known.weights
    traces, users = len(release), evidence.users

    visits = released.sum() / traces
    neighbour = expected_neighbour(released, city.predictor(city.released, city.released, visits))
    traces_each = max(traces / users, 1)
    pools, source, converse = (
        released + (traces_each - 1) * neighbour,
        city.released,
        CONVERSE_WEIGHT,
    )
    if source.emission is not None:
        pools = deconvolve(pools, source.emission, city.population)
        source, converse = Reports.of(pools, None), CONVERSE_WEIGHT_UNDER_NOISE
    pairs = released + neighbour
    pairs.data *= converse
    del neighbour  # As large as the pools, and the assignment step needs the room.
    clustered = None
    if traces * users <= MAX_CLUSTERED_PAIRS:
        say = 1 / (1 + known.sum(axis=1) / CLUSTER_HALF_WEIGHT)
        clustered = say * np.log(cluster_posterior(city, rng))
    to_released = city.predictor(city.known, city.released, known.sum() / users)
    attack = PooledAttack(
        row=_first_copies(release)[np.argsort(order)],
        pools=pools,
        pairs=pairs,
        known=known,
        to_known=city.predictor(source, city.known, traces_each * visits),
        converse=np.ascontiguousarray(to_released.log_lift(known).T),
        clustered=clustered,
    )
    return assign(attack, evidence.release, np.ones(users))


def _first_copies(release: Ints) -> Ints:
    """For each row of a sorted release, the first row that is equal to it."""
    differs = np.r_[True, (release[1:] != release[:-1]).any(axis=1)]
    return np.maximum.accumulate(np.where(differs, np.arange(len(release)), 0))
