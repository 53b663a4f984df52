import numpy as np
import pandas as pd
import pytest

import unmask
from unmask.audit.table import sample
from unmask.audit.table.options import TableSettings
from unmask.audit.table.reading import read_original
from unmask.data.columns import find_column
from unmask.perturbation import ATTACKS

QUICK = {"sigmas": [0.1], "repeats": 1}


def sample_records(table, label, settings):
    return sample.sample_records(read_original(table, label, settings), settings)


@pytest.fixture(scope="module")
def risk(patients):
    return unmask.table_risk(patients, "diagnosis", sigmas=[0], repeats=1, threads=3)


def test_known_records_leave_only_the_noise(risk):
    left = risk.summary[risk.summary["level"] == "records"].set_index("sigma")
    assert left.loc[0, "minimum"] == pytest.approx(0, abs=1e-6)
    noisy = risk.privacy.set_index(["sigma", "attack", "knowledge"])["mean"]
    assert noisy[0.1, "procrustes", "3d records"] == pytest.approx(0.1 / 2, rel=0.2)


def test_the_verdict_names_the_strongest_of_all_attacks_and_its_column(risk):
    assert set(risk.privacy["attack"]) == set(ATTACKS)
    for level in ("nothing", "records"):
        rows = risk.privacy[(risk.privacy["level"] == level) & (risk.privacy["sigma"] == 0.1)]
        best = rows.sort_values("minimum", kind="stable").iloc[0]
        (line,) = (line for line in risk.verdict.splitlines() if line.startswith(f"  {level}:"))
        assert best["attack"] in line
        assert repr(best["exposed"]) in line
        assert f"{best['minimum']:.3f}" in line


def test_every_column_is_accounted_for(risk):
    columns = risk.columns.set_index("column")
    assert columns["role"].tolist() == [
        "left out",
        *["numeric"] * 3,
        "nominal",
        "left out",
        "label",
    ]
    assert columns.loc["weight", "gaps_filled"] == 7
    assert "Left out (constant): 'clinic'." in risk.verdict
    assert "'patient'" in risk.verdict
    assert "random sample" not in risk.verdict


def test_the_models_score_stands_beside_a_constant_guess(risk, patients):
    largest = patients["diagnosis"].value_counts(normalize=True).max()
    assert f"a constant guess scores {largest:.3f}." in risk.verdict


def test_threads_and_the_order_of_rows_and_columns_change_nothing(risk, patients):
    reversed_ = patients.iloc[::-1, ::-1]
    serial = unmask.table_risk(reversed_, "diagnosis", sigmas=[0], repeats=1, threads=1)
    assert serial.privacy.equals(risk.privacy)
    assert serial.utility.equals(risk.utility)


def test_a_numeric_label_is_regressed_on_a_sample_and_both_are_said():
    values = np.random.default_rng(0).uniform(size=(1000, 2))
    frame = pd.DataFrame(values).assign(y=values @ [1, 2])
    frame.loc[:9, "y"] = np.nan
    verdict = unmask.table_risk(frame, "Y", sample=200, **QUICK).verdict
    assert "random sample of 200 rows" in verdict
    assert "want of a label: 10." in verdict
    assert "R2 goes from 1.000" in verdict
    assert "a constant guess scores 0.000" in verdict


def test_a_sample_keeps_a_rare_class_and_says_which_columns_it_flattened():
    rows = np.arange(50_000)
    frame = pd.DataFrame({"x": np.sin(rows), "rare": rows == 77, "y": rows % 5000 == 1})
    sample = sample_records(frame, "y", TableSettings(sample=200))
    assert np.bincount(sample.target).tolist() == [195, 5]
    assert sample.names == ["x"]
    assert sample.columns["reason"].tolist() == ["", "constant in the sample", ""]


def test_a_name_comes_before_another_case_and_before_a_position():
    names = ["2", "age", "Age", "Sex"]
    assert [find_column(names, wanted, "label") for wanted in ("2", "Age", "SEX", 4)] == [
        *("2", "Age", "Sex", "Sex")
    ]
    with pytest.raises(unmask.UnmaskError, match="'age', 'Age'"):
        find_column(names, "AGE", "label")


