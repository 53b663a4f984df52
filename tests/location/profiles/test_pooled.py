"""`pooled`: its parts against references, and its strength on the simulated city."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from scipy.stats import dirichlet_multinomial

from unmask.location import assignment
from unmask.location.assignment import assign
from unmask.location.defences.apply import defended_evidence
from unmask.location.defences.settings import Defence
from unmask.location.evidence import Evidence
from unmask.location.fragments import cut_fragments
from unmask.location.grid import MISSING, Grid
from unmask.location.pooling import clusters, neighbours, places, sharpening
from unmask.location.pooling.predictors import City
from unmask.location.profiles import pooled
from unmask.location.settings import Models, Protocol
from unmask.location.study import evaluate
from unmask.location.trials import draw_trials
from unmask.scoring.metrics import accuracy_at, paired_gain
from unmask.seeding import stream

MODELS = Models()


def all_scores(evidence):
    attack = pooled.fit(evidence, MODELS, stream(0))
    return attack.scores(np.arange(len(evidence.release)), slice(0, evidence.users))


def gain(trials, k=None):
    ours, baseline = ([evaluate(m, t, MODELS) for t in trials] for m in ("pooled", "visits"))
    return paired_gain(ours, baseline, k)


def wanderers(box, spread, stray):
    """Traces around a home each, with a share of locations anywhere."""
    rng = stream(0, "wanderers")
    cells = (rng.integers(0, 16, (1500, 1, 2)) + rng.normal(0, spread, (1500, 10, 2))).round()
    release = (cells.clip(0, 15) @ [16, 1]).astype(int)
    release = np.where(rng.random(release.shape) < stray, rng.integers(0, 256, (1500, 10)), release)
    return City(Evidence(Grid.regular(box, 16), release[:5, None], release))


def test_smoothing_follows_how_far_and_how_freely_people_move(box):
    homely, wide, stray = (wanderers(box, *how).smoothing for how in [(0.4, 0), (3, 0), (0.4, 0.5)])
    assert wide.reach > 2 * homely.reach
    assert wide.nearby > 2 * homely.nearby
    assert stray.anywhere > 10 * homely.anywhere


@pytest.mark.parametrize("target", ["training", "release"])
def test_a_prediction_is_a_distribution_over_reports(trials, target):
    city = City(defended_evidence(trials[0], Defence(name="laplace", strength=1, target=target)))
    for seen, predicted in [(city.released, city.known), (city.known, city.released)]:
        lift = np.exp(city.predictor(seen, predicted, 5).log_lift(seen.weights))
        np.testing.assert_allclose(lift @ predicted.to_reports(city.population), 1, rtol=1e-6)


def test_gibbs_chances_are_dirichlet_multinomial(trials):
    city = City(trials[0].evidence)
    predictor = city.predictor(city.released, city.released, 20)
    sampler = clusters.Sampler(city, predictor, 7)
    sampler.sweep(stream(0))
    chances = sampler.sweep(stream(1))
    # Only the trace that moved last saw the others where they are now.
    last = stream(1).permutation(len(chances))[-1]
    members = sampler.members().toarray()
    members[:, last] = 0
    profiles = np.exp(predictor.log_lift(sparse.csr_array(members) @ city.released.weights))
    counts = city.released.counts.toarray()[last]
    alpha = clusters.CONCENTRATION * profiles * city.population
    crowding = np.maximum((members.sum(axis=1) + 1) / (len(chances) / 7), 1)
    expected = dirichlet_multinomial.logpmf(counts, alpha, counts.sum()) - 2 * np.log(crowding)
    np.testing.assert_allclose(chances[last], softmax(expected), 1e-7, clusters.SMALLEST_CHANCE)


def test_neighbours_are_balanced_and_favour_the_same_user(trials):
    city, owner = City(trials[0].evidence), trials[0].owner
    predictor = city.predictor(city.released, city.released, 8)
    weights = neighbours.neighbour_weights(city.released.weights, predictor)
    np.testing.assert_allclose(weights, weights.T, rtol=1e-4)
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=0.05)
    assert weights.trace() < 1e-6
    assert weights[owner[:, None] == owner].mean() > 3 * weights.mean()


def test_deconvolution_keeps_the_total_and_approaches_the_truth(monkeypatch):
    monkeypatch.setattr(sharpening, "STEPS", 200)
    monkeypatch.setattr(sharpening, "POPULATION_VISITS", 1e-3)
    emission = 0.5 * np.eye(5) + 0.1
    reports = np.array([[80.0, 0, 20, 0, 0]]) @ emission
    visits = sharpening.deconvolve(sparse.csr_array(reports), emission, np.full(5, 0.2)).toarray()
    assert visits.sum() == pytest.approx(100)
    np.testing.assert_allclose(visits[0], [80, 0, 20, 0, 0], atol=1)


def test_pooled_beats_visits(trials):
    assert gain(trials).low > 0


@pytest.mark.parametrize(
    "change", [{"deletion": 0}, {"deletion": 0.95}, {"max_traces": 2}, {"grid": 32}], ids=str
)
def test_pooled_is_not_below_visits_in_other_settings(checkins, box, change):
    protocol = Protocol(**{"grid": 8, "repeats": 6, **change})
    cohort = cut_fragments(checkins, protocol).cohort
    assert gain(draw_trials(cohort, Grid.regular(box, protocol.grid), protocol, 0)).value > 0


def test_the_path_for_large_releases_beats_visits_too(trials, monkeypatch):
    monkeypatch.setattr(pooled, "MAX_CLUSTERED_PAIRS", 0)
    monkeypatch.setattr(neighbours, "BLOCK_TRACES", 300)
    monkeypatch.setattr(assignment, "USERS_AT_ONCE", 32)
    assert gain(trials).value > 0


@pytest.mark.parametrize("target", ["training", "release"])
def test_knowing_the_emission_matrix_helps(trials, target):
    defence = Defence(name="merge", strength=4, target=target)
    aware, unaware = (
        [evaluate("pooled", t, MODELS, defended_evidence(t, defence, knows)) for t in trials]
        for knows in (True, False)
    )
    assert accuracy_at(aware, None).value > accuracy_at(unaware, None).value


@pytest.mark.parametrize("target", ["training", "release"])
@pytest.mark.parametrize(
    ("name", "strength", "regions"), [("merge", 4, 64), ("laplace", 0.2, 64), ("laplace", 2, 225)]
)
def test_a_fine_grid_is_attacked_on_fewer_regions_at_no_loss(
    checkins, box, target, name, strength, regions, monkeypatch
):
    protocol = Protocol(repeats=2)
    trials = draw_trials(
        cut_fragments(checkins, protocol).cohort, Grid.regular(box, 15), protocol, 0
    )
    defence = Defence(name=name, strength=strength, target=target)
    evidences = [defended_evidence(trial, defence) for trial in trials]

    def ranks():
        return [evaluate("pooled", t, MODELS, e) for t, e in zip(trials, evidences, strict=True)]

    whole = ranks()
    monkeypatch.setattr(places, "MAX_REGIONS", 100)
    coarse = places.coarsened(evidences[0])
    assert coarse.grid.regions == regions
    np.testing.assert_allclose(getattr(coarse, f"{target}_emission").sum(axis=1), 1)
    assert len(City(coarse).population) < 225
    assert paired_gain(ranks(), whole, None).value > -0.015


def test_blocks_of_scores_agree_with_the_whole(trials, monkeypatch):
    evidence = trials[0].evidence
    whole = all_scores(evidence)
    # Those were kept from the assignment step. These are worked out when asked for.
    made = []
    monkeypatch.setattr(pooled, "assign", lambda *given: made.append(given[0]) or assign(*given))
    attack = replace(pooled.fit(evidence, MODELS, stream(0)), attack=made[0])
    monkeypatch.setattr(pooled, "TRACES_AT_ONCE", 10)
    traces = np.arange(400, 0, -7)
    np.testing.assert_allclose(attack.scores(traces, slice(9, 31)), whole[traces, 9:31], atol=1e-11)
    assert attack.scores(traces[:0], slice(0, 5)).shape == (0, 5)


def test_users_with_no_known_location_tie(trials):
    evidence = trials[0].evidence
    scores = all_scores(replace(evidence, training=np.full_like(evidence.training, MISSING)))
    assert np.ptp(scores, axis=1).max() < 1e-10


@pytest.mark.parametrize("seed", range(40))
def test_any_evidence_gives_finite_scores(box, seed):
    rng = stream(seed, "any evidence")
    side, length = rng.choice([2, 12]), rng.choice([2, 3, 100])
    users, regions = rng.integers(2, 6), side**2

    def traces(*shape):
        reports = rng.integers(0, rng.choice([1, regions]), (*shape, length))
        return np.where(rng.random(reports.shape) < rng.choice([0, 0.9, 1]), MISSING, reports)

    def emission():
        return rng.dirichlet(np.ones(regions), regions) if rng.random() < 0.3 else None

    training, release = traces(users, rng.choice([1, 50])), traces(users * rng.integers(1, 4))
    evidence = Evidence(Grid.regular(box, side), training, release, emission(), emission())
    assert np.isfinite(all_scores(evidence)).all()


def test_a_large_fit_holds_no_matrix_of_traces_by_users(box, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_TRACES", 256)
    monkeypatch.setattr(assignment, "SAMPLED_TRACES", 256)
    users, traces, rng = 3000, 9000, stream(0)
    training, release = rng.integers(0, 16, (users, 1, 10)), rng.integers(0, 16, (traces, 10))
    tracemalloc.start()
    pooled.fit(Evidence(Grid.regular(box, 4), training, release), MODELS, rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < traces * users
