"""EMTF: start from `tf`, then alternate completing the training traces and refitting."""

from collections.abc import Callable

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.evidence import Evidence
from unmask.location.profiles import tf
from unmask.location.settings import Models
from unmask.location.tensor import estep
from unmask.location.tensor.mstep import maximise
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import Statistics, tally

Expectation = Callable[[TensorProfiles, Ints, Floats], Statistics]


def fit_viterbi(evidence: Evidence, models: Models, rng: np.random.Generator) -> TensorProfiles:
    def expect(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Statistics:
        return tally(estep.viterbi(profiles, training, likelihood), profiles.regions)

    return _fit(evidence, models, rng, expect)


def fit_ffbs(evidence: Evidence, models: Models, rng: np.random.Generator) -> TensorProfiles:
    def expect(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Statistics:
        paths = estep.ffbs(profiles, training, likelihood, models.samples, rng)
        return tally(paths, profiles.regions)

    return _fit(evidence, models, rng, expect)


def fit_exact(evidence: Evidence, models: Models, rng: np.random.Generator) -> TensorProfiles:
    return _fit(evidence, models, rng, estep.exact)


def _fit(
    evidence: Evidence, models: Models, rng: np.random.Generator, expect: Expectation
) -> TensorProfiles:
    profiles = tf.fit(evidence, models, rng)
    likelihood = evidence.training_likelihood()
    everyone = np.ones(evidence.users, bool)
    for _ in range(models.cycles):
        statistics = expect(profiles, evidence.training, likelihood)
        factors = maximise(profiles.parameters, statistics, models)
        profiles = TensorProfiles(factors, everyone, profiles)
    return profiles
