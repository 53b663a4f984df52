"""The same people under ever more of what a real release keeps, and the published splits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.data.download import fetch
from unmask.errors import UnmaskError
from unmask.experiments.linkage.config import SPLITS
from unmask.location import linkage
from unmask.location.linkage.history import learn_history
from unmask.location.linkage.ladder import GUESSES, LABELS, MEASURES, SCENARIOS, Scenario
from unmask.location.linkage.trials import Trial as LinkageTrial
from unmask.location.linkage.trials import run_whole_history
from unmask.location.traces import Key, Traces
from unmask.location.trials import Trial
from unmask.parallel import parallel_map
from unmask.scoring.metrics import estimate_mean
from unmask.scoring.ranking import Ranks

COHORT, EVERYONE, ACTIVE = "cohort", "everyone", "active"
GRID_METHODS = ("emtf-ffbs", "pooled")
SIGHTINGS = [each for each in SCENARIOS if each.scenario == "sightings"]
HISTORY = [each for each in SCENARIOS if each.scenario == "history"]
SPLIT_COLUMNS = {"tid": "pseudonym", "label": "user", "lat": "latitude", "lon": "longitude"}
FURTHER = ["day", "hour", "category"]

type Hits = dict[tuple[str, str, int], tuple[Floats, Ints]]
"""By scenario, attack and k: the hit of each released trace, and its person."""


def protocol_steps(
    trials: Sequence[Trial], ranks: Mapping[str, Sequence[Ranks]], threads: int = 1
) -> pd.DataFrame:
    """Murakami's trials: on the grid, on exact places, and then with a pseudonym for each user."""
    repeats = parallel_map(_on_exact_places, trials, threads)
    for method in (name for name in GRID_METHODS if name in ranks):
        for hits, found in zip(repeats, ranks[method], strict=False):
            hits |= {("fragments", method, k): (found.hits(k), found.owner) for k in GUESSES}
    rows = []
    for scenario, attack, k in repeats[0]:
        values, owners = zip(*(hits[scenario, attack, k] for hits in repeats), strict=True)
        share = estimate_mean(values, owners)
        chance = min(k / trials[0].cohort.users, 1)
        rows.append((COHORT, scenario, "all", False, attack, k, *share, chance, len(values[0])))
    return pd.DataFrame(rows, columns=["data", *LABELS, *MEASURES])


def _on_exact_places(trial: Trial) -> Hits:
    users = trial.cohort.users
    known, fragments = (
        _traces(trial.training_points.reshape(users, -1, 2)),
        _traces(trial.release_points),
    )
    lasting = fragments.regroup(trial.owner[fragments.trace], users)[0]
    hits: Hits = {}
    for scenario, release, owner in (
        ("fragments", fragments, trial.owner),
        ("history", lasting, np.arange(users)),
    ):
        rng = trial.rng("linkage", scenario)
        sides = LinkageTrial.of(known, release, Key(owner, users))
        model = learn_history(sides.known, sides.release, False, rng)
        # The traces of a user whose every location was deleted count too, as misses.
        result = run_whole_history(sides, model, np.arange(len(owner)), users, rng)[False]
        for attack, outcomes in result.attacks.items():
            hits |= {(scenario, attack, k): (outcomes.hits(k), result.person) for k in GUESSES}
    return hits


def _traces(points: Floats) -> Traces:
    kept = ~np.isnan(points[..., 0])
    return Traces(np.r_[0, kept.sum(axis=1).cumsum()], points[kept])


def as_released(
    data: str, rows: pd.DataFrame, scenarios: Sequence[Scenario], seed: int, threads: int = 1
) -> pd.DataFrame:
    """Some check-ins as they stand, under one pseudonym for each person."""
    return _assess(data, linkage.to_traces(rows), scenarios, seed, threads)


def with_rows(checkins: pd.DataFrame, least: int) -> pd.DataFrame:
    """The people who have so many check-ins."""
    kept = checkins[checkins.groupby("user")["user"].transform("size") >= least]
    if kept["user"].nunique() < 2:
        raise UnmaskError(f"Fewer than two people have {least} check-ins. Lower linkage.min_rows.")
    return kept


def open_world_curves(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    data = linkage.to_traces(rows)
    curves = {
        str(points or "all"): linkage.open_world(
            data.original, data.release, data.key, points=points, seed=seed
        )
        for points in (4, None)
    }
    return pd.concat(curves, names=["points"]).reset_index("points").reset_index(drop=True)


def published_splits(seed: int, threads: int = 1) -> pd.DataFrame:
    """Each test trace's person, named from the training file; by coordinates alone, unless said."""
    splits = {}
    for name, files in SPLITS.items():
        known, release = (pd.read_csv(fetch(file)).rename(columns=SPLIT_COLUMNS) for file in files)
        splits[name] = linkage.to_traces(known, release)
        if FURTHER[0] in release:
            splits[f"{name}-columns"] = linkage.to_traces(known, release, columns=FURTHER)

    def attack(name: str) -> pd.DataFrame:
        data = replace(splits[name], known=splits[name].original)
        return _assess(name, data, [Scenario("history", "all", False)], seed, 1)

    return pd.concat(parallel_map(attack, splits, threads), ignore_index=True)


def _assess(
    name: str, data: linkage.Dataset, scenarios: Sequence[Scenario], seed: int, threads: int
) -> pd.DataFrame:
    sides = data.original, data.release, data.key, data.known
    table = linkage.assess(*sides, scenarios=scenarios, seed=seed, threads=threads).table
    table.insert(0, "data", name)
    return table
