import csv
import io
import itertools
import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unmask.audit.output import REPORT, Audit
from unmask.audit.spreadsheet import to_csv
from unmask.errors import UnmaskError
from unmask.folders import write_files

COMMANDS = [["traces"], ["table", "--label", "y"]]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_in_the_way_is_found_before_the_input_is_read(unmask_command, tmp_path, command):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "report.html").write_text("mine")
    result = unmask_command(*command, tmp_path / "empty.csv", "--out", tmp_path)
    assert result.exit_code == 1
    assert "already holds report.html" in result.stderr
    assert (tmp_path / "report.html").read_text() == "mine"


def test_the_input_is_never_replaced(unmask_command, tmp_path):
    (tmp_path / "users.csv").write_text("mine")
    result = unmask_command("traces", tmp_path / "users.csv", "--out", tmp_path, "--overwrite")
    assert result.exit_code == 1
    assert "would replace" in result.stderr


def test_a_folder_that_cannot_be_made_is_refused(unmask_command, checkin_file):
    result = unmask_command("traces", checkin_file, "--out", checkin_file / "out")
    assert result.exit_code != 0
    assert "not a folder" in result.stderr


def test_a_full_disk_leaves_the_old_files_and_no_others(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": b"old", "b": b"old"})
    write = Path.write_bytes

    def until_full(path, content):
        if content == b"too much":
            raise OSError("No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", until_full)
    with pytest.raises(OSError, match=f"No space.*{tmp_path / 'b'}"):
        write_files(tmp_path, {"a": b"new", "b": b"too much"}, overwrite=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "a": b"old",
        "b": b"old",
    }


def test_overwriting_a_link_leaves_its_target(tmp_path):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "a").symlink_to(tmp_path / "mine")
    with pytest.raises(UnmaskError, match="already holds a"):
        write_files(tmp_path, {"a": b"new"})
    write_files(tmp_path, {"a": b"new"}, overwrite=True)
    assert (tmp_path / "mine").read_text() == "mine"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("=+-@' \t\r\n;,\"a1é", min_size=1, max_size=4), min_size=1, max_size=3))
def test_no_cell_is_a_formula_and_the_text_can_be_restored(names):
    text = to_csv(pd.DataFrame({"name": names, "value": -1.5})).decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text, newline="")))[1:]
    assert [name.removeprefix("'") for name, _ in rows] == names
    assert {value for _, value in rows} == {"-1.5"}
    for separator in ",;":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
            assert not any(c.lstrip().startswith(tuple("=+-@")) for c in row if c != "-1.5")


@pytest.mark.parametrize("moves_done", range(5))
def test_ctrl_c_during_the_renames_changes_nothing(tmp_path, monkeypatch, moves_done):
    old = {"a": b"old", "stale": b"old"}
    write_files(tmp_path, old)
    move, moves = Path.replace, itertools.count()

    def interrupted(source, target):
        move(source, target)
        if next(moves) == moves_done:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_files(tmp_path, dict.fromkeys("abc", b"new"), overwrite=True, remove=["stale"])
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == old


@dataclass(frozen=True, eq=False, repr=False)
class Saved(Audit):
    PRIVATE = ("ids.csv",)
    names: list[str]
    conclusion = None

    def files(self):
        return {name: name.encode() for name in [REPORT, *self.names]}


def test_overwriting_removes_only_the_unedited_files_of_an_earlier_audit(tmp_path):
    Saved(["stale.csv", "edited.csv", "read.csv"]).save(tmp_path)
    (tmp_path / "edited.csv").write_text("my notes")
    (tmp_path / "summary.csv").write_text("mine")
    Saved(["new.csv"], inputs=[tmp_path / "read.csv"]).save(tmp_path, overwrite=True)
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {REPORT, "new.csv", "edited.csv", "read.csv", "summary.csv"}


def test_overwriting_clears_what_release_0_2_0_wrote(tmp_path):
    (tmp_path / REPORT).write_text("<title>Risk in a perturbed table</title>")
    for name in ("summary.csv", "summary.png", "columns.csv", "users.csv"):
        (tmp_path / name).touch()
    edited_later = (tmp_path / REPORT).stat().st_mtime + 600
    os.utime(tmp_path / "columns.csv", (edited_later, edited_later))
    Saved(["new.csv"]).save(tmp_path, overwrite=True)
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {REPORT, "new.csv", "columns.csv", "users.csv"}


PROTECTED = ["release.csv", "key.csv", "frontier.csv"]


@pytest.mark.parametrize("names", [PROTECTED, ["frontier.csv"], ["scenarios.csv"]])
def test_a_release_and_its_key_are_set_aside_and_never_lost(tmp_path, caplog, names):
    for number in (1, 2):
        Saved(PROTECTED).save(tmp_path, overwrite=True)
        (tmp_path / "key.csv").write_text(f"key {number}")
        Saved(names).save(tmp_path, overwrite=True)
    keys = {path.read_text() for path in tmp_path.glob("earlier-*/key.csv")}
    assert keys >= {"key 1", "key 2"}
    assert {path.name for path in (tmp_path / "earlier-1").iterdir()} == {REPORT, *PROTECTED}
    assert {path.name for path in tmp_path.iterdir() if path.is_file()} == {REPORT, *names}
    assert f"moved to {tmp_path / 'earlier-1'}" in caplog.text


def test_a_release_under_audit_stays_where_it_is(tmp_path):
    Saved(PROTECTED).save(tmp_path)
    audited = [tmp_path / "release.csv", tmp_path / "key.csv"]
    Saved(["new.csv"], inputs=audited).save(tmp_path, overwrite=True)
    assert all(path.exists() for path in audited)
    assert (tmp_path / "earlier-1" / REPORT).exists()


def test_files_with_ids_are_private_even_over_a_public_one(tmp_path):
    (tmp_path / "ids.csv").touch(0o644)
    (tmp_path / "usual").touch()
    Saved(["ids.csv"]).save(tmp_path, overwrite=True)
    assert (tmp_path / "ids.csv").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / REPORT).stat().st_mode == (tmp_path / "usual").stat().st_mode
