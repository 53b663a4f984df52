import pytest

from unmask.claims.claim import in_words, rows
from unmask.experiments.sensitivity import claims
from unmask.experiments.sensitivity.config import Sensitivity
from unmask.experiments.sensitivity.run import choose_emtf, gibbs_tables, tuned_table
from unmask.location.fragments import cut_fragments
from unmask.location.settings import Models, Protocol
from unmask.location.study import evaluate
from unmask.scoring.metrics import accuracy_at

MODELS = Models(rank=1, cycles=2, gibbs_sweeps=5)
TRIED = Sensitivity(
    rank=[1, 8], penalty=[10], cycles=[1], samples=[1], gibbs_sweeps={20: 1, 5: 9}, repeats=2
)


def mean_accuracy(method, trials, models):
    return accuracy_at([evaluate(method, trial, models) for trial in trials], None).value


@pytest.fixture(scope="module")
def tables(trials):
    tuned = tuned_table(trials[:2], MODELS, MODELS.but(rank=8))
    gibbs, prior = gibbs_tables(trials, MODELS, TRIED)
    return {"emtf_tuned": tuned, "gibbs": gibbs, "gibbs_prior": prior}


def test_the_best_setting_is_the_most_accurate_one_tried(trials):
    table, best = choose_emtf(trials[:2], MODELS, TRIED)
    assert best.rank == 8
    highest = rows(table, measure="mean over K")["accuracy"].max()
    assert mean_accuracy("emtf-ffbs", trials[:2], best) == pytest.approx(highest)
    assert not table.duplicated(["varied", "rank", "penalty", "cycles", "samples", "measure"]).any()


def test_the_users_to_choose_on_are_not_in_the_cohort(checkins):
    population = cut_fragments(checkins, Protocol(users=20))
    outside = population.outside(20)
    assert outside.users == 20
    assert not set(outside.ids) & set(population.cohort.ids)
    assert cut_fragments(checkins, Protocol(users=50)).outside(50) is None


def test_with_nobody_outside_nothing_is_chosen():
    table, best = choose_emtf([], MODELS, TRIED)
    assert table.empty
    assert best == MODELS
    assert "cannot tell" in in_words(claims.tuning_helps, tuned_table([], MODELS, best))


def test_each_gain_is_over_the_row_before(tables):
    found = rows(tables["emtf_tuned"], measure="K = 10")
    assert list(found["gain"]) == pytest.approx(list(found["accuracy"].diff().fillna(0)))


def test_a_long_chain_is_compared_on_its_own_repeats(tables, trials):
    found = rows(tables["gibbs"], measure="mean over K")
    assert list(found["repeats"]) == [4, 1]
    short, long = (mean_accuracy("gs", trials[:1], MODELS.but(gibbs_sweeps=n)) for n in (5, 20))
    assert list(found["gain"]) == pytest.approx([0, long - short])


@pytest.mark.parametrize("claim", claims.CLAIMS, ids=lambda claim: claim.id)
def test_each_rule_follows_its_intervals(tables, verdicts, claim):
    assert verdicts(claim, tables) == ["holds", "inconclusive", "fails"]
