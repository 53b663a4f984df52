"""Our findings on how far the ordering of the methods rests on their settings."""

import pandas as pd

from unmask.claims.claim import Absent, Claim, Finding, above, percent, points, rows, verdict_of
from unmask.experiments.sensitivity.run import VARIED
from unmask.figures.accuracy import MEASURE_LABELS
from unmask.location.study import GAIN

ACCURACY = ["accuracy", "low", "high"]


def tuning_helps(tuned: pd.DataFrame) -> Finding:
    """The setting is chosen on users outside the cohort. On the cohort, the paired 95% interval of
    its gain over the default lies above 0 at K = 1, at K = 10 and in the mean over every K."""
    found = rows(tuned, setting="tuned")
    setting = ", ".join(f"{name} {found[name].iloc[0]:g}" for name in VARIED)
    changes = "; ".join(
        f"{MEASURE_LABELS[row['measure']]} by {points(*row[GAIN])}, to {row['accuracy']:.1%}"
        for _, row in found.iterrows()
    )
    measured = f"The best setting ({setting}) changes {changes}."
    return Finding(measured, verdict_of(above(found, of="gain")))


def visits_beat_tuned_emtf(tuned: pd.DataFrame) -> Finding:
    """On the cohort, the paired 95% interval of visits minus EMTF at its best setting lies above 0
    at K = 1, at K = 10 and in the mean over every K."""
    found = rows(tuned, setting="visits")
    leads = "; ".join(
        f"{points(*row[GAIN])} in {MEASURE_LABELS[row['measure']]}" for _, row in found.iterrows()
    )
    measured = f"Visit counts minus EMTF at its best setting: {leads}."
    return Finding(measured, verdict_of(above(found, of="gain")))


def gs_depends_on_settings(by_sweeps: pd.DataFrame, by_prior: pd.DataFrame) -> Finding:
    """In mean accuracy over every K, the paired 95% interval of the gain from the longest chain
    tried lies above 0, and the interval under the heaviest prior tried lies above chance."""
    longest, heaviest = (rows(t, measure="mean over K").iloc[-1] for t in (by_sweeps, by_prior))
    if len(by_sweeps["sweeps"].unique()) < 2 or len(by_prior["prior"].unique()) < 2:
        raise Absent("a second number of sweeps or a second prior")
    measured = (
        f"With {longest['sweeps']:,} sweeps, the mean accuracy over every K changes by "
        f"{points(*longest[GAIN])}, to {longest['accuracy']:.1%}. With a prior of "
        f"{heaviest['prior']:g} it is {percent(*heaviest[ACCURACY])}. A random guess has "
        f"{heaviest['chance']:.1%}."
    )
    checks = above(longest, of="gain"), above(heaviest, heaviest["chance"])
    return Finding(measured, verdict_of(checks))


CLAIMS = [
    Claim(
        "emtf-tuning-helps",
        "ours",
        "EMTF has a better setting than the default, whose rank and penalty are the author's.",
        ("emtf_tuned",),
        "emtf-tuned",
        tuning_helps,
    ),
    Claim(
        "visits-beats-tuned-emtf",
        "ours",
        "Smoothed visit counts beat EMTF at the best setting that we found for it.",
        ("emtf_tuned",),
        "emtf-tuned",
        visits_beat_tuned_emtf,
    ),
    Claim(
        "gs-depends-on-settings",
        "ours",
        "GS's poor result comes from a chain that has not converged and from its sparse prior.",
        ("gibbs", "gibbs_prior"),
        "gibbs",
        gs_depends_on_settings,
    ),
]
