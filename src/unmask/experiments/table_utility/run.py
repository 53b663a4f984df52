"""What a geometric perturbation and a random projection keep of a table."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from sklearn.preprocessing import StandardScaler

from unmask.arrays import Floats, Ints
from unmask.perturbation.attacks.knowledge import Records
from unmask.perturbation.attacks.records import RANK_TOLERANCE, distance, regression
from unmask.perturbation.folds import Target, split
from unmask.perturbation.guarantee import strict_guarantee
from unmask.perturbation.matrices import centred, varies
from unmask.perturbation.mechanisms import GeometricPerturbation, RandomProjection, Scaling
from unmask.perturbation.models import CLASSIFIERS, fold_score
from unmask.perturbation.privacy import attackable, known_counts
from unmask.perturbation.protocol import Study
from unmask.perturbation.utility import utility_table
from unmask.seeding import stream

PICTURE_SIGMA = 0.3
SHARES = (0.25, 0.5, 0.75, 1.0)
PAIRS = 2000
WIDE_RECORDS, WIDE_COLUMNS = 100, 1024


def picture_table(seed: int) -> pd.DataFrame:
    """Two simulated classes in the plane, after each step of the perturbation."""
    rng = stream(seed, "picture")
    classes = np.repeat([1, 2], 60)
    points = rng.normal(0, [0.3, 0.8], (len(classes), 2)) + np.outer(2 * classes - 3, [1, 0])
    angle = np.radians(55)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    mechanism = GeometricPerturbation(PICTURE_SIGMA, rotation, 0, None, rng)
    # A drawn translation could be too short to see.
    shift = np.array([1.8, 1.2])
    stages = {
        "X": points,
        "RX": points @ rotation.T,
        "RX + T": points @ rotation.T + shift,
        "RX + T + D": mechanism.fit_transform(points) + shift,
    }
    return pd.concat(
        pd.DataFrame({"stage": name, "class": classes, "x": stage[:, 0], "y": stage[:, 1]})
        for name, stage in stages.items()
    )


def scaling_table(values: Floats, target: Target, study: Study, seed: int) -> pd.DataFrame:
    """kNN and the SVM at the reference sigma under each scaling, and whether the table is Boolean.

    A third value is allowed in a Boolean column, as for a blank square or an abstention.
    """
    one = Study(perturbations=["random"], sigmas=[study.reference_sigma], folds=study.folds)
    scalings: list[Scaling] = ["z-score", "range"]
    table = pd.concat(
        utility_table(values, target, one, seed, ["knn", "svm"], scaling).assign(scaling=scaling)
        for scaling in scalings
    )
    return table.assign(boolean=all(len(np.unique(column)) <= 3 for column in values.T))


def lemma_bound(records: int, k: int) -> float:
    """The e of the Johnson-Lindenstrauss lemma for distances, or NaN if k is too small for any.

    Squared distances can be kept within 1 +- s if k >= 4 ln(n) / (s^2 / 2 - s^3 / 3).
    """

    def shortfall(s: float) -> float:
        return float(4 * np.log(records) - k * (s**2 / 2 - s**3 / 3))

    return np.nan if shortfall(1) > 0 else float(1 - np.sqrt(1 - brentq(shortfall, 0, 1)))


def distortion(original: Floats, projected: Floats, pairs: Ints) -> dict[str, float]:
    """How far ratios of distances stray from 1, over (2, any) pairs of rows, and how far should."""
    before, after = (
        np.linalg.norm(table[pairs[0]] - table[pairs[1]], axis=1) for table in (original, projected)
    )
    change, k = after[before > 0] / before[before > 0] - 1, projected.shape[1]
    return {
        "spread": float(np.sqrt(np.mean(change**2))),
        "expected_spread": (2 * k) ** -0.5,
        "worst": float(np.abs(change).max()),
        "bound": lemma_bound(len(original), k),
    }


def lemma_table(seed: int) -> pd.DataFrame:
    """Distortion over all pairs of a simulated table that is wide enough for the lemma to apply."""
    rng = stream(seed, "lemma")
    values = rng.standard_normal((WIDE_RECORDS, WIDE_COLUMNS))
    pairs, rows = np.array(np.triu_indices(WIDE_RECORDS, 1)), []
    for k in (2**power for power in range(1, WIDE_COLUMNS.bit_length())):
        projected = RandomProjection(k, rng).fit_transform(values)
        rows.append({"k": k, **distortion(values, projected, pairs)})
    return pd.DataFrame(rows)


def projection_table(values: Floats, classes: Ints, folds: int, seed: int) -> pd.DataFrame:
    """For each k, means over the folds, each of which has its own projection.

    `original` and `perturbed` are the accuracy of kNN. The strict guarantees are against the
    attacker of the privacy table who knows the most records. `spanned` is the number of directions
    in which those records vary; in any other, the attacker cannot learn the projection.
    """
    truth, knn, rows = attackable(values), CLASSIFIERS["knn"], []
    records, columns = truth.shape
    count = max(known_counts(records, columns).values())
    for number, fold in enumerate(split(classes, folds, seed)):
        rng = stream(seed, "projection", number)
        scaled = StandardScaler().fit(values[fold.train]).transform(values)
        original = fold_score(knn, scaled, scaled, classes, fold, seed)
        pairs = rng.integers(records, size=(2, PAIRS))
        known, rest = np.split(rng.permutation(records), [count])
        hidden = scaled[rest][:, varies(scaled[rest])]
        spanned = np.linalg.matrix_rank(centred(scaled[known]), rtol=RANK_TOLERANCE)
        for k in sorted({max(1, round(share * columns)) for share in SHARES}):
            released = RandomProjection(k, rng).fit_transform(scaled)
            row = {
                "k": k,
                "d": columns,
                "spanned": spanned,
                **distortion(scaled, released, pairs),
                "original": original,
            }
            row["perturbed"] = fold_score(knn, released, scaled, classes, fold, seed)
            for attack in (distance, regression):
                estimate = attack(released[rest], Records(scaled[known], released[known]))
                guarantee = strict_guarantee(hidden, estimate)
                row[f"{attack.__name__}_minimum"] = guarantee.min()
                row[f"{attack.__name__}_mean"] = guarantee.mean()
            rows.append(row)
    table = pd.DataFrame(rows).groupby(["k", "d"], as_index=False).mean()
    return table.assign(halved=table["k"] == max(1, round(columns / 2)))
