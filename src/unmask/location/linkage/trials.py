"""The evaluator's side of each scenario: what the attacker is given, and what is right."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from unmask.arrays import Ints
from unmask.location.linkage.baselines import as_sighted, exact, overlap
from unmask.location.linkage.cells import combine, fingerprints
from unmask.location.linkage.history import Learned
from unmask.location.linkage.outcomes import Outcomes, Shortlist
from unmask.location.linkage.sightings import Likelihood
from unmask.location.traces import Key, Traces
from unmask.scoring.ranking import NOBODY


class Result(NamedTuple):
    """The attacks of a scenario, on the same queries."""

    person: Ints
    chance: Outcomes
    attacks: dict[str, Outcomes]


@dataclass(frozen=True, eq=False)
class Trial:
    """Only traces that hold points, the release's in an order that their content alone decides."""

    people: Ints
    """Those of whom something is known."""
    known: Traces
    release: Traces
    owner: Ints

    @classmethod
    def of(cls, known: Traces, release: Traces, key: Key) -> Trial:
        known, release = _comparable(known, release)
        people = np.flatnonzero(known.lengths)
        order = np.lexsort((key.owner, fingerprints(release)))
        order = order[release.lengths[order] > 0]
        return cls(people, known.take(people), release.take(order), key.owner[order])

    @cached_property
    def truth(self) -> sparse.csr_array:
        """(known people, released traces)"""
        traces = np.flatnonzero(np.isin(self.owner, self.people) & (self.owner != NOBODY))
        pairs = np.searchsorted(self.people, self.owner[traces]), traces
        return sparse.csr_array(
            (np.ones(len(traces), bool), pairs), (len(self.people), len(self.owner))
        )

    def missed(self, chosen: Ints, attacks: tuple[str, ...]) -> Result:
        """The result where nothing was released."""
        nobody = Outcomes.by_chance(self.truth[chosen])
        return Result(self.people[chosen], nobody, dict.fromkeys(attacks, nobody))


def located(known: Traces, release: Traces) -> bool:
    """Whether the two have coordinates or place ids in common."""
    return any(
        getattr(known, name) is not None and getattr(release, name) is not None
        for name in ("coordinates", "places")
    )


def _comparable(known: Traces, release: Traces) -> tuple[Traces, Traces]:
    """Both sides by coordinates, or else by place ids, or else all in one place."""
    if known.times is None or release.times is None:
        known, release = replace(known, times=None), replace(release, times=None)
    if known.coordinates is not None and release.coordinates is not None:
        return replace(known, places=None), replace(release, places=None)
    if known.places is None or release.places is None:
        known, release = (replace(t, places=np.zeros_like(t.trace)) for t in (known, release))
    known, release = (replace(t, coordinates=None).where(t.place >= 0) for t in (known, release))
    return known, release


def run_sightings(
    trial: Trial, model: Likelihood, chosen: Ints, points: int, timed: bool
) -> Result:
    seen = trial.known.take(chosen).head(points)
    truth = _telling(trial.truth[chosen], seen, trial.release)
    attacks = {
        "exact": exact(seen, trial.release, timed).outcomes(truth),
        "likelihood": Outcomes.of(model.shortlist(chosen, points, timed), truth),
    }
    return Result(trial.people[chosen], Outcomes.by_chance(truth), attacks)


def best_attackers(
    trial: Trial, models: list[Likelihood], pilot: Ints
) -> tuple[dict[bool, Likelihood], list[str]]:
    """Who finds most of some people, without and with times, and the notes of the best overall.

    A wrong assumption must not make a file look safe.
    """
    points, hits = int(trial.known.lengths.max()), np.zeros((len(models), 2))
    for at, timed in np.ndindex(hits.shape if len(models) > 1 else (0, 0)):
        if not timed or trial.release.times is not None:
            result = run_sightings(trial, models[at], pilot, points, bool(timed))
            hits[at, timed] = result.attacks["likelihood"].hits(1).sum()
    best = {bool(timed): models[at] for timed, at in enumerate(hits.argmax(axis=0))}
    return best, models[hits.sum(axis=1).argmax()].notes


def run_history(
    trial: Trial, model: Learned, chosen: Ints, points: int, rng: np.random.Generator
) -> dict[bool, Result]:
    """Without and with the time of day."""
    truth = trial.truth[chosen]
    # The attacker's first draw is this one, so both attacks get the same points.
    drawn = trial.known.take(chosen).shuffled(deepcopy(rng)).head(points)
    baseline = overlap(drawn, trial.release).outcomes(truth)
    return _results(trial.people[chosen], truth, baseline, model.find_traces(chosen, points, rng))


def run_whole_history(
    trial: Trial, model: Learned, chosen: Ints, people: int, rng: np.random.Generator
) -> dict[bool, Result]:
    """The same for released traces, whose person is to be named."""
    truth = trial.truth.T.tocsr()[chosen]
    baseline = overlap(trial.release.take(chosen), trial.known).outcomes(truth)
    return _results(trial.owner[chosen], truth, baseline, model.name_people(chosen, people, rng))


def _results(
    person: Ints, truth: sparse.csr_array, baseline: Outcomes, found: dict[bool, Shortlist]
) -> dict[bool, Result]:
    chance = Outcomes.by_chance(truth)
    return {
        timed: Result(person, chance, {"overlap": baseline, "learned": Outcomes.of(listed, truth)})
        for timed, listed in found.items()
    }


def _telling(truth: sparse.csr_array, seen: Traces, release: Traces) -> sparse.csr_array:
    """Without the traces that hold only the sightings, while their person has points elsewhere."""
    query, trace = truth.nonzero()
    lengths = release.lengths[trace]
    short = (lengths <= seen.lengths[query]) & (lengths < np.bincount(query, lengths)[query])
    held = release.take(trace[short])
    timed = seen.times is not None and release.times is not None
    asked = combine(seen.trace, as_sighted(seen, timed))
    matched = np.isin(combine(query[short][held.trace], as_sighted(held, timed)), asked)
    # A lone point that fits a sighting is that sighting, however far it was moved.
    short[short] = (np.bincount(held.trace, ~matched, len(held)) == 0) | (held.lengths == 1)
    return sparse.csr_array((~short[~short], (query[~short], trace[~short])), truth.shape)
