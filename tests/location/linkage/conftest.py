import pandas as pd
import pytest

from unmask.data.simulate import simulate_checkins
from unmask.location import linkage
from unmask.seeding import stream


@pytest.fixture(scope="session")
def rows(box):
    """200 simulated people of 15 to 45 check-ins, oldest first."""
    simulated = simulate_checkins(box, 200, 30, stream(2, "linkage")).to_dict(as_series=False)
    return pd.DataFrame(simulated).drop(columns="venue").sort_values("time", ignore_index=True)


@pytest.fixture(scope="session")
def assess():
    def run(original, release=None, known=None, columns=(), **options):
        data = linkage.to_traces(original, release, known, columns)
        return linkage.assess(data.original, data.release, data.key, data.known, **options)

    return run


@pytest.fixture(scope="session")
def found(assess):
    """The first guesses of each attack in one scenario."""

    def run(scenario, *files, **options):
        table = assess(*files, scenarios=[linkage.Scenario(*scenario)], **options).table
        return table[table["k"] == 1].set_index("attack")["accuracy"]

    return run