@pytest.mark.parametrize(
    ("rows", "columns", "options", "message"),
    [
        (50, 3, {"drop": ["y"]}, "cannot be dropped"),
        (50, 3, {"drop": ["z"]}, "no column 'z'"),
        (50, 3, {"sigmas": [-1]}, "greater than or equal to 0"),
        (50, 3, {"sample": 10**6}, "less than or equal to 50000"),
        (50, 3, {"sigams": [1]}, "unknown key"),
        (50, 3, {"threads": -1}, "None for all cores"),
    ],
)
def test_refusals(rows, columns, options, message):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)))
    with pytest.raises(unmask.UnmaskError, match=message):
        unmask.table_risk(frame.rename(columns={0: "y"}), "y", **options)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (np.random.default_rng(0).normal(size=(200, 102)), "101 columns beside the label"),
        (np.random.default_rng(0).normal(size=(12, 3)), "12 rows are too few"),
        ({0: [f"c{i % 201}" for i in range(1000)], "x": np.sin(range(1000))}, "201 classes"),
    ],
)
def test_its_limits_do_not_stop_the_audit_of_the_table(frame, message):
    risk = unmask.table_risk(pd.DataFrame(frame).rename(columns={0: "y"}), "y")
    assert message in risk.conclusion.skipped["the what-if"]
    assert risk.conclusion.risk == 1
    assert risk.summary is None


def test_identifiers_are_no_features_but_quantities_are():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "ssn": rng.integers(10**8, 10**9, 300),
            "a": rng.integers(10**8, 10**9, 300),
            "salary": rng.integers(20_000, 200_000, 300),
            "Air Quality Index": rng.integers(0, 500, 300),
            "y": rng.integers(0, 2, 300),
        }
    )
    assert list(roles(frame, "y").values()) == [*["left out"] * 2, *["numeric"] * 2, "label"]


def test_it_comes_after_the_verdict_and_is_named(risk):
    assert risk.verdict.startswith("Direct identifiers: 'patient'")
    assert risk.verdict.index("Highest risk") < risk.verdict.index("What-if")


def roles(table, label="diagnosis", **options):
    columns = sample_records(table, label, TableSettings(**options)).columns
    return dict(zip(columns["column"], columns["role"], strict=True))


def test_positions_count_the_empty_columns_of_the_file(patients, tmp_path):
    spaced = patients.assign(**{"": None})[["", "age", "diagnosis", "dose", "weight"]]
    spaced.to_csv(tmp_path / "in.csv", index=False)
    assert roles(tmp_path / "in.csv", 3, drop=[1, 4]) == {
        "age": "numeric",
        "diagnosis": "label",
        "dose": "left out",
        "weight": "numeric",
    }


@pytest.mark.parametrize("cell", ["01/02/2024", "1,234", "Köln"])
def test_a_dropped_column_need_not_be_readable(tmp_path, cell):
    frame = pd.DataFrame({"x": [1, 5, 2], "day": "2024-01-31", "note": cell, "y": [0, 1, 0]})
    frame.to_csv(tmp_path / "in.csv", index=False, encoding="cp1252")
    with pytest.raises(unmask.UnmaskError, match="option"):
        roles(tmp_path / "in.csv", "y")
    assert roles(tmp_path / "in.csv", "y", drop=["note"])["note"] == "left out"


def test_a_dropped_column_still_settles_day_and_month():
    frame = pd.DataFrame({"a": ["1/2/2024", "1/3/2024"], "b": "31/1/2024", "y": [0, 1]})
    values = sample_records(frame, "y", TableSettings(drop=["b"])).values
    assert np.ptp(values) == pd.Timedelta(days=29).total_seconds()


def test_a_saved_index_is_left_out_in_any_order(patients, tmp_path):
    some = patients.sample(100, random_state=0)
    some.to_csv(tmp_path / "in.csv")
    assert roles(tmp_path / "in.csv")["1"] == "left out"
    assert roles(some.reset_index(names="__index_level_0__"))["__index_level_0__"] == "left out"

    some.set_index("dose").rename_axis(None).to_csv(tmp_path / "in.csv")
    assert roles(tmp_path / "in.csv")["1"] == "numeric"


def test_durations_in_a_data_frame_are_numbers():
    frame = pd.DataFrame({"stay": pd.to_timedelta([2, 10, 1], "D"), "y": [0, 1, 0]})
    values = sample_records(frame, "y", TableSettings()).values
    assert values.ravel().tolist() == [86_400, 2 * 86_400, 10 * 86_400]
    assert frame["stay"].dtype.kind == "m"
