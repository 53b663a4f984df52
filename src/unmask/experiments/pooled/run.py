"""How far `pooled` gets from `visits` towards `oracle`, and what the assignment step adds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from unmask.location.assignment import assign
from unmask.location.fragments import Population
from unmask.location.grid import Grid
from unmask.location.profiles.oracle import MAX_USERS
from unmask.location.settings import Models, Protocol
from unmask.location.study import GAIN, as_attack, fit_method, paired_summary, rank_fitted
from unmask.location.trials import Trial, draw_trials
from unmask.parallel import parallel_map
from unmask.scoring.ranking import Ranks

PLAIN, EQUAL, COUNTS = "none", "equal shares", "trace counts"
# `pooled` has the step with equal shares built in.
STEPS = {"visits": (PLAIN, EQUAL, COUNTS), "pooled": (PLAIN, COUNTS), "oracle": (PLAIN,)}
type Variant = tuple[str, str]


def compare_attackers(
    population: Population,
    grid: Grid,
    protocol: Protocol,
    models: Models,
    seed: int,
    threads: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`gain_table` and `knowledge_table`, with a column `users`.

    That is the `cohort`, or as many users from `outside` it if there are at least half as many.
    """
    size = min(population.cohort.users, MAX_USERS)
    groups = {"cohort": population.cohort.of(slice(size)), "outside": population.outside(size)}
    ranks = {
        name: rank_variants(draw_trials(users, grid, protocol, seed), models, threads)
        for name, users in groups.items()
        if users is not None
    }
    gains, knowledge = (
        pd.concat({name: table(found) for name, found in ranks.items()}, names=["users"])
        .reset_index("users")
        .reset_index(drop=True)
        for table in (gain_table, knowledge_table)
    )
    return gains, knowledge


def rank_variants(
    trials: Sequence[Trial], models: Models, threads: int = 1
) -> dict[Variant, list[Ranks]]:
    """Ranks in each repeat, by method and by the assignment step that follows it."""

    def run(trial: Trial) -> dict[Variant, Ranks]:
        evidence = trial.evidence
        quotas = {EQUAL: np.ones(evidence.users), COUNTS: np.bincount(trial.owner).astype(float)}
        ranks = {}
        for method, steps in STEPS.items():
            attack = as_attack(fit_method(method, trial, models, evidence), evidence)
            for step in steps:
                final = attack if step == PLAIN else assign(attack, evidence.release, quotas[step])
                ranks[method, step] = rank_fitted(final, trial, evidence)
        return ranks

    repeats = parallel_map(run, trials, threads)
    return {variant: [ranks[variant] for ranks in repeats] for variant in repeats[0]}


def gain_table(ranks: Mapping[Variant, Sequence[Ranks]]) -> pd.DataFrame:
    """`summary_table` for each variant, with its paired gain over `visits`.

    `gap_closed` is that gain over `oracle`'s, and is undefined where `oracle` gains nothing.
    """
    tables = []
    for (method, step), repeats in ranks.items():
        table = paired_summary(method, repeats, ranks["visits", PLAIN])
        table.insert(1, "assignment", step)
        tables.append(table)
    table = pd.concat(tables, ignore_index=True)
    gap = table["measure"].map(table[table["method"] == "oracle"].set_index("measure")["gain"])
    return table.assign(gap_closed=table["gain"] / gap.where(gap > 0))


def knowledge_table(ranks: Mapping[Variant, Sequence[Ranks]]) -> pd.DataFrame:
    """The paired gain of the true numbers of traces over equal shares, by method and measure."""
    tables = [
        paired_summary(method, ranks[method, COUNTS], ranks[method, equal])
        for method, equal in (("visits", EQUAL), ("pooled", PLAIN))
    ]
    return pd.concat(tables, ignore_index=True)[["method", "measure", *GAIN]]
