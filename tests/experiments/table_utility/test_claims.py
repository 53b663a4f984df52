"""Each rule holds on tables built to agree with it, and fails once one thing in them is changed."""

import re
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd
import pytest

from unmask.claims.claim import Absent
from unmask.experiments.additive_noise import claims as additive
from unmask.experiments.table_privacy import claims as perturbation
from unmask.experiments.table_utility import claims as lecture
from unmask.experiments.tablewise import verdicts
from unmask.perturbation.protocol import ROTATIONS

CLAIMS = additive.CLAIMS + lecture.CLAIMS + perturbation.CLAIMS


def grid(**columns):
    return pd.DataFrame(product(*columns.values()), columns=list(columns))


def agreeing():
    names = ["a", "b"]
    reconstruction = grid(noise=["uniform", "gaussian"], estimate=["noisy", "stopped", "fixed"])
    reconstruction = reconstruction.assign(steps=1, error=[0.4, 0.1, 0.3] * 2)
    trainings = ["original", "reconstructed", "unreconstructed"]
    additive = grid(dataset=names, noise=["uniform"], level=[2], model=["tree"], training=trainings)
    utility = grid(dataset=names, sigma=[0, 0.1], model=["knn", "svm", "tree"])
    scaling = grid(dataset=names, sigma=[0.1], scaling=["range"], original=[0.9])
    rotations = grid(dataset=names, attack=["naive", "ica"], perturbation=ROTATIONS)
    rotations["plain"] = [0.3, 0.8, 0.7, 0.4, 0.2, 0.2, 0.4, 0.2] * 2
    privacy = grid(
        dataset=names,
        perturbation=["random", "optimised"],
        sigma=[0, 0.1],
        attack=["naive", "spectral", "ica", "pca", "marginals", "distance", "procrustes"],
        knowledge=[
            *("nothing", "exact distributions", "sampled distributions", "exact covariance"),
            *("5% of records", "3d records", "3d unpaired records"),
        ],
    )
    resists = privacy["attack"].isin(["naive", "ica"]) | (privacy["knowledge"] == "5% of records")
    left = (privacy["sigma"] / 2).mask(resists, 0.3)
    return {
        "reconstruction": reconstruction,
        "additive": additive.assign(accuracy=[0.9, 0.8, 0.6] * 2),
        "spectral-rank": grid(rank=[1, 40], variance=["known"]).assign(error=[0.2, 1.0]),
        "spectral": grid(
            dataset=names, release=["geometric, equal noise"], variance=["estimated"], error=[1.0]
        ),
        "utility": utility.assign(original=0.9, perturbed=[0.9, 0.9, 0.8] * 4),
        "scaling": scaling.assign(boolean=[True, False], perturbed=[0.8, 0.9]),
        "translation": grid(release=["RX", "RX + T"], distance=[0.3, 2]).assign(
            error=[0.4, 3, 1.1, 3]
        ),
        "rotations": rotations.assign(strict=[0.2, 0.2, 0.2, 0.4] * 4),
        "privacy": privacy.assign(
            minimum=left, mean=left, maximum=left, plain_minimum=left, exact=1.0
        ),
        "lemma": pd.DataFrame({"k": [2, 256], "worst": [2, 0.2], "bound": [None, 0.3]}),
        "projection": grid(dataset=names, halved=[True], spread=[0.05], expected_spread=[0.05]),
    }


