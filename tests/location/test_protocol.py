"""From check-ins to trials."""

import itertools
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from unmask.data.checkins import read_checkins
from unmask.errors import UnmaskError
from unmask.experiments.checkins.run import no_transition_chance
from unmask.location.fragments import cut_fragments
from unmask.location.grid import MISSING, Grid
from unmask.location.settings import Protocol
from unmask.location.trials import draw_trials

EXTRACT = Path(os.environ.get("UNMASK_DATA", "data/downloads"), "gowalla_events.csv.gz")


def visits_at(minutes_by_user):
    """Check-ins whose latitude is their minute."""
    rows = [(user, minute) for user, minutes in minutes_by_user.items() for minute in minutes]
    frame = pd.DataFrame(rows, columns=["user", "latitude"])
    return frame.assign(time=pd.to_datetime(frame["latitude"], unit="m"), longitude=0.0)


def test_thinning_cutting_and_ranking_by_hand():
    hourly = list(range(0, 600, 60))
    rows = visits_at({10: hourly[:5], 9: [0, 20, 30, 31, 61, 62, 200], 3: hourly[:3], 20: hourly})
    population = cut_fragments(rows, Protocol(trace_length=2, max_traces=3, users=2))
    assert population.cohort.ids.tolist() == [20, 9]
    assert population.others.ids.tolist() == [10]
    minutes = [[0, 60], [120, 180], [240, 300], [0, 31], [62, 200]]
    assert population.cohort.points[..., 0].tolist() == minutes
    assert population.filters[["rows", "users"]].to_numpy().tolist() == [[22, 4], [14, 3], [10, 2]]


def test_the_order_of_rows_changes_nothing(checkins):
    same_hour = checkins.assign(time=checkins["time"].dt.floor("h"))
    a, b = (cut_fragments(same_hour.sample(frac=1, random_state=s), Protocol()) for s in (0, 1))
    np.testing.assert_array_equal(a.cohort.points, b.cohort.points)


def test_too_few_users_is_named():
    with pytest.raises(UnmaskError, match="Too few users: 1 with at least 20"):
        cut_fragments(visits_at({1: range(0, 6000, 60), 2: [0]}), Protocol())


@pytest.mark.skipif(not EXTRACT.exists(), reason="needs the New York City extract in UNMASK_DATA")
def test_the_cohort_of_the_extract(box):
    checkins = read_checkins(EXTRACT, box)
    population = cut_fragments(checkins.rows, Protocol())
    cohort = population.cohort
    assert checkins.filters["rows"].iloc[0] == 138_957
    assert population.filters["rows"].iloc[0] == 93_994
    assert cohort.users + population.others.users == 1092
    assert (len(cohort.points), (cohort.counts == 10).sum(), cohort.counts.min()) == (2222, 135, 6)
    assert len(np.unique(Grid.regular(box, 16).locate(cohort.points))) == 164


def test_the_grid_counts_from_the_south_west_and_takes_the_nearest_cell_outside(box):
    grid = Grid.regular(box, 4)
    points = np.array([box[:2], [box.south, -73.71], [40.91, box.west], [50, 0], [np.nan] * 2])
    assert grid.locate(points).tolist() == [0, 3, 12, 15, MISSING]
    assert grid.locate(grid.centres).tolist() == list(range(16))


def test_equal_frequency_cuts_share_the_points_out(box):
    points = np.array(box[:2]) + np.random.default_rng(0).random((4000, 2)) ** 3 * 0.4
    regions = Grid.cut(box, 4, "equal-frequency", points).locate(points)
    assert np.bincount(regions // 4).tolist() == np.bincount(regions % 4).tolist() == [1000] * 4


@pytest.mark.parametrize("earliest", [False, True])
def test_each_trace_either_trains_its_own_user_or_is_tested(trials, earliest):
    cohort, grid = trials[0].cohort, trials[0].grid
    drawn = draw_trials(cohort, grid, Protocol(repeats=20), 3, training_traces=2, earliest=earliest)
    for trial in drawn:
        assert sorted([*trial.training.ravel(), *trial.test]) == list(range(len(cohort.points)))
        assert (cohort.owner[trial.training] == np.arange(cohort.users)[:, None]).all()
        assert (trial.training[:, 0] == np.cumsum(cohort.counts) - cohort.counts).all() == earliest
        assert ((trial.evidence.training == MISSING) == trial.deleted).all()
        assert abs(np.corrcoef(trial.owner, np.arange(len(trial.test)))[0, 1]) < 0.2
    assert np.mean([trial.deleted for trial in drawn]) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("deletion", [0, 0.3, 0.8])
def test_the_chance_of_no_transition_matches_enumeration(deletion):
    kept = np.array(list(itertools.product([False, True], repeat=10)))
    chances = np.where(kept, 1 - deletion, deletion).prod(axis=1)
    expected = chances[~(kept[:, 1:] & kept[:, :-1]).any(axis=1)].sum()
    assert no_transition_chance(10, deletion) == pytest.approx(expected)
