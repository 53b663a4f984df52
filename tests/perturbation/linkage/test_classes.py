from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from unmask.perturbation.linkage import classes
from unmask.perturbation.linkage.classes import classes_of, disclosure, hits_in, most_telling
from unmask.perturbation.linkage.columns import Column
from unmask.perturbation.linkage.mondrian import mondrian
from unmask.perturbation.matrices import spread


def skewed(seed, rows=400, columns=7):
    rng = np.random.default_rng(seed)
    values = rng.geometric(rng.uniform(0.2, 0.9, columns), (rows, columns)).astype(float)
    values[:, 1] = values[:, 0] + (rng.random(rows) < 0.2)
    return pd.DataFrame(values).mask(rng.random(values.shape) < 0.05)


def groups(frame, names):
    return frame.groupby(list(names), dropna=False)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_and_the_share_found_match_group_bys(seed):
    frame = skewed(seed)
    columns = [Column.of(frame[at]) for at in frame]
    for size, found in enumerate(most_telling(columns), 1):
        most = max(groups(frame, names).ngroups for names in combinations(frame, size))
        assert found.proven
        assert found.classes == groups(frame, found.columns).ngroups == most
        sizes = groups(frame, found.columns)[0].transform("size")
        hits = hits_in(classes_of(columns[at] for at in found.columns), 10)
        np.testing.assert_allclose(hits, np.minimum(1, 10 / sizes))


def test_a_search_that_was_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(classes, "SEARCH_SETS", 7)
    frame = skewed(0)
    assert not most_telling([Column.of(frame[at]) for at in frame])[-1].proven


def test_keys_do_not_overflow():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 1000, (500, 30)))
    frame = pd.concat([frame, frame[:100]])
    assert classes.count_classes(Column.of(frame[at]) for at in frame) == 500


def test_disclosure_on_a_worked_example():
    learnt = disclosure(np.array([0, 0, 1, 1, 1, 2, 2]), Column.of([*"aaaabb", None]))
    assert learnt == pytest.approx((1, 3 / 6, 2 / 6, 5 / 6, 4 / 6))


@pytest.mark.parametrize("k", [2, 5, 50])
def test_mondrian_is_k_anonymous_truthful_and_fine(k):
    values = np.random.default_rng(k).normal(size=(500, 3)).round(2)
    low, high = mondrian(values, k)
    assert ((low <= values) & (values <= high)).all()
    sizes = pd.DataFrame(np.hstack([low, high])).value_counts()
    assert k <= sizes.min() <= sizes.max() < 2 * k + 3


@pytest.mark.parametrize("k", [1, 3, 20])
def test_mondrian_cuts_each_part_as_if_alone(k):
    values = np.random.default_rng(k).poisson([0, 0.3, 2, 30], (300, 4)).astype(float)
    bands, scale = np.hstack(mondrian(values, k)), spread(values)

    def check(rows):
        part = values[rows]
        median, widths = np.sort(part, axis=0)[len(rows) // 2], np.ptp(part, axis=0) / scale
        sides = np.hstack([part < median, part <= median]).T
        smaller = [min(side.sum(), (~side).sum()) for side in sides]
        if cuts := [(widths[at % 4], size, at) for at, size in enumerate(smaller) if size >= k]:
            side = sides[max(cuts)[2]]
            check(rows[side])
            check(rows[~side])
        else:
            assert (bands[rows] == np.r_[part.min(axis=0), part.max(axis=0)]).all()

    check(np.arange(len(values)))
