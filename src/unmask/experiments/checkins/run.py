"""Where the check-ins are, and how little of a training trace is left after deletion."""

from math import comb

import numpy as np
import pandas as pd

from unmask.arrays import Floats
from unmask.location.fragments import Fragments
from unmask.location.grid import Grid
from unmask.location.settings import Protocol
from unmask.location.trials import draw_trials
from unmask.scoring.metrics import estimate_mean


def no_transition_chance(length: int, deletion: float) -> float:
    """The chance that no two adjacent locations are kept."""
    return sum(
        comb(length - kept + 1, kept) * (1 - deletion) ** kept * deletion ** (length - kept)
        for kept in range((length + 1) // 2 + 1)
    )


def no_transition_table(
    cohort: Fragments, grid: Grid, protocol: Protocol, seed: int
) -> pd.DataFrame:
    """The share of users with no observed transition, against the deletion probability."""
    rows = []
    for deletion in sorted({protocol.deletion, *(step / 20 for step in range(20))}):
        trials = draw_trials(cohort, grid, protocol.but(deletion=deletion), seed)
        blank = [(t.deleted[..., :-1] | t.deleted[..., 1:]).all(axis=(1, 2)) for t in trials]
        share = estimate_mean(list(np.array(blank, float)), [np.arange(cohort.users)] * len(trials))
        closed_form = no_transition_chance(protocol.trace_length, deletion)
        rows.append((deletion, deletion == protocol.deletion, *share, closed_form))
    return pd.DataFrame(
        rows, columns=["deletion", "studied", "share", "low", "high", "closed_form"]
    )


def visit_table(points: Floats, grid: Grid) -> pd.DataFrame:
    """Columns row, column and visits, for every cell."""
    visits = np.bincount(grid.locate(points).ravel(), minlength=grid.regions)
    row, column = np.indices(grid.shape).reshape(2, -1)
    return pd.DataFrame({"row": row, "column": column, "visits": visits})
