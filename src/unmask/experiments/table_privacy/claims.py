"""Claims about attacks on a geometric perturbation. Xiong gives no thresholds, so all are ours."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, rows
from unmask.experiments.tablewise import SCALE, each_is, left_by, over_tables
from unmask.perturbation.guarantee import BROKEN

AVERAGE = f"the average column's guarantee {SCALE} is"
WEAKEST = f"the most exposed column's guarantee {SCALE} is"


def origin_is_exposed(translation: pd.DataFrame) -> Finding:
    """Under rotation alone, the error nearest the origin is under half of that farthest from it,
    on the middle 80% of the draws."""
    errors = _errors(translation, "RX")
    what = (
        "A rotation moves the records nearest the origin less than the farthest ones: the ratio "
        "of their displacements is"
    )
    return each_is(what, errors[:1] / errors["value"].iloc[-1], "under", 0.5)


def translation_hides_origin(translation: pd.DataFrame) -> Finding:
    """Nearest the origin, a translation raises the naive error by more than half, on the middle 80%
    of the draws."""
    ratio = _errors(translation, "RX + T")[:1] / _errors(translation, "RX")["value"].iloc[0]
    what = "Adding a translation multiplies the displacement of the records nearest the origin by"
    return each_is(what, ratio, "over", 1.5)


def fast_opt_helps(rotations: pd.DataFrame) -> Finding:
    """`naive-optimised` has a higher plain minimum against `naive` than `random`, by the interval
    of the paired difference over the tables."""
    gain = over_tables(_gain(rotations, "naive-optimised", "random", "naive", "plain"))
    what = f"Reordering the rotation's rows raises the most exposed column's guarantee {SCALE} by"
    return each_is(what, gain, "over", 0)


def fast_opt_hides_nothing(rotations: pd.DataFrame) -> Finding:
    """From `random` to `naive-optimised`, the strict minimum against `naive` gains less than a
    quarter of what the plain one gains, by the interval over the tables."""
    plain, strict = (
        _gain(rotations, "naive-optimised", "random", "naive", name) for name in ("plain", "strict")
    )
    share = over_tables(strict / plain.mean())
    what = (
        "Once the attacker may reorder and negate columns, the share of the gain from "
        "reordering that is left is"
    )
    return each_is(what, share, "under", 0.25)


def optimiser_beats_lecture(rotations: pd.DataFrame) -> Finding:
    """The strict minimum of `optimised` against `naive` is over 1.5 times that of
    `lecture-optimised`, by the interval of that ratio over the tables."""
    ours, theirs = (
        _by_table(rotations, "strict", attack="naive", perturbation=kind)
        for kind in ("optimised", "lecture-optimised")
    )
    ratio = over_tables(ours / theirs)
    what = "Against Chen and Liu's rotation, ours multiplies the most exposed column's guarantee by"
    return each_is(what, ratio, "over", 1.5)


def rotation_resists_ica(rotations: pd.DataFrame) -> Finding:
    """Against fresh runs of `ica`, `lecture-optimised` has a plain minimum over 0.01 higher than
    `naive-optimised`, by the interval of the paired difference over the tables."""
    gain = _gain(rotations, "lecture-optimised", "naive-optimised", "ica", "plain")
    mean = over_tables(gain)
    what = (
        "A rotation is chosen for resisting one run of independent component analysis (ICA). "
        "Against fresh runs, that raises the most exposed column's guarantee by"
    )
    return each_is(what, mean, "over", 0.01)


def filter_undoes_optimiser(privacy: pd.DataFrame) -> Finding:
    """Without noise, `spectral` leaves `optimised` a strict minimum that is over 0.01 lower than
    `naive` does, by the interval of the paired difference over the tables."""
    blind = rows(privacy, sigma=0, perturbation="optimised", knowledge="nothing")
    naive, filtered = (_by_table(blind, "minimum", attack=name) for name in ("naive", "spectral"))
    what = "Keeping only the leading components lowers the most exposed column's guarantee by"
    return each_is(what, over_tables(naive - filtered), "over", 0.01)


def ica_is_weak(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `ica` with exact distributions leaves a mean strict guarantee
    over 0.15."""
    left = left_by(privacy, 0, "ica", "exact distributions", "mean")
    return each_is(
        f"After independent component analysis (ICA) of a release without noise, {AVERAGE}",
        left,
        "over",
        BROKEN,
    )


