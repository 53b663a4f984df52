"""Groups of similar users, read off the fitted factors."""

import numpy as np
import pandas as pd
from scipy import sparse

from unmask.arrays import Ints
from unmask.experiments.checkins.run import visit_table
from unmask.location.profiles import emtf, tf
from unmask.location.settings import Models, Protocol
from unmask.location.tensor.factors import Factors
from unmask.location.trials import Trial, draw_trials

GROUP_SHARE = 0.1
RANDOM_GROUPS = 200


def similarity_tables(
    trial: Trial, protocol: Protocol, models: Models, factors: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each group's `visit_table`, and its overlap beside the middle 95% of random groups."""
    cohort, grid = trial.cohort, trial.grid
    whole = protocol.but(deletion=0, repeats=1)
    (complete,) = draw_trials(cohort, grid, whole, trial.seed, int(cohort.counts.min()) - 1)
    fits = {
        "complete traces": tf.fit(complete.evidence, models, trial.rng("fit")),
        "sporadic traces": emtf.fit_ffbs(trial.evidence, models, trial.rng("fit")),
    }
    regions = grid.locate(cohort.points)
    where = np.repeat(cohort.owner, regions.shape[1]), regions.ravel()
    counts = sparse.csr_array((np.ones(regions.size), where))
    directions = sparse.diags_array(counts.power(2).sum(axis=1) ** -0.5) @ counts
    size, rng = max(2, round(GROUP_SHARE * cohort.users)), trial.rng("random groups")
    draws = (rng.choice(cohort.users, size, replace=False) for _ in range(RANDOM_GROUPS))
    chance = np.quantile([_overlap(directions[users]) for users in draws], [0.025, 0.975])

    maps, rows = [], []
    for training, profiles in fits.items():
        groups = _leading_groups(profiles.parameters, factors, size)
        rows += [
            (training, name, size, _overlap(directions[g]), *chance) for name, g in groups.items()
        ]
        for name, users in {"all users": np.arange(cohort.users), **groups}.items():
            visits = visit_table(cohort.of(users).points, grid)
            maps.append(visits.assign(training=training, group=name, users=len(users)))
    columns = ["training", "group", "users", "overlap", "random_low", "random_high"]
    return pd.concat(maps, ignore_index=True), pd.DataFrame(rows, columns=columns)


def _leading_groups(fitted: Factors, factors: int, size: int) -> dict[str, Ints]:
    """The users who load most on each of the largest components of the enter term."""
    norms = np.linalg.norm(fitted.enter_user, axis=1) * np.linalg.norm(fitted.enter_region, axis=1)
    return {
        f"factor {place + 1}": np.argsort(-fitted.enter_user[component], kind="stable")[:size]
        for place, component in enumerate(np.argsort(-norms, kind="stable")[:factors])
    }


def _overlap(directions: sparse.csr_array) -> float:
    """The mean cosine between two different rows of unit length."""
    users, total = directions.shape[0], directions.sum(axis=0)
    return float((total @ total - users) / (users * (users - 1)))
