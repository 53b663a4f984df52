import numba
import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from sklearn.decomposition import FastICA

from unmask.errors import UnmaskError
from unmask.perturbation import (
    ATTACKS,
    Covariance,
    Distributions,
    GeometricPerturbation,
    Nothing,
    RandomProjection,
    Records,
    pair_records,
    plain_guarantee,
    snap,
    strict_guarantee,
)
from unmask.perturbation.attacks.annealing import Landscape, _multiply, _padded
from unmask.perturbation.attacks.ica import TOLERANCE, unmixing
from unmask.perturbation.attacks.likelihood import refine
from unmask.perturbation.attacks.records import regression
from unmask.perturbation.attacks.spectral import estimate_noise_variance, spectral_filter
from unmask.perturbation.matrices import (
    centred,
    covariance_of,
    nearest_orthogonal,
    principal_axes,
    random_rotations,
    z_scores,
)

_multiply_compiled = numba.njit(lambda *arguments: _multiply(*arguments))


def release(truth, sigma=0, seed=0):
    return GeometricPerturbation(sigma, "random", random_state=seed).fit_transform(truth)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["distance", "procrustes", "pca", "marginals"])
def test_exact_recovery_without_noise(name, seed, skewed):
    released = release(skewed, seed=seed)
    kind = ATTACKS[name].knows
    known = Records(skewed[:6], released[:6]) if kind is Records else kind.of(skewed)
    assert ATTACKS[name](released, known, seed) == pytest.approx(skewed, abs=1e-6)


def test_ica_separates_independent_sources(rng):
    sources = [rng.random(3000), rng.exponential(size=3000), rng.random(3000) < 0.2]
    truth = z_scores(np.column_stack(sources))
    estimate = ATTACKS["ica"](release(truth), Distributions.of(truth), 0)
    # A uniform column is its own mirror image, so its sign cannot be known.
    estimate[:, 0] *= np.sign(estimate[:, 0] @ truth[:, 0])
    assert plain_guarantee(truth, estimate).max() < 0.04


def test_unmixing_matches_scikit_learn(rng):
    white = np.linalg.svd(centred(rng.exponential(size=(900, 5))), full_matrices=False)[0] * 30
    start = rng.standard_normal((5, 5))
    expected = FastICA(whiten=False, w_init=start, tol=TOLERANCE).fit(white).components_
    assert unmixing(white, start) == pytest.approx(expected, abs=1e-4)


def test_marginals_breaks_dependent_columns_that_ica_cannot(iris):
    truth = z_scores(iris.values)
    released, known = release(truth, 0.1), Distributions.of(truth)
    assert plain_guarantee(truth, ATTACKS["marginals"](released, known, 0)).max() < 0.065
    assert plain_guarantee(truth, ATTACKS["ica"](released, known, 0)).max() > 0.2


@pytest.mark.parametrize("sigma", [0, 0.1])
def test_a_samples_values_undo_the_rotation_of_discrete_columns(sigma, rng):
    causes = rng.standard_normal((500, 1)) + rng.standard_normal((500, 8))
    table = np.hstack([causes[:, :4] > [0, 0.7, 1.4, 2], causes[:, 4:].round()])
    truth, sample = np.split(z_scores(table), 2)
    estimate = ATTACKS["marginals"](release(truth, sigma), Distributions.of(sample, False), 0)
    assert strict_guarantee(truth, estimate).mean() < sigma / 2 + 0.025


def test_likelihood_restores_the_order_and_signs_of_columns(rng):
    truth, sample = np.split(z_scores(1.0 * (rng.random((800, 4)) < [0.1, 0.2, 0.3, 0.4])), 2)
    tilted = nearest_orthogonal(np.eye(4) + 0.1 * rng.standard_normal((4, 4)))
    start = tilted[[2, 0, 3, 1]] * [[1], [-1], [-1], [1]]
    (found,), _ = refine(start[None], centred(truth), centred(sample).T)
    assert found == pytest.approx(np.eye(4), abs=0.03)


def test_marginals_cannot_break_a_round_gaussian(rng):
    truth = z_scores(rng.standard_normal((300, 8)))
    estimate = ATTACKS["marginals"](release(truth, 0.2), Distributions.of(truth), 0, effort=0.02)
    assert plain_guarantee(truth, estimate).mean() > 0.4


