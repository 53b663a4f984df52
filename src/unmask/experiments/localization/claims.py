"""Our findings on the localization attack."""

import pandas as pd

from unmask.claims.claim import Absent, Claim, Finding, above, points, rows, verdict_of
from unmask.experiments.localization.run import EARLIER, EMTF
from unmask.figures.theme import method_label
from unmask.location.defences import DEFENCES


def own_profile_helps(gains: pd.DataFrame) -> Finding:
    """Under each defence, the interval of the paired gain of `visits` over `population`, in how
    often the true region is ranked first, lies above 0."""
    if "top 1" not in set(gains["measure"]):
        raise Absent("k = 1 in localization.ks")
    found = rows(gains, method="visits", measure="top 1")
    each = "; ".join(
        f"{points(row['gain'], row['low'], row['high'])} under {DEFENCES[row['defence']].title}"
        for _, row in found.iterrows()
    )
    measured = f"A user's own visits change how often the true region is ranked first by {each}."
    return Finding(measured, verdict_of(above(found)))


def emtf_localizes_best(gains: pd.DataFrame) -> Finding:
    """For both of Murakami's variants against each of `ml`, `tf` and `gs`, under each defence, at
    each K and in expected error, the interval of the paired gain lies above 0."""
    if not set(EMTF) <= set(gains["method"]) or not set(EARLIER) <= set(gains["baseline"]):
        raise Absent("both variants of EMTF, and ml, tf and gs")
    found = rows(gains, method=EMTF)
    checks = above(found)
    measured = (
        f"Of {len(checks)} comparisons, EMTF is clearly better in {checks.count(True)}, worse in "
        f"{checks.count(False)}, and {checks.count(None)} are too close to call."
    )
    if lost := found.loc[[check is False for check in checks], "baseline"].unique().tolist():
        measured += f" It loses to {' and '.join(map(method_label, lost))}."
    return Finding(measured, verdict_of(checks))


CLAIMS = [
    Claim(
        "localization-own-profile",
        "ours",
        "A user's few known locations locate them better than the population's density does.",
        ("localization_gains",),
        "localization",
        own_profile_helps,
    ),
    Claim(
        "localization-emtf",
        "ours",
        "EMTF locates users better than the earlier Markov profiles.",
        ("localization_gains",),
        "localization",
        emtf_localizes_best,
    ),
]
