"""The tables of the headline experiment, which other grids and cities share."""

from collections.abc import Mapping, Sequence

import pandas as pd

from unmask.experiments.deanonymization.orderings import gain_table
from unmask.location.attacks import Profiles
from unmask.location.study import accuracy_table, rank_fitted, summary_table
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.trials import Trial
from unmask.scoring.ranking import Ranks


def result_tables(ranks: Mapping[str, Sequence[Ranks]]) -> list[pd.DataFrame]:
    """Accuracy at every K, its summary, and the paired differences between methods."""
    return [accuracy_table(ranks), summary_table(ranks), gain_table(ranks)]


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
