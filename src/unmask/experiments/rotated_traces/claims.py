"""Our findings on geometric perturbation of coordinates."""

from functools import partial

import pandas as pd

from unmask.claims.claim import Absent, Claim, Finding, above, points, verdict_of
from unmask.experiments.defences.tables import strongest_of

MARGIN = 0.05


def rotation_is_undone(table: pd.DataFrame, knowledge: str) -> Finding:
    """At each noise level, the rotation lowers the strongest attacker's accuracy by less than 5
    points against Laplace noise of the same mean length, by the paired interval."""
    best = strongest_of(table[table["knowledge"] == knowledge], ["sigma_km"])
    if best.empty:
        raise Absent(f"an attacker with the {knowledge}")
    each = "; ".join(
        f"{points(row['gain'], row['gain_low'], row['gain_high'])} at {row['sigma_km']:g} km"
        for _, row in best.iterrows()
    )
    measured = f"Adding the rotation to the noise changes re-identification by {each} of noise."
    return Finding(measured, verdict_of(above(best, -MARGIN, of="gain")))


def _undone_with(knowledge: str) -> Claim:
    rule = partial(rotation_is_undone, knowledge=knowledge)
    rule.__doc__ = rotation_is_undone.__doc__
    return Claim(
        f"rotation-undone-by-{knowledge.replace(' ', '-')}",
        "ours",
        f"Against an attacker with the {knowledge}, rotating and shifting coordinates protects "
        "hardly more than the noise alone.",
        ("joined",),
        "joined",
        rule,
    )


CLAIMS = [_undone_with("known points"), _undone_with("density map")]
