"""The three E-steps: complete the training traces under the current profiles."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.grid import MISSING
from unmask.location.tensor.classes import Classes
from unmask.location.tensor.filtering import Block, sample_paths, smooth_paths
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import Statistics
from unmask.location.tensor.viterbi import best_paths


def alike(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Classes:
    """Merge the regions that have no parameter above the floor, and could have given no report."""
    reportable = _reported(training, likelihood)[1][:-1].any(axis=0)
    return Classes.of(profiles.parameters.fitted_regions() | reportable)


def viterbi(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Ints:
    """(users, 1, traces, length) the most probable completion of each trace."""
    traces, length = training.shape[1:]
    classes = alike(profiles, training, likelihood)
    symbols, likelihood = _reported(training, likelihood)
    likelihood = likelihood.take(classes.representatives, axis=1)
    paths = np.empty_like(training)
    for chains, users, chain in profiles.merged(classes).blocks(np.arange(len(training))):
        reports = np.repeat(chain, traces), symbols[users].reshape(-1, length), likelihood
        shared = chains.origin.T @ chains.destination
        best = best_paths(*chains[:5], chains.stationary(), *reports, shared)
        paths[users] = classes.representatives[best].reshape(-1, traces, length)
    return paths[:, None]


def ffbs(
    profiles: TensorProfiles,
    training: Ints,
    likelihood: Floats,
    samples: int,
    rng: np.random.Generator,
) -> Ints:
    """(users, samples, traces, length) completions drawn from the posterior."""
    traces, length = training.shape[1:]
    paths = np.empty((len(training), samples, traces, length), np.int64)
    symbols, likelihood = _reported(training, likelihood)
    order = profiles.parameters.regions_by_popularity()
    ordered = TensorProfiles(profiles.parameters.of_regions(order), profiles.observed)
    for users, block in _blocks(ordered, symbols, likelihood.take(order, axis=1)):
        drawn = sample_paths(block, samples, rng)
        paths[users] = order[drawn].reshape(-1, traces, samples, length).swapaxes(1, 2)
    return paths


def exact(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Statistics:
    """The expectations themselves, which `ffbs` estimates. For classes, the sums over each."""
    regions, sizes = profiles.regions, profiles.sizes
    training, likelihood = _reported(training, likelihood)
    if profiles.classes:
        likelihood = likelihood.take(profiles.classes.representatives, axis=1) * sizes
    weights, departures, arrivals = np.empty((3, len(training), regions))
    pairs = np.zeros((regions, regions))
    for users, block in _blocks(profiles, training, likelihood):
        into, out_of, norms, visited = smooth_paths(block)
        origin, destination = block.left[:-2], block.right[:-2]
        leave, enter, scale = (
            a[block.chain, None] for a in (block.leave, block.enter, block.scale)
        )
        weight = likelihood[block.reports] * scale * norms[..., None]
        before = _spread(into, destination, into[..., -2:-1], into[..., -1:] * enter) * weight
        after = _spread(out_of, origin, out_of[..., -1:], out_of[..., -2:-1] * leave)
        posterior = (before * after).reshape(len(users), *training.shape[1:], regions)
        departures[users] = posterior[:, :, :-1].sum(axis=(1, 2))
        arrivals[users] = posterior[:, :, 1:].sum(axis=(1, 2))
        avoided = 1 - visited.reshape(len(users), -1, regions).clip(0, 1)
        weights[users] = (1 - avoided.prod(axis=1)) * sizes

        # The posterior of a move is before[i] * (shared[i, j] + leave[i] + enter[j]) * after[j].
        before, after = before[:, :-1], after[:, 1:] * weight[:, 1:]
        before, leaving, after, entering = (
            a.reshape(-1, regions) for a in (before, before * leave, after, after * enter)
        )
        pairs += (before.T @ after) * (origin.T @ destination)
        pairs += leaving.T @ after + before.T @ entering
    return Statistics(*map(_full, (weights, departures, arrivals, pairs)))


def _blocks(
    profiles: TensorProfiles, training: Ints, likelihood: Floats
) -> Iterator[tuple[Ints, Block]]:
    traces, length = training.shape[1:]
    possible = likelihood > 0
    spans = np.c_[possible.argmax(axis=1), profiles.regions - possible[:, ::-1].argmax(axis=1)]
    for chains, users, chain in profiles.blocks(np.arange(len(training))):
        (left, right), cores = chains.ends(), chains.cores()
        reports = training[users].reshape(-1, length)
        own = chains.leave, chains.enter, chains.scale, cores, chains.settled(cores)
        yield users, Block(left, right, *own, np.repeat(chain, traces), reports, likelihood, spans)


def _reported(training: Ints, likelihood: Floats) -> tuple[Ints, Floats]:
    """The traces and the likelihood, renumbered to the reports that occur. MISSING stays last."""
    occurs = np.zeros(len(likelihood), bool)
    occurs[training] = occurs[MISSING] = True
    numbers = occurs.cumsum() - 1
    numbers[MISSING] = MISSING
    return numbers[training], likelihood[occurs]


def _spread(message: Floats, shared: Floats, even: Floats, own: Floats) -> Floats:
    """A message over the components, carried to the regions."""
    own += (message[..., :-2].reshape(-1, len(shared)) @ shared).reshape(own.shape)
    own += even
    return own


def _full(matrix: Floats) -> sparse.csr_array:
    """With every entry stored, zeros too: the M-step has a faster path for that."""
    rows, width = matrix.shape
    columns = np.tile(np.arange(width, dtype=np.int32), rows)
    return sparse.csr_array((matrix.ravel(), columns, np.arange(rows + 1) * width), matrix.shape)