def records_undo_rotation(privacy: pd.DataFrame) -> Finding:
    """On each table without noise, `distance` with 3d known records brings the plain minimum under
    0.001."""
    left = left_by(privacy, 0, "distance", "3d records", "plain_minimum")
    return each_is(
        f"With three known records per column and no noise, {WEAKEST}", left, "under", 0.001
    )


def noise_resists_records(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `distance` with 5% of the records leaves a plain minimum over
    0.15."""
    left = left_by(privacy, 0.1, "distance", "5% of records", "plain_minimum")
    return each_is(f"After least squares on 5% of the records, {WEAKEST}", left, "over", BROKEN)


def covariance_breaks(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `pca` with the exact covariance brings the mean strict guarantee
    under 0.15."""
    left = left_by(privacy, 0.1, "pca", "exact covariance", "mean")
    return each_is(f"With the exact covariance known, {AVERAGE}", left, "under", BROKEN)


def only_noise_is_left(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `procrustes` with 3d known records brings even the best hidden
    column's strict guarantee under 0.1, twice what the noise alone leaves."""
    left = left_by(privacy, 0.1, "procrustes", "3d records", "maximum")
    what = (
        "Noise of 0.1 standard deviations alone leaves a guarantee of 0.05 "
        f"{SCALE}. With three known records per column, the best hidden column's is"
    )
    return each_is(what, left, "under", 0.1)


def pairing_is_not_needed(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `procrustes` brings the mean strict guarantee under 0.15 with 3d
    records whose images it must find itself."""
    left = left_by(privacy, 0.1, "procrustes", "3d unpaired records", "mean")
    what = f"If the attacker must first find the known records in the release, {AVERAGE}"
    return each_is(what, left, "under", BROKEN)


def snapping_removes_noise(privacy: pd.DataFrame, scaling: pd.DataFrame) -> Finding:
    """On each Boolean table at sigma 0.1, `procrustes` with 3d known records recovers over 0.99 of
    the other cells exactly."""
    exact = left_by(privacy, 0.1, "procrustes", "3d records", "exact")
    exact = exact.loc[rows(scaling, boolean=True)["dataset"].unique()]
    what = "After rounding to the values seen, the share of cells recovered exactly is"
    return each_is(what, exact, "over", 0.99, "Boolean tables")


def distributions_break(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `marginals` with exact distributions brings the mean strict
    guarantee under 0.15, by the interval over searches on independent releases."""
    left = left_by(privacy, 0.1, "marginals", "exact distributions", "mean")
    exact = each_is(f"With the exact distributions known, {AVERAGE}", left, "under", BROKEN)
    return Finding(f"{exact.measured} {sample_breaks(privacy).measured}", exact.verdict)


def sample_breaks(privacy: pd.DataFrame) -> Finding:
    """On each table at sigma 0.1, `marginals` with the distributions of one half brings the other's
    mean strict guarantee under 0.15, by the interval over searches on independent releases."""
    left = left_by(privacy, 0.1, "marginals", "sampled distributions", "mean")
    what = "With the distributions of a separate sample, the average column's guarantee is"
    return each_is(what, left, "under", BROKEN)


def rotation_is_irrelevant(privacy: pd.DataFrame) -> Finding:
    """At sigma 0.1, each way of choosing the rotation raises the mean strict guarantee under
    `procrustes` with 3d known records by under 0.01 over `random`, by the interval of the paired
    difference over the tables."""
    attacked = rows(privacy, sigma=0.1, attack="procrustes", knowledge="3d records")
    left = attacked.set_index(["perturbation", "dataset"])["mean"].sort_index()
    gain = over_tables(left.drop("random").sub(left["random"], level="dataset"), ["perturbation"])
    what = "Against known records, choosing the rotation changes the average column's guarantee by"
    return each_is(what, gain, "under", 0.01, "ways to choose")


def _errors(translation: pd.DataFrame, release: str) -> pd.DataFrame:
    ordered = rows(translation, release=release).sort_values("distance")
    return ordered[["error", "low", "high"]].rename(columns={"error": "value"})


def _gain(rotations: pd.DataFrame, kind: str, base: str, attack: str, measure: str) -> pd.Series:
    chosen, other = (
        _by_table(rotations, measure, attack=attack, perturbation=p) for p in (kind, base)
    )
    return chosen - other


def _by_table(table: pd.DataFrame, measure: str, **wanted: object) -> pd.Series:
    return rows(table, **wanted).set_index("dataset")[measure]


CLAIMS = [
    Claim(
        "origin-exposed",
        "lecture",
        "Rotation alone leaves points near the origin exposed.",
        ("translation",),
        "translation",
        origin_is_exposed,
    ),
    Claim(
        "translation-hides-origin",
        "lecture",
        "A random translation hides the points near the origin.",
        ("translation",),
        "translation",
        translation_hides_origin,
    ),
    Claim(
        "fast-opt",
        "lecture",
        "Reordering a rotation's rows (Fast_Opt) raises the guarantee against naive estimation.",
        ("rotations",),
        "rotations",
        fast_opt_helps,
    ),
    Claim(
        "ica-dependent-columns",
        "lecture",
        "ICA cannot recover real tables, whose columns are dependent.",
        ("privacy",),
        "attacks",
        ica_is_weak,
    ),
    Claim(
        "rotation-against-ica",
        "lecture",
        "A rotation can be chosen that makes ICA harder.",
        ("rotations",),
        "rotations",
        rotation_resists_ica,
    ),
    Claim(
        "distance-inference",
        "lecture",
        "Without noise, known records bring the guarantee to 0.",
        ("privacy",),
        "known-records",
        records_undo_rotation,
    ),
    Claim(
        "noise-against-records",
        "lecture",
        "Noise of sigma 0.1 gives a considerably high guarantee against known records.",
        ("privacy",),
        "known-records",
        noise_resists_records,
    ),
    Claim(
        "pca-breaks",
        "lecture",
        "An attacker who knows the covariance undoes the perturbation with PCA.",
        ("privacy",),
        "attacks",
        covariance_breaks,
    ),
    Claim(
        "plain-guarantee-gamed",
        "ours",
        "What Fast_Opt gains is mostly the order and signs of columns, which hide nothing.",
        ("rotations",),
        "rotations",
        fast_opt_hides_nothing,
    ),
    Claim(
        "gradient-optimiser",
        "ours",
        "Our optimiser hides columns from the naive attack far better than Chen and Liu's.",
        ("rotations",),
        "rotations",
        optimiser_beats_lecture,
    ),
    Claim(
        "optimiser-limit",
        "ours",
        "Keeping only the leading components takes back part of what our optimiser gains.",
        ("privacy",),
        "attacks",
        filter_undoes_optimiser,
    ),
    Claim(
        "procrustes",
        "ours",
        "With three known records for each column, little but the noise protects any column.",
        ("privacy",),
        "known-records",
        only_noise_is_left,
    ),
    Claim(
        "unpaired-records",
        "ours",
        "Known records break the perturbation even if the attacker must find them in the release.",
        ("privacy",),
        "attacks",
        pairing_is_not_needed,
    ),
    Claim(
        "snapping",
        "ours",
        "On Boolean tables, known records remove the noise as well.",
        ("privacy", "scaling"),
        "known-records",
        snapping_removes_noise,
    ),
    Claim(
        "marginals",
        "ours",
        "An attacker who knows only each column's exact distribution undoes the rotation.",
        ("privacy",),
        "perturbation-summary",
        distributions_break,
    ),
    Claim(
        "marginals-sampled",
        "ours",
        "The column distributions of a separate sample are enough to undo the rotation.",
        ("privacy",),
        "attacks",
        sample_breaks,
    ),
    Claim(
        "rotation-irrelevant",
        "ours",
        "No choice of rotation helps against known records.",
        ("privacy",),
        "known-records",
        rotation_is_irrelevant,
    ),
]
