import numpy as np
import pandas as pd
import pytest
from scipy import stats

from unmask.claims.claim import above, below, mean_interval, points, rows, verdict_of, within

GAINS = pd.DataFrame({"gain_low": [1, -1, -3, 0, np.nan], "gain_high": [3, 1, -1, 0, np.nan]})


def test_only_a_whole_interval_decides():
    assert above(GAINS, of="gain") == [True, None, False, False, None]
    assert below(GAINS, of="gain") == [False, None, True, False, None]
    assert within(GAINS, 1.5, around=2, of="gain") == [True, None, False, False, None]
    assert above(GAINS.iloc[0], 2, of="gain") == [None]


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([True, np.True_], "holds"),
        ([True, None], "inconclusive"),
        ([], "inconclusive"),
        ([[True], [False]], "partly"),
        ([True, None, False], "partly"),
        ([None, np.False_], "fails"),
    ],
)
def test_checks_combine(checks, verdict):
    assert verdict_of(checks) == verdict


def test_the_interval_of_differences_is_that_of_the_paired_t_test():
    a, b = np.random.default_rng(0).normal(size=(2, 7))
    assert mean_interval(a - b)[1:] == pytest.approx(stats.ttest_rel(a, b).confidence_interval())


def test_one_value_decides_nothing():
    assert above(mean_interval([0.5])) == [None]
    assert points(*mean_interval([0.5])) == "+50.0 points (one value, so no interval)"


def test_rows_selects_by_values_and_lists():
    table = pd.DataFrame({"a": list("xxxy"), "k": [1, 2, 3, 1]})
    assert list(rows(table, a="x", k=[1, 3]).index) == [0, 2]
