"""The three E-steps: complete the training traces under the current profiles."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.location.tensor.filtering import sample_paths, smooth_paths
from unmask.location.tensor.profiles import TensorProfiles
from unmask.location.tensor.statistics import Statistics
from unmask.location.tensor.viterbi import best_paths


class _Block(NamedTuple):
    """Some users' traces and chains, as the recursions take them."""

    left: Floats
    right: Floats
    leave: Floats
    enter: Floats
    scale: Floats
    initial: Floats
    chain: Ints
    reports: Ints
    likelihood: Floats

    @property
    def shared(self) -> Floats:
        return self.left[:-2].T @ self.right[:-2]


def viterbi(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Ints:
    """(users, 1, traces, length) the most probable completion of each trace."""
    paths = np.empty_like(training)
    shared: dict[int, Floats] = {}
    for users, block in _blocks(profiles, training, likelihood):
        # One matrix for the users with a chain of their own, one for the average of twice the rank.
        if len(block.left) not in shared:
            shared[len(block.left)] = block.shared
        paths[users] = best_paths(*block, shared[len(block.left)]).reshape(-1, *training.shape[1:])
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
    for users, block in _blocks(profiles, training, likelihood):
        order = np.argsort(-block.initial.sum(axis=0), kind="stable")
        uniform = rng.random((len(block.reports), samples, length, 2))
        drawn = sample_paths(*block, order, uniform)
        paths[users] = drawn.reshape(-1, traces, samples, length).swapaxes(1, 2)
    return paths


def exact(profiles: TensorProfiles, training: Ints, likelihood: Floats) -> Statistics:
    """The expectations themselves, which `ffbs` estimates."""
    regions = profiles.regions
    weights, departures, arrivals = np.empty((3, len(training), regions))
    pairs = np.zeros((regions, regions))
    for users, block in _blocks(profiles, training, likelihood):
        before, after, visited = smooth_paths(*block)
        leaving = before * block.leave[block.chain, None]
        entering = after * block.enter[block.chain, None]
        before, after, leaving, entering = (
            message.reshape(-1, regions) for message in (before, after, leaving, entering)
        )
        pairs += (before.T @ after) * block.shared + leaving.T @ after + before.T @ entering
        origin, destination = block.left[:-2], block.right[:-2]
        left_from = before * (after @ destination.T @ origin + entering.sum(1, keepdims=True))
        left_from += leaving * after.sum(1, keepdims=True)
        came_to = after * (before @ origin.T @ destination + leaving.sum(1, keepdims=True))
        came_to += entering * before.sum(1, keepdims=True)
        departures[users] = left_from.reshape(len(users), -1, regions).sum(axis=1)
        arrivals[users] = came_to.reshape(len(users), -1, regions).sum(axis=1)
        avoided = 1 - visited.reshape(len(users), -1, regions).clip(0, 1)
        weights[users] = 1 - avoided.prod(axis=1)
    return Statistics(*map(_full, (weights, departures, arrivals, pairs)))


def _blocks(
    profiles: TensorProfiles, training: Ints, likelihood: Floats
) -> Iterator[tuple[Ints, _Block]]:
    traces, length = training.shape[1:]
    ones = np.ones((2, profiles.regions))
    for chains, users, chain in profiles.blocks(np.arange(len(training))):
        yield (
            users,
            _Block(
                np.vstack([chains.origin, ones]),
                np.vstack([chains.destination, ones]),
                *(chains.leave, chains.enter, chains.scale, chains.stationary()),
                np.repeat(chain, traces),
                training[users].reshape(-1, length),
                likelihood,
            ),
        )


def _full(matrix: Floats) -> sparse.csr_array:
    """With every entry stored, zeros too: the M-step has a faster path for that."""
    rows, width = matrix.shape
    columns = np.tile(np.arange(width, dtype=np.int32), rows)
    return sparse.csr_array((matrix.ravel(), columns, np.arange(rows + 1) * width), matrix.shape)
