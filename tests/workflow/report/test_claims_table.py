from dataclasses import replace

import pytest

from unmask.claims.claim import Finding, rows, verdict_of
from unmask.workflow.judge import LEFT_OUT, all_claims, claims_csv, judge


@pytest.fixture
def judged(tmp_path):
    def judged(claim, table):
        table.to_csv(tmp_path / "scores.csv", index=False)
        return judge([claim], [tmp_path / "scores.csv"])

    return judged


def test_a_failing_claim_is_a_row_like_any_other(judged, claim, scores):
    assert claims_csv(judged(claim, scores)).endswith(",holds\n")
    assert claims_csv(judged(claim, scores.assign(accuracy=0.5))) == (
        "id,source,claim,measured,verdict\n"
        "leads,ours,The sampler leads.,0.500 against 0.500.,fails\n"
    )


def mean_of_nothing(scores):
    mean = scores[scores["k"] == 99]["accuracy"].mean()
    return Finding(f"{mean:.1%}", verdict_of([mean > 0.5]))


@pytest.mark.parametrize(
    "changes",
    [
        {"tables": ("absent",)},
        {"rule": lambda scores: rows(scores, method="absent")},
        {"rule": lambda scores: rows(scores, method=["counts", "absent"])},
        {"rule": lambda scores: scores[scores["k"] == 99].iloc[0]},
        {"rule": lambda scores: Finding("", verdict_of([]))},
        {"rule": mean_of_nothing},
    ],
)
def test_a_claim_that_the_run_cannot_decide_gets_no_verdict(judged, claim, scores, changes):
    table = judged(replace(claim, **changes), scores)
    assert list(table["verdict"]) == [LEFT_OUT]
    assert claims_csv(table) == "id,source,claim,measured,verdict\n"


def test_another_error_in_a_rule_is_not_hidden(judged, claim, scores):
    with pytest.raises(ZeroDivisionError):
        judged(replace(claim, rule=lambda scores: 1 / 0), scores)


def test_rows_selects_by_values_and_lists(scores):
    assert list(rows(scores, method="sampler", k=[1, 4])["accuracy"]) == [0.21, 1.0]


def test_every_claim_states_its_rule():
    table = judge(all_claims(), [])
    assert set(table["source"]) == {"talk", "lecture", "ours"}
    assert all(table["rule"])
