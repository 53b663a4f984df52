"""The talk's opening claim, and our findings on `pooled` and on what drives the risk."""

import pandas as pd

from unmask.claims.claim import Absent, Claim, Finding, rows, verdict_of
from unmask.experiments.sweeps.tables import course, distinct_gains

MARKOV = ["ml", "emtf-ffbs"]
HIGH = 0.5


def points(row: pd.Series) -> str:
    """A paired gain with its interval."""
    gain, low, high = 100 * row[["gain", "gain_low", "gain_high"]].to_numpy(float)
    return f"{gain:+.1f} points ({low:+.1f} to {high:+.1f})"


def ample_training_suffices(risk: pd.DataFrame) -> Finding:
    """With the most training traces tried and nothing deleted, the better of `ml` and `emtf-ffbs`
    is right for at least half of the traces: with one candidate, and with the sweeps' K."""
    complete = rows(risk, sweep="complete training", method=MARKOV)
    most = rows(complete, training_traces=complete["training_traces"].max())
    best = most.sort_values("accuracy").drop_duplicates("k", keep="last")
    values = " and ".join(f"{r.accuracy:.1%} at K = {r.k} ({r.method})" for r in best.itertuples())
    traces, users = most[["training_traces", "users"]].iloc[0]
    measured = f"With {traces} complete training traces for each of {users} users: {values}."
    return Finding(measured, verdict_of(best["accuracy"] >= HIGH))


def pooled_beats_visits(pooled: pd.DataFrame) -> Finding:
    """On the cohort, the paired interval of the gain is above 0 at K = 1, at K = 10 and over K."""
    found = rows(pooled, users="cohort", method="pooled", assignment="none")
    measured = "; ".join(f"{row['measure']}: {points(row)}" for _, row in found.iterrows())
    return Finding(f"Gain over visits at {measured}.", verdict_of(found["gain_low"] > 0))


def pooled_closes_half(pooled: pd.DataFrame) -> Finding:
    """On the cohort at K = 10, `pooled` gains at least half of what `oracle` gains on `visits`."""
    found = rows(pooled, users="cohort", assignment="none", measure="K = 10").set_index("method")
    share, gain = found["gap_closed"]["pooled"], found["gain"]["pooled"]
    gap = found["gain"]["oracle"]
    measured = f"It gains {100 * gain:.1f} of the {100 * gap:.1f} points, which is {share:.0%}."
    return Finding(measured, verdict_of([share >= 0.5]))


def pooled_never_loses(risk: pd.DataFrame) -> Finding:
    """In every setting of the sweeps, `pooled` is at least as accurate as `visits`."""
    found = distinct_gains(risk, "pooled")
    measured = (
        f"It is level or ahead in {(found['gain'] >= 0).sum()} of {len(found)} settings; "
        f"the smallest gain is {points(found.sort_values('gain').iloc[0])}."
    )
    return Finding(measured, verdict_of(found["gain"] >= 0))


def counts_help(knowledge: pd.DataFrame) -> Finding:
    """On the cohort at K = 10, the paired interval of the gain of the true counts over equal shares
    is above 0, for `visits` and for `pooled`."""
    found = rows(knowledge, users="cohort", measure="K = 10")
    measured = "; ".join(f"{row['method']}: {points(row)}" for _, row in found.iterrows())
    measured = f"Gain of the true counts over equal shares at K = 10, for {measured}."
    return Finding(measured, verdict_of(found["gain_low"] > 0))


def deletion_leaves_risk(risk: pd.DataFrame) -> Finding:
    """At the highest deletion probability tried, the interval of `pooled` is above chance."""
    last = course(risk, "deletion", "pooled").iloc[-1]
    measured = (
        f"With {last['deletion']:.0%} deleted, {last['accuracy']:.1%} ({last['low']:.1%} to "
        f"{last['high']:.1%}) at K = {last['k']}; chance is {last['chance']:.1%}."
    )
    return Finding(measured, verdict_of([last["low"] > last["chance"]]))


def finer_grids_expose(risk: pd.DataFrame) -> Finding:
    """The accuracy of `pooled` rises with each step to a finer regular grid."""
    accuracy = course(risk, "regular grid", "pooled")["accuracy"]
    if len(accuracy) < 2:
        raise Absent("a second grid")
    measured = ", ".join(f"{value:.1%} at {side} a side" for side, value in accuracy.items())
    return Finding(f"Accuracy of pooled: {measured}.", verdict_of(accuracy.diff().iloc[1:] > 0))


def old_traces_tell_less(risk: pd.DataFrame) -> Finding:
    """For `visits` and for `pooled`, the interval of the accuracy from the earliest trace lies
    below the accuracy from a random one."""
    parts, checks = [], []
    for method in ("visits", "pooled"):
        found = course(risk, "split", method)
        old, usual = found.loc["earliest"], found["accuracy"]["random"]
        interval = f"{old['low']:.1%} to {old['high']:.1%}"
        parts.append(f"{method}: {old['accuracy']:.1%} ({interval}) against {usual:.1%}")
        checks.append(old["high"] < usual)
    measured = f"Accuracy from the earliest trace against a random one, for {'; '.join(parts)}."
    return Finding(measured, verdict_of(checks))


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
        "pooled-beats-visits",
        "ours",
        "An attacker who learns from the whole release beats visit counts.",
        ("pooled",),
        "pooled",
        pooled_beats_visits,
    ),
    Claim(
        "pooled-closes-half",
        "ours",
        "That attacker closes at least half of the gap between visit counts and the oracle.",
        ("pooled",),
        "pooled",
        pooled_closes_half,
    ),
    Claim(
        "pooled-never-loses",
        "ours",
        "It does not fall below visit counts when the protocol changes.",
        ("risk",),
        "risk-release",
        pooled_never_loses,
    ),
    Claim(
        "trace-counts-help",
        "ours",
        "Knowing how many traces each user has clearly helps an attacker.",
        ("trace_counts",),
        "pooled",
        counts_help,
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
        ("risk",),
        "risk-release",
        finer_grids_expose,
    ),
    Claim(
        "old-traces-tell-less",
        "ours",
        "A profile learnt from a user's earliest trace identifies later ones clearly less well.",
        ("risk",),
        "risk-split",
        old_traces_tell_less,
    ),
]
