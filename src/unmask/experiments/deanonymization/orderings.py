"""Which method beats which. Murakami gives no accuracy values, so his claims are of this kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from unmask.claims.claim import Check, Finding, above, below, points, rows, verdict_of, within
from unmask.figures.accuracy import measure_title
from unmask.figures.theme import method_label
from unmask.location.profiles import CHANCE
from unmask.location.study import MEASURES
from unmask.scoring.metrics import paired_gain
from unmask.scoring.ranking import Ranks

EMTF = ["emtf-viterbi", "emtf-ffbs"]
MEAN, TOP_TEN = "mean over K", "K = 10"
NEAR = 0.05


class Ordering(NamedTuple):
    """Each of `methods`, less each of `over`, must pass the `test`."""

    words: str
    methods: list[str]
    over: list[str]
    measure: str = MEAN
    test: Callable[[pd.DataFrame], list[Check]] = above

    def rows(self, gains: pd.DataFrame) -> pd.DataFrame:
        found = [rows(gains, method=m, over=self.over, measure=self.measure) for m in self.methods]
        return pd.concat(found)

    def judge(self, gains: pd.DataFrame) -> Finding:
        found = self.rows(gains)
        shown = found if len(found) <= 2 else found.nsmallest(1, "gain")
        differences = "; ".join(
            f"{method_label(row['method'])} minus {method_label(row['over'])}, "
            f"{points(*row[['gain', 'low', 'high']])}"
            for _, row in shown.iterrows()
        )
        note = "" if len(shown) == len(found) else f" That is the closest of {len(found)} pairs."
        measured = f"{measure_title(self.measure)}: {differences}.{note}"
        return Finding(measured, verdict_of(self.test(found)))


EMTF_BEATS_CHANCE = Ordering("EMTF beats a random guess", EMTF, [CHANCE])
EMTF_BEST = Ordering("EMTF beats ML, TF and GS", EMTF, ["ml", "tf", "gs"])
NEAR_CHANCE = Ordering(
    "ML and TF are about level with a random guess",
    ["ml", "tf"],
    [CHANCE],
    test=partial(within, margin=NEAR),
)
GS_BELOW_CHANCE = Ordering("GS is worse than a random guess", ["gs"], [CHANCE], test=below)
SMALL_K = Ordering("ML and GS beat a random guess at K = 10", ["ml", "gs"], [CHANCE], TOP_TEN)
VISITS_BEAT_EMTF = Ordering("Visit counts beat EMTF at K = 10", ["visits"], EMTF, TOP_TEN)
POOLING_HELPS = Ordering(
    "Pooled traces beat visit counts at K = 10", ["pooled"], ["visits"], TOP_TEN
)
MURAKAMI = [EMTF_BEATS_CHANCE, EMTF_BEST, NEAR_CHANCE, GS_BELOW_CHANCE]
ORDERINGS = [*MURAKAMI, SMALL_K, VISITS_BEAT_EMTF, POOLING_HELPS]


def gain_table(ranks: Mapping[str, Sequence[Ranks]]) -> pd.DataFrame:
    """Columns method, over, measure, gain, low and high, for the pairs of ORDERINGS that ran."""
    guesses = [
        replace(each, above=np.zeros_like(each.above), tied=np.full_like(each.tied, each.users))
        for each in next(iter(ranks.values()))
    ]
    ranks = {**ranks, CHANCE: guesses}
    pairs = dict.fromkeys(pair for each in ORDERINGS for pair in product(each.methods, each.over))
    gains = [
        (method, over, measure, *paired_gain(ranks[method], ranks[over], k))
        for method, over in pairs
        if {method, over} <= ranks.keys()
        for measure, k in MEASURES.items()
    ]
    return pd.DataFrame(gains, columns=["method", "over", "measure", "gain", "low", "high"])


def murakami_ordering(gains: pd.DataFrame) -> Finding:
    """Murakami's four orderings, each judged by the paired 95% intervals of the mean accuracy over
    every K: EMTF above chance; EMTF above ML, TF and GS; ML and TF within 5 points of chance; GS
    below chance."""
    verdicts = "; ".join(f"{each.words} ({each.judge(gains).verdict})" for each in MURAKAMI)
    return Finding(f"{verdicts}.", verdict_of(each.test(each.rows(gains)) for each in MURAKAMI))
