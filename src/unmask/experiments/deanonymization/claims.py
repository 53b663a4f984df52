"""The talk's claims, and our findings about its methods.

The talk gives no accuracy values, so its claims are about ordering only.
"""

import numpy as np
import pandas as pd

from unmask.claims.claim import Claim, Finding, rows, verdict_of

EMTF = ["emtf-viterbi", "emtf-ffbs"]
MEAN = "mean over K"
NEAR = 0.05


def _listed(found: pd.DataFrame) -> str:
    values = ", ".join(
        f"{row.method} {row.accuracy:.1%} ({row.low:.1%} to {row.high:.1%})"
        for row in found.itertuples()
    )
    return f"Accuracy, {found['measure'].iloc[0]}: {values}; chance {found['chance'].iloc[0]:.1%}."


def mostly_unobserved(no_transition: pd.DataFrame) -> Finding:
    """At a deletion probability of 0.8, the drawn share and its closed form both exceed 70%."""
    share, closed = rows(no_transition, deletion=0.8)[["share", "closed_form"]].iloc[0]
    measured = f"{share:.1%} of users have no observed transition; the closed form is {closed:.1%}."
    return Finding(measured, verdict_of([share > 0.7, closed > 0.7]))


def emtf_beats_chance(summary: pd.DataFrame) -> Finding:
    """For each variant, the 95% interval of the mean accuracy over K lies above chance."""
    found = rows(summary, method=EMTF, measure=MEAN)
    return Finding(_listed(found), verdict_of(found["low"] > found["chance"]))


def emtf_beats_the_baselines(summary: pd.DataFrame) -> Finding:
    """For each variant, the interval of the mean over K lies above those of ml, tf and gs."""
    ours, theirs = (rows(summary, method=m, measure=MEAN) for m in (EMTF, ["ml", "tf", "gs"]))
    return Finding(
        _listed(pd.concat([ours, theirs])), verdict_of(ours["low"] > theirs["high"].max())
    )


def ml_and_tf_near_chance(summary: pd.DataFrame) -> Finding:
    """For each, the mean accuracy over K is within 5 points of chance."""
    found = rows(summary, method=["ml", "tf"], measure=MEAN)
    return Finding(_listed(found), verdict_of((found["accuracy"] - found["chance"]).abs() < NEAR))


def gs_below_chance(summary: pd.DataFrame) -> Finding:
    """The 95% interval of the mean accuracy over K lies below chance."""
    found = rows(summary, method="gs", measure=MEAN)
    return Finding(_listed(found), verdict_of(found["high"] < found["chance"]))


def baselines_leak_at_small_k(summary: pd.DataFrame) -> Finding:
    """For ml and for gs, the 95% interval at K = 10 lies above chance."""
    found = rows(summary, method=["ml", "gs"], measure="K = 10")
    return Finding(_listed(found), verdict_of(found["low"] > found["chance"]))


def visits_beats_emtf(summary: pd.DataFrame) -> Finding:
    """At K = 10, the interval of visits lies above that of each of the talk's variants."""
    visits, emtf = (rows(summary, method=m, measure="K = 10") for m in ("visits", EMTF))
    return Finding(
        _listed(pd.concat([visits, emtf])), verdict_of(visits["low"].min() > emtf["high"])
    )


def cycles_help(cycles: pd.DataFrame) -> Finding:
    """For each variant, the interval of the mean over K after the last cycle lies above tf's."""
    found = rows(cycles, method=EMTF, measure=MEAN)
    first = rows(found, cycle=0).set_index("method")
    last = rows(found, cycle=found["cycle"].max()).set_index("method")
    changes = ", ".join(
        f"{m} from {first['accuracy'][m]:.1%} to {last['accuracy'][m]:.1%}" for m in EMTF
    )
    return Finding(f"Mean accuracy over K: {changes}.", verdict_of(last["low"] > first["high"]))


def ordering_survives_coarse_grid(summary: pd.DataFrame) -> Finding:
    """The rules for EMTF, for ml and tf, and for gs each hold on the paper's grid."""
    rules = emtf_beats_chance, ml_and_tf_near_chance, gs_below_chance
    found = rows(summary, method=[*EMTF, "ml", "tf", "gs"], measure=MEAN)
    return Finding(_listed(found), verdict_of(rule(summary).verdict == "holds" for rule in rules))


