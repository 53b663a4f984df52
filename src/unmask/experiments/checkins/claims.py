"""Murakami's claim about how sparse the training data is."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, percent, rows, verdict_of


def mostly_unobserved(no_transition: pd.DataFrame) -> Finding:
    """With 80% of the locations deleted, the exact probability that a user keeps no two in a row
    is over 70%. It has no sampling error; the share in the trials is given as a check."""
    row = rows(no_transition, deletion=0.8).iloc[0]
    measured = (
        f"A user keeps no two locations in a row with probability {row['closed_form']:.1%}. "
        f"In the trials, {percent(*row[['share', 'low', 'high']])} of users keep none."
    )
    return Finding(measured, verdict_of([row["closed_form"] > 0.7]))


CLAIMS = [
    Claim(
        "talk-sparsity",
        "talk",
        "With 80% of the locations deleted, more than 70% of users have no observed transition.",
        ("no_transition",),
        "no_transition",
        mostly_unobserved,
    )
]
