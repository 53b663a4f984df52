"""Defend a release, attack it, and set it beside the unchanged file and a shuffled control."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from unmask.arrays import Bools
from unmask.errors import UnmaskError
from unmask.location.defences.apply import defend
from unmask.location.defences.costs import Costs
from unmask.location.defences.settings import Defence
from unmask.location.grid import Grid
from unmask.location.linkage import SCENARIOS, Assessment, Dataset, Scenario, assess, later_half
from unmask.location.traces import Key, Traces
from unmask.scoring.strongest import strongest
from unmask.seeding import stream

SCENARIO_KEY = ["scenario", "points", "timed"]
# The control only has to show where chance lies.
CONTROL_TARGETS = 1000


@dataclass(frozen=True, eq=False)
class Release:
    data: Dataset
    later: Bools | None = None
    """Which released points are of the later period, where a defence has kept track of that."""

    def defended(self, defences: Sequence[Defence], seed: int, grid: Grid | None = None) -> Release:
        data, later, rng = self.data, self.later, stream(seed, "defence")
        if chain := [step for step in defences if step.target == "release"]:
            if data.release is data.original:
                later = later_half(data.original)
            release, key, source = defend(data.release, data.key, chain, rng, grid)
            if not len(source):
                raise UnmaskError("The defences leave no row to release. Make them weaker.")
            data = replace(data, release=release, key=key)
            later = None if later is None else later[source]
        if chain := [step for step in defences if step.target == "training"]:

            def blurred(people: Traces) -> Traces:
                everyone = Key(np.arange(len(people)), len(people))
                traces, key, _ = defend(people, everyone, chain, rng, grid)
                if not len(traces):
                    raise UnmaskError("The defences leave the attacker no row. Make them weaker.")
                return traces.regroup(key.owner[traces.trace], len(people))[0]

            known = None if data.known is None else blurred(data.known)
            data = replace(data, original=blurred(data.original), known=known)
        return Release(data, later)

    def attack(
        self,
        seed: int,
        threads: int | None,
        scenarios: Sequence[Scenario] = SCENARIOS,
        targets: int | None = None,
    ) -> Assessment:
        data = self.data
        return assess(
            *(data.original, data.release, data.key, data.known),
            scenarios=scenarios,
            targets=targets,
            seed=seed,
            threads=threads,
            later=self.later,
        )


def first_guesses(scenarios: pd.DataFrame) -> pd.DataFrame:
    """The strongest attack's row of each scenario, at k = 1."""
    return strongest(scenarios[scenarios["k"] == 1], SCENARIO_KEY)


def compare(
    release: Release,
    found: Assessment,
    unchanged: Release,
    scenarios: Sequence[Scenario],
    seed: int,
    threads: int | None,
) -> pd.DataFrame:
    """A row for each of the three `data` and each `measure`: a scenario's risk, or a cost."""
    shuffled = unchanged.defended([Defence(name="shuffle")], seed)
    releases = {
        "release": (release, found),
        "unchanged": (unchanged, unchanged.attack(seed, threads, scenarios)),
        "shuffled": (shuffled, shuffled.attack(seed, threads, scenarios, CONTROL_TARGETS)),
    }
    costs, parts = Costs(unchanged.data.release), []
    for name, (each, assessment) in releases.items():
        risks = first_guesses(assessment.table).rename(columns={"accuracy": "value"})
        lost = pd.Series(costs.of(each.data.release), name="value").dropna()
        parts += [
            risks.assign(data=name, measure="risk"),
            lost.rename_axis("measure").reset_index().assign(data=name),
        ]
    columns = ["data", "measure", *SCENARIO_KEY, "attack", "value", "low", "high", "chance"]
    table = pd.concat(parts, ignore_index=True)[[*columns, "assessed"]]
    return table.astype({"timed": "boolean", "assessed": "Int64"})
