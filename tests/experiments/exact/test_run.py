import itertools

import numpy as np
import pandas as pd
import pytest

from unmask.experiments.exact import claims
from unmask.experiments.exact.run import log_likelihood, posterior_table, sampling_table
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING, Grid
from unmask.location.profiles.emtf import fit_exact
from unmask.location.settings import Models

MODELS = Models(rank=4, cycles=2)


def test_the_likelihood_is_the_sum_over_every_path(box):
    training = np.random.default_rng(0).integers(MISSING, 4, (3, 2, 4))
    evidence = Evidence(Grid.regular(box, 2), training, training[0].clip(0))
    profiles = fit_exact(evidence, MODELS, np.random.default_rng(0))
    paths, expected = np.array(list(itertools.product(range(4), repeat=4))), 0
    for user, start in enumerate(profiles.initial(slice(0, 3))):
        moves = np.matmul(*profiles.factors(user))[paths[:, :-1], paths[:, 1:]]
        chances = start[paths[:, 0]] * moves.prod(axis=1)
        for trace in training[user]:
            expected += np.log(chances[((paths == trace) | (trace == MISSING)).all(axis=1)].sum())
    assert log_likelihood(profiles, evidence) == pytest.approx(expected)


def test_one_fall_refutes_the_guarantee_and_no_rise_proves_it(trials):
    table = posterior_table(trials[:2], MODELS)
    rising = table.assign(log_posterior=[1, 2, 3, 0, 1, 2])
    assert claims.cycles_raise_posterior(rising).verdict == "inconclusive"
    falling = table.assign(log_posterior=[1, 2, 3, 0, 2, 1.5])
    assert claims.cycles_raise_posterior(falling).verdict == "fails"


def test_exponential_time_is_refuted_only_if_sampling_converges(trials):
    errors = sampling_table(trials[0], MODELS, [1, 3, 10, 30, 100, 300])
    assert claims.exact_sum_is_out_of_reach(errors).verdict == "fails"
    biased = errors.assign(error=errors["error"] + 10)
    assert claims.exact_sum_is_out_of_reach(biased).verdict == "holds"


@pytest.mark.parametrize(
    ("gain", "verdict"), [(0, "holds"), (0.02, "inconclusive"), (0.05, "fails")]
)
def test_sampling_may_lose_two_points(gain, verdict):
    row = {"over": "emtf-ffbs", "measure": "mean over K", "gain": gain}
    table = pd.DataFrame([row]).assign(low=gain - 0.01, high=gain + 0.01)
    assert claims.ffbs_loses_little(table).verdict == verdict
