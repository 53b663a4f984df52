"""Vary the settings of EMTF off the cohort and of `gs` on it, one at a time."""

from collections.abc import Iterable, Sequence

import pandas as pd

from unmask.experiments.sensitivity.config import Sensitivity
from unmask.location.settings import Models
from unmask.location.study import GAIN, evaluate, paired_summary, summary_table
from unmask.location.trials import Trial
from unmask.parallel import parallel_map
from unmask.scoring.ranking import Ranks
from unmask.scoring.strongest import strongest

EMTF = "emtf-ffbs"
VARIED = ["rank", "penalty", "cycles", "samples"]
# The least noisy of the measures.
CHOSEN_BY = "mean over K"
COMBINED = "best of each"


class Runs:
    """Ranks of one method on some trials, under any settings. No fit is made twice."""

    def __init__(self, method: str, trials: Sequence[Trial], threads: int = 1) -> None:
        self.method, self.trials, self.threads = method, trials, threads
        self._ranks: dict[tuple[Models, Trial], Ranks] = {}

    def ranks(self, models: Models, repeats: int | None = None) -> list[Ranks]:
        tasks = [(models, trial) for trial in self.trials[:repeats]]
        new = [task for task in tasks if task not in self._ranks]
        ranks = parallel_map(lambda task: evaluate(self.method, task[1], models), new, self.threads)
        self._ranks.update(zip(new, ranks, strict=True))
        return [self._ranks[task] for task in tasks]

    def against(self, models: Models, baseline: Models, repeats: int | None = None) -> pd.DataFrame:
        return paired_summary(
            self.method, self.ranks(models, repeats), self.ranks(baseline, repeats)
        )


def choose_emtf(
    trials: Sequence[Trial], models: Models, tried: Sensitivity, threads: int = 1
) -> tuple[pd.DataFrame, Models]:
    """Each setting's gain over `models`, and the best setting. Give it no trial of the cohort."""
    if not trials:
        return _no_rows("varied", *VARIED), models
    runs = Runs(EMTF, trials, threads)

    def rows(varied: str, setting: Models) -> pd.DataFrame:
        return runs.against(setting, models).assign(varied=varied, **_values(setting))

    singly = pd.concat(
        rows(name, models.but(**{name: value}))
        for name in VARIED
        for value in _with(getattr(models, name), getattr(tried, name))
    )
    best_of_each = {name: _best(singly[singly["varied"] == name])[name] for name in VARIED}
    table = pd.concat([singly, rows(COMBINED, models.but(**best_of_each))], ignore_index=True)
    best = _best(table)
    return table, models.but(**{name: best[name] for name in VARIED})


def tuned_table(
    trials: Sequence[Trial], models: Models, tuned: Models, threads: int = 1
) -> pd.DataFrame:
    """Default EMTF, tuned EMTF and `visits`. The gain of each is over the one before."""
    if not trials:
        return _no_rows("setting", *VARIED)
    runs = Runs(EMTF, trials, threads)
    visits = paired_summary("visits", Runs("visits", trials).ranks(models), runs.ranks(tuned))
    tables = [
        runs.against(models, models).assign(setting="default", **_values(models)),
        runs.against(tuned, models).assign(setting="tuned", **_values(tuned)),
        visits.assign(setting="visits"),
    ]
    return pd.concat(tables, ignore_index=True)


def gibbs_tables(
    trials: Sequence[Trial], models: Models, tried: Sensitivity, threads: int = 1
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`gs` by its sweeps and by its prior, with the gain over `models` on the same repeats."""
    runs = Runs("gs", trials, threads)
    by_sweeps = [
        runs.against(models.but(gibbs_sweeps=sweeps), models, repeats).assign(
            sweeps=sweeps, repeats=min(repeats, len(trials))
        )
        for sweeps, repeats in sorted(tried.gibbs_sweeps.items())
    ]
    by_prior = [
        runs.against(models.but(gibbs_prior=prior), models, tried.repeats).assign(prior=prior)
        for prior in sorted(_with(models.gibbs_prior, tried.gibbs_prior))
    ]
    columns = [*summary_table({}), "sweeps", "repeats", *GAIN]
    return pd.concat(by_sweeps, ignore_index=True)[columns], pd.concat(by_prior, ignore_index=True)


def _with(default: float, values: Iterable[float]) -> list[float]:
    """The default comes first, and so wins a tie."""
    return list(dict.fromkeys([default, *values]))


def _best(table: pd.DataFrame) -> pd.Series:
    return strongest(table[table["measure"] == CHOSEN_BY], name="method").iloc[0]


def _values(models: Models) -> dict[str, float]:
    return {name: getattr(models, name) for name in VARIED}


def _no_rows(*columns: str) -> pd.DataFrame:
    return summary_table({}).reindex(columns=[*summary_table({}), *GAIN, *columns])
