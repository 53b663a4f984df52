"""EMTF against its peer. Each function sets up one race."""

import numpy as np

from benchmarks import dense, marginal
from benchmarks.inputs import City
from benchmarks.measure import Race
from unmask.location.attacks import BayesianAttack
from unmask.location.study import fit_method, rank_fitted
from unmask.location.tensor import estep
from unmask.location.tensor.mstep import maximise
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import tally

PEER = "marginal NumPy and hmmlearn"
# Murakami's coordinate descent runs this many sweeps in an M-step.
PLAIN_SWEEPS = 200


class Fitted:
    """A trial with a fitted model: the state in which all but the first E-step start."""

    def __init__(self, city: City, method: str):
        self.trial, self.models = city.trial(), city.models
        self.profiles = fit_method(method, self.trial, self.models)
        self.evidence, self.rng = self.trial.evidence, self.trial.rng("race")
        self.traces = self.evidence.training, self.evidence.training_likelihood()

    @property
    def state(self):
        return self.profiles.parameters, self.profiles.observed, *self.traces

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
        lambda: marginal.viterbi(*fitted.state),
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
        lambda: marginal.ffbs(*fitted.state, fitted.models.samples, fitted.rng),
        same_distribution,
    )


def mstep(city: City) -> Race:
    """The first M-step of EMTF, which has the farthest to go."""
    fitted = Fitted(city, "tf")
    paths, start, models = fitted.sample(), fitted.profiles.parameters, fitted.models
    ours, theirs = (count(paths, city.side**2) for count in (tally, marginal.tally))

    def as_low(*fits):
        """They end in different local minima. Ours must cover 99% of the peer's descent."""
        rows = dense.count_rows(paths, city.side**2)
        before, *after = (dense.objective(f, rows, models.penalty) for f in (start, *fits))
        np.testing.assert_array_less(0.99 * (before - after[1]), before - after[0])

    return Race(
        lambda: maximise(start, ours, models),
        "marginal NumPy",
        lambda: marginal.maximise(start, theirs, models, relaxed=True),
        as_low,
    )


def fit(city: City, method: str, relaxed: bool = True) -> Race:
    """The peer borrows our sweeps or, unless `relaxed`, runs Murakami's."""
    fitted = Fitted(city, method)
    models = fitted.models if relaxed else fitted.models.but(sweeps=PLAIN_SWEEPS)

    def theirs():
        rng = fitted.trial.rng("fit")
        factors = marginal.fit(*fitted.traces, models, rng, method == "emtf-ffbs", relaxed)
        return TensorProfiles(factors, fitted.profiles.observed)

    def ours(name=method):
        return fit_method(name, fitted.trial, fitted.models, fitted.evidence)

    if method == "emtf-exact":
        return Race(ours, "our emtf-ffbs", lambda: ours("emtf-ffbs"), fitted.equally_accurate)
    peer = PEER if relaxed else f"{PEER}, {PLAIN_SWEEPS} plain sweeps"
    return Race(ours, peer, theirs, fitted.equally_accurate)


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
