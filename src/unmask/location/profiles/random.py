"""`random`: every user gets the same score, which gives an accuracy of exactly K/N."""

import numpy as np

from unmask.location.evidence import Evidence
from unmask.location.profiles.independent import IndependentProfiles
from unmask.location.settings import Models


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> IndependentProfiles:
    regions = evidence.grid.regions
    return IndependentProfiles(np.broadcast_to(1 / regions, (evidence.users, regions)))
