"""Our findings on releases that keep exact places, lasting pseudonyms and times."""

import pandas as pd

from unmask.claims.claim import Claim, Finding, above, percent, rows, verdict_of
from unmask.experiments.linkage.run import ACTIVE, COHORT, EVERYONE

PUBLISHED = {"marc-foursquare": 0.9377, "marc-gowalla": 0.8831, "trajgan": 0.452}
"""First guesses of MARC from coordinates (Table 4 of its preprint), and of the attacker that
LSTM-TrajGAN ships, run on its release."""
MARC_WITH_ALL_ATTRIBUTES = {"marc-foursquare": 0.9864, "marc-gowalla": 0.9433}


def _row(table: pd.DataFrame, **wanted: object) -> pd.Series:
    return rows(table, **{"k": 1, "timed": False, **wanted}).iloc[0]


def _share(row: pd.Series) -> str:
    return percent(row["accuracy"], row["low"], row["high"])


def grid_hides_risk(linkage: pd.DataFrame) -> Finding:
    """On Murakami's trials at K = 1, the 95% interval of the learned attack on exact places lies
    above twice the upper end of that of EMTF on the grid."""
    exact, grid = (
        _row(linkage, data=COHORT, scenario="fragments", attack=name)
        for name in ("learned", "emtf-ffbs")
    )
    measured = (
        f"The first guess is right for {_share(exact)} of the traces on exact places, and for "
        f"{_share(grid)} with EMTF on the grid."
    )
    return Finding(measured, verdict_of(above(exact, 2 * grid["high"])))


def two_sightings_suffice(linkage: pd.DataFrame) -> Finding:
    """Among everyone in the file, the 95% interval of first guesses by exact matching of two
    sightings with their hour lies above 90%."""
    timed, untimed = (
        _row(linkage, data=EVERYONE, points="2", timed=timed, attack="exact")
        for timed in (True, False)
    )
    measured = (
        f"Two of a person's check-ins, known to 100 m and the hour, find {_share(timed)} of "
        f"{timed['assessed']:,} people by exact matching. "
        f"Without the hour they find {_share(untimed)}."
    )
    return Finding(measured, verdict_of(above(timed, 0.9)))


def learning_beats_overlap(linkage: pd.DataFrame) -> Finding:
    """Among the active people, with the earlier half of their places known, the 95% interval of
    the learned attack's first guesses lies above that of naive Bayes on shared places."""
    learned, overlap = (
        _row(linkage, data=ACTIVE, points="all", attack=name) for name in ("learned", "overlap")
    )
    measured = (
        f"The learned attack names the person of {_share(learned)} of {learned['assessed']:,} "
        f"later halves, and naive Bayes of {_share(overlap)}."
    )
    return Finding(measured, verdict_of(above(learned, overlap["high"])))


def open_world_is_no_shelter(roc: pd.DataFrame) -> Finding:
    """With half of the known people absent and the earlier half known, the 95% interval of the
    hits at 1% false alarms lies above 10%."""
    row = rows(roc, points="all", false_alarms=0.01).iloc[0]
    measured = (
        "An attacker who wrongly claims a trace for 1% of the absent people finds "
        f"{percent(row['hits'], row['low'], row['high'])} of those who are in the release."
    )
    return Finding(measured, verdict_of(above(row, 0.1)))


def beats_marc(linkage: pd.DataFrame) -> Finding:
    """On both of MARC's splits, the 95% interval of the learned attack's first guesses lies above
    MARC's published figure for coordinates alone."""
    found = {
        name: _row(linkage, data=f"marc-{name.lower()}", attack="learned")
        for name in ("Foursquare", "Gowalla")
    }
    measured = " ".join(
        f"On {name} it names {_share(row)} of the traces, "
        f"against MARC's {PUBLISHED[row['data']]:.1%}."
        for name, row in found.items()
    )
    return Finding(
        measured, verdict_of(above(row, PUBLISHED[row["data"]]) for row in found.values())
    )


def synthetic_traces_link(linkage: pd.DataFrame) -> Finding:
    """On LSTM-TrajGAN's release, the 95% interval of the learned attack's first guesses from
    coordinates alone lies above the 45.2% of its authors' attacker."""
    learned, overlap = (
        _row(linkage, data="trajgan", attack=name) for name in ("learned", "overlap")
    )
    measured = (
        f"The learned attack names the person of {_share(learned)} of the synthetic traces. "
        f"Exact matching names {overlap['accuracy']:.1%}, and would call the release safe."
    )
    return Finding(measured, verdict_of(above(learned, PUBLISHED["trajgan"])))


CLAIMS = [
    Claim(name, "ours", claim, (table,), figure, rule)
    for name, claim, table, figure, rule in [
        (
            "grid-hides-risk",
            "Exact places more than double the first guesses of EMTF on Murakami's grid.",
            "linkage",
            "linkage",
            grid_hides_risk,
        ),
        (
            "two-sightings",
            "Two sightings with their hour find nine people in ten.",
            "linkage",
            "linkage-knowledge",
            two_sightings_suffice,
        ),
        (
            "learned-beats-overlap",
            "An attacker who learns on its own puzzles beats naive Bayes on shared places.",
            "linkage",
            "linkage-knowledge",
            learning_beats_overlap,
        ),
        (
            "open-world",
            "People are found even by an attacker who is unsure that they are in the release.",
            "linkage_open_world",
            "linkage-open-world",
            open_world_is_no_shelter,
        ),
        (
            "learned-beats-marc",
            "From coordinates alone, the learned attack beats MARC's neural network.",
            "linkage",
            "linkage-splits",
            beats_marc,
        ),
        (
            "trajgan-links",
            "LSTM-TrajGAN's synthetic traces are easier to link than its authors' attacker shows.",
            "linkage",
            "linkage-splits",
            synthetic_traces_link,
        ),
    ]
]
