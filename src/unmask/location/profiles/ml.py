"""`ml`: normalised counts of the observed transitions. A row with none is uniform."""

import numpy as np

from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING
from unmask.location.profiles.counted import CountedProfiles
from unmask.location.settings import Models


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> CountedProfiles:
    regions = evidence.grid.regions
    origins, destinations = evidence.training[..., :-1], evidence.training[..., 1:]
    seen = (origins != MISSING) & (destinations != MISSING)
    user, origin = np.nonzero(seen)[0], origins[seen]
    _, row, departures = np.unique(user * regions + origin, return_inverse=True, return_counts=True)
    share = 1 / departures[row]
    return CountedProfiles.of(user, origin, destinations[seen], share, evidence.users, regions)
