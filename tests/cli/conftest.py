import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from unmask.cli import main
from unmask.seeding import stream


@pytest.fixture(scope="session")
def unmask_command():
    """Run the command in this process. Any exception that would be a traceback fails the test."""

    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def checkin_file(checkins, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "checkins.csv"
    checkins.to_csv(path, index=False)
    return path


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
