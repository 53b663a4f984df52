"""The open world: the attacker cannot be sure that a person is in the release at all."""

import numpy as np
import pandas as pd

from unmask.location.linkage.halves import periods
from unmask.location.linkage.history import learn_history
from unmask.location.linkage.trials import Trial
from unmask.location.traces import Key, Traces
from unmask.seeding import stream

FALSE_ALARMS = np.array([0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1])
RESAMPLES = 400


def open_world(
    original: Traces,
    release: Traces,
    key: Key,
    known: Traces | None = None,
    *,
    points: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The ROC of `history` from so many known `points`, with half of the people taken out.

    The attacker names a trace only if sure enough. `false_alarms` is the share of the absent for
    whom it does, and `hits` the share of the others whose own trace it names; `low` and `high`
    bound a 95% bootstrap interval.
    """
    rng = stream(seed, "open world")
    mine, theirs = periods(original, release, key, known)
    leaving = rng.permutation(np.flatnonzero(mine.lengths))[::2]
    trial = Trial.of(mine, theirs.where(~np.isin(key.owner, leaving)[theirs.trace]), key)
    model = learn_history(trial.known, trial.release, known is None, rng)
    found = model.find_traces(np.arange(len(trial.people)), points, rng)[False]
    absent = np.isin(trial.people, leaving)
    sureness = found.scores.max(axis=1)
    alarms = sureness[absent]
    right = np.where(trial.owner[found.best] == trial.people, sureness, -np.inf)[~absent]
    draws = [
        (rng.choice(alarms, len(alarms)), rng.choice(right, len(right))) for _ in range(RESAMPLES)
    ]
    curves = []
    for false, true in [(alarms, right), *draws]:
        thresholds = np.r_[np.sort(false)[::-1], -np.inf][(FALSE_ALARMS * len(false)).astype(int)]
        curves.append((true > thresholds[:, None]).mean(axis=1))
    low, high = np.quantile(curves[1:], (0.025, 0.975), axis=0)
    return pd.DataFrame({"false_alarms": FALSE_ALARMS, "hits": curves[0], "low": low, "high": high})
