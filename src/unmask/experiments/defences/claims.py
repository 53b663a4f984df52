"""Our findings on defences: of the whole file, and in Murakami's protocol."""

import pandas as pd

from unmask.claims.claim import (
    Absent,
    Claim,
    Finding,
    above,
    below,
    percent,
    points,
    verdict_of,
    within,
)
from unmask.experiments.defences.frontier import CONTROL, GROUPS, UNCHANGED, highest
from unmask.location.defences.settings import Defence, describe

# Our own lines for a low risk, a cheap defence, and an attack that does no better than chance.
LOW_RISK, CHEAP, NEAR_CHANCE = 0.1, 0.25, 0.02


def no_cheap_defence(frontier: pd.DataFrame) -> Finding:
    """For each chain of defences, but for the shuffle and groups, whose mean cost is at most 25%,
    the interval of the highest risk lies above 10%."""
    table = highest(frontier)
    tried = table[~table["kind"].isin([UNCHANGED, CONTROL, GROUPS])]
    cheap = _some(tried[tried["overall"] <= CHEAP], "a cheap defence")
    best = cheap.sort_values("accuracy").iloc[0]
    measured = (
        f"The best of {len(cheap)} such defences, {_words(best)}, leaves a risk of {_risk(best)}."
    )
    return Finding(measured, verdict_of(above(cheap, LOW_RISK)))


def density_is_no_measure(frontier: pd.DataFrame) -> Finding:
    """Shuffling costs nothing of the density map and over 25% of the flows, and the interval of
    each scenario lies within 2 points of chance."""
    found = _some(frontier[frontier["kind"] == CONTROL], "the shuffle")
    row = highest(found).iloc[0]
    measured = (
        f"It loses {row['density']:.0%} of the density map and {row['flows']:.0%} of the flows. "
        f"The strongest attack then finds {_risk(row)}; chance is {row['chance']:.2%}."
    )
    checks = [
        row["density"] == 0,
        row["flows"] > CHEAP,
        within(found, NEAR_CHANCE, found["chance"]),
    ]
    return Finding(measured, verdict_of(checks))


def groups_are_cheapest(frontier: pd.DataFrame) -> Finding:
    """The interval of the highest risk of the cheapest grouping lies below 10%, and that of each
    cheaper defence, but for the shuffle, above it."""
    table = highest(frontier)
    group = _some(table[table["kind"] == GROUPS], "a grouping").sort_values("overall").iloc[0]
    cheaper = table[(table["overall"] < group["overall"]) & (table["kind"] != CONTROL)]
    measured = (
        f"Groups leave a risk of {_risk(group)}, at a mean cost of {group['overall']:.0%}. "
        f"Every cheaper defence leaves at least {cheaper['accuracy'].min():.1%}."
    )
    return Finding(measured, verdict_of([below(group, LOW_RISK), above(cheaper, LOW_RISK)]))


def awareness_matters(gains: pd.DataFrame) -> Finding:
    """In each setting that moves locations, the interval of the paired gain of the strongest
    attacker who knows the defence, over the strongest who ignores it, lies above 0."""
    found = _some(gains[gains["against"] == "unaware"], "a defence that moves locations")
    checks, most = above(found), found.sort_values("gain").iloc[-1]
    measured = (
        f"Knowing the defence clearly helps in {checks.count(True)} of {len(checks)} settings, and "
        f"hurts in {checks.count(False)}. The largest gain is {_gain(most)}."
    )
    return Finding(measured, verdict_of(checks))


def noise_protects_training(gains: pd.DataFrame) -> Finding:
    """At each epsilon, the interval of the strongest attacker's paired change from the undefended
    case lies below 0."""
    noisy = gains.query("target == 'training' and defence == 'laplace' and against == 'undefended'")
    each = "; ".join(
        f"{_gain(row)} when check-ins move {2 / row['strength']:.3g} km on average"
        for _, row in _some(noisy, "the defence laplace").iterrows()
    )
    return Finding(f"Re-identification changes by {each}.", verdict_of(below(noisy)))


def _some(table: pd.DataFrame, what: str) -> pd.DataFrame:
    if table.empty:
        raise Absent(what)
    return table


def _words(row: pd.Series) -> str:
    return describe(Defence.parse(row["defences"]))


def _risk(row: pd.Series) -> str:
    return percent(row["accuracy"], row["low"], row["high"])


def _gain(row: pd.Series) -> str:
    return points(row["gain"], row["low"], row["high"])


CLAIMS = [
    Claim(
        "defence-none-cheap",
        "ours",
        "No customary defence tried, such as noise, rounding or suppression, brings the risk to "
        "10% while it loses at most a quarter of the data's use.",
        ("defences_frontier",),
        "defences-frontier",
        no_cheap_defence,
    ),
    Claim(
        "defence-shuffle",
        "ours",
        "A density map cannot measure a defence's cost: shuffling points among people keeps it, "
        "and brings every attack to chance.",
        ("defences_frontier",),
        "defences-frontier",
        density_is_no_measure,
    ),
    Claim(
        "defence-groups",
        "ours",
        "Of the defences tried, groups of identical short pieces are the cheapest way under 10%.",
        ("defences_frontier",),
        "defences-frontier",
        groups_are_cheapest,
    ),
    Claim(
        "defence-awareness",
        "ours",
        "Testing a defence against an attacker who ignores it understates the risk.",
        ("defences_gains",),
        "defences-attackers",
        awareness_matters,
    ),
    Claim(
        "defence-training-noise",
        "ours",
        "Geo-indistinguishability on the sporadic training traces lowers re-identification.",
        ("defences_gains",),
        "defences-reidentification",
        noise_protects_training,
    ),
]
