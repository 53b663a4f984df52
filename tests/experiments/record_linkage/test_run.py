import pytest

from unmask.experiments.record_linkage.claims import CLAIMS
from unmask.experiments.record_linkage.config import RecordLinkage
from unmask.experiments.record_linkage.figures import found_against_score
from unmask.experiments.record_linkage.run import record_linkage
from unmask.experiments.table_privacy.config import Perturbation


@pytest.fixture(scope="module")
def linkage():
    config = RecordLinkage(sigmas=[0.05], dimensions=[0.2], anonymities=[10])
    return record_linkage("bundled-wine", config, seed=0)


def test_only_the_default_tables_bring_adult():
    assert RecordLinkage().table(Perturbation()) == "adult"
    assert RecordLinkage().table(Perturbation(datasets=["bundled-iris"])) == "bundled-iris"


def test_only_bands_hide_people(linkage):
    found = linkage.groupby("mechanism")["accuracy"].max()
    assert found.pop("mondrian") <= 1 / 10
    assert found.min() > 0.95
    assert found_against_score(linkage).axes


def test_each_claim_can_hold_and_fail(linkage):
    exact = linkage.assign(low=linkage["accuracy"], high=linkage["accuracy"], score_low=1.0)
    exact.loc[exact.eval("mechanism == 'rotation' and attack == 'nearest'"), ["low", "high"]] = 0.0
    assert {claim.rule(exact).verdict for claim in CLAIMS} == {"holds"}
    flipped = exact.assign(score_low=0.0, score_high=0.0)
    changed = flipped["mechanism"].isin(["rotation", "projection"])
    flipped.loc[changed, ["accuracy", "low", "high"]] = 0.05
    assert {claim.rule(flipped).verdict for claim in CLAIMS} <= {"fails", "partly"}
