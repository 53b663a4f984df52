"""The localization attack: infer the true regions behind a known user's defended trace."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from unmask.arrays import Bools, Floats, Ints
from unmask.compiled import kernel
from unmask.errors import UnmaskError
from unmask.location.attacks import PROBABILITY_FLOOR, Profiles
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING
from unmask.location.hidden import HiddenChain, report_likelihoods
from unmask.location.profiles.independent import IndependentProfiles
from unmask.location.settings import Target
from unmask.location.smoothing import count_visits, population_shares, smooth_visits
from unmask.location.trials import Trial
from unmask.scoring.metrics import Estimate, estimate_mean
from unmask.scoring.ranking import TIE_TOLERANCE, Ranks

LINKED_STEPS = 3


class Located(NamedTuple):
    """One entry for each location that was attacked."""

    ranks: Ranks
    """Of the true region among all regions; `owner` is the user."""
    error_km: Floats
    """The posterior's mean distance to the true region, between the centres of cells."""


def population_profiles(evidence: Evidence, target: Target = "release") -> IndependentProfiles:
    """The same profile for everyone: the density of the traces that are not the `target`."""
    regions = evidence.grid.regions
    traces = evidence.training if target == "release" else evidence.release
    shares = population_shares(count_visits(traces, regions))
    return IndependentProfiles(np.broadcast_to(shares, (evidence.users, regions)))


def linked_profiles(evidence: Evidence, owner: Ints) -> IndependentProfiles:
    """`visits`, learnt from the user's released traces too: localization is told whose they are.

    Noisy reports are shared out among regions by a few steps of EM, from the training profile.
    """
    grid, emission = evidence.grid, evidence.release_emission
    by_user = sparse.csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
    reports = by_user @ count_visits(evidence.release, grid.regions)
    known = count_visits(evidence.training, grid.regions)

    def smooth(counts: sparse.csr_array) -> Floats:
        return smooth_visits(counts, grid, own=0.5, nearby=0.5)

    if emission is None:
        return IndependentProfiles(smooth(known + reports))
    shares = smooth(known)
    for _ in range(LINKED_STEPS):
        surprise = reports.multiply(1 / (shares @ emission).clip(np.finfo(float).tiny))
        shares = smooth(known + sparse.csr_array(shares * (surprise @ emission.T)))
    return IndependentProfiles(shares)


def localize(
    profiles: Profiles,
    trial: Trial,
    evidence: Evidence,
    target: Target = "release",
    skip_shown: bool = False,
) -> Located:
    """Attack each trace of `target` with its own user's profile.

    Locations that the protocol deleted do not count. With `skip_shown`, nor do those that the
    attacker can read off, because they are reported and the defence adds no noise.
    """
    return localize_each(profiles, trial, [evidence], target, skip_shown)[0]


def localize_each(
    profiles: Profiles,
    trial: Trial,
    evidences: Sequence[Evidence],
    target: Target = "release",
    skip_shown: bool = False,
) -> list[Located]:
    """`localize` under several defences, in one pass over the users, which is most of its cost."""
    grid, length = trial.grid, trial.cohort.points.shape[1]
    truth = getattr(trial.evidence, target).reshape(-1, length)
    owner = trial.cohort.owner[trial.training.ravel() if target == "training" else trial.test]
    likelihoods, symbols, masks = np.empty((0, grid.regions)), [], []
    for evidence in evidences:
        reports = getattr(evidence, target).reshape(-1, length)
        emission = getattr(evidence, f"{target}_emission")
        masks.append((truth != MISSING) & ~(skip_shown & (emission is None) & (reports == truth)))
        if not masks[-1].any():
            raise UnmaskError(
                "No location is left to infer. Hide more of the release, or delete fewer locations."
            )
        table, own = report_likelihoods(reports, emission, grid.regions)
        symbols.append(len(likelihoods) + own)
        likelihoods = np.vstack([likelihoods, table])
    distances = squareform(pdist(grid.to_km(grid.centres)))

    # From here on, the traces under all defences are one release.
    case = np.repeat(np.arange(len(evidences)), len(owner))
    owner, truth = np.tile(owner, len(evidences)), np.tile(truth, (len(evidences), 1))
    counted, stacked, order = np.vstack(masks), np.vstack(symbols), np.argsort(owner, kind="stable")
    row = np.repeat(order, counted.sum(axis=1)[order])
    true, done = truth[order][counted[order]], 0
    above, tied, error_km = (
        np.empty(len(row), np.int64),
        np.empty(len(row), np.int64),
        np.empty(len(row)),
    )
    for factors in _posteriors(profiles, likelihoods, stacked[order], counted[order], owner[order]):
        part = slice(done, done := done + len(factors[1]))
        _judge(*factors, true[part], distances, above[part], tied[part], error_km[part])
    return [
        Located(Ranks(grid.regions, owner[row[own]], above[own], tied[own]), error_km[own])
        for own in (case[row] == number for number in range(len(evidences)))
    ]


def expected_error(repeats: Sequence[Located]) -> Estimate:
    return estimate_mean([r.error_km for r in repeats], [r.ranks.owner for r in repeats])


def _posteriors(
    profiles: Profiles, likelihoods: Floats, symbols: Ints, counted: Bools, owner: Ints
) -> Iterator[tuple[Floats, Ints, Floats, Ints]]:
    """For runs of the counted locations, two tables and the rows whose product is each posterior.

    The traces are in order of their owners.
    """
    everyone = slice(0, owner[-1] + 1)
    if profiles.memoryless:
        shares = np.ascontiguousarray(profiles.initial(everyone).clip(PROBABILITY_FLOOR))
        yield likelihoods, symbols[counted], shares, np.repeat(owner, counted.sum(axis=1))
        return
    bounds = pairwise(owner.searchsorted(np.arange(everyone.stop + 1)))
    ones = np.ones((1, likelihoods.shape[1]))
    for chain, (first, last) in zip(HiddenChain.each(profiles, everyone), bounds, strict=True):
        chances = chain.posteriors(likelihoods, symbols[first:last])[counted[first:last]]
        yield chances, np.arange(len(chances)), ones, np.zeros(len(chances), np.int64)


@kernel
def _judge(
    first: Floats,
    first_rows: Ints,
    second: Floats,
    second_rows: Ints,
    truth: Ints,
    distances: Floats,
    above: Ints,
    tied: Ints,
    error_km: Floats,
) -> None:
    """Regions likelier than the true one, regions as likely, and the expected error."""
    for location in range(len(truth)):
        a, b, true = first_rows[location], second_rows[location], truth[location]
        own, higher, not_lower, total, km = first[a, true] * second[b, true], 0, 0, 0.0, 0.0
        for i in range(first.shape[1]):
            chance = first[a, i] * second[b, i]
            higher += chance > own * (1 + TIE_TOLERANCE)
            not_lower += chance >= own * (1 - TIE_TOLERANCE)
            total += chance
            km += chance * distances[true, i]
        above[location], tied[location], error_km[location] = higher, not_lower - higher, km / total
