"""EMTF against the dense peer. Each function sets up one race."""

import numpy as np

from benchmarks import dense
from benchmarks.inputs import City
from benchmarks.measure import Race
from unmask.location.attacks import BayesianAttack
from unmask.location.study import fit_method, rank_fitted
from unmask.location.tensor import estep
from unmask.location.tensor.mstep import maximise
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import tally

PEER = "dense NumPy and hmmlearn"


class Fitted:
    """A trial with a fitted model: the state in which all but the first E-step start."""

    def __init__(self, city: City, method: str):
        self.trial, self.models = city.trial(), city.models
        self.profiles = fit_method(method, self.trial, self.models)
        self.evidence, self.rng = self.trial.evidence, self.trial.rng("race")
        self.traces = self.evidence.training, self.evidence.training_likelihood()

    def tensor(self):
        return dense.tensor(self.profiles.parameters, self.profiles.observed)

    def sample(self):
        return estep.ffbs(self.profiles, *self.traces, self.models.samples, self.rng)

    def equally_accurate(self, first, second):
        """The descent magnifies rounding, so two fits agree in quality and not digit by digit."""
        means = [rank_fitted(fit, self.trial).mean_hits().mean() for fit in (first, second)]
        np.testing.assert_allclose(*means, atol=0.03)


def estep_viterbi(city: City) -> Race:
    fitted = Fitted(city, "emtf-viterbi")

    def equally_likely(*completions):
        chances = [
            [
                dense.log_likelihoods(matrix, path[0])
                for matrix, path in zip(fitted.tensor(), paths, strict=True)
            ]
            for paths in completions
        ]
        np.testing.assert_allclose(*chances, rtol=1e-7, atol=1e-7)

    return Race(
        lambda: estep.viterbi(fitted.profiles, *fitted.traces),
        PEER,
        lambda: dense.viterbi(fitted.tensor(), *fitted.traces),
        equally_likely,
    )


def estep_ffbs(city: City) -> Race:
    fitted = Fitted(city, "emtf-ffbs")

    def same_distribution(ours, theirs):
        """Their draw is as far from ours as a second draw of ours is."""
        draws = (tally(paths, fitted.profiles.regions) for paths in (ours, theirs, fitted.sample()))
        for first, peer, second in zip(*draws, strict=True):
            distances = (np.linalg.norm((first - other).data) for other in (peer, second))
            np.testing.assert_allclose(*distances, rtol=0.2)

    return Race(
        fitted.sample,
        PEER,
        lambda: dense.ffbs(fitted.tensor(), *fitted.traces, fitted.models.samples, fitted.rng),
        same_distribution,
    )


def mstep(city: City) -> Race:
    fitted = Fitted(city, "emtf-ffbs")
    paths, start, models = fitted.sample(), fitted.profiles.parameters, fitted.models
    statistics, rows = tally(paths, city.side**2), dense.count_rows(paths, city.side**2)

    def same_objective(*fits):
        objectives = (dense.objective(fit, rows, models.penalty) for fit in fits)
        np.testing.assert_allclose(*objectives, rtol=1e-4)

    return Race(
        lambda: maximise(start, statistics, models),
        PEER,
        lambda: dense.maximise(start, rows, models),
        same_objective,
    )


def fit(city: City, method: str) -> Race:
    fitted = Fitted(city, method)

    def theirs():
        rng = fitted.trial.rng("fit")
        factors = dense.fit(*fitted.traces, fitted.models, rng, method == "emtf-ffbs")
        return TensorProfiles(factors, fitted.profiles.observed)

    def ours(name=method):
        return fit_method(name, fitted.trial, fitted.models, fitted.evidence)

    if method == "emtf-exact":
        return Race(ours, "our emtf-ffbs", lambda: ours("emtf-ffbs"), fitted.equally_accurate)
    return Race(ours, PEER, theirs, fitted.equally_accurate)


def score(city: City) -> Race:
    fitted = Fitted(city, "emtf-ffbs")
    release = fitted.evidence.release
    attack = BayesianAttack(fitted.profiles, fitted.evidence)
    return Race(
        lambda: attack.scores(np.arange(len(release)), slice(0, fitted.evidence.users)),
        "NumPy indexing into the dense tensor",
        lambda: dense.scores(fitted.tensor(), release),
        np.testing.assert_allclose,
    )
