"""Murakami's opening claim, and our findings on what drives the risk."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, above, below, percent, points, rows, verdict_of
from unmask.experiments.sweeps.plan import Setting
from unmask.experiments.sweeps.tables import at_top_k
from unmask.figures.theme import method_label
from unmask.location.study import GAIN
from unmask.scoring.strongest import strongest

ACCURACY = ["accuracy", "low", "high"]


def ample_training_suffices(risk: pd.DataFrame) -> Finding:
    """With the most training traces tried and nothing deleted, the 95% interval of the better of
    ml and emtf-ffbs lies above 50%: with one candidate, and with the sweeps' number of them."""
    complete = rows(risk, sweep="complete training", method=["ml", "emtf-ffbs"])
    most = rows(complete, training_traces=complete["training_traces"].max())
    best = strongest(most, ["k"], name="method")
    values = " and ".join(
        f"{percent(*row[ACCURACY])} at K = {row['k']}" for _, row in best.iterrows()
    )
    traces, users = most[["training_traces", "users"]].iloc[0]
    measured = (
        f"Trained on {traces} complete traces of each of {users} users, the better Markov attack "
        f"has an accuracy of {values}."
    )
    return Finding(measured, verdict_of(above(best, 0.5)))


def pooled_never_loses(risk: pd.DataFrame) -> Finding:
    """In every setting of the sweeps, the paired 95% interval of pooled minus visits lies above
    -2 points."""
    found = rows(at_top_k(risk), method="pooled").drop_duplicates(list(Setting._fields))
    checks = above(found, -0.02, of="gain")
    measured = (
        f"Pooling traces is clearly ahead of visit counts in {(found['gain_low'] > 0).sum()} of "
        f"{len(found)} settings, and clearly behind in {(found['gain_high'] < 0).sum()}. In "
        f"{checks.count(None)} the interval leaves a loss of 2 points open. The worst difference "
        f"is {points(*found.nsmallest(1, 'gain')[GAIN].iloc[0])}."
    )
    return Finding(measured, verdict_of(checks))


def deletion_leaves_risk(risk: pd.DataFrame) -> Finding:
    """At the highest deletion probability tried, the 95% interval of pooled lies above chance."""
    last = rows(at_top_k(risk), sweep="deletion", method="pooled").iloc[-1]
    measured = (
        f"With {last['deletion']:.0%} of the training locations deleted, pooling traces has the "
        f"right user in its top {last['k']} for {percent(*last[ACCURACY])} of the traces; a random "
        f"guess has {last['chance']:.1%}."
    )
    return Finding(measured, verdict_of(above(last, last["chance"])))


def finer_grids_expose(steps: pd.DataFrame) -> Finding:
    """For each step to a finer regular grid, the paired 95% interval of the change in the accuracy
    of pooled lies above 0."""
    found = rows(steps, sweep="regular grid", method="pooled")
    changes = "; ".join(
        f"by {points(*row[GAIN])} from {row['before']} to {row['after']} cells a side"
        for _, row in found.iterrows()
    )
    measured = f"The top-{found['k'].iloc[0]} accuracy of pooled traces changes {changes}."
    return Finding(measured, verdict_of(above(found, of="gain")))


def old_traces_tell_less(steps: pd.DataFrame) -> Finding:
    """For visits and for pooled, the 95% interval, paired by user, of the accuracy from the
    earliest trace minus that from a random one lies below 0."""
    found = rows(steps, sweep="split", method=["visits", "pooled"])
    changes = " and ".join(
        f"by {points(*row[GAIN])} for {method_label(row['method'])}" for _, row in found.iterrows()
    )
    measured = (
        "Training on each user's earliest trace, in place of a random one, changes the "
        f"top-{found['k'].iloc[0]} accuracy {changes}."
    )
    return Finding(measured, verdict_of(below(found, of="gain")))


CLAIMS = [
    Claim(
        "talk-ample-training",
        "talk",
        "Given ample training data, a Markov chain attack de-anonymizes with high accuracy.",
        ("risk",),
        "risk-training",
        ample_training_suffices,
    ),
    Claim(
        "pooled-never-loses",
        "ours",
        "Pooling traces falls at most 2 points below visit counts when the protocol changes.",
        ("risk",),
        "risk-release",
        pooled_never_loses,
    ),
    Claim(
        "deletion-leaves-risk",
        "ours",
        "Deleting nearly every training location does not bring the attack down to chance.",
        ("risk",),
        "risk-training",
        deletion_leaves_risk,
    ),
    Claim(
        "finer-grids-expose",
        "ours",
        "The finer the grid, the more traces are re-identified.",
        ("risk_steps",),
        "risk-release",
        finer_grids_expose,
    ),
    Claim(
        "old-traces-tell-less",
        "ours",
        "A profile learnt from a user's earliest trace identifies later ones less well.",
        ("risk_steps",),
        "risk-split",
        old_traces_tell_less,
    ),
]
