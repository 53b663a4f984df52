from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from unmask.claims.claim import Claim, Finding, rows, verdict_of
from unmask.errors import UnmaskError
from unmask.workflow.judge import LEFT_OUT, all_claims, check_tables, claims_csv, judge

PROJECT = Path(__file__).parents[2]
HEADER = "id,source,claim,measured,verdict,rule\n"


def leads(scores):
    """Above a half."""
    accuracy = rows(scores, method="visits")["accuracy"].item()
    return Finding(f"It is {accuracy}.", verdict_of([accuracy > 0.5]))


CLAIM = Claim("leads", "ours", "It leads.", ("scores",), "scores", leads)


@pytest.fixture
def judged(tmp_path):
    scores = {"method": ["ml", "visits"], "measure": ["mean over K", "K = 100"], "k": [1, 100]}
    pd.DataFrame(scores).assign(accuracy=0.25).to_csv(tmp_path / "scores.csv", index=False)
    return lambda **changes: judge([replace(CLAIM, **changes)], [tmp_path / "scores.csv"])


def test_a_failing_claim_is_a_row_with_its_rule(judged):
    assert claims_csv(judged()) == f"{HEADER}leads,ours,It leads.,It is 0.25.,fails,Above a half.\n"


@pytest.mark.parametrize(
    "changes",
    [
        {"tables": ("coarse_grid",)},
        {"rule": lambda scores: rows(scores, method=["ml", "tf"])},
        {"rule": lambda scores: rows(scores, k=10)},
        {"rule": lambda scores: rows(scores, measure="K = 10")},
        {"rule": lambda scores: rows(scores, method="ml", measure="K = 100")},
        {"rule": lambda scores: scores.set_index("method").loc["tf"]},
    ],
)
def test_a_claim_about_what_the_config_lacks_is_left_out(judged, changes):
    table = judged(**changes)
    assert list(table["verdict"]) == [LEFT_OUT]
    assert claims_csv(table) == HEADER


@pytest.mark.parametrize(
    ("rule", "told"),
    [
        (lambda scores: scores["acuracy"], "acuracy"),
        (lambda scores: rows(scores, method="tf", mesure="K = 1"), "mesure"),
        (lambda scores: scores.iloc[7], "IndexError"),
        (lambda scores: 1 / 0, "ZeroDivisionError"),
        (lambda scores: rows(scores, method="emtf-fbs"), "Did you mean 'emtf-ffbs'"),
        (lambda scores: scores.set_index("method").loc["vists"], "vists"),
        (lambda scores: rows(scores, measure="mean over k"), "Did you mean 'mean over K'"),
        (lambda scores: rows(scores, k="100"), "no text '100'"),
    ],
)
def test_a_typo_stops_the_run_and_names_the_claim(judged, rule, told):
    with pytest.raises(UnmaskError, match=f"'leads'.*{told}"):
        judged(rule=rule)


def test_an_undefined_number_decides_nothing_and_stays_in_sight(judged):
    def mean_of_nothing(scores):
        mean = scores[scores["k"] == 99]["accuracy"].mean()
        return Finding(f"{mean:.1%}", verdict_of([mean > 0.5]))

    assert ",inconclusive," in claims_csv(judged(rule=mean_of_nothing))


def test_a_table_that_no_rule_makes_is_refused():
    check_tables(all_claims(), PROJECT)
    with pytest.raises(UnmaskError, match=r"'leads'.*Did you mean 'coarse_grid_summary'"):
        check_tables([replace(CLAIM, tables=("coarse_grid_sumary",))], PROJECT)


def test_every_claim_states_its_rule():
    table = judge(all_claims(), [])
    assert set(table["source"]) == {"talk", "lecture", "ours"}
    assert all(table["rule"])
