"""The search for the most telling sets of columns, against group-bys over the same sets."""

from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.measure import Race
from unmask.perturbation.linkage.classes import MAX_SET, most_telling
from unmask.perturbation.linkage.columns import Column
from unmask.seeding import stream


def census(rows: int, columns: int) -> pd.DataFrame:
    """Simulated: skewed columns of 2 to 100 values, which share a hidden cause."""
    rng = stream(0, "census")
    cause = rng.normal(size=(rows, 1))
    levels = np.geomspace(2, 100, columns)
    values = np.exp(0.5 * (cause + rng.normal(size=(rows, columns)))) * levels / 4
    return pd.DataFrame(np.minimum(values, levels - 1).astype(int))


def columns(rows: int, width: int) -> Race:
    """Both sides start from the same frame, and give the most classes for each size of set."""
    frame = census(rows, width)

    def ours():
        return [each.classes for each in most_telling([Column.of(frame[at]) for at in frame])]

    def group_bys():
        # Categories are coded once, and no group is sorted or built: the quickest group-by.
        coded = frame.astype("category")
        return [
            max(
                coded.groupby(list(names), observed=True, sort=False).ngroups
                for names in combinations(frame, size)
            )
            for size in range(1, MAX_SET + 1)
        ]

    return Race(ours, "pandas group-bys", group_bys, np.testing.assert_array_equal)
