"""How the iterative methods approach their result: by cycle, by sweep and by sample."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from unmask.location.attacks import Profiles
from unmask.location.profiles.emtf import fit_ffbs
from unmask.location.settings import Models
from unmask.location.study import MEASURES, evaluate, rank_fitted, summary_table
from unmask.location.tensor import estep
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import Statistics, tally
from unmask.location.trials import Trial
from unmask.scoring.metrics import paired_gain
from unmask.scoring.ranking import Ranks

SAMPLING_DRAWS = 5


def cycle_table(
    profiles: Mapping[str, Sequence[Profiles]], trials: Sequence[Trial]
) -> pd.DataFrame:
    """`summary_table` after each EM cycle of the methods that have cycles; empty if none has."""
    tables = []
    for method, fits in profiles.items():
        histories = [
            fit.history() for fit in fits if isinstance(fit, TensorProfiles) and fit.previous
        ]
        for cycle, stage in enumerate(zip(*histories, strict=True)):
            ranks = list(map(rank_fitted, stage, trials, strict=False))
            tables.append(summary_table({method: ranks}).assign(cycle=cycle))
    return pd.concat(tables or [summary_table({}).assign(cycle=0)], ignore_index=True)


def gibbs_table(trials: Sequence[Trial], models: Models, sweeps: Sequence[int]) -> pd.DataFrame:
    """`summary_table` of `gs` for each number of sweeps."""
    tables = []
    for count in sweeps:
        ranks = [evaluate("gs", trial, models.but(gibbs_sweeps=count)) for trial in trials]
        tables.append(summary_table({"gs": ranks}).assign(sweeps=count))
    return pd.concat(tables, ignore_index=True)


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
