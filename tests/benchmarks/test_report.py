"""The benchmark's command, with tasks that take no time."""

import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks import __main__ as command
from benchmarks.tasks import Task, tasks


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(seconds, *arguments):
        ours = {"ours_seconds": seconds, "ours_peak_mb": 300}
        raced = ours | {"peer": "NumPy", "peer_seconds": 4, "peer_peak_mb": 1}
        listed = [
            Task("broken", "small", "python", lambda: 1 / 0, long=True),
            Task("race", "small", "python", lambda: raced),
            Task("alone", "small", "python", lambda: ours),
        ]
        monkeypatch.setattr(command, "tasks", lambda _: listed)
        status = CliRunner().invoke(command.main, arguments).exit_code
        return status, pd.read_csv(tmp_path / "speed.csv", index_col="task")["ours_seconds"]

    monkeypatch.setattr(command, "RESULTS", tmp_path)
    # The command sets it, and this puts it back.
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    return run


def test_a_named_task_replaces_only_its_own_row(run, tmp_path):
    assert run(2)[0] == 0
    assert "| NumPy | 4 s | 2 times as fast |" in (tmp_path / "speed.md").read_text()
    assert run(6, "race")[1].to_dict() == {"race": 6, "alone": 2}
    assert "| 1.5 times as long |" in (tmp_path / "speed.md").read_text()


def test_a_failure_is_reported_and_stops_no_other_task(run):
    status, seconds = run(2, "--long")
    assert (status, list(seconds.index)) == (1, ["race", "alone"])


def test_each_task_has_a_row_of_its_own(tmp_path):
    keys = [task[:3] for task in tasks(tmp_path)]
    assert len(set(keys)) == len(keys)
