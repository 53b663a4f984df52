"""The de-anonymization study on someone's own check-ins."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from unmask.arrays import Floats
from unmask.audit.traces.coverage import coverage_cautions
from unmask.audit.traces.options import (
    LEADING_METHODS,
    MAX_USER_CELLS,
    USER_CELLS_FOR_EVERY_METHOD,
    TraceSettings,
)
from unmask.audit.traces.result import TraceRisk
from unmask.data.checkins import read_checkins
from unmask.data.formats import Input
from unmask.errors import UnmaskError
from unmask.location.defences.apply import defended_evidence
from unmask.location.fragments import Fragments, cut_fragments
from unmask.location.grid import Grid
from unmask.location.profiles import METHODS, is_attack
from unmask.location.study import accuracy_table, evaluate
from unmask.location.trials import Trial, draw_trials
from unmask.parallel import check_threads, parallel_map
from unmask.scoring.ranking import Ranks

logger = logging.getLogger(__name__)

# Each thread holds a model, so by default large studies use fewer threads: about 1 GB of models.
USER_CELLS_AT_ONCE = 64_000_000


def trace_risk(checkins: Input, *, threads: int | None = None, **options: Any) -> TraceRisk:
    """How often an attacker links anonymised traces to their users.

    `checkins` is a data frame or a file of user, time, latitude and longitude. The `options` are
    the fields of `TraceSettings`, such as `box`, `grid`, `users`, `methods`
    and `defence`. `threads` changes no result; the default is all cores, or fewer to save memory.
    """
    settings = TraceSettings.checked(options)
    check_threads(threads)
    _check_size(settings.users or 0, settings)
    read = read_checkins(checkins, settings.box, settings)
    population = cut_fragments(read.rows, settings)
    cohort, filters = population.cohort, pd.concat([read.filters, population.filters])
    _check_size(cohort.users, settings)
    grid = Grid.cut(read.box, settings.grid, settings.cuts, cohort.points)
    del read, population

    user_cells = cohort.users * grid.regions
    methods = settings.methods or _default_methods(user_cells)
    cautions = coverage_cautions(cohort, grid, settings)
    if settings.methods is None and len(methods) < len(METHODS):
        logger.info("At this size only the leading methods run. Fewer repeats or users save time.")
    threads = threads or min(cpu_count(), max(2, USER_CELLS_AT_ONCE // user_cells))
    message = "Running %s on %s users, with %d thread(s)."
    logger.info(message, ", ".join(methods), f"{cohort.users:,}", threads)
    ranks = _attack(methods, draw_trials(cohort, grid, settings, settings.seed), settings, threads)

    top = min(settings.top, cohort.users // 2)
    accuracy = accuracy_table(ranks)
    shares = accuracy.set_index(["method", "k"])["accuracy"].round(12).to_dict()
    # In a small cohort several attacks reach 100% at the top K; the first guess then decides.
    strongest = max(filter(is_attack, methods), key=lambda it: (shares[it, top], shares[it, 1]))
    return TraceRisk(
        settings=settings.but(box=grid.box, methods=methods, top=top, users=cohort.users),
        strongest=strongest,
        accuracy=accuracy,
        users=risk_by_user(cohort, ranks[strongest], top).assign(attack=strongest),
        filters=filters.reset_index(drop=True),
        cautions=cautions,
    )


def risk_by_user(cohort: Fragments, repeats: Sequence[Ranks], k: int) -> pd.DataFrame:
    """The share of each user's test traces that name them first, and among `k`; highest first."""
    owner = np.concatenate([ranks.owner for ranks in repeats])

    def share(top: int) -> Floats:
        hits = np.concatenate([ranks.hits(top) for ranks in repeats])
        return np.asarray(np.bincount(owner, hits) / np.bincount(owner)).round(12)

    table = pd.DataFrame(
        {
            "user": cohort.ids,
            "traces": cohort.counts,
            "top_1": share(1),
            "chance_1": 1 / cohort.users,
            "k": k,
            "top_k": share(k),
            "chance_k": k / cohort.users,
        }
    )
    return table.sort_values(["top_1", "top_k"], ascending=False, ignore_index=True)


def _check_size(users: int, settings: TraceSettings) -> None:
    if users * settings.grid**2 > MAX_USER_CELLS:
        raise UnmaskError(
            f"{users:,} users on a {settings.grid} x {settings.grid} grid pass the limit of "
            f"{MAX_USER_CELLS:,} for users x cells. Choose a coarser grid, or at most "
            f"{MAX_USER_CELLS // settings.grid**2:,} users."
        )


def _default_methods(user_cells: int) -> list[str]:
    return list(METHODS if user_cells <= USER_CELLS_FOR_EVERY_METHOD else LEADING_METHODS)


def _attack(
    methods: Sequence[str], trials: Sequence[Trial], settings: TraceSettings, threads: int
) -> dict[str, list[Ranks]]:
    """Only the ranks outlive a fit, so memory holds one model for each thread."""

    def run(task: tuple[Trial, str]) -> Ranks:
        trial, method = task
        evidence = defended_evidence(trial, settings.defence) if settings.defence else None
        return evaluate(method, trial, settings.models, evidence)

    # Trial by trial, so that the bar moves evenly and one method runs while another compiles.
    tasks = [(trial, method) for trial in trials for method in methods]
    ranks = parallel_map(run, tasks, threads, "Attacks")
    return {method: ranks[place :: len(methods)] for place, method in enumerate(methods)}
