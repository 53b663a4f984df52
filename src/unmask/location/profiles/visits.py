"""`visits`: smoothed visit counts, the simple baseline that Murakami's comparison lacks."""

import numpy as np

from unmask.location.evidence import Evidence
from unmask.location.profiles.independent import IndependentProfiles
from unmask.location.settings import Models
from unmask.location.smoothing import count_visits, smooth_visits


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> IndependentProfiles:
    counts = count_visits(evidence.training, evidence.grid.regions, evidence.training_emission)
    return IndependentProfiles(smooth_visits(counts, evidence.grid, own=0.5, nearby=0.5))
