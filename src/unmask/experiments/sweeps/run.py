"""Run the attackers on every setting of the sweeps."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from unmask.experiments.sweeps.config import RiskSweep
from unmask.experiments.sweeps.plan import Plan, Setting, trials_of
from unmask.experiments.sweeps.tables import VARIED
from unmask.geography import Box
from unmask.location.fragments import Population
from unmask.location.settings import Models, Protocol
from unmask.location.study import GAIN, evaluate
from unmask.parallel import parallel_map
from unmask.scoring.metrics import accuracy_at, paired_gain
from unmask.scoring.ranking import Ranks

COLUMNS = ["sweep", *Setting._fields, "method", "repeats", "k", "accuracy", "low", "high", "chance"]
# In these, every setting has the same users with as many released traces each.
PAIRED_SWEEPS = "deletion", "split", "regular grid", "equal-frequency grid"
type Results = Mapping[Setting, Mapping[str, list[Ranks]]]


def run_sweeps(
    plan: Plan,
    population: Population,
    box: Box,
    protocol: Protocol,
    models: Models,
    sweep: RiskSweep,
    seed: int,
    threads: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`sweep_table` and `step_table`. A setting that several sweeps share runs once."""
    protocol = protocol.but(repeats=min(protocol.repeats, max(sweep.attackers.values())))
    repeats = {**sweep.attackers, "visits": protocol.repeats}

    def run(setting: Setting) -> dict[str, list[Ranks]]:
        trials = trials_of(setting, population, box, protocol, seed)
        return {m: [evaluate(m, trial, models) for trial in trials[:n]] for m, n in repeats.items()}

    distinct = list(dict.fromkeys(each for settings in plan.sweeps.values() for each in settings))
    results = dict(zip(distinct, parallel_map(run, distinct, threads), strict=True))
    return sweep_table(plan, results, sweep), step_table(plan, results, sweep)


def sweep_table(plan: Plan, results: Results, sweep: RiskSweep) -> pd.DataFrame:
    """COLUMNS at k = 1 and `sweep.k`, and the paired gain over `visits` on the same repeats."""
    rows = []
    places = [(name, setting) for name, settings in plan.sweeps.items() for setting in settings]
    for name, setting in places:
        for method, repeats in sweep.attackers.items():
            ranks, baseline = (results[setting][m][:repeats] for m in (method, "visits"))
            for k in sorted({1, sweep.k}):
                accuracy = *accuracy_at(ranks, k), min(1, k / setting.users)
                gain = paired_gain(ranks, baseline, k)
                rows.append((name, *setting, method, len(ranks), k, *accuracy, *gain))
    return pd.DataFrame(rows, columns=[*COLUMNS, *GAIN])


def step_table(plan: Plan, results: Results, sweep: RiskSweep) -> pd.DataFrame:
    """The change in accuracy at `sweep.k` from each setting to the next, paired by user."""
    rows = []
    for name in PAIRED_SWEEPS:
        for step in pairwise(plan.sweeps[name]):
            values = [str(getattr(setting, VARIED[name])) for setting in step]
            for method, repeats in sweep.attackers.items():
                before, after = (list(map(_by_user, results[s][method][:repeats])) for s in step)
                rows.append((name, *values, method, sweep.k, *paired_gain(after, before, sweep.k)))
    return pd.DataFrame(rows, columns=["sweep", "before", "after", "method", "k", *GAIN])


def _by_user(ranks: Ranks) -> Ranks:
    """Two splits release different traces, so only their users can be paired."""
    order = np.argsort(ranks.owner, kind="stable")
    return Ranks(ranks.users, ranks.owner[order], ranks.above[order], ranks.tied[order])
