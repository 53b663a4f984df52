"""Our findings on localization, on defences, and on geometric perturbation of coordinates."""

from functools import partial

import pandas as pd

from unmask.claims.claim import Claim, Finding, verdict_of
from unmask.experiments.defences.tables import USABLE_DENSITY_ERROR, chance_of, risks, strongest


def own_profile_helps(table: pd.DataFrame) -> Finding:
    """Under each defence, `visits` ranks the true region first more often than `population`."""
    hits = table[table["k"] == 1].pivot(index="defence", columns="method", values="hits")
    measured = "; ".join(
        f"{name}: {row['visits']:.1%} against {row['population']:.1%}"
        for name, row in hits.iterrows()
    )
    measured = f"True region ranked first by visits against population, under {measured}."
    return Finding(measured, verdict_of(hits["visits"] > hits["population"]))


def emtf_localizes_best(table: pd.DataFrame) -> Finding:
    """Under each defence, `emtf-ffbs` ranks the true region first more often than each of `ml`,
    `tf` and `gs`."""
    hits = table[table["k"] == 1].pivot(index="defence", columns="method", values="hits")
    emtf, earlier = hits["emtf-ffbs"], hits[["ml", "tf", "gs"]].max(axis=1)
    measured = "; ".join(f"{n}: {emtf[n]:.1%} against at most {earlier[n]:.1%}" for n in hits.index)
    measured = f"True region ranked first by emtf-ffbs against ml, tf and gs, under {measured}."
    return Finding(measured, verdict_of(emtf > earlier))


def awareness_matters(table: pd.DataFrame) -> Finding:
    """In each setting that alters reports, the strongest attacker re-identifies more traces than
    the strongest unaware one."""
    rows = risks(table).dropna(subset="unaware")
    gain = rows["value"] - rows["unaware"]
    measured = (
        f"Knowing the mechanism helps in {(gain > 0).sum()} of {len(gain)} settings, "
        f"by up to {100 * gain.max():.1f} points."
    )
    return Finding(measured, verdict_of(gain > 0))


def noise_protects_training(table: pd.DataFrame) -> Finding:
    """At each epsilon, the upper end of the strongest attacker's interval is below the undefended
    accuracy."""
    rows = risks(table).query("target == 'training'").set_index("defence")
    undefended, noisy = rows.loc[["none"], "value"].max(), rows.loc[["laplace"]]
    after = ", ".join(
        f"{row['value']:.1%} at epsilon {row['strength']:g}/km" for _, row in noisy.iterrows()
    )
    measured = f"Re-identification goes from {undefended:.1%} to {after}."
    return Finding(measured, verdict_of(noisy["high"] < undefended))


def no_cheap_defence(table: pd.DataFrame) -> Finding:
    """For each defence of the release whose density map is at most 25% wrong, the interval of the
    strongest attacker lies above chance."""
    rows = risks(table).query("target == 'release' and defence != 'none'")
    usable, chance = rows[rows["density_error"] <= USABLE_DENSITY_ERROR], chance_of(table)
    measured = (
        f"The best of {len(usable)} such settings leaves {usable['value'].min():.1%} "
        f"re-identified; chance is {chance:.1%}."
    )
    return Finding(measured, verdict_of(usable["low"] > chance))


def rotation_is_undone(table: pd.DataFrame, knowledge: str) -> Finding:
    """At each sigma, the strongest attacker's accuracy reaches the interval that it has under
    geo-indistinguishability with the same mean noise."""
    keys = ["knowledge", "sigma_km"]
    best = strongest(table, keys).set_index(keys)
    undone, laplace = best["value"][knowledge], best.xs("epsilon")
    measured = "; ".join(
        f"sigma {sigma:g} km: {undone[sigma]:.1%} against {laplace['value'][sigma]:.1%}"
        for sigma in undone.index
    )
    measured = f"Re-identified with the rotation against with Laplace noise alone, at {measured}."
    return Finding(measured, verdict_of(undone >= laplace["low"]))


def _undone_with(knowledge: str) -> Claim:
    rule = partial(rotation_is_undone, knowledge=knowledge)
    rule.__doc__ = rotation_is_undone.__doc__
    return Claim(
        f"rotation-undone-by-{knowledge.replace(' ', '-')}",
        "ours",
        f"Against an attacker with the {knowledge}, rotating and shifting coordinates protects "
        "no more than the noise alone.",
        ("joined",),
        "joined",
        rule,
    )


CLAIMS = [
    Claim(
        "localization-own-profile",
        "ours",
        "A user's few known locations locate them better than the population's density does.",
        ("localization",),
        "localization",
        own_profile_helps,
    ),
    Claim(
        "localization-emtf",
        "ours",
        "EMTF locates users better than the earlier Markov profiles.",
        ("localization",),
        "localization",
        emtf_localizes_best,
    ),
    Claim(
        "defence-awareness",
        "ours",
        "Testing a defence against an attacker who ignores it understates the risk.",
        ("defences",),
        "defences-attackers",
        awareness_matters,
    ),
    Claim(
        "defence-training-noise",
        "ours",
        "Geo-indistinguishability on the sporadic training traces lowers re-identification.",
        ("defences",),
        "defences-reidentification",
        noise_protects_training,
    ),
    Claim(
        "defence-none-cheap",
        "ours",
        "No defence of the release that keeps its density map brings re-identification to chance.",
        ("defences",),
        "defences-reidentification",
        no_cheap_defence,
    ),
    _undone_with("known points"),
    _undone_with("density map"),
]
