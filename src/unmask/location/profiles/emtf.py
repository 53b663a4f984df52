"""EMTF: start from `tf`, then alternate completing the training traces and refitting."""

from collections.abc import Callable

import numpy as np

from unmask.arrays import Floats, Ints
from unmask.location.evidence import Evidence
from unmask.location.profiles import tf
from unmask.location.settings import Models
from unmask.location.tensor import estep
from unmask.location.tensor.factors import Factors
from unmask.location.tensor.mstep import maximise
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import tally

Cycle = Callable[[TensorProfiles, Ints, Floats], Factors]


def fit_viterbi(evidence: Evidence, models: Models, rng: np.random.Generator) -> TensorProfiles:
    def cycle(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Factors:
        paths = estep.viterbi(profiles, training, likelihood)
        return maximise(profiles.parameters, tally(paths, profiles.regions), models)

    return _fit(evidence, models, rng, cycle)


def fit_ffbs(evidence: Evidence, models: Models, rng: np.random.Generator) -> TensorProfiles:
    def cycle(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Factors:
        paths = estep.ffbs(profiles, training, likelihood, models.samples, rng)
        return maximise(profiles.parameters, tally(paths, profiles.regions), models)

    return _fit(evidence, models, rng, cycle)


def fit_exact(evidence: Evidence, models: Models, rng: np.random.Generator) -> TensorProfiles:
    def cycle(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Factors:
        # With no sampling to part them, regions that are alike after `tf` stay alike.
        classes = estep.alike(profiles.history()[0], training, likelihood)
        merged = profiles.merged(classes)
        statistics = estep.exact(merged, training, likelihood)
        return maximise(merged.parameters, statistics, models, merged.sizes).of_regions(
            classes.label
        )

    return _fit(evidence, models, rng, cycle)


def _fit(
    evidence: Evidence, models: Models, rng: np.random.Generator, cycle: Cycle
) -> TensorProfiles:
    profiles = tf.fit(evidence, models, rng)
    likelihood = evidence.training_likelihood()
    everyone = np.ones(evidence.users, bool)
    for _ in range(models.cycles):
        factors = cycle(profiles, evidence.training, likelihood)
        profiles = TensorProfiles(factors, everyone, profiles)
    return profiles
