"""Scoring and localization of defended traces, against enumeration and hmmlearn."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from unmask.errors import UnmaskError
from unmask.location import forward, noisy
from unmask.location.attacks import BayesianAttack, Profiles
from unmask.location.defences.apply import defended_evidence
from unmask.location.defences.settings import Defence
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING, Grid
from unmask.location.hidden import HiddenChain, report_likelihoods
from unmask.location.localization import linked_profiles, localize, population_profiles
from unmask.location.noisy import NoisyAttack
from unmask.location.pooling import places
from unmask.location.profiles.independent import IndependentProfiles
from unmask.location.settings import Models
from unmask.location.study import fit_method, rank_fitted
from unmask.scoring import ranking
from unmask.seeding import stream


@dataclass
class RandomProfiles(Profiles):
    regions: int
    rank: int

    def factors(self, user):
        rng = stream(user, "profile")
        left = rng.dirichlet(np.ones(self.rank), self.regions)
        return left, rng.dirichlet(np.ones(self.regions), self.rank)


def dense(profiles, user):
    return profiles.initial(slice(user, user + 1))[0], np.matmul(*profiles.factors(user))


def enumerate_paths(initial, matrix, emission, reports):
    """The chance of the reports, and (length, regions) posteriors."""
    joint = np.zeros((len(reports), len(initial)))
    for path in itertools.product(range(len(initial)), repeat=len(reports)):
        chance = initial[path[0]] * matrix[path[:-1], path[1:]].prod()
        for region, report in zip(path, reports, strict=True):
            chance *= 1 if report == MISSING else emission[region, report]
        joint[np.arange(len(path)), path] += chance
    return joint[0].sum(), joint / joint[0].sum()


@pytest.mark.parametrize("with_noise", [False, True])
@pytest.mark.parametrize("rank", [None, 3, 6, 40])
def test_scores_and_posteriors_match_enumeration(box, rank, with_noise, monkeypatch):
    # Rank 40 is then scored without a table.
    monkeypatch.setattr(noisy, "MAX_TABLE_BYTES", 100_000)
    rng = stream(0, rank, with_noise)
    shares = rng.dirichlet(np.ones(4), 3)
    profiles = RandomProfiles(4, rank) if rank else IndependentProfiles(shares)
    emission = rng.dirichlet(np.ones(4), 4) if with_noise else None
    release = np.vstack([rng.integers(MISSING, 4, (4, 5)), [[MISSING] * 5, [MISSING, 1, 2, 3, -1]]])
    evidence = Evidence(Grid.regular(box, 2), np.zeros((3, 1, 5), int), release, None, emission)
    scores = NoisyAttack(profiles, evidence).scores(np.arange(6), slice(1, 3))
    for user, chain in enumerate(HiddenChain.each(profiles, slice(1, 3)), 1):
        posteriors = chain.posteriors(*report_likelihoods(release, emission, 4))
        for trace, reports in enumerate(release):
            matrix = emission if with_noise else np.eye(4)
            chance, expected = enumerate_paths(*dense(profiles, user), matrix, reports)
            assert scores[trace, user - 1] == pytest.approx(np.log(chance), abs=1e-5)
            np.testing.assert_allclose(posteriors[trace], expected, atol=1e-6)


@pytest.mark.parametrize(("name", "strength"), [("merge", 2), ("laplace", 0.2)])
@pytest.mark.parametrize("method", ["visits", None])
def test_a_whole_trial_matches_hmmlearn(trials, name, strength, method):
    trial = trials[0]
    evidence = defended_evidence(trial, Defence(name=name, strength=strength))
    profiles = fit_method(method, trial, Models()) if method else RandomProfiles(64, 5)
    user, km = 7, trial.grid.to_km(trial.grid.centres)
    traces = np.flatnonzero(trial.owner == user)
    peer = CategoricalHMM(64, n_features=64, implementation="scaling")
    peer.startprob_, peer.transmat_ = dense(profiles, user)
    peer.emissionprob_ = evidence.release_emission
    results = [peer.score_samples(reports[:, None]) for reports in evidence.release[traces]]

    scores = NoisyAttack(profiles, evidence).scores(traces, slice(user, user + 1))
    np.testing.assert_allclose(scores[:, 0], [score for score, _ in results], atol=1e-4)

    chances = np.vstack([posterior for _, posterior in results])
    truth = trial.evidence.release[traces].ravel()
    found = localize(profiles, trial, evidence)
    own = found.ranks.owner == user
    errors = (chances * np.linalg.norm(km[truth, None] - km, axis=2)).sum(axis=1)
    np.testing.assert_allclose(found.error_km[own], errors, atol=1e-3)
    assert (found.ranks.hits(1)[own] == (chances.argmax(axis=1) == truth)).all()


@pytest.mark.parametrize("method", ["visits", "ml", "emtf-ffbs"])
def test_a_defence_that_changes_nothing_gives_the_clean_scores(trials, method):
    trial = trials[0]
    profiles = fit_method(method, trial, Models(cycles=1, sweeps=10))
    evidence = defended_evidence(trial, Defence(name="merge", strength=1))
    block = np.arange(len(trial.owner)), slice(0, evidence.users)
    excess = NoisyAttack(profiles, evidence).scores(*block)
    excess -= BayesianAttack(profiles, trial.evidence).scores(*block)
    # The floor is added instead of applied, which at most doubles each of the nine transitions.
    assert -1e-4 < excess.min() <= excess.max() < 9 * np.log(2) + 1e-4
    defended, clean = rank_fitted(profiles, trial, evidence), rank_fitted(profiles, trial)
    assert defended.hits(10).mean() == pytest.approx(clean.hits(10).mean(), abs=0.01)


@pytest.mark.parametrize("method", ["ml", "tf", "emtf-ffbs"])
@pytest.mark.parametrize(("name", "strength"), [("hide", 0.5), ("laplace", 2)])
def test_tables_give_the_scores_and_ties_of_the_plain_recursion(
    trials, method, name, strength, monkeypatch
):
    evidence = defended_evidence(trials[0], Defence(name=name, strength=strength))
    attack = NoisyAttack(fit_method(method, trials[0], Models()), evidence)
    fast = attack.scores(np.arange(100), slice(0, 60))
    monkeypatch.setattr(forward, "CACHE_BYTES", 100)
    np.testing.assert_array_equal(attack.scores(np.arange(100), slice(0, 60)), fast)
    monkeypatch.setattr(noisy, "MAX_TABLE_BYTES", 0)
    plain = attack.scores(np.arange(100), slice(0, 60))
    np.testing.assert_allclose(fast, plain, atol=1e-4)
    alike = (plain[:, :, None] == plain[:, None]).all(axis=0)
    assert np.abs(fast[:, :, None] - fast[:, None])[:, alike].max() < ranking.TIE_TOLERANCE


def test_joining_rare_reports_keeps_their_chances_and_the_accuracy(trials, monkeypatch):
    trial = replace(trials[0], grid=Grid.regular(trials[0].grid.box, 23))
    evidence = defended_evidence(trial, Defence(name="laplace", strength=0.5))
    profiles = fit_method("emtf-ffbs", trial, Models())
    whole = rank_fitted(profiles, trial, evidence)
    monkeypatch.setattr(places, "MAX_REGIONS", 100)
    assert places.rare_reports_joined(evidence) is evidence
    monkeypatch.setattr(places, "MAX_REPORTS", 50)
    joined = places.rare_reports_joined(evidence)
    assert len(np.unique(joined.release)) < len(np.unique(evidence.release)) / 2
    np.testing.assert_allclose(joined.release_emission.sum(axis=1), 1)
    before, after = (e.release_emission[:, e.release[:, 0]] for e in (evidence, joined))
    assert (after >= before).all()
    accuracy = rank_fitted(profiles, trial, evidence).mean_hits().mean()
    assert accuracy == pytest.approx(whole.mean_hits().mean(), abs=0.01)
    narrow = defended_evidence(trial, Defence(name="laplace", strength=20))
    assert places.rare_reports_joined(narrow) is narrow


def test_long_unlikely_traces_do_not_underflow(box):
    class NeverMoves(Profiles):
        def factors(self, user):
            return np.eye(4), np.eye(4)

    release = np.tile([0, 1], (1, 50))
    evidence = Evidence(Grid.regular(box, 2), release[None], release, None, np.eye(4))
    score = NoisyAttack(NeverMoves(), evidence).scores(np.arange(1), slice(0, 1))
    assert score[0, 0] == pytest.approx(np.log(0.25) + 99 * np.log(1e-8))
    (chain,) = HiddenChain.each(NeverMoves(), slice(0, 1))
    posteriors = chain.posteriors(*report_likelihoods(release, None, 4))
    np.testing.assert_allclose(posteriors, np.eye(4)[release])


def test_ranking_in_blocks_changes_nothing(trials, monkeypatch):
    evidence = defended_evidence(trials[0], Defence(name="laplace", strength=0.5))
    whole = rank_fitted(RandomProfiles(64, 4), trials[0], evidence)
    monkeypatch.setattr(ranking, "BLOCK_SCORES", 4000)
    blocked = rank_fitted(RandomProfiles(64, 4), trials[0], evidence)
    assert (whole.above == blocked.above).all()
    assert (whole.tied == blocked.tied).all()


def test_a_uniform_profile_locates_hidden_slots_at_chance(trials):
    trial = trials[0]
    evidence = defended_evidence(trial, Defence(name="hide", strength=0.5))
    found = localize(fit_method("random", trial, Models()), trial, evidence, skip_shown=True)
    assert len(found.error_km) == (evidence.release == MISSING).sum()
    np.testing.assert_allclose(found.ranks.hits(5), 5 / 64)


def test_only_disclosed_training_locations_are_attacked(trials):
    trial = trials[0]
    found = localize(population_profiles(trial.evidence), trial, trial.evidence, "training")
    assert (np.bincount(found.ranks.owner, minlength=60) == (~trial.deleted).sum((1, 2))).all()
    assert (found.ranks.hits(1) == 1).all()
    assert (found.error_km == 0).all()


@pytest.mark.parametrize(("name", "strength"), [("hide", 0.5), ("laplace", 0.3)])
def test_linked_profiles_gain_from_the_right_owners_alone(trials, name, strength):
    trial = trials[0]
    evidence = defended_evidence(trial, Defence(name=name, strength=strength))
    right, wrong = (
        localize(linked_profiles(evidence, owner), trial, evidence, skip_shown=True).error_km.mean()
        for owner in (trial.owner, stream(0).permutation(trial.owner))
    )
    assert right < 0.95 * wrong


def test_nothing_to_infer_is_refused(trials):
    trial = replace(trials[0], deleted=np.ones_like(trials[0].deleted))
    with pytest.raises(UnmaskError, match="No location is left"):
        localize(population_profiles(trial.evidence), trial, trial.evidence, "training")
