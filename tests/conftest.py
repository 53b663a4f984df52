"""A small simulated city that the tests share."""

import pandas as pd
import pytest

from unmask.audit.protect import candidates
from unmask.data.simulate import simulate_checkins
from unmask.geography import Box
from unmask.location.fragments import cut_fragments
from unmask.location.grid import Grid
from unmask.location.settings import Protocol
from unmask.location.trials import draw_trials
from unmask.seeding import stream


@pytest.fixture(scope="session")
def box():
    return Box(40.4774, -74.2589, 40.9176, -73.7004)


@pytest.fixture(scope="session")
def checkins(box):
    rows = simulate_checkins(box, users=60, checkins=130, rng=stream(1, "tests"))
    return pd.DataFrame(rows.to_dict(as_series=False))


@pytest.fixture(scope="session")
def trials(checkins, box):
    protocol = Protocol(grid=8, repeats=4)
    cohort = cut_fragments(checkins, protocol).cohort
    return draw_trials(cohort, Grid.regular(box, protocol.grid), protocol, seed=0)


@pytest.fixture
def few_candidates(monkeypatch):
    """Every seventh chain, which spares tests that are not about the choice."""
    chains = candidates.chains
    monkeypatch.setattr(candidates, "chains", lambda *arguments: chains(*arguments)[::7])
