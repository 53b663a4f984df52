import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hatchling.builders.wheel import WheelBuilder

from unmask.cli import main, project
from unmask.cli.project import lay_out, project_files
from unmask.errors import UnmaskError
from unmask.folders import write_files

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel built from this checkout, and unpacked as an installer would."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder).as_posix() for p in paths if "__pycache__" not in p.parts}


def test_the_wheel_holds_the_whole_package_and_project(installed):
    parts = {f"project/{name}" for name in project_files()}
    assert {"project/Snakefile", "project/profiles/default/config.yaml"} <= parts
    assert files_in(installed / "unmask") == files_in(ROOT / "src/unmask") | parts


def test_the_wheel_plans_the_whole_demo_outside_the_checkout(installed, tmp_path):
    (installed / "unmask/project/config/only-in-wheel.yaml").write_bytes(
        (ROOT / "config/demo.yaml").read_bytes()
    )
    arguments = ["reproduce", "my study", "--dry-run", "--configfile", "config/only-in-wheel.yaml"]
    done = subprocess.run(
        [sys.executable, "-m", "unmask", *arguments],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
    )
    (installed / "unmask/project/config/only-in-wheel.yaml").unlink()
    assert done.returncode == 0, done.stdout + done.stderr
    assert "results/demo/tables/deanonymization.csv" in done.stdout + done.stderr


def test_an_editable_install_lays_out_the_files_of_the_checkout(tmp_path):
    assert lay_out(tmp_path) == []
    assert files_in(tmp_path) == set(project_files())
    for name in files_in(tmp_path):
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()


def test_edits_are_kept_and_named_and_missing_files_come_back(tmp_path):
    lay_out(tmp_path)
    (tmp_path / "Snakefile").write_text("# mine")
    (tmp_path / "config/demo.yaml").unlink()
    assert lay_out(tmp_path) == ["Snakefile"]
    assert (tmp_path / "Snakefile").read_text() == "# mine"
    assert (tmp_path / "config/demo.yaml").exists()


def test_the_unchanged_files_of_an_earlier_release_are_replaced(tmp_path, monkeypatch):
    old = {"Snakefile": b"# old", "workflow/gone.py": b"# old", "config/demo.yaml": b"# old"}
    listing = "".join(f"{hashlib.sha256(old[name]).hexdigest()[:16]} {name}\n" for name in old)
    (tmp_path / "released.txt").write_text(listing)
    monkeypatch.setattr(project, "RELEASED", tmp_path / "released.txt")
    folder = tmp_path / "study"
    write_files(folder, {**old, "config/demo.yaml": b"# mine"})
    assert lay_out(folder) == ["config/demo.yaml"]
    assert files_in(folder) == set(project_files())
    assert (folder / "Snakefile").read_bytes() == (ROOT / "Snakefile").read_bytes()


def test_the_folder_of_another_project_is_left_alone(tmp_path):
    (tmp_path / "Snakefile").write_text("rule theirs:")
    with pytest.raises(UnmaskError, match="another project"):
        lay_out(tmp_path)
    assert files_in(tmp_path) == {"Snakefile"}


def test_a_relative_data_folder_stays_the_same_folder(tmp_path, monkeypatch):
    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNMASK_DATA", "downloads")
    monkeypatch.setattr(os, "execv", lambda program, arguments: started.append(arguments))
    result = CliRunner().invoke(main, ["reproduce", "study", "-n", "--config", "run=x"])
    assert result.exit_code == 0, result.output
    assert started[0][-4:] == ["snakemake", "-n", "--config", "run=x"]
    assert Path.cwd() == tmp_path / "study"
    assert os.environ["UNMASK_DATA"] == str(tmp_path / "downloads")
