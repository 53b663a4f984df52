"""No attack may learn the labels by another way than the locations."""

from dataclasses import replace

import numpy as np
import pytest

from unmask.audit.traces.options import is_attack
from unmask.location.fragments import cut_fragments
from unmask.location.grid import Grid
from unmask.location.profiles import METHODS
from unmask.location.settings import Models, Protocol
from unmask.location.study import evaluate
from unmask.location.trials import draw_trials
from unmask.scoring.metrics import accuracy_at
from unmask.seeding import stream

ATTACKS = list(filter(is_attack, METHODS))
QUICK = Models(sweeps=20, cycles=2, gibbs_sweeps=10)
# About 1,900 ranks, uniform under chance, have a mean with a standard deviation of 0.007.
TOLERANCE = 0.03


@pytest.fixture(scope="module")
def shuffled_trials(checkins, box):
    shuffled = checkins.assign(user=stream(0, "shuffle").permutation(checkins["user"]))
    protocol = Protocol(grid=8, repeats=4)
    return draw_trials(cut_fragments(shuffled, protocol).cohort, Grid.regular(box, 8), protocol, 0)


def lead_over_chance(method, trials):
    ranks = [evaluate(method, trial, QUICK) for trial in trials]
    users = ranks[0].users
    return accuracy_at(ranks, None).value - (users + 1) / (2 * users)


@pytest.mark.parametrize("method", ATTACKS)
def test_checkins_shuffled_among_users_give_chance(shuffled_trials, method):
    assert abs(lead_over_chance(method, shuffled_trials)) < TOLERANCE


def test_the_same_measure_sees_a_real_signal(trials):
    assert lead_over_chance("visits", trials) > 5 * TOLERANCE


@pytest.mark.parametrize("method", ATTACKS)
def test_reordering_the_release_changes_no_rank(trials, box, method):
    # On so coarse a grid many traces are identical, and must be treated alike.
    trial = replace(trials[0], grid=Grid.regular(box, 3))
    assert len(np.unique(trial.evidence.release, axis=0)) < len(trial.test)
    by_owner = np.argsort(trial.owner)
    before = evaluate(method, trial, QUICK)
    after = evaluate(method, replace(trial, test=trial.test[by_owner]), QUICK)
    np.testing.assert_array_equal(after.above, before.above[by_owner])
    np.testing.assert_array_equal(after.tied, before.tied[by_owner])
