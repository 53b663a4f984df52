"""Each rule about the talk can hold, and can fail."""

import pandas as pd
import pytest

from unmask.experiments.deanonymization.claims import CLAIMS

TALK = {"ml": 0.52, "tf": 0.52, "gs": 0.38, "emtf-viterbi": 0.63, "emtf-ffbs": 0.7, "visits": 0.8}
AT_TEN = {**TALK, "ml": 0.56, "gs": 0.57}
UPSIDE_DOWN = {
    "ml": 0.7,
    "tf": 0.7,
    "gs": 0.7,
    "emtf-viterbi": 0.5,
    "emtf-ffbs": 0.5,
    "visits": 0.5,
}


def summary(mean, at_ten):
    rows = [
        (method, measure, value, value - 0.02, value + 0.02, 0.5)
        for measure, values in {"mean over K": mean, "K = 10": at_ten}.items()
        for method, value in values.items()
    ]
    return pd.DataFrame(rows, columns=["method", "measure", "accuracy", "low", "high", "chance"])


def tables(holds):
    level = dict.fromkeys(TALK, 0.5)
    final = summary(TALK, AT_TEN) if holds else summary(UPSIDE_DOWN, level)
    share, gain = (0.73, 0.0) if holds else (0.6, 0.05)
    return {
        "deanonymization_summary": final,
        "coarse_grid_summary": final,
        "cycles": pd.concat([summary(level, level).assign(cycle=0), final.assign(cycle=5)]),
        "no_transition": pd.DataFrame({"deletion": [0.8], "share": share, "closed_form": share}),
        "similar_users": pd.DataFrame({"overlap": [share], "random_high": 0.7}),
        "sampling_error": pd.DataFrame(
            {"statistic": "weights", "samples": [1, 100], "error": [1, 0.9 if holds else 0.1]}
        ),
        "exact_gain": pd.DataFrame(
            [["emtf-ffbs", "mean over K", gain, gain - 0.01, gain + 0.01]],
            columns=["over", "measure", "gain", "low", "high"],
        ),
    }


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
@pytest.mark.parametrize("verdict", ["holds", "fails"])
def test_the_rule_follows_the_tables(claim, verdict):
    given = tables(verdict == "holds")
    assert claim.rule(*(given[name] for name in claim.tables)).verdict == verdict
