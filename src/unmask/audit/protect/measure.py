"""The risk and the costs of one chain of defences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from unmask.audit.protect.candidates import COARSENING, Chain
from unmask.location.defences.apply import Defended, defend
from unmask.location.defences.costs import Costs
from unmask.location.defences.grouping import largest_share
from unmask.location.linkage import Dataset, Scenario, assess
from unmask.location.linkage.cells import combine, exact_places
from unmask.location.traces import Key, Traces
from unmask.scoring.strongest import strongest
from unmask.seeding import stream

# Of all scenarios, these nearly always hold the highest risk.
FOUR_SIGHTINGS = Scenario("sightings", 4, False), Scenario("sightings", 4, True)


@dataclass(frozen=True, eq=False)
class Bench:
    """One file, on which any number of chains are tried."""

    data: Dataset
    seed: int
    targets: int = 500
    scenarios: Sequence[Scenario] = FOUR_SIGHTINGS
    """A trial attacks a sample of `targets` people in these."""

    @cached_property
    def costs(self) -> Costs:
        return Costs(self.data.release)

    def release(self, chain: Chain, rng: np.random.Generator) -> Defended:
        """Points of one time lose their order, which would tell more than their times do."""
        release, key, source = defend(self.data.release, self.data.key, chain, rng)
        if release.times is None:
            return Defended(release, key, source)
        order = np.lexsort((combine(exact_places(release)), release.times, release.trace))
        return Defended(release.gather(order, release.lengths), key, source[order])

    def trial(self, chain: Chain) -> tuple[dict[str, Any], pd.DataFrame]:
        """The chain's row of the frontier, and the table of its attacks, if anything is left."""
        release, key, _ = self.release(chain, stream(self.seed, "trial", *chain))
        attacks = pd.DataFrame()
        if len(release):
            given = self.informed(chain), release, key, self.data.known
            attacks = assess(
                *given, scenarios=self.scenarios, targets=self.targets, seed=self.seed
            ).table
        return self.row(chain, release, key, attacks), attacks

    def informed(self, chain: Chain) -> Traces:
        """The attacker's sightings. One who knows of rounding rounds them, and matches exactly."""
        people = len(self.data.original)
        steps = [step for step in chain if step.name in COARSENING]
        everyone = Key(np.arange(people), people)
        return defend(self.data.original, everyone, steps, stream(self.seed)).release

    def row(self, chain: Chain, release: Traces, key: Key, attacks: pd.DataFrame) -> dict[str, Any]:
        risk = {"scenario": "none", "risk": 0.0, "low": 0.0, "high": 0.0}
        if len(attacks):
            attacks = attacks[attacks["k"] == 1]
            worst = strongest(attacks).iloc[0]
            risk = {"scenario": worst["scenario"], "risk": worst["accuracy"], "low": worst["low"]}
            risk["high"] = attacks["high"].max()
        name = ",".join(step.code for step in chain) or "none"
        bound = largest_share(release, key.owner)
        return {"defences": name, **risk, "bound": bound, **self.costs.of(release)}
