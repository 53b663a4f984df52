"""Which orderings of the methods carry over to other data."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows, verdict_of
from unmask.experiments.deanonymization.orderings import (
    MURAKAMI,
    VISITS_BEAT_EMTF,
    murakami_ordering,
)
from unmask.experiments.other_cities.run import OTHER, PART


def ordering_on_foursquare(gains: pd.DataFrame) -> Finding:
    """The rule of talk-ordering-on-its-grid, on the Foursquare check-ins: each of Murakami's four
    orderings is judged by the paired 95% intervals of the mean accuracy over every K."""
    return murakami_ordering(rows(gains, kind=OTHER))


def visits_on_foursquare(gains: pd.DataFrame) -> Finding:
    """On the Foursquare check-ins at K = 10, the paired 95% interval of visits minus each of
    emtf-viterbi and emtf-ffbs lies above 0."""
    return VISITS_BEAT_EMTF.judge(rows(gains, kind=OTHER))


def ordering_in_each_part(gains: pd.DataFrame) -> Finding:
    """The rule of talk-ordering-on-its-grid, in each part of the area with its own cohort."""
    parts = list(rows(gains, kind=PART).groupby("data", sort=False))
    measured = " ".join(f"In {name}: {murakami_ordering(part).measured}" for name, part in parts)
    checks = (each.test(each.rows(part)) for _, part in parts for each in MURAKAMI)
    return Finding(measured, verdict_of(checks))


EVIDENCE = ("other_cities_gains",), "other_cities"
CLAIMS = [
    Claim(
        "ordering-on-foursquare",
        "ours",
        "Murakami's ordering of the methods carries over to Foursquare check-ins.",
        *EVIDENCE,
        ordering_on_foursquare,
    ),
    Claim(
        "visits-beats-emtf-on-foursquare",
        "ours",
        "Smoothed visit counts beat EMTF on Foursquare check-ins too.",
        *EVIDENCE,
        visits_on_foursquare,
    ),
    Claim(
        "ordering-in-each-city",
        "ours",
        "Murakami's ordering does not rest on telling cities apart: it shows within each.",
        *EVIDENCE,
        ordering_in_each_part,
    ),
]
