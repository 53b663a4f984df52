"""`tf`: tensor factorization of the transitions that were observed, with nothing completed."""

import numpy as np

from unmask.location.evidence import Evidence
from unmask.location.settings import Models
from unmask.location.tensor.factors import Factors
from unmask.location.tensor.mstep import maximise
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import tally


def fit(evidence: Evidence, models: Models, rng: np.random.Generator) -> TensorProfiles:
    regions = evidence.grid.regions
    statistics = tally(evidence.training[:, None], regions)
    start = Factors.random(models.rank, evidence.users, regions, rng)
    return TensorProfiles(maximise(start, statistics, models), statistics.weights.sum(axis=1) > 0)