# The rows of the claim's first table to change, and the column with its new value.
CONTRADICTIONS = {
    "additive-reconstruction": ("estimate == 'stopped'", "error", 0.25),
    "additive-classifiers": ("training == 'reconstructed'", "accuracy", 0.5),
    "additive-utility": ("training == 'reconstructed'", "accuracy", 0.89),
    "spectral-works": ("rank == 1", "error", 0.6),
    "spectral-fails": ("rank == 40", "error", 0.8),
    "geometric-invariance": ("sigma == 0", "perturbed", 0.92),
    "origin-exposed": ("distance < 1", "error", 2),
    "translation-hides-origin": ("release == 'RX + T'", "error", 0.5),
    "fast-opt": ("perturbation == 'naive-optimised'", "plain", 0.25),
    "ica-dependent-columns": ("attack == 'ica'", "mean", 0.1),
    "rotation-against-ica": ("perturbation == 'lecture-optimised'", "plain", 0.15),
    "distance-inference": ("attack == 'distance'", "plain_minimum", 0.01),
    "noise-against-records": ("attack == 'distance'", "plain_minimum", 0.06),
    "geometric-noise-stays": ("error > 0", "error", 0.8),
    "pca-breaks": ("attack == 'pca'", "mean", 0.2),
    "geometric-noise-cheap": ("sigma > 0", "perturbed", 0.85),
    "boolean-sensitive": ("not boolean", "perturbed", 0.7),
    "johnson-lindenstrauss": ("k == 256", "worst", 0.4),
    "projection-distances": ("halved", "spread", 0.2),
    "reconstruction-overfits": ("estimate == 'fixed'", "error", 0.05),
    "trees-not-invariant": ("model == 'tree'", "perturbed", 0.9),
    "plain-guarantee-gamed": ("perturbation == 'naive-optimised'", "strict", 0.5),
    "gradient-optimiser": ("perturbation == 'optimised'", "strict", 0.29),
    "optimiser-limit": ("attack == 'spectral'", "minimum", 0.3),
    "procrustes": ("attack == 'procrustes'", "maximum", 0.12),
    "unpaired-records": ("knowledge == '3d unpaired records'", "mean", 0.2),
    "snapping": ("dataset == 'a'", "exact", 0.9),
    "marginals": ("attack == 'marginals'", "mean", 0.2),
    "rotation-irrelevant": ("perturbation == 'optimised'", "mean", 0.07),
    "marginals-sampled": ("knowledge == 'sampled distributions'", "mean", 0.2),
}


def with_intervals(table, error=0.0):
    errors = {f"{column}_se": error for column in table}
    for column in {"error", "perturbed"} & set(table):
        table = table.assign(low=table[column] - error, high=table[column] + error)
    return table.assign(repeats=3, **errors)


def verdict(claim, where=None, column=None, value=None, error=0.0):
    tables = agreeing()
    first, *others = (tables[name] for name in claim.tables)
    if where:
        first.loc[first.eval(where), column] = value
    return claim.rule(*(with_intervals(table, error) for table in (first, *others))).verdict


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_rule_can_hold_and_fail(claim):
    assert verdict(claim) == "holds"
    assert verdict(claim, *CONTRADICTIONS[claim.id]) == "fails"


def test_one_table_out_of_two_is_partly():
    claim = next(claim for claim in CLAIMS if claim.id == "marginals")
    assert verdict(claim, "dataset == 'a'", "mean", 0.2) == "partly"


def test_one_lucky_search_decides_nothing():
    claim = next(claim for claim in CLAIMS if claim.id == "marginals")
    assert verdict(claim, error=0.05) == "inconclusive"


def test_a_notebook_lists_only_the_claims_that_its_tables_decide():
    tables = {name: with_intervals(table) for name, table in agreeing().items()}
    tables["scaling"]["boolean"] = False
    listed = verdicts(lecture.CLAIMS, tables)
    assert "Johnson-Lindenstrauss" in listed
    assert "Boolean" not in listed


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_one_table_and_one_repeat_crash_no_rule(claim):
    tables = [with_intervals(agreeing()[name]) for name in claim.tables]
    tables = [table.query("dataset == 'a'") if "dataset" in table else table for table in tables]
    tables = [t.assign(repeats=1, **dict.fromkeys(t.filter(like="_se"), np.nan)) for t in tables]
    with suppress(Absent):
        measured, verdict = claim.rule(*tables)
        assert verdict in ("holds", "inconclusive")
        assert not re.search(r"\b(nan|inf)\b", measured)
