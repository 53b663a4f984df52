"""Run every attack on geometric releases of one table, and score it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from unmask.arrays import Floats, Ints
from unmask.errors import UnmaskError
from unmask.parallel import parallel_map
from unmask.perturbation.attacks.knowledge import Covariance, Distributions, Nothing, Records
from unmask.perturbation.attacks.pairing import pair_records
from unmask.perturbation.attacks.registry import ATTACKS
from unmask.perturbation.attacks.snapping import snap
from unmask.perturbation.guarantee import correlations_of, exact_share, of_closest, of_correlation
from unmask.perturbation.matrices import as_matrix, varies, z_scores
from unmask.perturbation.mechanisms import GeometricPerturbation
from unmask.perturbation.optimiser import choose_rotation
from unmask.perturbation.protocol import Study
from unmask.seeding import stream

KEY = ["perturbation", "sigma", "attack", "knowledge"]
MEASURES = ["minimum", "mean", "plain_minimum", "plain_mean", "exact"]
# A correlation over fewer records than this says little.
MIN_SCORED = 10


class Scenario(NamedTuple):
    """One attacker: what they hold, which rows they attack, and on which they are scored."""

    name: str
    knowledge: Nothing
    attacked: Ints
    scored: Ints
    """Positions among the attacked rows."""
    known: int = 0
    """Records that the attacker holds, or that their sample has."""


@dataclass(frozen=True)
class Release:
    perturbation: str
    sigma: float
    repeat: int
    rotation: Floats


def privacy_table(
    values: ArrayLike,
    study: Study = Study(),  # noqa: B008  It is immutable.
    seed: int = 0,
    columns: Sequence[str] | None = None,
    attacks: Iterable[str] = ATTACKS,
    rotations: Mapping[str, Sequence[Floats]] | None = None,
    threads: int | None = 1,
    progress: str | None = None,
) -> pd.DataFrame:
    """One row for each perturbation, sigma, attack and knowledge, averaged over the repeats.

    `minimum` and `mean` are the strict guarantee, `low` and `high` the range of `minimum` over the
    repeats, and `exact` the share of cells recovered after snapping. `exposed` names the column
    with the lowest guarantee. `rotations` holds any that are already chosen, one for each repeat.
    `maximum` is the best hidden column's guarantee, and `_se` marks a standard error over repeats.
    """
    truth, attacks = attackable(values), list(attacks)
    numbered = (f"column {place + 1}" for place in range(truth.shape[1]))
    names = list(numbered if columns is None else columns)
    if len(names) != truth.shape[1]:
        raise UnmaskError(f"There are {len(names)} names for {truth.shape[1]} columns. Give all.")
    if unknown := set(attacks) - set(ATTACKS):
        raise UnmaskError(f"There is no attack {min(unknown)!r}. Choose from {', '.join(ATTACKS)}.")
    releases = list(_releases(truth, study, seed, attacks, rotations or {}))
    results = parallel_map(
        lambda release: list(_attack(truth, release, attacks, study, seed)),
        releases,
        threads,
        progress,
    )
    rows = pd.DataFrame([row for result in results for row in result])
    groups = rows.groupby(KEY, sort=False)
    table = groups[MEASURES].mean()
    table[["low", "high", "repeats"]] = groups["minimum"].agg(["min", "max", "size"])
    table[["mean_low", "mean_high"]] = groups["mean"].agg(["min", "max"])
    table["maximum"] = groups["maximum"].mean()
    errors = groups[["minimum", "mean", "maximum", "plain_minimum", "exact"]].sem()
    table = table.join(errors.add_suffix("_se"))
    table[["level", "known"]] = groups[["level", "known"]].first()
    table["exposed"] = [names[np.mean(list(each), axis=0).argmin()] for _, each in groups["each"]]
    return table.reset_index()


def attackable(values: ArrayLike) -> Floats:
    """The z-scores of a table that the attacks can be scored on."""
    matrix = as_matrix(values)
    records, columns = matrix.shape
    if records < (needed := max(columns + 1 + MIN_SCORED, 2 * MIN_SCORED)):
        raise UnmaskError(
            f"{records} rows are too few to attack {columns} columns. "
            f"Give at least {needed} rows, or fewer columns."
        )
    if not (varying := varies(matrix)).all():
        raise UnmaskError(f"Column {varying.argmin() + 1} is constant. Leave it out.")
    return z_scores(matrix)


def score(truth: Floats, estimate: Floats, knowledge: Nothing) -> dict[str, Any]:
    """The measures of one estimate. `each` holds the strict guarantee by column."""
    # A rare value may occur only in records that are not scored; the column then counts as hidden.
    varying, each = varies(truth), np.ones(truth.shape[1])
    if not varying.any():
        raise UnmaskError("Nearly all rows are the same, so no attack can be scored. Add others.")
    correlations = correlations_of(truth[:, varying], estimate)
    each[varying] = strict = of_closest(correlations)
    plain = of_correlation(correlations[:, varying].diagonal())
    seen = knowledge.seen_values()
    exact = exact_share(truth, estimate if seen is None else snap(estimate, seen))
    measures = strict.min(), strict.mean(), plain.min(), plain.mean(), exact
    return {**dict(zip(MEASURES, measures, strict=True)), "maximum": strict.max(), "each": each}


def known_counts(records: int, columns: int) -> dict[str, int]:
    """How many records each attacker knows, for those that leave enough to score."""
    counts = {
        "d+1 records": columns + 1,
        "5% of records": max(columns + 1, round(0.05 * records)),
        "3d records": 3 * columns,
    }
    return {name: count for name, count in counts.items() if count <= records - MIN_SCORED}


def _releases(
    truth: Floats,
    study: Study,
    seed: int,
    attacks: list[str],
    chosen: Mapping[str, Sequence[Floats]],
) -> Iterator[Release]:
    for name in study.perturbations:
        for repeat in range(study.repeats):
            if not (study.sigmas_of(name) and _attacks_on(name, False, attacks, study)):
                continue
            if name in chosen:
                rotation = chosen[name][repeat]
            else:
                rng = stream(seed, "rotation", name, repeat)
                rotation = choose_rotation(name, truth, rng, study.candidates)
            yield from (Release(name, sigma, repeat, rotation) for sigma in study.sigmas_of(name))


def _attacks_on(perturbation: str, again: bool, attacks: list[str], study: Study) -> list[str]:
    """A search starts from random rotations, so which one it faces makes no difference.

    It is repeated only at the reference sigma, on which verdicts rest.
    """
    searched = perturbation == study.swept and not again
    return [name for name in attacks if searched or not ATTACKS[name].searches]


def _attack(
    truth: Floats, release: Release, attacks: list[str], study: Study, seed: int
) -> Iterator[dict[str, Any]]:
    labels = release.perturbation, float(release.sigma), release.repeat
    mechanism = GeometricPerturbation(
        release.sigma, release.rotation, scaling=None, random_state=stream(seed, "release", *labels)
    )
    released = mechanism.fit_transform(truth)
    again = release.repeat > 0 and release.sigma != study.reference_sigma
    attacks = _attacks_on(release.perturbation, again, attacks, study)
    # The same records are known at every sigma, so that curves differ by the noise alone.
    shuffled = stream(seed, "known", release.repeat).permutation(len(truth))
    levels = {ATTACKS[name].knows for name in attacks}
    in_depth = release.perturbation == study.swept
    for scenario in _scenarios(truth, released, shuffled, levels, in_depth):
        for name in attacks:
            attack, knowledge = ATTACKS[name], scenario.knowledge
            if attack.knows is not type(knowledge):
                continue
            rng = stream(seed, "attack", *labels, name, scenario.name)
            options = {"effort": study.search_effort} if attack.searches else {}
            estimate = attack(released[scenario.attacked], knowledge, rng, **options)
            yield {
                **dict(zip(KEY, (*labels[:2], name, scenario.name), strict=True)),
                **score(
                    truth[scenario.attacked[scenario.scored]], estimate[scenario.scored], knowledge
                ),
                "level": knowledge.level,
                "known": scenario.known,
            }


def _scenarios(
    truth: Floats, released: Floats, shuffled: Ints, levels: set[type[Nothing]], in_depth: bool
) -> Iterator[Scenario]:
    """Only `in_depth` adds the attackers with a disjoint sample and with unpaired records."""
    everyone = np.arange(len(truth))
    yield Scenario("nothing", Nothing(), everyone, everyone)
    sample, others = np.array_split(shuffled, 2)
    for kind in (Distributions, Covariance):
        yield Scenario(f"exact {kind.level}", kind.of(truth), everyone, everyone)
        if in_depth:
            sampled = kind.of(truth[sample], exact=False)
            scored = np.arange(len(others))
            yield Scenario(f"sampled {kind.level}", sampled, others, scored, len(sample))
    for name, count in known_counts(*truth.shape).items():
        known, rest = np.split(shuffled, [count])
        yield Scenario(name, Records(truth[known], released[known]), everyone, rest, count)
        if name == "3d records" and in_depth and Records in levels:
            found = Records(truth[known], released[pair_records(released, truth[known])])
            yield Scenario("3d unpaired records", found, everyone, rest, count)
