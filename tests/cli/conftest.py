import pytest
from click.testing import CliRunner

from unmask.cli import main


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
