"""Murakami's claims about the cost and the guarantee of EM, and ours about sampling."""

import numpy as np
import pandas as pd

from unmask.claims.claim import (
    Claim,
    Finding,
    mean_interval,
    points,
    rows,
    verdict_of,
    within,
)


def exact_sum_is_out_of_reach(errors: pd.DataFrame) -> Finding:
    """Fails if our polynomial-time step computes that sum, which is so if sampled completions
    converge to it. For each of its four statistics, the 95% interval of the slope of the error
    against the number of samples, both on log scales, must then lie within 0.1 of -0.5."""
    slopes = pd.DataFrame(
        mean_interval(np.diff(np.log(found["error"])) / np.diff(np.log(found["samples"])))
        for _, found in errors.groupby("statistic")
    )
    measured = (
        "The completions are exponentially many, but a recursion in polynomial time need not visit "
        "them. The distance between its result and the mean of S sampled completions goes as S to "
        f"the power {slopes['value'].mean():.2f}; -0.5 means that both compute the same sum."
    )
    converges = within(slopes, 0.1, around=-0.5)
    return Finding(measured, verdict_of(each if each is None else not each for each in converges))


def cycles_raise_posterior(posterior: pd.DataFrame) -> Finding:
    """A guarantee has no interval: it fails if one cycle of exact EMTF lowers the log posterior by
    more than 0.01, and is inconclusive if none does. The likelihood is that of the E-step's Markov
    chains, and the prior is the M-step's penalty."""
    changes = posterior.assign(change=posterior.groupby("repeat")["log_posterior"].diff()).dropna()
    falls = changes[changes["change"] < -0.01]
    measured = f"The log posterior falls in {len(falls)} of {len(changes)} cycles"
    if falls.empty:
        return Finding(f"{measured}, which supports a guarantee and proves none.", "inconclusive")
    measured += (
        f", first in cycle {falls['cycle'].min()} and by up to {-falls['change'].min():.2f}. The "
        f"first cycle raises it by {rows(changes, cycle=1)['change'].mean():.0f} on average."
    )
    return Finding(measured, "fails")


def ffbs_loses_little(gains: pd.DataFrame) -> Finding:
    """The paired 95% interval of exact EMTF minus EMTF with sampling, in mean accuracy over every
    K, lies within 2 points of 0."""
    row = rows(gains, over="emtf-ffbs", measure="mean over K").iloc[0]
    change = points(*row[["gain", "low", "high"]])
    measured = (
        f"Exact steps in place of sampling change the mean accuracy over every K by {change}."
    )
    return Finding(measured, verdict_of(within(row, 0.02)))


CLAIMS = [
    Claim(
        "talk-exponential",
        "talk",
        "EMTF sums over every completion of the missing locations, so without approximation its "
        "time is exponential in their number.",
        ("sampling_error",),
        "sampling_error",
        exact_sum_is_out_of_reach,
    ),
    Claim(
        "talk-cycles-raise-posterior",
        "talk",
        "Each EM cycle is guaranteed to increase the posterior probability of the parameters.",
        ("posterior",),
        "posterior",
        cycles_raise_posterior,
    ),
    Claim(
        "ffbs-near-exact",
        "ours",
        "Sampling the missing locations (FFBS) loses almost nothing against exact EMTF.",
        ("exact_gain",),
        "sampling_error",
        ffbs_loses_little,
    ),
]
