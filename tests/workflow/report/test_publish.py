from pathlib import Path

import nbformat
import pytest

from unmask.errors import UnmaskError
from unmask.workflow.report.publish import MAX_BYTES, local_path, publish_files


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture
def target(tmp_path):
    (tmp_path / "published").mkdir()
    (tmp_path / "published/old.csv").write_text("old")
    return tmp_path / "published"


def publish(run, target):
    publish_files(run, run.rglob("*.*"), target)
    return contents(target)


def test_publishing_replaces_everything_and_leaves_no_timing_noise(make_run, target):
    first, second = (publish(make_run(f"run{n}", seconds=n), target) for n in (1, 2))
    assert set(first) == set(contents(target.parent / "run1"))
    assert first[Path("a.ipynb")] == second[Path("a.ipynb")]
    notebook = nbformat.read(target / "a.ipynb", 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].outputs[0].text == "2"


def test_a_local_path_is_refused(make_run, target):
    with pytest.raises(UnmaskError, match=r"a\.ipynb holds the local path /home/me/x\.py"):
        publish(make_run("run", printed="/home/me/x.py: a warning"), target)
    assert contents(target) == {Path("old.csv"): b"old"}


def test_too_many_bytes_are_refused(make_run, target):
    run = make_run("run")
    (run / "large.png").write_bytes(bytes(MAX_BYTES))
    with pytest.raises(UnmaskError, match=r"large\.png"):
        publish(run, target)
    assert contents(target) == {Path("old.csv"): b"old"}


def test_a_failed_swap_puts_the_old_results_back(make_run, target, monkeypatch):
    rename = Path.rename

    def failing(path, to):
        if path.name == "new":
            raise OSError("no space")
        return rename(path, to)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(UnmaskError, match="no space"):
        publish(make_run("run"), target)
    assert contents(target) == {Path("old.csv"): b"old"}
    assert {path.name for path in target.parent.iterdir()} == {"run", "published"}


def test_paths_are_told_from_addresses_and_images():
    assert local_path(f"in {Path.cwd()}/src")
    assert local_path(r'"line\n/tmp/a"') == "/tmp/a"
    assert not local_path("https://example.org/home/a results/tmp/a iVBO+/tmp/AA /optimised")
