"""EMTF with dense matrices, in vectorised NumPy and hmmlearn.

It is both the tests' reference and the benchmark's peer. It shares only the layout of the factors
and their random start with `unmask`, and updates the coordinates in the same order.
"""

from typing import NamedTuple

import numpy as np
from hmmlearn import _hmmc
from scipy import sparse

from unmask.location.tensor.factors import Factors

FLOOR, SMOOTHING, POWER_STEPS = 1e-16, 1e-8, 30


class Rows(NamedTuple):
    """The observed rows (user, origin, :) of the count tensor."""

    user: np.ndarray
    origin: np.ndarray
    weight: np.ndarray
    counts: np.ndarray


def terms(f):
    return (
        f.leave_user.T @ f.leave_region,
        f.origin.T @ f.destination,
        f.enter_user.T @ f.enter_region,
    )


def tensor(factors, observed):
    """(users, regions, regions) transition matrices."""
    leave, shared, enter = terms(factors)
    matrices = (leave + SMOOTHING)[:, :, None] + shared
    matrices += enter[:, None]
    matrices *= 1 / matrices.sum(axis=2, keepdims=True)
    if not observed.all():
        matrices[~observed] = matrices[observed].mean(axis=0)
    return matrices


def stationary(matrix):
    belief = np.full(len(matrix), 1 / len(matrix))
    for _ in range(POWER_STEPS):
        belief = belief @ matrix
    return belief


def forward(matrix, frames):
    """hmmlearn's scaled forward pass, its fastest: the log-likelihood and the filtered beliefs."""
    return _hmmc.forward_scaling(stationary(matrix), matrix, frames)[:2]


def viterbi(matrices, training, likelihood):
    """(users, 1, traces, length)"""
    paths = np.empty_like(training)
    with np.errstate(divide="ignore"):
        log_likelihood = np.log(likelihood)
    for user, matrix in enumerate(matrices):
        initial = stationary(matrix)
        for trace, reports in enumerate(training[user]):
            paths[user, trace] = _hmmc.viterbi(initial, matrix, log_likelihood[reports])[1]
    return paths[:, None]


def ffbs(matrices, training, likelihood, samples, rng):
    """(users, samples, traces, length): hmmlearn filters, and NumPy samples backwards."""
    users, traces, length = training.shape
    paths = np.empty((users, samples, traces, length), np.int64)
    everyone = np.arange(users)[:, None]
    for trace in range(traces):
        frames = likelihood[training[:, trace]]
        beliefs = np.array([forward(*pair)[1] for pair in zip(matrices, frames, strict=True)])
        onward = np.ones((1, samples, 1))
        for slot in reversed(range(length)):
            cumulative = (beliefs[:, None, slot] * onward).cumsum(axis=2)
            threshold = rng.random((users, samples, 1)) * cumulative[..., -1:]
            paths[:, :, trace, slot] = drawn = (cumulative <= threshold).sum(axis=2)
            onward = matrices[everyone, :, drawn]
    return paths


