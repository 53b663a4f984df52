"""A small simulated city that the tests share."""

import numpy as np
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


@pytest.fixture(scope="session")
def patients():
    """A simulated table with an id, a constant, a nominal column and gaps."""
    rng = stream(0, "patients")
    age, weight, dose = rng.uniform(20, 80, 150), rng.normal(75, 9, 150), rng.exponential(5, 150)
    return pd.DataFrame(
        {
            "patient": [f"P{number}" for number in range(150)],
            "age": age.round(1),
            "weight": np.where(np.arange(150) < 7, np.nan, weight.round(1)),
            "dose": dose.round(2),
            "smoker": rng.choice(["no", "yes"], 150),
            "clinic": "north",
            "diagnosis": np.where(age + rng.normal(0, 3, 150) > 50, "ill", "well"),
        }
    )
