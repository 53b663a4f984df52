import pytest

from unmask.claims.claim import rows
from unmask.experiments.pooled.claims import CLAIMS
from unmask.experiments.pooled.run import compare_attackers
from unmask.location.fragments import cut_fragments
from unmask.location.settings import Models, Protocol

PROTOCOL = Protocol(grid=8, users=36, repeats=2)


@pytest.fixture(scope="module")
def tables(checkins, trials):
    population = cut_fragments(checkins, PROTOCOL)
    pooled, counts = compare_attackers(population, trials[0].grid, PROTOCOL, Models(), 0)
    return {"pooled": pooled, "trace_counts": counts}


def test_rows_have_unique_keys(tables):
    assert not tables["pooled"].duplicated(["users", "method", "assignment", "measure"]).any()
    assert set(tables["pooled"]["users"]) == {"cohort", "outside"}


def test_the_share_of_the_gap_comes_from_the_accuracies(tables):
    found = rows(tables["pooled"], users="cohort", assignment="none", measure="mean over K")
    visits, pooled, oracle = found["accuracy"]
    assert found["gap_closed"].tolist() == pytest.approx(
        [0, (pooled - visits) / (oracle - visits), 1]
    )


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_each_rule_follows_its_intervals(tables, verdicts, claim):
    assert verdicts(claim, tables) == ["holds", "inconclusive", "fails"]
