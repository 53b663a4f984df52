"""Run the attackers on every setting of the sweeps."""

import pandas as pd

from unmask.experiments.pooled.run import GAIN
from unmask.experiments.sweeps.config import RiskSweep
from unmask.experiments.sweeps.plan import Plan, Setting, trials_of
from unmask.geography import Box
from unmask.location.fragments import Population
from unmask.location.settings import Models, Protocol
from unmask.location.study import evaluate
from unmask.parallel import parallel_map
from unmask.scoring.metrics import accuracy_at, paired_gain

COLUMNS = ["sweep", *Setting._fields, "method", "repeats", "k", "accuracy", "low", "high", "chance"]


def sweep_table(
    plan: Plan,
    population: Population,
    box: Box,
    protocol: Protocol,
    models: Models,
    sweep: RiskSweep,
    seed: int,
    threads: int = 1,
) -> pd.DataFrame:
    """COLUMNS at k = 1 and `sweep.k`, and the paired gain over `visits` on the same repeats."""
    protocol = protocol.but(repeats=min(protocol.repeats, max(sweep.attackers.values())))

    def run(setting: Setting) -> list[tuple[object, ...]]:
        trials = trials_of(setting, population, box, protocol, seed)
        baseline = [evaluate("visits", trial, models) for trial in trials]
        rows: list[tuple[object, ...]] = []
        for method, repeats in sweep.attackers.items():
            ranks = baseline[:repeats]
            if method != "visits":
                ranks = [evaluate(method, trial, models) for trial in trials[:repeats]]
            for k in sorted({1, sweep.k}):
                gain = paired_gain(ranks, baseline[:repeats], k)
                chance = min(1, k / setting.users)
                rows.append((method, len(ranks), k, *accuracy_at(ranks, k), chance, *gain))
        return rows

    places = [(name, setting) for name, settings in plan.sweeps.items() for setting in settings]
    distinct = list(dict.fromkeys(setting for _, setting in places))
    results = dict(zip(distinct, parallel_map(run, distinct, threads), strict=True))
    return pd.DataFrame(
        [(name, *setting, *row) for name, setting in places for row in results[setting]],
        columns=[*COLUMNS, *GAIN],
    )
