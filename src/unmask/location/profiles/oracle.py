"""`oracle`: a reference that is told which released traces belong together, but not to whom."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.location.assignment import sinkhorn_offsets
from unmask.location.evidence import Evidence
from unmask.location.settings import Models
from unmask.location.smoothing import count_visits, smooth_visits
from unmask.scoring.attack import Attack

# The matching holds users x users numbers: 0.8 GB at this limit.
MAX_USERS = 10_000


@dataclass(frozen=True, eq=False)
class GroupAttack(Attack):
    """Every trace has the scores of its group."""

    groups: Ints
    """(traces,)"""
    known: sparse.csr_array
    """(users, regions) counts of the reports in the training traces."""
    log_reports: Floats
    """(regions, groups) log chance that a group's user makes a report."""
    offsets: Floats
    """(users,)"""

    def scores(self, traces: Ints, users: slice) -> Floats:
        by_group = (self.known[users] @ self.log_reports).T + self.offsets[users]
        return np.asarray(by_group[self.groups[traces]])


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> GroupAttack:
    if evidence.groups is None:
        raise UnmaskError("oracle must be told the groups of traces. Fit it with `fit_method`.")
    if evidence.users > MAX_USERS:
        raise UnmaskError(
            f"oracle matches at most {MAX_USERS:,} users, and there are {evidence.users:,}. "
            "Leave it out of the methods, or study fewer users."
        )
    regions, traces = evidence.grid.regions, len(evidence.release)
    members = sparse.csr_array((np.ones(traces), (evidence.groups, np.arange(traces))))
    visits = members @ count_visits(evidence.release, regions, evidence.release_emission)
    reports = smooth_visits(visits, evidence.grid, own=1, nearby=0.2)
    if evidence.training_emission is not None:
        reports = (reports @ evidence.training_emission).clip(np.finfo(float).tiny)
    log_reports = np.ascontiguousarray(np.log(reports, out=reports).T)
    known = count_visits(evidence.training, regions)
    return GroupAttack(evidence.groups, known, log_reports, sinkhorn_offsets(known @ log_reports))
