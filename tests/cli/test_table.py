import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from unmask.audit.table.options import FILES, WHAT_IF_FILES

MARKUP = r"=<script>$\frac$"


def test_the_command_writes_no_perturbed_records_and_names_stay_text(
    unmask_command, patients, tmp_path
):
    frame = patients[["age", "dose", "diagnosis"]].rename(columns={"age": MARKUP})
    frame.to_csv(tmp_path / "in.csv", index=False)
    flags = ["--label", "diagnosis", "--drop", "dose", "--sigmas", "0.1", "--repeats", "1"]
    result = unmask_command("table", tmp_path / "in.csv", "--out", tmp_path / "out", *flags)
    assert result.exit_code == 0, result.output
    assert "Left out (dropped on request): 'dose'." in result.stdout
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*FILES, *WHAT_IF_FILES}
    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    del tables["riskiest"]
    assert max(map(len, tables.values())) < len(frame) / 2
    assert set(tables["summary"]["exposed"]) == {f"'{MARKUP}"}
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_json_threshold_and_a_report_without_rows(unmask_command, patients, tmp_path):
    patients.to_csv(tmp_path / "in.csv", index=False)
    command = "table", tmp_path / "in.csv", "--out", tmp_path / "out", "--overwrite", "--json"
    command += "--known-columns", "smoker", "--fail-above", 0.1
    named = unmask_command(*command)
    assert named.exit_code == 3
    assert json.loads(named.stdout)["identifiers"] == ["patient"]
    assert "P1" in (tmp_path / "out/riskiest.csv").read_text()
    assert (tmp_path / "out/riskiest.csv").stat().st_mode & 0o077 == 0
    page = re.sub(r'base64,[^"]*', "", (tmp_path / "out/report.html").read_text("utf-8"))
    assert not any(value in page for value in ("P149", "north", ">yes<"))

    dropped = unmask_command(*command, "--drop", "patient")
    assert dropped.exit_code == 0
    assert json.loads(dropped.stdout)["risk"] == pytest.approx(2 / 150)
    header = (tmp_path / "out/scenarios.csv").read_text().splitlines()[0]
    assert header.startswith("scenario,knowledge,attack,k,accuracy,low,high,chance,assessed")


def test_a_release_from_files(unmask_command, patients, tmp_path):
    patients.to_csv(tmp_path / "in.csv", index=False)
    bands = pd.cut(patients["age"], [0, 50, 100])
    patients[["patient", "diagnosis"]].assign(age=bands).to_csv(tmp_path / "2.csv", index=False)
    flags = "--release", tmp_path / "2.csv", "--id", "patient", "--label", "diagnosis"
    result = unmask_command("table", tmp_path / "in.csv", "--out", tmp_path / "out", *flags)
    assert result.exit_code == 0, result.output
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*FILES, "utility.csv"}
    rows = pd.read_csv(tmp_path / "out/scenarios.csv").query("scenario == 'release' and k == 1")
    assert rows["accuracy"].iloc[0] == pytest.approx(2 / 150, rel=1e-4)


def test_the_table_as_it_stands_loads_no_models_and_compiles_nothing():
    code = "import sys, pandas, unmask; unmask.table_risk(pandas.DataFrame({'a': [1, 2]})).files()"
    code += "; assert not {'sklearn', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
