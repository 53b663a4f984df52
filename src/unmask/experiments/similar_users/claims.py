"""Murakami's claim that the factors find similar users."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, below, verdict_of


def factors_find_similar_users(overlap: pd.DataFrame) -> Finding:
    """Each leading factor's users overlap more than the middle 95% of random groups of that size.
    An overlap inside that range is inconclusive."""
    checks = below(overlap, overlap["overlap"], of="random")
    measured = (
        f"{checks.count(True)} of {len(checks)} groups are more alike than random groups. From 0 "
        "(no region in common) to 1 (the same habits), their members overlap by "
        f"{overlap['overlap'].min():.2f} to {overlap['overlap'].max():.2f}, and those of random "
        f"groups by {overlap['random_low'].min():.2f} to {overlap['random_high'].max():.2f}."
    )
    return Finding(measured, verdict_of(checks))


CLAIMS = [
    Claim(
        "talk-similar-users",
        "talk",
        "The factorization finds sets of users who behave alike.",
        ("similar_users",),
        "similar_users",
        factors_find_similar_users,
    )
]
