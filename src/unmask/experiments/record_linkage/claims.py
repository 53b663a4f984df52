"""Our claims about record linkage. The thresholds are ours, and were not fixed in advance."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, above, below, percent, rows, verdict_of, within
from unmask.scoring.strongest import strongest

SEEMS_SAFE = 0.01
SAME_RISK = 0.05


def plain_linkage_misses_rotation(linkage: pd.DataFrame) -> Finding:
    """Under the least noise, the nearest row of a rotated table is right for under 1% of people,
    and the strongest attack for over 10%."""
    least = rows(linkage, mechanism="rotation")["strength"].min()
    rotated = rows(linkage, mechanism="rotation", strength=least)
    plain, best = rows(rotated, attack="nearest").iloc[0], strongest(rotated).iloc[0]
    return Finding(
        f"With noise of {least:g} standard deviations, naming the nearest row of the rotated table "
        f"finds {_found(plain)} of people. The strongest attack, which knows {best['knowledge']}, "
        f"finds {_found(best)}.",
        verdict_of([below(plain, SEEMS_SAFE), above(best, 10 * SEEMS_SAFE)]),
    )


def rotation_adds_nothing(linkage: pd.DataFrame) -> Finding:
    """At each sigma, the share found in the rotated table is within 5 points of that found with
    the same noise alone."""
    rotated, noisy = (_best(linkage, name) for name in ("rotation", "additive"))
    # The margins of two Wilson intervals, added in squares.
    margin = sum(((each["high"] - each["low"]) / 2) ** 2 for each in (rotated, noisy)) ** 0.5
    gap = rotated["accuracy"] - noisy["accuracy"]
    cases = (
        f"{with_:.1%} against {without:.1%} at sigma {sigma:g}"
        for sigma, with_, without in zip(
            gap.index, rotated["accuracy"], noisy["accuracy"], strict=True
        )
    )
    return Finding(
        f"People found with the rotation and without it: {'; '.join(cases)}.",
        verdict_of(within(pd.DataFrame({"low": gap - margin, "high": gap + margin}), SAME_RISK)),
    )


def projection_hides_nobody(linkage: pd.DataFrame) -> Finding:
    """For each number of dimensions kept, the strongest attack finds over 90% as many people as
    in the unchanged table."""
    projected, unchanged = _best(linkage, "projection"), _best(linkage, "none").iloc[0]
    cases = (f"{_found(row)} in {kept:g} projected columns" for kept, row in projected.iterrows())
    return Finding(
        f"People found: {_found(unchanged)} in the unchanged table; {'; '.join(cases)}.",
        verdict_of(above(projected, 0.9 * unchanged["accuracy"])),
    )


def bands_beat_noise(linkage: pd.DataFrame) -> Finding:
    """The largest k finds fewer people than the least noise does, and models lose under 3 points
    against the unchanged table."""
    banded, noisy = _best(linkage, "mondrian").iloc[-1], _best(linkage, "additive").iloc[0]
    unchanged = _best(linkage, "none").iloc[0]["score"]
    return Finding(
        f"In groups of at least {banded.name:g} rows, {_found(banded)} of people are found, "
        f"against {_found(noisy)} with noise of sigma {noisy.name:g}. On the bands, models score "
        f"{percent(banded['score'], banded['score_low'], banded['score_high'])}, against "
        f"{unchanged:.1%} on the unchanged table.",
        verdict_of([below(banded, noisy["low"]), above(banded, unchanged - 0.03, of="score")]),
    )


def _best(linkage: pd.DataFrame, mechanism: str) -> pd.DataFrame:
    best = strongest(rows(linkage, mechanism=mechanism), ["strength"])
    return best.set_index("strength").sort_index()


def _found(row: pd.Series) -> str:
    return percent(row["accuracy"], row["low"], row["high"])


CLAIMS = [
    Claim(f"linkage-{name}", "ours", claim, ("record_linkage",), "record_linkage", rule)
    for name, claim, rule in [
        (
            "plain-misses-rotation",
            "Plain record linkage calls a rotated table safe, and it is not.",
            plain_linkage_misses_rotation,
        ),
        (
            "rotation-adds-nothing",
            "Against a few known rows, a rotation protects no more than its noise does.",
            rotation_adds_nothing,
        ),
        (
            "projection-hides-nobody",
            "A projection without noise does not hide whose row is whose.",
            projection_hides_nobody,
        ),
        (
            "bands-beat-slight-noise",
            "k-anonymous bands protect more than slight noise, at little cost to models.",
            bands_beat_noise,
        ),
    ]
]
