import numpy as np
import pandas as pd
import pytest

import unmask
from unmask.audit.table.identifiers import kind_of
from unmask.perturbation.linkage.columns import Column

RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.geometric(0.5, (800, 6)), columns=[*"abcdef"])
    return frame.mask(rng.random(frame.shape) < 0.03)


def test_known_columns_match_a_group_by(survey):
    risk = unmask.table_risk(survey, known_columns=["a", "B", 3])
    sizes = survey.groupby([*"abc"], dropna=False)["a"].transform("size")
    first, tenth = risk.scenarios.itertuples()
    assert (first.scenario, first.knowledge, first.k, tenth.k) == ("columns", "a,b,c", 1, 10)
    assert first.low < first.accuracy == pytest.approx((1 / sizes).mean())
    assert (first.k_anonymity, first.unique) == (sizes.min(), (sizes == 1).mean())
    assert (first.chance, first.assessed) == (1 / 800, 800)
    assert set(risk.riskiest["row"] - 1) == set(sizes.index[sizes <= 5])


def test_the_search_names_four_sets_and_all_columns_count_too(survey):
    risk = unmask.table_risk(survey)
    assert list(risk.scenarios.query("k == 1")["knowledge"].str.count(",")) == [0, 1, 2, 3]
    assert risk.conclusion.highest.knows == "all 6 of a person's columns"
    assert risk.conclusion.risk == pytest.approx(
        survey.groupby([*survey], dropna=False).ngroups / 800
    )


def test_first_and_last_names_count_together_also_from_the_index(survey):
    names = np.char.add("N", RNG.integers(60, size=(800, 2)).astype(str))
    frame = survey.assign(FirstName=names[:, 0], surname=names[:, 1])
    risk = unmask.table_risk(frame.set_index("surname"), known_columns=[1])
    assert risk.verdict.startswith("Direct identifiers: 'FirstName' and 'surname'")
    groups = frame.groupby(["a", "FirstName", "surname"], dropna=False)
    assert risk.conclusion.risk == pytest.approx(groups.ngroups / 800)


@pytest.mark.parametrize("spelling", ["P{}", "{}A", "CAD{}", "12-{}", "{}.5"])
def test_a_column_that_singles_out_rows_leads_whatever_it_is_read_as(survey, spelling):
    frame = survey.assign(x=[spelling.format(1000 + 7 * row) for row in range(800)])
    assert "'x'" in unmask.table_risk(frame, known_columns=["a"]).conclusion.lead[0]


def test_bands_with_the_same_middle_are_different_values():
    frame = pd.DataFrame({"age": ["20-40", "25-35", "30", "*", "50+"] * 10})
    risk = unmask.table_risk(frame.assign(sex="f"), known_columns=["age"])
    assert risk.conclusion.risk == pytest.approx(0.1)
    assert "10-anonymous" in risk.verdict


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("who", [f"Person {i}" for i in range(300)], "identifier"),
        ("Last Name", [f"Name {i % 200}" for i in range(300)], "identifier"),
        ("contact", [f"{i}@example.org" if i % 5 == 0 else None for i in range(300)], "identifier"),
        ("x", RNG.integers(0, 10**9, 300), "identifier"),
        ("x", RNG.permutation(300) + 1000, "identifier"),
        ("case_no", RNG.integers(0, 10**5, 300), "identifier"),
        ("member", RNG.choice(900_000, 300, replace=False) + 100_000, "identifier"),
        ("x", RNG.integers(10**8, 10**9, 300) * (np.arange(300) % 2), "identifier"),
        ("x", [f"{i // 4}@example.org" for i in range(300)], "identifier"),
        ("ssn", np.arange(300) // 4 + 10**8, "identifier"),
        ("phone", RNG.integers(0, 60, 300), ""),
        ("email", RNG.choice(["yes", "no"], 300), ""),
        ("gain", RNG.integers(1, 10**5, 300) * (np.arange(300) % 5 == 0), ""),
        ("salary", RNG.integers(20_000, 200_000, 300), "measurement"),
        ("amountPaID", RNG.integers(0, 5000, 300), "measurement"),
        ("PatientID", RNG.choice(5000, 300, replace=False), "identifier"),
        ("dose", RNG.random(300), "measurement"),
        ("patient_id", np.arange(300) // 4, "repeated id"),
        ("age", RNG.integers(18, 90, 300), ""),
        ("city name", [f"City {i % 30}" for i in range(300)], ""),
    ],
)
def test_what_singles_out_rows(name, cells, kind):
    assert kind_of(name, Column.of(cells), is_date=False) == kind
