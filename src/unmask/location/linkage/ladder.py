"""Every scenario on one release: who knows what, whom they find, and chance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from unmask.arrays import Bools, Ints
from unmask.location.linkage.alignment import look_up_places
from unmask.location.linkage.halves import periods
from unmask.location.linkage.history import learn_history
from unmask.location.linkage.outcomes import estimate_share
from unmask.location.linkage.recoding import decode_places, turn_back
from unmask.location.linkage.sightings import Likelihood, learn_sightings
from unmask.location.linkage.trials import (
    Result,
    Trial,
    best_attackers,
    located,
    run_history,
    run_sightings,
    run_whole_history,
)
from unmask.location.traces import Key, Traces
from unmask.parallel import parallel_map
from unmask.seeding import stream

TARGETS = 10_000
PAIRS = 10**9
"""Against more than PAIRS / TARGETS released traces there are fewer targets, down to a tenth."""
PILOT = 150
"""People on whom the attacker's assumptions are compared."""
GUESSES = (1, 10)
LABELS = ["scenario", "points", "timed", "attack"]
MEASURES = ["k", "accuracy", "low", "high", "chance", "assessed"]
MOST_SIGHTINGS = 4
RECODED = (
    "The release renames places, or turns or scales the map. Such a code can be broken, so the "
    "figures assume that the attacker knows which place is which."
)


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
    """LABELS and MEASURES."""
    risks: pd.DataFrame
    """Column person, LABELS, and risk: the chance that the first guess is right."""
    skipped: dict[Scenario, str]
    sampled: bool
    """Whether only a random sample of the people or traces was scored."""
    notes: list[str]
    """What the attacker found out about the release."""


type Job = Callable[[], dict[Scenario, Result]]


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
    """Attack a release of the `original`, which has a trace for each person, as has `known`.

    Without `known`, `history` knows each person's earlier half and attacks the released points
    that are `later`. At most `targets` people or traces are scored, against all candidates.
    """
    limit = targets or int(np.clip(PAIRS // max(len(release), 1), TARGETS // 10, TARGETS))
    jobs: list[Job] = []
    skipped: dict[Scenario, str] = {}
    sampled = False
    release, notes = _restored(original, release, key)
    for name in dict.fromkeys(scenario.scenario for scenario in scenarios):
        mine, theirs = original, release
        if name == "history":
            mine, theirs = periods(original, theirs, key, known, later)
        skipped |= {
            s: why for s in scenarios if s.scenario == name and (why := _obstacle(s, mine, theirs))
        }
        wanted = [s for s in scenarios if s.scenario == name and s not in skipped]
        if not wanted:
            continue
        if name == "sightings":
            mine = mine.shuffled(stream(seed, name)).head(
                max(MOST_SIGHTINGS, *(int(s.points) for s in wanted))
            )
        trial = Trial.of(mine, theirs, key)
        chosen = np.sort(stream(seed, "targets").permutation(len(trial.people))[:limit])
        sampled |= len(trial.people) > limit
        if not len(trial.release):
            attacks = ("exact", "likelihood") if name == "sightings" else ("overlap", "learned")
            jobs.append(dict.fromkeys(wanted, trial.missed(chosen, attacks)).copy)
        elif name == "sightings":
            models = learn_sightings(trial.known, trial.release, stream(seed, "likelihood"))
            pilot = stream(seed, "pilot").permutation(len(trial.people))[:PILOT]
            best, remarks = best_attackers(trial, models, pilot)
            notes += remarks
            by_shape = any(timed in model.shapes for timed, model in best.items())
            if by_shape and len(chosen) > (most := _affordable(trial.release)):
                chosen, sampled = np.sort(stream(seed, "shapes").permutation(chosen)[:most]), True
            jobs += [partial(_sightings, trial, best[s.timed], chosen, s) for s in wanted]
        else:
            traces = stream(seed, "traces").permutation(trial.truth.indices)
            sampled |= len(traces) > limit and any(s.points == "all" for s in wanted)
            jobs += _history(
                trial, wanted, chosen, np.sort(traces[:limit]), key.people, known is None, seed
            )
    results = {
        s: r
        for done in parallel_map(lambda job: job(), jobs[::-1], threads)
        for s, r in done.items()
    }
    table, risks = _tabulate({s: results[s] for s in scenarios if s not in skipped})
    return Assessment(table, risks, skipped, sampled, list(dict.fromkeys(notes)))


def _obstacle(scenario: Scenario, known: Traces, release: Traces) -> str | None:
    if scenario.timed and (known.times is None or release.times is None):
        return f"The {'release' if known.times is not None else 'data'} has no times."
    if not known.lengths.any():
        return (
            "Nothing is known of anyone from another period: nobody has two rows, or a known one."
        )
    if not located(known, release) and not (scenario.timed and scenario.scenario == "sightings"):
        return "The files have neither coordinates nor place ids in common."
    return None


def _restored(original: Traces, release: Traces, key: Key) -> tuple[Traces, list[str]]:
    """The release with the places that its ids, or a mere change of names, give away."""
    if release is original:
        return release, []
    release = look_up_places(original, release)
    if decoded := decode_places(original, release, key) or turn_back(original, release, key):
        return decoded, [RECODED]
    return release, []


def _affordable(release: Traces) -> int:
    """How many people can be sought by shape, which reads the whole release for each."""
    return max(PAIRS // 20 // len(release.trace), 200)


def _sightings(
    trial: Trial, model: Likelihood, chosen: Ints, scenario: Scenario
) -> dict[Scenario, Result]:
    return {scenario: run_sightings(trial, model, chosen, int(scenario.points), scenario.timed)}


def _history(
    trial: Trial,
    wanted: list[Scenario],
    chosen: Ints,
    traces: Ints,
    people: int,
    in_order: bool,
    seed: int,
) -> list[Job]:
    model = learn_history(trial.known, trial.release, in_order, stream(seed, "learned"))

    def job(points: int | Literal["all"]) -> dict[Scenario, Result]:
        rng = stream(seed, "history", points)
        if points != "all":
            results = run_history(trial, model, chosen, points, rng)
        elif len(traces):
            results = run_whole_history(trial, model, traces, people, rng)
        else:
            results = dict.fromkeys((False, True), trial.missed(chosen, ("overlap", "learned")))
        return {Scenario("history", points, timed): result for timed, result in results.items()}

    return [partial(job, points) for points in dict.fromkeys(s.points for s in wanted)]


def _tabulate(results: dict[Scenario, Result]) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, risks = [], []
    for (name, points, timed), (person, chance, attacks) in results.items():
        for attack, outcomes in attacks.items():
            labels = name, str(points), timed, attack
            for k in GUESSES:
                found = estimate_share(outcomes.hits(k), person)
                rows.append((*labels, k, *found, chance.hits(k).mean(), len(person)))
            risk = pd.Series(outcomes.hits(1)).groupby(person).max()
            columns = dict(zip(LABELS, labels, strict=True))
            risks.append(pd.DataFrame({"person": risk.index, **columns, "risk": risk.to_numpy()}))
    nobody = pd.DataFrame(columns=["person", *LABELS, "risk"])
    return pd.DataFrame(rows, columns=LABELS + MEASURES), pd.concat(
        risks or [nobody], ignore_index=True
    )
