"""Tidy tables of the localization attack under each defence."""

from collections.abc import Mapping, Sequence
from itertools import product

import pandas as pd

from unmask.experiments.localization.config import Localization
from unmask.location.attacks import Profiles
from unmask.location.defences.apply import defended_evidence
from unmask.location.defences.settings import Defence
from unmask.location.localization import (
    Located,
    expected_error,
    linked_profiles,
    localize,
    localize_each,
    population_profiles,
)
from unmask.location.trials import Trial
from unmask.scoring.metrics import accuracy_at, estimate_mean, paired_gain

type Results = Mapping[Defence, Mapping[str, Sequence[Located]]]
"""By defence and profile, one entry for each repeat."""

EMTF, EARLIER = ("emtf-viterbi", "emtf-ffbs"), ("ml", "tf", "gs")
PAIRS = [("visits", "population"), *product(EMTF, EARLIER)]


def locate_all(
    trials: Sequence[Trial], learnt: Mapping[str, Sequence[Profiles]], settings: Localization
) -> Results:
    """`learnt` has profiles by method and trial. Under hiding, only hidden locations count."""
    defences = [Defence(name=name, strength=value) for name, value in settings.strengths.items()]
    results: dict[Defence, dict[str, list[Located]]] = {defence: {} for defence in defences}
    for repeat, trial in enumerate(trials[: settings.repeats]):
        seen = [defended_evidence(trial, defence) for defence in defences]
        shared = {method: fitted[repeat] for method, fitted in learnt.items()}
        shared["population"] = population_profiles(trial.evidence)
        found = {
            method: localize_each(profiles, trial, seen, skip_shown=True)
            for method, profiles in shared.items()
        }
        found["linked"] = [
            localize(linked_profiles(each, trial.owner), trial, each, skip_shown=True)
            for each in seen
        ]
        for method, each in found.items():
            for defence, located in zip(defences, each, strict=True):
                results[defence].setdefault(method, []).append(located)
    return results


def localization_table(results: Results, ks: Sequence[int]) -> pd.DataFrame:
    """One row for each defence, profile and k."""
    rows = []
    for defence, located in results.items():
        for method, repeats in located.items():
            error, ranks = expected_error(repeats), [found.ranks for found in repeats]
            key = defence.name, defence.strength, method
            rows += [(*key, k, *accuracy_at(ranks, k), *error) for k in ks]
    values = ["hits", "low", "high", "error_km", "error_low", "error_high"]
    return pd.DataFrame(rows, columns=["defence", "strength", "method", "k", *values])


def gain_table(results: Results, ks: Sequence[int]) -> pd.DataFrame:
    """A profile against a baseline on the same locations: how many more hits, or fewer km."""
    rows = []
    for (defence, located), pair in product(results.items(), PAIRS):
        if set(pair) <= set(located):
            ours, theirs = (located[method] for method in pair)
            ranks = [[found.ranks for found in side] for side in (ours, theirs)]
            gains = {f"top {k}": paired_gain(ranks[0], ranks[1], k) for k in ks}
            nearer = [b.error_km - a.error_km for a, b in zip(ours, theirs, strict=True)]
            gains["error_km"] = estimate_mean(nearer, [each.owner for each in ranks[0]])
            rows += [(defence.name, *pair, measure, *gain) for measure, gain in gains.items()]
    columns = ["defence", "method", "baseline", "measure", "gain", "low", "high"]
    return pd.DataFrame(rows, columns=columns)
