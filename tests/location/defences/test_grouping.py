"""The promise of `group`, checked by a plain group-by and by enumeration."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import paired_distances

from unmask.location.defences.apply import defend
from unmask.location.defences.cells import in_space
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


@pytest.mark.parametrize("seed", range(20))
def test_the_most_members_possible_are_admitted(seed):
    counts = stream(seed).integers(0, 6, (2, 4))
    group, person = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    taken = admitted(group, person, 3)
    for row, have in enumerate(counts):
        fair = [sum(n) for n in product(*map(range, have + 1)) if 3 * max(n) <= sum(n)]
        assert taken[group == row].sum() == max(fair)
