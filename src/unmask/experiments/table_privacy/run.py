"""What the translation hides, and which rotation hides most."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from unmask.arrays import Floats
from unmask.perturbation.attacks.knowledge import Distributions
from unmask.perturbation.attacks.registry import ATTACKS
from unmask.perturbation.guarantee import plain_guarantee, strict_guarantee
from unmask.perturbation.matrices import z_scores
from unmask.perturbation.mechanisms import GeometricPerturbation
from unmask.perturbation.optimiser import choose_rotation, hill_climb, worst_rotation
from unmask.perturbation.protocol import ROTATIONS, Rotation, Study
from unmask.seeding import stream

TRANSLATION_DRAWS = 20
DISTANCE_STEP = 0.2
MIN_RECORDS = 10


class Rotations(NamedTuple):
    """One rotation of each kind for each repeat, so that every experiment tests the same ones."""

    matrices: dict[str, list[Floats]]
    ica_when_chosen: list[float]


def draw_rotations(values: Floats, study: Study, seed: int) -> Rotations:
    truth, chosen = z_scores(values), Rotations({"worst": [], **{r: [] for r in ROTATIONS}}, [])
    for name, matrices in chosen.matrices.items():
        for repeat in range(study.repeats):
            rng = stream(seed, "rotation", name, repeat)
            if name == "worst":
                matrices.append(worst_rotation(truth, rng, study.candidates))
            elif name == "lecture-optimised":
                climb = hill_climb(truth, rng, study.candidates)
                matrices.append(climb.rotation)
                chosen.ica_when_chosen.append(climb.ica_guarantee)
            else:
                matrices.append(choose_rotation(cast(Rotation, name), truth, rng, study.candidates))
    return chosen


def rotation_table(values: Floats, rotations: Rotations, seed: int) -> pd.DataFrame:
    """Minimum guarantees without noise, against `naive`, a fresh `ica`, and the better of `both`.

    `when_chosen` is the plain guarantee in the ICA test by which Chen and Liu's optimiser chose.
    """
    truth, rows = z_scores(values), []
    known = Distributions.of(truth)
    for name, matrices in rotations.matrices.items():
        for repeat, rotation in enumerate(matrices):
            rng, minima = stream(seed, "fresh test", name, repeat), {}
            for attack in ("naive", "ica"):
                estimate = ATTACKS[attack](truth @ rotation.T, known, rng)
                minima[attack] = [
                    g(truth, estimate).min() for g in (plain_guarantee, strict_guarantee)
                ]
            minima["both"] = np.minimum(minima["naive"], minima["ica"]).tolist()
            rows += [(name, attack, *pair) for attack, pair in minima.items()]
    key = ["perturbation", "attack"]
    groups = pd.DataFrame(rows, columns=[*key, "plain", "strict"]).groupby(key, sort=False)
    table = (
        groups.mean().join(groups.min().add_suffix("_low")).join(groups.max().add_suffix("_high"))
    )
    table.loc[("lecture-optimised", "ica"), "when_chosen"] = np.mean(rotations.ica_when_chosen)
    return table.reset_index()


def translation_table(tables: Iterable[Floats], seed: int) -> pd.DataFrame:
    """The naive attack's error by a record's distance from the origin, over all the tables.

    Both are root mean squares over columns. `low` and `high` hold 80% of the draws of R and T.
    """
    parts = []
    for number, truth in enumerate(map(z_scores, tables)):
        band = np.sqrt(np.mean(truth**2, axis=1)) // DISTANCE_STEP
        distance = (band + 0.5) * DISTANCE_STEP
        for draw in range(TRANSLATION_DRAWS):
            rng = stream(seed, "translation", number, draw)
            mechanism = GeometricPerturbation(0, "random", scaling=None, random_state=rng)
            errors = mechanism.fit_transform(truth) - truth
            for name, error in (("RX", errors - mechanism.translation_), ("RX + T", errors)):
                part = {"release": name, "distance": distance, "draw": draw}
                parts.append(pd.DataFrame({**part, "square": np.mean(error**2, axis=1)}))
    squares = pd.concat(parts).groupby(["release", "distance", "draw"])["square"]
    draws = (squares.mean()[squares.size() >= MIN_RECORDS] ** 0.5).groupby(["release", "distance"])
    columns = {"error": draws.mean(), "low": draws.quantile(0.1), "high": draws.quantile(0.9)}
    return pd.DataFrame(columns).reset_index()
