"""Places under new names: renumbered ids, or a map that was turned, mirrored or scaled.

Such a code falls to anyone who knows which places are busy and when, or who finds a few people in
the release. So the evaluator, who has the key, grants it to the attacker. No attack calls this.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from unmask.arrays import Ints
from unmask.location.linkage.alignment import on_globe, same_ids, unwrap
from unmask.location.linkage.cells import combine, exact_places
from unmask.location.linkage.index import Product
from unmask.location.traces import Key, Traces
from unmask.scoring.ranking import NOBODY

FEWEST_PEOPLE = 10
MOST_PAIRS = 10**10
CONFIRMED = 0.85
"""The share of the visits to shared places that a code must give to their real visitors."""


def decode_places(
    original: Traces, release: Traces, key: Key, partly: bool = True
) -> Traces | None:
    """The release on the original's places, if it only gives each of them another name.

    With `partly`, it is enough to recognise the places that several people visit.
    """
    if release is original or not (_placed(original) and _placed(release)):
        return None
    by_id = original.coordinates is None or release.coordinates is None
    if by_id and original.places is not None and release.places is not None:
        if same_ids(original.places, release.places):
            return None
        original, release = (replace(side, coordinates=None) for side in (original, release))
    own, released = (pd.factorize(exact_places(side))[0] for side in (original, release))
    person = key.owner[release.trace]
    visitors = np.bincount(released[~pd.Index(combine(person, released)).duplicated()])
    shared = (visitors[released] > 1) & (person != NOBODY)
    if not shared.any() or released.max() > 1.2 * own.max():
        return None
    visited, first = combine(original.trace, own), _firsts(own)
    for meant in _codes(original, own, release, released, person, partly):
        # A place that was not recognised becomes an arbitrary one.
        row = first[np.where(meant < 0, combine(np.arange(len(meant))) % len(first), meant)][
            released
        ]
        if pd.Index(combine(person, own[row])[shared]).isin(visited).mean() > CONFIRMED:
            found = original.gather(row, release.lengths)
            if _scrambled(found, release):
                return replace(release, coordinates=found.coordinates, places=found.places)
    return None


def turn_back(original: Traces, release: Traces, key: Key) -> Traces | None:
    """The release without the linear map, if any, that takes people's centres to their new ones."""
    if original.coordinates is None or release.coordinates is None or not len(release.trace):
        return None
    released = unwrap(release.coordinates)
    before = pd.DataFrame(unwrap(original.coordinates)).groupby(original.trace).mean()
    after = pd.DataFrame(released).groupby(key.owner[release.trace]).mean()
    people = before.index.intersection(after.index)
    if len(people) < FEWEST_PEOPLE:
        return None
    old, new = (centres.loc[people].to_numpy() for centres in (before, after))
    x, y = old - old.mean(axis=0), new - new.mean(axis=0)
    linear = np.linalg.lstsq(x, y)[0]
    left = (y - x @ linear).var(axis=0)
    explained = (left < y.var(axis=0) / 3).all() and left.sum() < (y - x).var(axis=0).sum() / 3
    if not explained or np.allclose(linear, np.eye(2), atol=1e-3) or np.linalg.cond(linear) > 10:
        return None
    restored = (released - new.mean(axis=0)) @ np.linalg.inv(linear) + old.mean(axis=0)
    return replace(release, coordinates=on_globe(restored))


def _placed(traces: Traces) -> bool:
    return len(traces.trace) > 0 and (traces.coordinates is not None or traces.places is not None)


def _firsts(values: Ints) -> Ints:
    """Where each value first appears, in order."""
    return np.flatnonzero(~pd.Index(values).duplicated())


def _codes(
    original: Traces, own: Ints, release: Traces, released: Ints, person: Ints, partly: bool
) -> Iterator[Ints]:
    """Guesses at the original place of each released one, or -1; the cheapest come first."""
    marks = _by_visitors(own, original.trace), _by_visitors(released, person)
    yield _by_marks(own, marks[0], released, marks[1])
    if original.times is not None and release.times is not None:
        marks = combine(original.trace, original.times), combine(person, release.times)
        yield _by_marks(own, marks[0], released, marks[1])
    if partly and release.coordinates is None and own.max() * released.max() < MOST_PAIRS:
        yield _by_likeness(own, original.trace, released, person)


def _by_visitors(place: Ints, person: Ints) -> Ints:
    """A mark for each point that tells who visits its place how often, and that no other has."""
    sums = np.zeros(place.max() + 1, np.int64)
    np.add.at(sums, place, combine(person))
    nth = np.asarray(pd.Series(sums).groupby(sums).cumcount(), np.int64)
    return combine(sums, nth)[place]


def _by_marks(own: Ints, mine: Ints, released: Ints, theirs: Ints) -> Ints:
    """The original place with which each released one shares most marks."""
    first = _firsts(mine)
    found = pd.Index(mine[first]).get_indexer(pd.Index(theirs))
    votes = pd.DataFrame({"released": released, "own": own[first[found]]})[found >= 0]
    winners = votes.value_counts().reset_index().drop_duplicates("released")
    meant = np.full(released.max() + 1, -1)
    meant[winners["released"]] = winners["own"]
    return meant


def _by_likeness(own: Ints, owner: Ints, released: Ints, person: Ints) -> Ints:
    """The original place whose visitors are most like those of each released one that has two.

    Of the places that claim the same one, only the most alike gets it.
    """
    shape = max(own.max(), released.max()) + 1, max(owner.max(), person.max()) + 2
    mine, theirs = (
        sparse.csr_array((np.ones(len(place)), (place, who + 1)), shape).sqrt()
        for place, who in ((own, owner), (released, person))
    )
    asked = np.flatnonzero(np.diff(theirs.indptr) > 1)
    mine, theirs = (
        sparse.diags_array(side.power(2).sum(axis=1).clip(1) ** -0.5) @ side
        for side in (mine, theirs[asked])
    )
    best = Product(theirs, mine.T.tocsr(), np.zeros(shape[0])).shortlist(1)
    order = np.argsort(-best.scores[:, 0], kind="stable")
    places, winners = np.unique(best.candidates[order, 0], return_index=True)
    meant = np.full(released.max() + 1, -1)
    meant[asked[order[winners]]] = places
    return np.where(meant <= own.max(), meant, -1)


def _scrambled(found: Traces, release: Traces) -> bool:
    """False of coordinates that were only shifted or nudged: the attacks deal with those."""
    if found.coordinates is None or release.coordinates is None:
        return True
    moved, spread = (
        np.median(np.linalg.norm(values - np.median(values, axis=0), axis=1))
        for values in (release.coordinates - found.coordinates, found.coordinates)
    )
    return bool(moved > spread / 4)
