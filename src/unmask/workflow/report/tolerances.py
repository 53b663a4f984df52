"""How far a table may lie from the published one and still count as reproduced.

Another processor rounds sums differently. Most results then move in their last digits, but a
sampler or a search takes another path, and gives another draw from the same distribution.
`docs/reproduction.md` has the experiment from which these bounds come.
"""

from typing import NamedTuple


class Tolerance(NamedTuple):
    """Bounds on a column's differences, as shares of its largest published magnitude."""

    largest: float
    mean: float


class Chaotic(NamedTuple):
    """The part of a table that rounding can change by more than its last digits."""

    tolerance: Tolerance
    rows: str = ""
    """A regular expression that one of the row's text cells contains; by default every row."""
    choices: tuple[str, ...] = ()
    """Columns that name the winner of a close contest, and are not compared."""


# Tables are written with six significant digits.
TIGHT = Tolerance(largest=1e-4, mean=1e-4)

FITTED = r"^tf$|^emtf-|^pooled$"
MANY_REPEATS = Chaotic(Tolerance(0.04, 0.01), FITTED)
FEWER_USERS = Chaotic(Tolerance(0.07, 0.01), FITTED)
FEW_REPEATS = Chaotic(Tolerance(0.3, 0.02), FITTED)
ONE_FIT = Chaotic(Tolerance(0.15, 0.05))
# The best setting may be another of several near-equal ones.
TUNED = Chaotic(Tolerance(0.75, 0.2), choices=("rank", "penalty", "cycles", "samples"))
# A search either finds the rotation or does not, so single rows jump. The mean is the real test.
SEARCHED = Tolerance(0.75, 0.025)
# One search that goes the other way changes a standard error of three repeats altogether.
ERRORS = "minimum_se", "mean_se", "maximum_se", "plain_minimum_se", "exact_se"
OPTIMISED = r"^optimised$|^lecture-optimised$"

CHAOTIC = {
    "deanonymization": MANY_REPEATS,
    "deanonymization_summary": MANY_REPEATS,
    "coarse_grid": MANY_REPEATS,
    "coarse_grid_summary": MANY_REPEATS,
    "other_cities": FEWER_USERS,
    "other_cities_summary": FEWER_USERS,
    "deanonymization_gains": FEW_REPEATS,
    "coarse_grid_gains": FEW_REPEATS,
    "other_cities_gains": FEW_REPEATS,
    "risk_steps": Chaotic(Tolerance(0.5, 0.12), FITTED),
    "posterior": ONE_FIT,
    "emtf_settings": TUNED,
    "emtf_tuned": TUNED,
    "cycles": MANY_REPEATS,
    "localization": MANY_REPEATS,
    "pooled": MANY_REPEATS,
    "joined": MANY_REPEATS,
    "risk": FEW_REPEATS,
    "defences": FEW_REPEATS,
    # Differences on few repeats, and attacks that learn, on a sample of 500.
    "defences_gains": Chaotic(Tolerance(0.4, 0.12)),
    "localization_gains": Chaotic(Tolerance(0.15, 0.03)),
    "defences_frontier": Chaotic(Tolerance(0.05, 0.01), choices=("attack", "timed")),
    # Attacks that learn work in single precision, and a close contest can go either way.
    "linkage": Chaotic(Tolerance(0.04, 0.01), rf"{FITTED}|^learned$|^likelihood$"),
    "linkage_open_world": ONE_FIT,
    "trace_counts": FEW_REPEATS,
    "sampling_error": ONE_FIT,
    "similar_users": ONE_FIT,
    # Differences between near-equal methods: the scale is a few points of accuracy.
    "exact_gain": Chaotic(Tolerance(0.4, 0.12)),
    # Rounding can move a record to the next bin, and a tree then splits elsewhere.
    "additive": Chaotic(Tolerance(0.08, 0.005), r"^reconstructed$"),
    "utility": Chaotic(Tolerance(0.2, 0.005), OPTIMISED),
    "projection": Chaotic(Tolerance(0.2, 0.01)),
    # EM may settle on another reading of a column.
    "record_linkage": Chaotic(Tolerance(0.05, 0.005)),
    "rotations": Chaotic(SEARCHED),
    "privacy": Chaotic(
        SEARCHED, rf"{OPTIMISED}|^ica$|^pca$|^marginals$|records$", choices=("exposed", *ERRORS)
    ),
    "perturbation-summary": Chaotic(SEARCHED, choices=("attack", "knowledge", "exposed")),
}
