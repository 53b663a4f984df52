from dataclasses import replace

import numpy as np
import pytest

from unmask.claims.claim import Finding
from unmask.workflow.report.comparison import compare
from unmask.workflow.report.tolerances import CHAOTIC, Chaotic, Tolerance


@pytest.fixture(autouse=True)
def chaotic_sampler(monkeypatch):
    monkeypatch.setitem(CHAOTIC, "scores", Chaotic(Tolerance(largest=0.05, mean=0.02), "sampler"))


@pytest.fixture
def compared(make_run, claim):
    return lambda **changes: compare(make_run("new", **changes), make_run("old"), [claim])


def test_an_equal_run_under_another_name_reproduces(compared):
    comparison = compared(seconds=9)
    assert (comparison.status, comparison.stale) == ("reproduced", [])
    assert [(d.kind, d.rows) for d in comparison.distances] == [
        ("deterministic", 4),
        ("statistical", 4),
    ]


@pytest.mark.parametrize(
    ("where", "shift", "status"),
    [
        ([0], 1e-6, "reproduced"),
        ([0], 1e-3, "differs"),
        ([4], 0.04, "reproduced"),
        ([4], 0.06, "differs"),
        ([4, 5, 6, 7], 0.03, "differs"),
        ([4], np.nan, "differs"),
        ([4], np.inf, "differs"),
    ],
)
def test_each_row_has_the_tolerance_of_its_kind(compared, scores, where, shift, status):
    moved = scores.copy()
    moved.loc[where, "accuracy"] += shift
    assert compared(tables={"scores": moved}).status == status


@pytest.mark.parametrize(
    "change",
    [
        lambda table: {},
        lambda table: {"scores": table[:-1]},
        lambda table: {"scores": table.assign(more=1)},
        lambda table: {"scores": table.replace("counts", "other")},
    ],
)
def test_a_table_of_another_form_differs(compared, scores, change):
    comparison = compared(tables=change(scores))
    assert comparison.status == "differs"
    assert "NOT reproduced: scores" in comparison.summary


def test_a_verdict_that_tips_within_the_tolerances_is_told(compared, scores):
    comparison = compared(tables={"scores": scores.replace(0.21, 0.19)})
    assert comparison.status == "reproduced"
    assert "leads (fails, not holds)" in comparison.summary


def test_another_config_is_not_compared(compared):
    comparison = compared(protocol={"grid": 4})
    assert comparison.status == "not compared"
    assert comparison.summary.endswith("differs in protocol.grid.")


def test_an_edited_notebook_and_a_new_table_make_the_published_run_stale(compared, scores):
    comparison = compared(source="1 + 2", tables={"scores": scores, "extra": scores})
    assert comparison.status == "reproduced"
    assert [line.split(": ")[1] for line in comparison.stale] == ["a.", "extra."]


def test_an_edited_rule_makes_the_published_claims_stale(make_run, claim):
    edited = replace(claim, rule=lambda scores: Finding("", "fails"))
    (line,) = compare(make_run("new"), make_run("old"), [edited]).stale
    assert "claims" in line


def test_published_tables_that_lack_a_newer_column_still_open(make_run, claim):
    newer = replace(claim, rule=lambda scores: scores["added since"])
    (line,) = compare(make_run("new"), make_run("old"), [newer]).stale
    assert "claims" in line
