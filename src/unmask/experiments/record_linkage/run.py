"""Release one table in four ways, link its people to each release, and train models on it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from unmask.arrays import Floats
from unmask.claims.claim import mean_interval
from unmask.data.uci import LABEL, load_table
from unmask.experiments.record_linkage.config import RecordLinkage
from unmask.parallel import parallel_map
from unmask.perturbation.coding import code_table
from unmask.perturbation.linkage.columns import Column
from unmask.perturbation.linkage.mondrian import mondrian
from unmask.perturbation.linkage.release import link_release
from unmask.perturbation.linkage.utility import model_scores
from unmask.perturbation.matrices import z_scores
from unmask.perturbation.mechanisms import GeometricPerturbation, RandomProjection
from unmask.scoring.shares import share_found
from unmask.seeding import stream

FOLDS = 5
MODELS = ("knn", "linear")
# Plain linkage, and the attack that suits each mechanism.
ATTACKS = {
    "none": ["matching"],
    "additive": ["nearest", "likelihood"],
    "rotation": ["nearest", "procrustes", "procrustes-nearest"],
    "projection": ["nearest", "regression"],
    "mondrian": ["matching"],
}


class Release(NamedTuple):
    mechanism: str
    strength: float
    """Sigma, the number of dimensions kept, or k."""
    columns: list[Column]


def record_linkage(name: str, config: RecordLinkage, seed: int, threads: int = 1) -> pd.DataFrame:
    """A row for each release and attack. `score` is the models' mean accuracy on the release."""
    coded = code_table(load_table(name), LABEL)
    numeric = ~np.isin(coded.columns, coded.nominal)
    values = coded.values[:, numeric] if numeric.sum() > 1 else coded.values
    original = {str(at): column for at, column in enumerate(_columns(values))}
    sample = stream(seed, "models").permutation(len(values))[: config.people]

    def assess(release: Release) -> list[dict[str, object]]:
        mechanism, strength, columns = release
        sampled = [column.reordered(sample) for column in columns]
        scores = model_scores(sampled, coded.target[sample], FOLDS, seed, models=MODELS)
        score = mean_interval(scores.groupby("fold")["score"].mean())
        attacks = link_release(
            original,
            {str(at): each for at, each in enumerate(columns)},
            np.arange(len(values), dtype=np.int64),
            list(original),
            seed,
            pairs=0 if mechanism == "additive" else config.paired_rows,
            attacks=ATTACKS[mechanism],
            at_least=config.people,
            work=0,
        )
        return [
            {"dataset": name, "mechanism": mechanism, "strength": strength}
            | {"knowledge": each.knowledge, "attack": each.attack, **share_found(each.hits(1))}
            | {"chance": 1 / len(values), "assessed": len(each.people)}
            | dict(zip(("score", "score_low", "score_high"), score, strict=True))
            for each in attacks
        ]

    parts = parallel_map(assess, _releases(values, config, seed), threads)
    largest = np.bincount(coded.target[sample].astype(int)).max() / len(sample)
    return pd.DataFrame([row for part in parts for row in part]).assign(blind_score=largest)


def _releases(values: Floats, config: RecordLinkage, seed: int) -> Iterator[Release]:
    width = values.shape[1]
    yield Release("none", 0, _columns(values))
    for sigma in config.sigmas:
        # Both get the same noise, so that they differ by the rotation alone.
        noisy = z_scores(values) + sigma * stream(seed, "noise").standard_normal(values.shape)
        yield Release("additive", sigma, _columns(noisy * values.std(axis=0) + values.mean(axis=0)))
        rotation = GeometricPerturbation(0, "random", scaling=None, random_state=stream(seed, "R"))
        yield Release("rotation", sigma, _columns(rotation.fit_transform(noisy)))
    for kept in sorted({max(1, round(share * width)) for share in config.dimensions}):
        projection = RandomProjection(kept, stream(seed, "projection", kept))
        yield Release("projection", kept, _columns(projection.fit_transform(z_scores(values))))
    for k in config.anonymities:
        low, high = mondrian(values, k)
        yield Release("mondrian", k, list(map(Column.of_bands, low.T, high.T, strict=True)))


def _columns(values: Floats) -> list[Column]:
    return list(map(Column.of, values.T))
