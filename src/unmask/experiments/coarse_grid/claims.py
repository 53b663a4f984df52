"""Murakami's ordering, with cells as large as his."""

from unmask.claims.claim import Claim
from unmask.experiments.deanonymization.orderings import murakami_ordering

CLAIMS = [
    Claim(
        "talk-ordering-on-its-grid",
        "talk",
        "Murakami's ordering of the methods shows on his own, coarser grid.",
        ("coarse_grid_gains",),
        "coarse_grid",
        murakami_ordering,
    )
]
