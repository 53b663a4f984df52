"""The promise of `group`, checked by a plain group-by and by enumeration."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import paired_distances

from unmask.location.defences.apply import defend
from unmask.location.defences.cells import in_space
from unmask.location.defences.exchange import tightened
from unmask.location.defences.grouping import admitted
from unmask.location.defences.settings import Defence
from unmask.seeding import stream


@pytest.mark.parametrize("without", [{}, {"times": None}, {"coordinates": None}])
@pytest.mark.parametrize("text", ["group:4", "pieces:2,group:4", "pieces:3,group-hours:4"])
def test_nobody_holds_more_than_a_kth_of_identical_traces(release, key, without, text):
    release = replace(release, **without)
    changed, new_key, source = defend(release, key, Defence.parse(text), stream(0))
    fields = [changed.coordinates, changed.times, changed.places, *changed.columns.values()]
    values = np.column_stack([field for field in fields if field is not None])
    content = [part.tobytes() for part in np.split(values, changed.offsets[1:-1])]
    assert (
        pd.crosstab(np.array(content, object), new_key.owner, normalize="index").max().max()
        <= 1 / 4
    )
    assert len(source) > 0.85 * release.offsets[-1]
    if changed.times is not None:
        assert (np.diff(changed.times)[np.diff(changed.trace) == 0] > 0).all()
    if changed.coordinates is None:
        assert (changed.places == release.places[source]).all()
    else:
        moved = paired_distances(
            in_space(changed.coordinates), in_space(release.coordinates[source])
        )
        assert 0 < moved.min() <= np.median(moved) < 1.5
        assert moved.max() < 20


def test_a_group_of_one_time_keeps_its_hour(release, key):
    for time in 1_600_000_000 + 3600 * np.arange(24):
        same = replace(release, times=np.full_like(release.times, time))
        changed = defend(same, key, Defence.parse("pieces:1,group:3"), stream(0)).release
        assert set(changed.times) == {time // 3600 * 3600}


def test_hours_dates_and_pauses_are_spread_as_in_the_original(release, key):
    changed, _, source = defend(release, key, Defence.parse("pieces:2,group-places:4"), stream(0))
    within = np.diff(changed.trace) == 0
    both = changed.times, release.times[source]
    for measure in (
        np.std,
        lambda times: np.std(times % 86_400),
        lambda times: np.median(np.diff(times)[within]),
    ):
        assert measure(both[0]) == pytest.approx(measure(both[1]), rel=0.15)


@pytest.mark.parametrize(("persons", "sorted_out"), [(12, True), (4, False)])
def test_members_join_their_cluster_unless_one_person_would_hold_too_much(persons, sorted_out):
    # Three groups of four. With four persons, each of them lives wholly in one cluster.
    cluster = np.array([0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 0] if sorted_out else [0, 0, 1, 2] * 3)
    group, person = np.arange(12) // 4, np.arange(12) % persons
    values = 10.0 * cluster[:, None] + stream(0).random((12, 2))
    found = tightened(values, group, person, 4, stream(1))
    assert pd.crosstab(found, person).max().max() == 1
    assert (pd.crosstab(found, cluster).max(axis=1) == 4).all() == sorted_out


@pytest.mark.parametrize("seed", range(20))
def test_the_most_members_possible_are_admitted(seed):
    counts = stream(seed).integers(0, 6, (2, 4))
    group, person = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    taken = admitted(group, person, 3)
    for row, have in enumerate(counts):
        fair = [sum(n) for n in product(*map(range, have + 1)) if 3 * max(n) <= sum(n)]
        assert taken[group == row].sum() == max(fair)
