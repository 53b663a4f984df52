"""The costs of a release, against cases worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from unmask.location.defences.apply import defend
from unmask.location.defences.costs import Costs
from unmask.location.defences.settings import Defence
from unmask.location.traces import Traces
from unmask.seeding import stream


def costs(release, key, text):
    return Costs(release).of(defend(release, key, Defence.parse(text), stream(1)).release)


def test_other_pseudonyms_cost_nothing(release):
    assert set(Costs(release).of(release.take(stream(0).permutation(60))).values()) == {0}


def test_an_empty_release_has_lost_everything(release, key):
    assert set(costs(release, key, "suppress:999").values()) == {1}


def test_each_defence_costs_what_it_changes(release, key):
    def lost(text):
        return {name for name, cost in costs(release, key, text).items() if cost} - {"overall"}

    assert lost("round-times:6") == {"hours"}
    assert lost("drop-times") == {"hours", "dates"}
    assert lost("pseudonyms:24") == {"flows", "trip_lengths", "radius", "next_place"}
    assert lost("shuffle") == {"flows", "trip_lengths", "radius", "next_place"}
    overall = [costs(release, key, f"round:{size}")["overall"] for size in (10, 300, 10_000)]
    assert overall == sorted(overall)


def test_place_ids_alone_by_hand():
    original = Traces(np.array([0, 4, 6]), places=np.array([0, 1, 0, 1, 0, 2]))
    found = Costs(original).of(Traces(np.array([0, 3]), places=np.array([1, 0, 2])))
    # Flows 0>1 twice, 1>0 and 0>2 become 1>0 and 0>2. The model gets 2 of 4 in place of 3.
    expected = {"points": 1 / 2, "density": 1 / 6, "flows": 1 / 2, "next_place": 1 / 3}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["overall"] == pytest.approx(np.mean(list(expected.values())))
    assert np.isnan([found["hours"], found["radius"], found["trip_lengths"]]).all()


def test_a_shift_keeps_lengths_and_loses_the_maps(release):
    found = Costs(release).of(replace(release, coordinates=release.coordinates - [0, 20]))
    assert found["trip_lengths"] == found["radius"] == 0
    assert found["density"] == found["flows"] == 1
