"""The paired differences, and the orderings that are judged from them."""

import numpy as np
import pandas as pd
import pytest

from unmask.claims.claim import rows
from unmask.experiments.deanonymization.claims import CLAIMS
from unmask.experiments.deanonymization.orderings import gain_table, murakami_ordering
from unmask.experiments.deanonymization.text import orderings_in_words, risk_in_words
from unmask.experiments.similar_users.claims import factors_find_similar_users
from unmask.location.study import summary_table
from unmask.scoring.ranking import Ranks

USERS = 100
LUCK = np.arange(USERS)


def ranked(above):
    return [Ranks(USERS, np.arange(USERS), above, np.ones(USERS, int))] * 2


@pytest.fixture(scope="module")
def gains():
    middle, small = np.full(USERS, 49), np.full(USERS, 20)
    above = {"ml": middle, "tf": middle, "gs": middle + 20, "visits": LUCK // 20}
    above |= {"emtf-viterbi": small, "emtf-ffbs": small}
    return gain_table({method: ranked(each) for method, each in above.items()})


def test_chance_needs_no_run_of_its_own(gains):
    found = rows(gains, method="visits", over="emtf-ffbs", measure="K = 10")
    assert found["gain"].item() == 1
    found = rows(gains, method="gs", over="random", measure="mean over K")
    assert found["gain"].item() == pytest.approx(0.31 - 0.505)


def test_a_small_steady_lead_is_found_though_the_accuracies_overlap():
    ranks = {"tf": ranked(LUCK), "emtf-ffbs": ranked(np.maximum(LUCK - 2, 0))}
    behind, ahead = rows(summary_table(ranks), measure="mean over K").itertuples()
    assert ahead.low < behind.high
    assert rows(gain_table(ranks), over="tf", measure="mean over K")["low"].item() > 0


def test_the_whole_ordering_needs_each_part(gains):
    assert murakami_ordering(gains).verdict == "holds"
    swapped = gains.replace({"method": {"gs": "ml", "ml": "gs"}})
    assert murakami_ordering(swapped).verdict == "partly"


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_each_rule_follows_its_intervals(gains, verdicts, claim):
    expected = {
        "talk-ml-tf-near-chance": ["fails", "inconclusive", "fails"],
        "talk-gs-below-chance": ["fails", "inconclusive", "holds"],
    }.get(claim.id, ["holds", "inconclusive", "fails"])
    assert verdicts(claim, {"deanonymization_gains": gains}) == expected


def test_a_run_with_no_attack_states_no_risk():
    ranks = {"random": ranked(LUCK), "oracle": ranked(LUCK // 20)}
    assert "no attack" in risk_in_words(summary_table(ranks))
    assert orderings_in_words({"Verdict": gain_table(ranks)}).count("not run") == 7


@pytest.mark.parametrize(
    ("overlap", "verdict"), [(0.6, "holds"), (0.4, "inconclusive"), (0.2, "fails")]
)
def test_groups_are_judged_against_random_ones(overlap, verdict):
    table = pd.DataFrame({"overlap": [overlap], "random_low": 0.3, "random_high": 0.5})
    assert factors_find_similar_users(table).verdict == verdict
