"""The exact steps of EMTF: how sampling approaches them, and what they do to the posterior."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from unmask.location.evidence import Evidence
from unmask.location.profiles.emtf import fit_exact, fit_ffbs
from unmask.location.settings import Models
from unmask.location.study import MEASURES
from unmask.location.tensor import estep
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import Statistics, tally
from unmask.location.trials import Trial
from unmask.scoring.metrics import paired_gain
from unmask.scoring.ranking import Ranks

SAMPLING_DRAWS = 3


def sampling_table(trial: Trial, models: Models, samples: Sequence[int]) -> pd.DataFrame:
    """The Frobenius distance of FFBS's statistics from the exact ones, relative to their size.

    `error` is the mean of SAMPLING_DRAWS draws, and `low` and `high` are their extremes.
    """
    evidence = trial.evidence
    given = fit_ffbs(evidence, models, trial.rng("fit")), evidence.training
    likelihood = evidence.training_likelihood()
    exact = estep.exact(*given, likelihood)
    rows = []
    for count in samples:
        for draw in range(SAMPLING_DRAWS):
            paths = estep.ffbs(*given, likelihood, count, trial.rng("samples", count, draw))
            sampled = tally(paths, evidence.grid.regions)
            for name, estimate, truth in zip(Statistics._fields, sampled, exact, strict=True):
                error = np.linalg.norm((estimate - truth).data) / np.linalg.norm(truth.data)
                rows.append((name, count, error))
    errors = pd.DataFrame(rows, columns=["statistic", "samples", "error"])
    by_setting = errors.groupby(["statistic", "samples"], sort=False)["error"]
    return by_setting.agg(error="mean", low="min", high="max").reset_index()


def exact_gains(ranks: Mapping[str, Sequence[Ranks]]) -> pd.DataFrame:
    """Columns over, measure, gain, low and high: `emtf-exact` less each approximation that ran."""
    rows = [
        (other, measure, *paired_gain(ranks["emtf-exact"], ranks[other], k))
        for other in ("emtf-viterbi", "emtf-ffbs")
        if {"emtf-exact", other} <= ranks.keys()
        for measure, k in MEASURES.items()
    ]
    return pd.DataFrame(rows, columns=["over", "measure", "gain", "low", "high"])


def posterior_table(trials: Sequence[Trial], models: Models) -> pd.DataFrame:
    """log Pr(training data | factors) + log Pr(factors) after each cycle of exact EMTF."""
    rows = []
    for trial in trials:
        evidence = trial.evidence
        for cycle, stage in enumerate(fit_exact(evidence, models, trial.rng("fit")).history()):
            of_data = log_likelihood(stage, evidence)
            prior = -models.penalty * sum(np.square(factor).sum() for factor in stage.parameters)
            rows.append((trial.repeat, cycle, of_data, prior, of_data + prior))
    return pd.DataFrame(
        rows, columns=["repeat", "cycle", "log_likelihood", "log_prior", "log_posterior"]
    )


def log_likelihood(profiles: TensorProfiles, evidence: Evidence) -> float:
    """Of the training traces under their users' chains, summed over every completion."""
    likelihood, total = evidence.training_likelihood(), 0.0
    for chains, users, _ in profiles.blocks(np.arange(evidence.users)):
        # (traces, users, regions)
        forward = chains.stationary()
        for reports in evidence.training[users].T:
            forward = forward * likelihood[reports]
            chance = forward.sum(axis=2, keepdims=True)
            total += np.log(chance).sum()
            leaving = forward * chains.scale / chance
            forward = leaving @ chains.origin.T @ chains.destination
            forward += np.vecdot(leaving, chains.leave)[..., None]
            forward += leaving.sum(axis=2, keepdims=True) * chains.enter
    return total
