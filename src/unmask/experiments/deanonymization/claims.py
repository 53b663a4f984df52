"""Murakami's claims about the ordering of his methods, and two findings of ours."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, Source
from unmask.experiments.deanonymization import orderings
from unmask.experiments.deanonymization.orderings import EMTF, Ordering
from unmask.figures.accuracy import MEASURE_LABELS


def _claim(
    name: str, source: Source, claim: str, ordering: Ordering, lies: str = "above 0"
) -> Claim:
    def rule(gains: pd.DataFrame) -> Finding:
        return ordering.judge(gains)

    rule.__doc__ = (
        f"For {' and '.join(ordering.methods)} minus {' and '.join(ordering.over)}, on the same "
        f"trials, each 95% interval of the difference in {MEASURE_LABELS[ordering.measure]} lies "
        f"{lies}."
    )
    figure = "cycles" if ordering.over == ["tf"] else "deanonymization"
    return Claim(name, source, claim, ("deanonymization_gains",), figure, rule)


CLAIMS = [
    _claim(
        "talk-emtf-beats-chance",
        "talk",
        "EMTF beats a random guess on sporadic training data.",
        orderings.EMTF_BEATS_CHANCE,
    ),
    _claim(
        "talk-emtf-best",
        "talk",
        "Murakami's EMTF re-identifies more traces than the earlier methods: ML, TF and GS.",
        orderings.EMTF_BEST,
    ),
    _claim(
        "talk-ml-tf-near-chance",
        "talk",
        "ML and TF do about as well as a random guess.",
        orderings.NEAR_CHANCE,
        f"within {100 * orderings.NEAR:g} points of 0",
    ),
    _claim(
        "talk-gs-below-chance",
        "talk",
        "GS does worse than a random guess, at this run's number of sweeps and prior.",
        orderings.GS_BELOW_CHANCE,
        "below 0",
    ),
    _claim(
        "talk-cycles-help",
        "talk",
        "Estimating the missing locations is what makes the profiles specific to each user.",
        Ordering("EMTF beats TF, from which its cycles start", EMTF, ["tf"]),
    ),
    _claim(
        "baselines-at-small-k",
        "ours",
        "With ten candidates, ML and GS are above chance after all.",
        orderings.SMALL_K,
    ),
    _claim(
        "visits-beats-emtf",
        "ours",
        "Smoothed visit counts are a stronger attack than EMTF.",
        orderings.VISITS_BEAT_EMTF,
    ),
]
