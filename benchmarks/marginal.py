"""The peer: EMTF in tuned NumPy, on the three marginals of the counts, with hmmlearn's recursions.

The M-step never builds a row of the count tensor, and leaves out the regions that no trace touches.
The E-steps hold one user's matrix at a time, in the memory order that hmmlearn reads fastest.
"""

from functools import cache

import numpy as np
from hmmlearn import _hmmc

from benchmarks.dense import FLOOR, POWER_STEPS, SMOOTHING, balance, descend, schedule
from unmask.location.tensor.factors import Factors


def tally(paths, regions):
    """Weights, departures and arrivals (users, regions), and pairs (regions, regions)."""
    users, samples = paths.shape[:2]
    seen = (paths[..., :-1] >= 0) & (paths[..., 1:] >= 0)
    here, there = paths[..., :-1][seen], paths[..., 1:][seen]
    user, sample = np.nonzero(seen)[:2]
    left = np.zeros((samples, users, regions), bool)
    left[sample, user, here] = True

    def mean(row, column, height):
        cells = np.bincount(row * regions + column, minlength=height * regions)
        return cells.reshape(height, regions) / samples

    marginals = mean(user, here, users), mean(user, there, users), mean(here, there, regions)
    return left.mean(axis=0), *marginals


def maximise(start, statistics, models, relaxed):
    """Murakami's coordinate descent, or if `relaxed` the sweeps of `unmask`."""
    pairs, penalty = statistics[-1], models.penalty
    regions, used = len(pairs), np.flatnonzero(pairs.any(axis=0) | pairs.any(axis=1))
    weights, departures, arrivals = (matrix.take(used, axis=1) for matrix in statistics[:3])
    pairs, f = pairs[np.ix_(used, used)], start.of_regions(used)
    by_user, by_region, weights_t = weights.sum(axis=1), weights.sum(axis=0), weights.T.copy()
    for full, relaxation in schedule(models.sweeps, relaxed):
        if full:
            if relaxed:
                balance(f)
            others = f.destination.sum(axis=1) @ f.origin
            others = others + (f.enter_region.sum(axis=1) @ f.enter_user)[:, None]
            target = (departures - weights * others) / regions
            _fit_leave(f[0], f[1], target.T, weights_t, penalty / regions, relaxation)
            _fit_leave(f[1], f[0], target, weights, penalty / regions, relaxation)
            leave = weights * (f.leave_user.T @ f.leave_region)
            leave = leave.sum(axis=0), leave.sum(axis=1)
        step = penalty, relaxation
        _fit_term(*f[2:4], pairs, by_region, f[4] @ weights, f[5], leave[0], *step)
        _fit_term(*f[4:], arrivals, by_user, f[2] @ weights_t, f[3], leave[1], *step)
    return f.among(used, regions)


def _fit_leave(factor, partner, target, weights, penalty, relaxation):
    """Each column of `factor` has a Gram matrix of its own. One product gives half of them all."""
    first, second, where = _triangle(len(factor))
    grams = ((partner[first] * partner[second]) @ weights)[where]
    reach = relaxation / (np.einsum("kkn->kn", grams) + penalty)
    moved = factor + reach * (partner @ target - penalty * factor)
    for row, overlap, own_moved, own_reach in zip(factor, grams, moved, reach, strict=True):
        np.maximum(own_moved - own_reach * np.einsum("kn,kn->n", overlap, factor), FLOOR, out=row)


@cache
def _triangle(rank):
    first, second = np.triu_indices(rank)
    where = np.empty((rank, rank), int)
    where[first, second] = where[second, first] = np.arange(len(first))
    return first, second, where


def _fit_term(left, right, counts, weight, other_left, other_right, leave, penalty, relaxation):
    target = right @ counts.T - right @ other_right.T @ other_left
    target -= right.sum(axis=1)[:, None] * leave
    descend(left, target, right @ right.T, weight, penalty, relaxation)
    target = left @ counts - left @ other_left.T @ other_right - (left @ leave)[:, None]
    descend(right, target, (left * weight) @ left.T, 1.0, penalty, relaxation)


def chains(f, observed, order):
    """For each user in turn, the stationary distribution and the matrix, which is reused."""
    leave = f.leave_user.T @ f.leave_region + SMOOTHING
    shared, enter = f.origin.T @ f.destination, f.enter_user.T @ f.enter_region
    regions = len(shared)
    scale = 1 / (regions * leave + shared.sum(axis=1) + enter.sum(axis=1)[:, None])
    initial = np.full(leave.shape, 1 / regions)
    for _ in range(POWER_STEPS):
        initial *= scale
        rest = np.vecdot(initial, leave)[:, None] + initial.sum(axis=1)[:, None] * enter
        initial = initial @ f.origin.T @ f.destination + rest
    if not observed.all():
        own = scale[observed] / observed.sum()
        average = own.sum(axis=0)[:, None] * shared + own.T @ enter[observed]
        average += np.vecdot(own.T, leave[observed].T)[:, None]
        settled = np.linalg.matrix_power(average, POWER_STEPS).mean(axis=0)
        average = np.asarray(average, order=order)
    left = np.column_stack([f.origin.T, np.ones((regions, 2))])
    right = np.vstack([f.destination, np.ones((2, regions))])
    matrix = np.empty_like(shared, order=order)
    for user, has_rows in enumerate(observed):
        if has_rows:
            left[:, -2], right[-1] = leave[user], enter[user]
            yield initial[user], np.matmul(left * scale[user, :, None], right, out=matrix)
        else:
            yield settled, average


def viterbi(factors, observed, training, likelihood):
    """(users, 1, traces, length)"""
    with np.errstate(divide="ignore"):
        frames = np.log(likelihood)
    paths = [
        [_hmmc.viterbi(initial, matrix, frames[reports])[1] for reports in traces]
        for (initial, matrix), traces in zip(chains(factors, observed, "C"), training, strict=True)
    ]
    return np.array(paths)[:, None]


def ffbs(factors, observed, training, likelihood, samples, rng):
    """(users, samples, traces, length): hmmlearn filters, and NumPy samples backwards."""
    users, traces, length = training.shape
    paths = np.empty((users, samples, traces, length), np.int64)
    uniform = rng.random((users, traces, length, samples, 1))
    for user, (initial, matrix) in enumerate(chains(factors, observed, "F")):
        for trace, reports in enumerate(training[user]):
            beliefs = _hmmc.forward_scaling(initial, matrix, likelihood[reports])[1]
            onward = np.ones((samples, 1))
            for slot in reversed(range(length)):
                cumulative = (beliefs[slot] * onward).cumsum(axis=1)
                passed = cumulative > uniform[user, trace, slot] * cumulative[:, -1:]
                drawn = passed.argmax(axis=1)
                paths[user, :, trace, slot], onward = drawn, matrix.T[drawn]
    return paths


def fit(training, likelihood, models, rng, sampled, relaxed):
    """`tf`, then the cycles of EMTF with FFBS if `sampled`, else with Viterbi."""
    users, regions = len(training), likelihood.shape[1]
    statistics = tally(training[:, None], regions)
    factors = Factors.random(models.rank, users, regions, rng)
    factors = maximise(factors, statistics, models, relaxed)
    for _ in range(models.cycles):
        given = factors, statistics[0].any(axis=1), training, likelihood
        paths = ffbs(*given, models.samples, rng) if sampled else viterbi(*given)
        statistics = tally(paths, regions)
        factors = maximise(factors, statistics, models, relaxed)
    return factors
