"""`pooled`: an attacker who learns from the whole release, and never from its labels."""

import numpy as np

from unmask.location.evidence import Evidence
from unmask.location.profiles.oracle import GroupAttack, sinkhorn_offsets
from unmask.location.settings import Models
from unmask.location.smoothing import count_visits, smooth_visits


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> GroupAttack:
    regions = evidence.grid.regions
    visits = count_visits(evidence.release, regions, evidence.release_emission)
    reports = smooth_visits(visits, evidence.grid, own=0.5, nearby=0.5)
    if evidence.training_emission is not None:
        reports = (reports @ evidence.training_emission).clip(np.finfo(float).tiny)
    log_reports = np.ascontiguousarray(np.log(reports).T)
    known = count_visits(evidence.training, regions)
    offsets = sinkhorn_offsets(known @ log_reports)
    return GroupAttack(np.arange(len(reports)), known, log_reports, offsets)