def test_counted_ranks_give_the_misfit_of_a_sort(skewed, rng):
    quantiles, rotations = np.sort(skewed.T), random_rotations(2, 5, rng).astype(np.float32)
    landscape, velocity = Landscape(skewed, quantiles), np.zeros_like(rotations)
    for _ in range(6):
        found = landscape.walk(rotations, velocity, 0.0, 0.5, rng)
    expected = np.mean((np.sort(rotations @ skewed.T) - quantiles) ** 2, axis=2)
    assert found == pytest.approx(expected, rel=0.1, abs=1e-3)
    assert rotations @ rotations.mT == pytest.approx(np.stack([np.eye(5)] * 2), abs=1e-4)


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 40, 16), (33, 5, 17)])
def test_tiled_products_match_numpy(shape, transpose, rng):
    left, right = rng.standard_normal(shape[:2]), rng.standard_normal(shape[1:])
    out = _padded(np.ones(shape[::2]))
    _multiply_compiled(_padded(left.T if transpose else left), transpose, _padded(right), out)
    assert out == pytest.approx(_padded(left @ right), abs=1e-4)


def test_procrustes_matches_scipy_and_beats_least_squares(skewed):
    released = release(skewed, 0.1)
    known = Records(skewed[:7], released[:7])
    ours, lecture = (ATTACKS[name](released, known) for name in ("procrustes", "distance"))
    back, _ = orthogonal_procrustes(centred(known.images), centred(known.originals))
    assert centred(ours) == pytest.approx(centred(released) @ back)
    assert plain_guarantee(skewed, ours).mean() < plain_guarantee(skewed, lecture).mean()


def test_known_records_recover_just_what_a_projection_keeps(skewed):
    mechanism = RandomProjection(3, 0).fit(skewed)
    released, matrix = mechanism.transform(skewed), mechanism.projection_
    known = Records(skewed[:100], released[:100])
    inverted = ATTACKS["distance"](released, known)
    assert centred(inverted) == pytest.approx(skewed @ np.linalg.pinv(matrix) @ matrix)
    assert np.std(regression(released, known) - skewed) < np.std(inverted - skewed)


@pytest.mark.parametrize("seed", range(5))
def test_pairing_finds_the_images(seed, wine):
    truth = z_scores(wine.values)
    rows = np.random.default_rng(seed).permutation(len(truth))[:14]
    assert pair_records(release(truth, 0, seed), truth[rows]).tolist() == rows.tolist()
    assert np.mean(pair_records(release(truth, 0.05, seed), truth[rows]) == rows) > 0.9


def test_snapping_moves_only_discrete_cells_that_are_close(rng):
    truth = np.column_stack([rng.integers(2, size=200), rng.random(200)])
    truth[-1, 0] = 5
    estimate = truth + rng.uniform(-0.1, 0.1, truth.shape)
    snapped = snap(estimate, seen=truth[:20])
    assert np.array_equal(snapped[:-1, 0], truth[:-1, 0])
    assert snapped[-1, 0] == estimate[-1, 0]
    assert np.array_equal(snapped[:, 1], estimate[:, 1])


def test_spectral_filter_leaves_the_noise_within_the_signal(rng):
    clean = 3 * rng.standard_normal((2000, 2)) @ random_rotations(1, 32, rng)[0, :2]
    noisy = clean + 0.5 * rng.standard_normal(clean.shape)
    spectrum = principal_axes(covariance_of(noisy))[0]
    assert estimate_noise_variance(spectrum, 2000) == pytest.approx(0.25, rel=0.05)
    assert np.std(spectral_filter(noisy, 0.25) - clean) == pytest.approx(0.5 / 4, rel=0.1)


@pytest.mark.parametrize("name", ["naive", "spectral", "ica", "pca", "marginals"])
@pytest.mark.parametrize("shape", ["wide", "collinear", "constant", "one column"])
@pytest.mark.parametrize("exact", [True, False])
def test_degenerate_tables_give_finite_estimates(name, shape, exact, skewed):
    truth = {
        "wide": skewed[:3],
        "collinear": skewed[:50, [0, 1, 1]],
        "constant": np.ones((20, 2)),
        "one column": skewed[:50, :1],
    }[shape]
    options = {"effort": 0.0001} if ATTACKS[name].searches else {}
    estimate = ATTACKS[name](release(truth), Covariance.of(z_scores(truth), exact), 0, **options)
    assert estimate.shape == truth.shape
    assert np.isfinite(estimate).all()


def test_refusals(skewed):
    with pytest.raises(UnmaskError, match="at least 6"):
        Records(skewed[:5], skewed[:5])
    with pytest.raises(UnmaskError, match="Pass Covariance"):
        ATTACKS["pca"](skewed, Distributions.of(skewed))
    with pytest.raises(UnmaskError, match="one for each column"):
        ATTACKS["ica"](skewed, Distributions.of(skewed[:, :2]))
    with pytest.raises(UnmaskError, match="NaN"):
        ATTACKS["naive"]([[np.nan]], Nothing())


def test_distributions_hold_no_record(skewed, rng):
    scrambled = Distributions.of(rng.permuted(skewed, axis=0))
    assert np.array_equal(Distributions.of(skewed).sorted_columns, scrambled.sorted_columns)
