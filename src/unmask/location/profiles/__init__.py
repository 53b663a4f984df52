"""The registry of methods. Each is imported on first use, so that a config loads quickly.

A method is `fit(evidence, models, rng)`, and returns `Profiles` or an `Attack`.
"""

from typing import NamedTuple


class Method(NamedTuple):
    fit: str
    """`module:function`, the module being in this folder."""
    told_groups: bool = False
    """Whether it is an oracle that gets `Evidence.groups`, and so no attack."""


CHANCE = "random"
METHODS = {
    "random": Method("random:fit"),
    "ml": Method("ml:fit"),
    "tf": Method("tf:fit"),
    "gs": Method("gs:fit"),
    "emtf-viterbi": Method("emtf:fit_viterbi"),
    "emtf-ffbs": Method("emtf:fit_ffbs"),
    "emtf-exact": Method("emtf:fit_exact"),
    "visits": Method("visits:fit"),
    "pooled": Method("pooled:fit"),
    "oracle": Method("oracle:fit", told_groups=True),
}


def is_oracle(name: str) -> bool:
    return name in METHODS and METHODS[name].told_groups


def is_attack(name: str) -> bool:
    """Neither chance, nor an oracle, which is told more than an attacker knows."""
    return name != CHANCE and not is_oracle(name)


def known_method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"no method is called {name!r}; choose from {', '.join(METHODS)}")
    return name
