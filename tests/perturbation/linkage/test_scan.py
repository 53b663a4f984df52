import numpy as np
import pytest

from unmask.perturbation.linkage import scan
from unmask.perturbation.linkage.columns import Column
from unmask.perturbation.linkage.learning import learn
from unmask.perturbation.linkage.readings import readings
from unmask.perturbation.linkage.scan import Index, link_costs

ROWS = 600
ALL = np.arange(ROWS)


def mixed_channels(seed):
    """Noise, bands with suppressed cells, words with gaps, and sets."""
    rng = np.random.default_rng(seed)
    x, age = rng.normal(size=ROWS).round(1), rng.integers(20, 60, ROWS)
    word, job = rng.choice(["a", "b", None], ROWS), rng.choice([*"pqrs"], ROWS)
    low = np.where(rng.random(ROWS) < 0.1, np.nan, age // 10 * 10)
    pairs = [
        (Column.of(x), Column.of((x + rng.normal(0, 0.4, ROWS)).round(1))),
        (Column.of(age), Column.of_bands(low, low + 9)),
        (Column.of(word), Column.of(word)),
        (Column.of(job), Column.of(np.where(job < "r", "{p, q}", "{r, s}"))),
    ]
    return learn([readings(*pair) for pair in pairs], rng)


@pytest.mark.parametrize("seed", range(3))
def test_ranks_match_those_of_all_pairs(seed, monkeypatch):
    monkeypatch.setattr(scan, "CHUNK", 5 * scan.BLOCK)
    channels = mixed_channels(seed)
    excess = link_costs(channels, ALL[:, None], ALL[None]) - link_costs(channels, ALL, ALL)[:, None]
    above, tied = (excess < -scan.TIE).sum(axis=1), (np.abs(excess) <= scan.TIE).sum(axis=1)
    found = Index(channels).cheapest(channels, ALL, 10, own=ALL)
    assert 0 < np.mean(above >= 10) < 0.5
    assert tied.max() > 1
    np.testing.assert_array_equal(found.sizes.sum(axis=1).clip(max=10), above.clip(max=10))
    np.testing.assert_array_equal(found.tied[above < 10], tied[above < 10])


def test_the_cheapest_person_for_each_row_is_found():
    channels = mixed_channels(0)
    found = Index(channels, of_people=True).cheapest(channels, ALL, 5)
    least = link_costs(channels, ALL[:, None], ALL[None]).min(axis=0)
    np.testing.assert_allclose(link_costs(channels, found.rows[:, 0], ALL), least, atol=1e-9)


def test_noise_is_learnt_without_any_pair():
    rng = np.random.default_rng(0)
    values, sigmas = rng.normal(size=(1000, 5)), np.array([0.02, 0.05, 0.1, 0.2, 0.6])
    released = rng.permutation(values + sigmas * rng.normal(size=values.shape))[:700]
    options = [
        readings(Column.of(x), Column.of(y)) for x, y in zip(values.T, released.T, strict=True)
    ]
    assert [each.sigma for each in learn(options, rng)] == pytest.approx(sigmas, rel=0.35)
