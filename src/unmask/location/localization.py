"""The localization attack: infer the true regions behind a known user's defended trace."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from unmask.arrays import Floats, Ints
from unmask.location.attacks import Profiles
from unmask.location.defences.settings import Target
from unmask.location.evidence import Evidence
from unmask.location.grid import MISSING
from unmask.location.hidden import HiddenChain, report_likelihoods
from unmask.location.metrics import Estimate, estimate_mean
from unmask.location.profiles.independent import IndependentProfiles
from unmask.location.ranking import TIE_TOLERANCE, Ranks
from unmask.location.smoothing import count_visits, population_shares, smooth_visits
from unmask.location.trials import Trial


class Located(NamedTuple):
    """One entry for each location that was attacked."""

    ranks: Ranks
    """Of the true region among all regions; `owner` is the user."""
    error_km: Floats
    """The posterior's mean distance to the true region, between the centres of cells."""


def population_profiles(evidence: Evidence) -> IndependentProfiles:
    """The same profile for everyone: where all users' training locations lie."""
    regions = evidence.grid.regions
    shares = population_shares(count_visits(evidence.training, regions, evidence.training_emission))
    return IndependentProfiles(np.broadcast_to(shares, (evidence.users, regions)))


def linked_profiles(evidence: Evidence, owner: Ints) -> IndependentProfiles:
    """`visits`, learnt from the user's released traces too. Localization is told whose they are."""
    regions = evidence.grid.regions
    by_user = sparse.csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
    counts = count_visits(evidence.training, regions, evidence.training_emission)
    counts += by_user @ count_visits(evidence.release, regions, evidence.release_emission)
    return IndependentProfiles(smooth_visits(counts, evidence.grid, own=0.5, nearby=0.5))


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
    grid = evidence.grid
    if target == "training":
        reports, truth = np.vstack([*evidence.training]), np.vstack([*trial.evidence.training])
        emission, owner = evidence.training_emission, trial.cohort.owner[trial.training.ravel()]
    else:
        reports, truth = evidence.release, trial.evidence.release
        emission, owner = evidence.release_emission, trial.owner
    counted = truth != MISSING
    if skip_shown and emission is None:
        counted &= reports != truth
    likelihoods, symbols = report_likelihoods(reports, emission, grid.regions)
    centres = grid.to_km(grid.centres)

    chains = HiddenChain.each(profiles, slice(0, evidence.users))
    rows_by_user = np.split(np.argsort(owner, kind="stable"), np.bincount(owner).cumsum()[:-1])
    found = []
    for chain, rows in zip(chains, rows_by_user, strict=True):
        slots = counted[rows].T
        chances = chain.posteriors(likelihoods, symbols[rows])[slots]
        found.append(_judge(chances, truth[rows].T[slots], centres))
    above, tied, error_km = map(np.concatenate, zip(*found, strict=True))
    users = np.sort(np.repeat(owner, counted.sum(axis=1)))
    return Located(Ranks(grid.regions, users, above, tied), error_km)


def expected_error(repeats: Sequence[Located]) -> Estimate:
    return estimate_mean([r.error_km for r in repeats], [r.ranks.owner for r in repeats])


def _judge(chances: Floats, truth: Ints, centres: Floats) -> tuple[Ints, Ints, Floats]:
    """Regions likelier than the true one, regions as likely, and the expected error."""
    own = chances[np.arange(len(truth)), truth, None]
    above = (chances > own * (1 + TIE_TOLERANCE)).sum(axis=1)
    tied = (chances >= own * (1 - TIE_TOLERANCE)).sum(axis=1) - above
    return above, tied, np.einsum("si,si->s", chances, cdist(centres[truth], centres))
