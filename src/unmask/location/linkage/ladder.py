"""Every scenario on one release: who knows what, whom they find, and chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from unmask.arrays import Bools
from unmask.location.linkage.baselines import exact, overlap
from unmask.location.linkage.halves import later_half, later_in_release
from unmask.location.linkage.outcomes import Outcomes, estimate_share
from unmask.location.traces import Key, Traces, positions
from unmask.scoring.ranking import NOBODY
from unmask.seeding import stream

TARGETS = 10_000
GUESSES = (1, 10)
COLUMNS = [
    "scenario",
    "points",
    "timed",
    "attack",
    "k",
    "accuracy",
    "low",
    "high",
    "chance",
    "assessed",
]


class Scenario(NamedTuple):
    scenario: Literal["sightings", "history"]
    points: int | Literal["all"]
    timed: bool


SCENARIOS = (
    *(Scenario("sightings", points, timed) for timed in (False, True) for points in (1, 2, 4)),
    *(
        Scenario("history", points, timed)
        for timed in (False, True)
        for points in (2, 4, 10, "all")
    ),
)


@dataclass(frozen=True, eq=False)
class Assessment:
    table: pd.DataFrame
    risks: pd.DataFrame
    skipped: dict[Scenario, str]
    sampled: bool
    notes: list[str]


def assess(
    original: Traces,
    release: Traces,
    key: Key,
    known: Traces | None = None,
    *,
    scenarios: Sequence[Scenario] = SCENARIOS,
    targets: int | None = None,
    seed: int = 0,
    threads: int | None = 1,
    later: Bools | None = None,
) -> Assessment:
    rows, risks, skipped = [], [], {}
    limit = targets or TARGETS
    for scenario in scenarios:
        rng = stream(seed, scenario.scenario)
        if scenario.timed and (original.times is None or release.times is None):
            skipped[scenario] = "There are no times."
            continue
        mine, theirs = original, release
        if scenario.scenario == "history":
            mine = known or original.where(~later_half(original))
            if known is None:
                theirs = release.where(
                    later_in_release(original, release, key) if later is None else later
                )
        filled = np.flatnonzero(theirs.lengths)
        theirs, owner = theirs.take(filled), key.owner[filled]
        people = np.flatnonzero(mine.lengths)
        if not len(people) or not len(filled):
            skipped[scenario] = "There are too few rows."
            continue
        owned = np.flatnonzero(owner != NOBODY)
        truth = sparse.csr_array(
            (np.ones(len(owned), bool), (owner[owned], owned)), (key.people, len(owner))
        )
        if scenario.points == "all":
            chosen = rng.permutation(np.flatnonzero(np.isin(owner, people)))[:limit]
            person, truth = owner[chosen], truth[people].T.tocsr()[chosen]
            name, attack = "overlap", overlap(theirs.take(chosen), mine.take(people))
        else:
            person = rng.permutation(people)[:limit]
            mine, truth = mine.take(person), truth[person]
            order = np.lexsort((rng.random(len(mine.trace)), mine.trace))
            mine = mine.gather(order, mine.lengths).where(positions(mine.lengths) < scenario.points)
            name, attack = "exact", exact(mine, theirs, scenario.timed)
            if scenario.scenario == "history":
                name, attack = "overlap", overlap(mine, theirs)
        found = attack.outcomes(truth)
        label = scenario.scenario, str(scenario.points), scenario.timed, name
        for k in GUESSES:
            chance = Outcomes.by_chance(truth).hits(k).mean()
            rows.append((*label, k, *estimate_share(found.hits(k), person), chance, len(person)))
        risk = pd.Series(found.hits(1)).groupby(person).max()
        risks.append(
            pd.DataFrame(
                {
                    "person": risk.index,
                    **dict(zip(COLUMNS, label, strict=False)),
                    "risk": risk.values,
                }
            )
        )
    table = pd.DataFrame(rows, columns=COLUMNS)
    return Assessment(table, pd.concat(risks, ignore_index=True), skipped, key.people > limit, [])
