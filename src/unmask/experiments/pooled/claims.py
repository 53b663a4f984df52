"""Our findings on the attacker who learns from the whole release."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, above, points, rows, verdict_of
from unmask.figures.accuracy import MEASURE_LABELS
from unmask.figures.theme import method_label
from unmask.location.study import GAIN


def pooled_beats_visits(pooled: pd.DataFrame) -> Finding:
    """On the cohort, the paired 95% interval of pooled minus visits lies above 0 at K = 1, at
    K = 10 and in the mean over every K."""
    found = rows(pooled, users="cohort", method="pooled", assignment="none")
    changes = "; ".join(
        f"{MEASURE_LABELS[row['measure']]} by {points(*row[GAIN])}" for _, row in found.iterrows()
    )
    measured = f"Against visit counts, pooling the traces changes {changes}."
    return Finding(measured, verdict_of(above(found, of="gain")))


def counts_help(knowledge: pd.DataFrame) -> Finding:
    """On the cohort at K = 10, for visits and for pooled, the paired 95% interval of the gain from
    the true numbers of traces, in place of equal shares, lies above 0."""
    found = rows(knowledge, users="cohort", measure="K = 10")
    changes = " and ".join(
        f"by {points(*row[GAIN])} for {method_label(row['method'])}" for _, row in found.iterrows()
    )
    measured = f"Knowing each user's number of traces changes top-10 accuracy {changes}."
    return Finding(measured, verdict_of(above(found, of="gain")))


CLAIMS = [
    Claim(
        "pooled-beats-visits",
        "ours",
        "An attacker who learns from the whole release beats visit counts.",
        ("pooled",),
        "pooled",
        pooled_beats_visits,
    ),
    Claim(
        "trace-counts-help",
        "ours",
        "Knowing how many traces each user has helps an attacker.",
        ("trace_counts",),
        "pooled",
        counts_help,
    ),
]
