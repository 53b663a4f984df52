"""The choice of the strongest attack."""

import numpy as np
import pandas as pd
import pytest

from unmask.location.profiles import is_attack
from unmask.scoring.strongest import strongest


def test_chance_and_oracles_are_never_chosen():
    rows = pd.DataFrame(
        {
            "k": [1, 1, 1, 1, 10, 10],
            "method": ["oracle", "random", "ml", "gs", "random", "oracle"],
            "accuracy": [0.9, 0.5, 0.1, 0.2, 0.5, 0.9],
        }
    )
    options = {"name": "method", "is_attack": is_attack}
    assert strongest(rows, ["k"], **options)["method"].tolist() == ["gs"]
    assert strongest(rows[rows["k"] == 10], **options).empty
    assert strongest(rows[rows["k"] == 10], ["k"], **options).empty


def test_later_measures_settle_ties_and_rounding_does_not():
    accuracy = [0.3, 0.1 + 0.2, 0.3, 0.2]
    rows = pd.DataFrame({"attack": list("abcd"), "accuracy": accuracy, "low": [0, 0, 0.1, 0.2]})
    assert strongest(rows)["attack"].item() == "a"
    assert strongest(rows, measures=["accuracy", "low"])["attack"].item() == "c"


def test_an_attack_with_no_result_loses():
    rows = pd.DataFrame({"attack": ["a", "b"], "accuracy": [np.nan, 0]})
    assert strongest(rows)["attack"].item() == "b"


@pytest.mark.parametrize("seed", range(5))
def test_each_group_gets_its_first_maximum_in_order_of_appearance(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "points": rng.choice([4, 1, np.nan], 40),
            "timed": rng.random(40) < 0.5,
            "attack": np.arange(40).astype(str),
            "accuracy": rng.integers(0, 4, 40) / 4,
        },
        index=rng.integers(0, 3, 40),
    )
    best = {}
    for row in rows.itertuples():
        group = str(row.points), row.timed
        best[group] = max(best.get(group, row), row, key=lambda each: each.accuracy)
    chosen = strongest(rows, ["points", "timed"])
    assert chosen["attack"].tolist() == [row.attack for row in best.values()]
