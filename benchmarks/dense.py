"""EMTF with dense matrices, in vectorised NumPy and hmmlearn.

It is the tests' reference, and is written to be read. It shares only the layout of the factors
with `unmask`, and updates the coordinates in the same order.
"""

from typing import NamedTuple

import numpy as np
from hmmlearn import _hmmc
from scipy import sparse

from unmask.location.tensor.factors import Factors

FLOOR, SMOOTHING, POWER_STEPS = 1e-16, 1e-8, 30
RELAXATION, FULL_SWEEP_EVERY = 1.8, 6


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

    def residual():
        values = estimate(f, rows)
        values *= rows.weight[:, None]
        return np.subtract(rows.counts, values, out=values)

    for full, relaxation in schedule(models.sweeps, relaxed=True):
        step = models.penalty, relaxation
        if full:
            balance(f)
            before = np.hstack(f)
            _fit_leave(f, rows, residual().sum(axis=1), regions * rows.weight, *step)
        _fit_pair(*f[2:4], by_origin @ residual(), by_origin @ rows.weight, *step)
        _fit_pair(*f[4:], by_user @ residual(), by_user @ rows.weight, *step)
        if full and np.mean(np.abs(np.hstack(f) - before) / before) < models.tolerance:
            break
    return f


def schedule(sweeps, relaxed):
    """For each sweep, whether it updates the leave term, and how far its steps go."""
    if not relaxed:
        return [(True, 1)] * sweeps
    return [
        (sweep % FULL_SWEEP_EVERY == 0, RELAXATION if 0 < sweep < sweeps - 1 else 1)
        for sweep in range(sweeps)
    ]


def balance(f):
    for left, right in f[:2], f[2:4], f[4:]:
        scale = np.sqrt(np.linalg.norm(left, axis=1) / np.linalg.norm(right, axis=1))[:, None]
        # What lies at the floor stands for 0.
        left[:] = np.where(left > FLOOR, left / scale, 0).clip(FLOOR)
        right[:] = np.where(right > FLOOR, right * scale, 0).clip(FLOOR)


def descend(factor, target, gram, weight, penalty, relaxation):
    """One pass over the components, with all that they share worked out beforehand."""
    reach = relaxation / (np.diag(gram)[:, None] * weight + penalty)
    pull = reach * weight
    moved = factor + reach * (target - penalty * factor)
    for row, overlap, own_moved, own_pull in zip(factor, gram, moved, pull, strict=True):
        np.maximum(own_moved - own_pull * (overlap @ factor), FLOOR, out=row)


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


def _fit_leave(f, rows, residual, weight, penalty, relaxation):
    for u, v in zip(f.leave_user, f.leave_region, strict=True):
        for own, index, other, other_index in (
            (u, rows.user, v, rows.origin),
            (v, rows.origin, u, rows.user),
        ):
            partner = other[other_index]
            if own is v:
                partner *= partner > FLOOR
            curvature = np.bincount(index, weight * partner**2, len(own)) + penalty
            slope = np.bincount(index, residual * partner, len(own)) - penalty * own
            new = np.maximum(FLOOR, own + relaxation * slope / curvature)
            residual -= weight * partner * (new - own)[index]
            own[:] = new


def _fit_pair(left, right, residual, weight, *step):
    target = residual + weight[:, None] * (left.T @ right)
    descend(left, right @ target.T, right @ right.T, weight, *step)
    descend(right, left @ target, (left * weight) @ left.T, 1, *step)