def count_rows(paths, regions):
    """The mean over the samples of `paths`; a transition with a missing end is not counted."""
    samples = paths.shape[1]
    origins, destinations = paths[..., :-1], paths[..., 1:]
    seen = (origins >= 0) & (destinations >= 0)
    user, sample = np.nonzero(seen)[:2]
    keys, row = np.unique(user * regions + origins[seen], return_inverse=True)
    counts = np.zeros((len(keys), regions))
    np.add.at(counts, (row, destinations[seen]), 1 / samples)
    left = np.zeros((len(keys), samples))
    left[row, sample] = 1
    return Rows(keys // regions, keys % regions, left.mean(axis=1), counts)


def estimate(factors, rows):
    leave, shared, enter = terms(factors)
    values = shared[rows.origin]
    values += enter[rows.user]
    values += leave[rows.user, rows.origin][:, None]
    return values


def objective(factors, rows, penalty):
    """The expected squared error, less a constant."""
    values = estimate(factors, rows)
    error = rows.weight @ (values**2).sum(axis=1) - 2 * np.vdot(rows.counts, values)
    return error + penalty * sum(np.vdot(factor, factor) for factor in factors)


def maximise(start, rows, models):
    """Coordinate descent. Each term in turn is fitted to the dense rows' residual."""
    f = Factors(*(factor.copy() for factor in start))
    users, regions = f.leave_user.shape[1], f.origin.shape[1]
    unused = (rows.counts.sum(axis=0) == 0) & ~np.isin(np.arange(regions), rows.origin)
    for factor in (f.leave_region, f.origin, f.destination, f.enter_region):
        factor[:, unused] = FLOOR
    by_origin, by_user = _summing(rows.origin, regions), _summing(rows.user, users)
    penalty = models.penalty

    def residual():
        values = estimate(f, rows)
        values *= rows.weight[:, None]
        return np.subtract(rows.counts, values, out=values)

    for _ in range(models.sweeps):
        before = np.concatenate(f, axis=1)
        _fit_leave(f, rows, residual().sum(axis=1), regions * rows.weight, penalty)
        _fit_pair(f.origin, f.destination, by_origin @ residual(), by_origin @ rows.weight, penalty)
        _fit_pair(
            f.enter_user, f.enter_region, by_user @ residual(), by_user @ rows.weight, penalty
        )
        if np.mean(np.abs(np.concatenate(f, axis=1) - before) / before) < models.tolerance:
            break
    return f


def fit(training, likelihood, models, rng, sampled):
    """`tf`, then the cycles of EMTF with FFBS if `sampled`, else with Viterbi."""
    users, regions = len(training), likelihood.shape[1]
    rows = count_rows(training[:, None], regions)
    factors = maximise(Factors.random(models.rank, users, regions, rng), rows, models)
    for _ in range(models.cycles):
        matrices = tensor(factors, np.isin(np.arange(users), rows.user))
        if sampled:
            paths = ffbs(matrices, training, likelihood, models.samples, rng)
        else:
            paths = viterbi(matrices, training, likelihood)
        rows = count_rows(paths, regions)
        factors = maximise(factors, rows, models)
    return factors


def log_likelihoods(matrix, paths):
    """Of (traces, length) complete paths."""
    moves = matrix[paths[:, :-1], paths[:, 1:]]
    return np.log(stationary(matrix)[paths[:, 0]]) + np.log(moves).sum(axis=1)


def scores(matrices, release):
    """(traces, users) log-likelihoods, floored as the attack floors them."""
    initial = np.array([stationary(matrix) for matrix in matrices])[:, release[:, 0]]
    moves = matrices[:, release[:, :-1], release[:, 1:]]
    return (np.log(initial.clip(SMOOTHING)) + np.log(moves.clip(SMOOTHING)).sum(axis=2)).T


def _summing(group, groups):
    return sparse.csr_array(
        (np.ones(len(group)), (group, np.arange(len(group)))), (groups, len(group))
    )


def _fit_leave(f, rows, residual, weight, penalty):
    for u, v in zip(f.leave_user, f.leave_region, strict=True):
        for own, index, other, other_index in (
            (u, rows.user, v, rows.origin),
            (v, rows.origin, u, rows.user),
        ):
            partner = other[other_index]
            if own is v:
                partner *= partner > FLOOR
            curvature = np.bincount(index, weight * partner**2, len(own))
            slope = np.bincount(index, residual * partner, len(own))
            new = np.maximum(FLOOR, (slope + own * curvature) / (curvature + penalty))
            residual -= weight * partner * (new - own)[index]
            own[:] = new


def _fit_pair(left, right, residual, weight, penalty):
    target = residual + weight[:, None] * (left.T @ right)
    _descend(left, right @ target.T, right @ right.T, weight, penalty)
    _descend(right, left @ target, (left * weight) @ left.T, 1, penalty)


def _descend(factor, target, gram, weight, penalty):
    overlaps = gram - np.diag(np.diag(gram))
    for k in range(len(factor)):
        best = (target[k] - weight * (overlaps[k] @ factor)) / (weight * gram[k, k] + penalty)
        factor[k] = np.maximum(FLOOR, best)
