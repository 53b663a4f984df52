"""Each defence against a plain group-by of what it promises."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics.pairwise import haversine_distances

from unmask.errors import UnmaskError
from unmask.geography import Box
from unmask.location.defences import DEFENCES
from unmask.location.defences.apply import defend, defended_evidence, unfit_for_fragments
from unmask.location.defences.settings import Defence
from unmask.location.grid import MISSING, Grid
from unmask.location.traces import Key
from unmask.scoring.ranking import NOBODY
from unmask.seeding import stream

EXAMPLES = [
    "hide:0.5",
    "merge:2",
    "laplace:2",
    "round:500",
    "round-times:6",
    "drop-times",
    "suppress:9",
    "top-places:2",
    "pseudonyms:24",
    "trips:120",
    "swap:100",
    "shuffle",
    "pieces:2",
    "group:3",
    "group-places:3",
    "group-hours:3",
    "group-dates:3",
]
GRID = Grid.regular(Box(40.6, -74.1, 40.8, -73.9), 16)


def after(release, key, text):
    return defend(release, key, Defence.parse(text), stream(1), GRID)


def frame(release, key):
    columns = {"trace": release.trace, "time": release.times, "place": release.places}
    return pd.DataFrame(columns).assign(person=key.owner[release.trace])


def metres(a, b):
    return 6_371_009 * haversine_distances(np.radians(a), np.radians(b)).diagonal()


def test_every_defence_has_an_example():
    assert {Defence.parse(text)[0].name for text in EXAMPLES} >= set(DEFENCES)
    assert [Defence.parse(text)[0].code for text in EXAMPLES] == EXAMPLES


@pytest.mark.parametrize("text", EXAMPLES)
def test_a_release_becomes_a_release_and_the_key_follows(release, key, text):
    changed, new_key, source = after(release, key, text)
    assert len(set(source)) == len(source) == changed.offsets[-1]
    assert changed.lengths.min() > 0
    assert (abs(changed.coordinates) <= (90, 180)).all()
    if changed.times is not None:
        assert (np.diff(changed.times)[np.diff(changed.trace) == 0] >= 0).all()
    people = pd.crosstab(changed.trace, key.owner[release.trace[source]]).reindex(
        columns=range(30), fill_value=0
    )
    own = people.to_numpy()[np.arange(len(changed)), new_key.owner]
    assert (own == (people.max(axis=1) if text == "swap:100" else changed.lengths)).all()


@pytest.mark.parametrize("text", EXAMPLES)
def test_a_release_with_no_points_left_is_taken(release, key, text):
    assert len(after(release, key, f"suppress:999,{text}").release) == 0


@pytest.mark.parametrize("text", ["merge:2", "laplace:2", "round:500"])
def test_moved_points_lose_their_place_ids_and_columns(release, key, text):
    changed = after(release, key, text).release
    assert changed.places is None
    assert not changed.columns
    assert metres(release.coordinates, changed.coordinates).max() < 8000


def test_laplace_has_the_planar_radius_anywhere(release, key):
    km = metres(release.coordinates, after(release, key, "laplace:2").release.coordinates) / 1000
    assert stats.kstest(km, "gamma", (2, 0, 0.5)).pvalue > 0.001


def test_rounding_stays_in_its_cell_and_is_idempotent(release, key):
    once, twice = (after(release, key, t).release for t in ("round:500", "round:500,round:500"))
    assert 250 < metres(release.coordinates, once.coordinates).max() < 500 / np.sqrt(2) + 1
    assert (once.coordinates == twice.coordinates).all()


def test_times_are_rounded_down_or_dropped(release, key):
    assert (
        after(release, key, "round-times:6").release.times == release.times // 21600 * 21600
    ).all()
    assert after(release, key, "drop-times").release.times is None


@pytest.mark.parametrize("before", ["", "pseudonyms:1,"])
def test_suppression_counts_people_and_not_traces(release, key, before):
    visitors = frame(release, key).groupby("place")["person"].transform("nunique")
    source = after(release, key, f"{before}suppress:9").source
    assert sorted(source) == list(np.flatnonzero(visitors >= 9))


def test_each_person_loses_their_most_visited_places(release, key):
    visits = frame(release, key).groupby(["person", "place"]).size()
    left = frame(*after(release, key, "top-places:2")[:2]).groupby(["person", "place"]).size()
    for person, counts in visits.groupby("person"):
        mine = left[left.index.get_level_values("person") == person]
        assert sorted(mine) == sorted(counts)[:-2]


def test_a_pseudonym_lasts_one_day_or_one_trip(release, key):
    rows = frame(release, key)
    days = rows.groupby(["trace", rows["time"] // 86_400]).size()
    assert sorted(after(release, key, "pseudonyms:24").release.lengths) == sorted(days)
    pauses = (rows.groupby("trace")["time"].diff().fillna(np.inf) > 7200).cumsum()
    trips, new_key, _ = after(release, key, "trips:120")
    assert sorted(trips.lengths) == sorted(pauses.value_counts())
    assert (np.diff(new_key.owner) == 0).mean() < 0.1


def test_a_pseudonym_changes_hands_only_where_traces_meet(release, key):
    changed, _, source = after(release, key, "swap:1")
    rows = frame(release, key).assign(hour=release.times // 3600)
    met = rows.groupby(["place", "hour"])["trace"].transform(lambda t: [set(t)] * len(t))
    hands = np.flatnonzero((np.diff(changed.trace) == 0) & (np.diff(release.trace[source]) != 0))
    assert len(source) == len(rows)
    assert len(hands) > 20
    assert all(release.trace[source[at + 1]] in met[source[at]] for at in hands)


def test_the_shuffle_keeps_the_places_and_the_times(release, key):
    changed = after(release, key, "shuffle").release
    assert sorted(changed.places) == sorted(release.places)
    assert set(zip(changed.times, changed.places, strict=True)) == set(
        zip(release.times, release.places, strict=True)
    )
    assert (changed.times != release.times).mean() > 0.9
    assert (changed.places != release.places).mean() > 0.7


def test_the_order_matters(release, key):
    kept = [
        len(after(release, key, t).source)
        for t in ("round:9000,suppress:9", "suppress:9,round:9000")
    ]
    assert kept[0] > kept[1]
    with pytest.raises(UnmaskError, match="`trips` needs times"):
        after(release, key, "drop-times,trips:30")
    with pytest.raises(UnmaskError, match="`round` needs coordinates"):
        after(replace(release, coordinates=None), key, "round:100")


def test_a_trace_of_nobody_stays_so(release):
    key = Key(np.where(np.arange(60) < 30, np.arange(60), NOBODY), 30)
    changed, new_key, source = after(release, key, "pseudonyms:24")
    assert (new_key.owner[changed.trace] == key.owner[release.trace[source]]).all()


@pytest.mark.parametrize("text", EXAMPLES)
def test_fragments_take_a_defence_or_say_why_not(trials, text):
    defences = Defence.parse(f"{text},hide:0.5")
    if unfit_for_fragments(defences):
        with pytest.raises(UnmaskError, match="sets the pseudonyms"):
            defended_evidence(trials[0], defences)
    else:
        assert (defended_evidence(trials[0], defences).release == MISSING).mean() > 0.45


@pytest.mark.parametrize("text", ["laplace:0.05,merge:4", "laplace:0.05,round:30000", "round:9000"])
def test_every_report_of_a_chain_is_possible_to_its_attacker(trials, text):
    evidence = defended_evidence(trials[0], Defence.parse(text))
    assert evidence.release_emission[trials[0].evidence.release, evidence.release].min() > 0
    np.testing.assert_allclose(evidence.release_emission.sum(axis=1), 1)
