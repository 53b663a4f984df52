"""Risk and costs of whole releases, on exact places and times."""

import pandas as pd

from unmask.audit.protect.candidates import Chain, is_grouped
from unmask.audit.protect.measure import FOUR_SIGHTINGS, Bench
from unmask.experiments.defences.config import DefenceSweep
from unmask.location.defences import COSTS, DEFENCES
from unmask.location.defences.settings import Defence
from unmask.location.linkage import Scenario, to_traces
from unmask.parallel import parallel_map
from unmask.scoring.strongest import strongest

SCENARIOS = *FOUR_SIGHTINGS, Scenario("history", "all", False)
UNCHANGED, CONTROL, GROUPS = "no defence", "shuffled (a control)", "groups of identical pieces"
KINDS = {
    "laplace": "places blurred",
    "round": "places blurred",
    "round-times": "times blurred",
    "drop-times": "times blurred",
    "hide": "points removed",
    "suppress": "points removed",
    "top-places": "points removed",
    "shuffle": CONTROL,
}


def frontier_table(
    checkins: pd.DataFrame, settings: DefenceSweep, seed: int, threads: int = 1
) -> pd.DataFrame:
    """For each chain of defences and each scenario, the strongest attack; and the chain's costs."""
    rows = checkins[["user", "time", "latitude", "longitude"]]
    bench = Bench(to_traces(rows), seed, settings.targets, SCENARIOS)
    chains = dict.fromkeys(tuple(Defence.parse(text)) for text in ["none", *settings.chains])

    def rows_of(chain: Chain) -> pd.DataFrame:
        row, attacks = bench.trial(chain)
        if attacks.empty:
            return attacks
        best = strongest(attacks[attacks["k"] == 1], ["scenario"]).drop(columns=["k", "points"])
        best.insert(0, "defences", row["defences"])
        return best.assign(kind=_kind(chain), **{name: row[name] for name in ["bound", *COSTS]})

    return pd.concat(parallel_map(rows_of, chains, threads), ignore_index=True)


def highest(frontier: pd.DataFrame) -> pd.DataFrame:
    """For each chain, the row of the scenario with the highest risk."""
    return strongest(frontier, ["defences"])


def _kind(chain: Chain) -> str:
    if not chain:
        return UNCHANGED
    if is_grouped(chain):
        return GROUPS
    if len(chain) > 1:
        return "several combined"
    name = chain[0].name
    return "pseudonyms changed" if DEFENCES[name].regroups else KINDS.get(name, "other")