def factors_find_similar_users(overlap: pd.DataFrame) -> Finding:
    """Each leading factor's users overlap more than 97.5% of random groups of that size."""
    alike = overlap["overlap"] > overlap["random_high"]
    return Finding(
        f"{alike.sum()} of {len(alike)} groups are more alike than chance: overlaps of "
        f"{overlap['overlap'].min():.2f} to {overlap['overlap'].max():.2f}, against at most "
        f"{overlap['random_high'].max():.2f}.",
        verdict_of(alike),
    )


def exact_step_is_out_of_reach(errors: pd.DataFrame) -> Finding:
    """Fails if FFBS converges to our polynomial-time step: each error falls as S^-0.5 (± 0.1)."""
    slopes = [
        np.polyfit(np.log(found["samples"]), np.log(found["error"]), 1)[0]
        for _, found in errors.groupby("statistic")
    ]
    return Finding(
        "The distance of FFBS from the polynomial-time step falls with the number of samples to "
        f"the power {min(slopes):.2f} to {max(slopes):.2f}.",
        verdict_of(abs(slope + 0.5) > 0.1 for slope in slopes),
    )


def ffbs_loses_little(gains: pd.DataFrame) -> Finding:
    """The paired interval of the exact step's gain in the mean over K is within 2 points of 0."""
    gain, low, high = (
        100 * rows(gains, over="emtf-ffbs", measure=MEAN)[["gain", "low", "high"]].iloc[0]
    )
    measured = f"The exact step gains {gain:+.1f} points ({low:+.1f} to {high:+.1f})."
    return Finding(measured, verdict_of([max(-low, high) < 2]))


SUMMARY = ("deanonymization_summary",), "deanonymization"
CLAIMS = [
    Claim(
        "talk-sparsity",
        "talk",
        "With 80% of the locations deleted, more than 70% of users have no observed transition.",
        ("no_transition",),
        "no_transition",
        mostly_unobserved,
    ),
    Claim(
        "talk-emtf-beats-chance",
        "talk",
        "EMTF beats a random guess on sporadic training data.",
        *SUMMARY,
        emtf_beats_chance,
    ),
    Claim(
        "talk-emtf-best", "talk", "EMTF beats ML, TF and GS.", *SUMMARY, emtf_beats_the_baselines
    ),
    Claim(
        "talk-ml-tf-near-chance",
        "talk",
        "ML and TF do about as well as a random guess.",
        *SUMMARY,
        ml_and_tf_near_chance,
    ),
    Claim(
        "talk-gs-below-chance",
        "talk",
        "GS does worse than a random guess.",
        *SUMMARY,
        gs_below_chance,
    ),
    Claim(
        "talk-cycles-help",
        "talk",
        "Estimating the missing locations is what makes the profiles specific to each user.",
        ("cycles",),
        "cycles",
        cycles_help,
    ),
    Claim(
        "talk-ordering-on-its-grid",
        "talk",
        "That ordering shows on the paper's own grid.",
        ("coarse_grid_summary",),
        "coarse_grid",
        ordering_survives_coarse_grid,
    ),
    Claim(
        "talk-similar-users",
        "talk",
        "The factorization finds sets of users who behave alike.",
        ("similar_users",),
        "similar_users",
        factors_find_similar_users,
    ),
    Claim(
        "talk-exponential",
        "talk",
        "Without approximation, EMTF takes time exponential in the number of missing locations.",
        ("sampling_error",),
        "sampling_error",
        exact_step_is_out_of_reach,
    ),
    Claim(
        "ffbs-near-exact",
        "ours",
        "FFBS loses almost nothing against the exact E-step.",
        ("exact_gain",),
        "sampling_error",
        ffbs_loses_little,
    ),
    Claim(
        "baselines-at-small-k",
        "ours",
        "At small K, ML and GS are above chance after all.",
        *SUMMARY,
        baselines_leak_at_small_k,
    ),
    Claim(
        "visits-beats-emtf",
        "ours",
        "Smoothed visit counts are a stronger attack than EMTF.",
        *SUMMARY,
        visits_beats_emtf,
    ),
]
