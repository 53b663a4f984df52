"""Find the cheapest release that meets a target, and confirm it as it will be written."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from unmask.audit.output import files_among
from unmask.audit.protect import candidates
from unmask.audit.protect.candidates import MEETS, TOO_SMALL, Chain
from unmask.audit.protect.measure import Bench
from unmask.audit.protect.options import ProtectSettings
from unmask.audit.protect.publish import as_rows, moves
from unmask.audit.protect.result import Chosen, Protection
from unmask.audit.traces.inputs import Inputs, read_inputs
from unmask.data.formats import Input
from unmask.errors import UnmaskError
from unmask.location.defences import COSTS
from unmask.location.defences.settings import describe
from unmask.location.linkage import SCENARIOS, assess
from unmask.parallel import check_threads, parallel_map

logger = logging.getLogger(__name__)

SIGHTINGS = [scenario for scenario in SCENARIOS if scenario.scenario == "sightings"]
# Only so many of the cheapest groupings are tried again with larger groups.
REGROWN = 3


def protect(
    checkins: Input, *, known: Input | None = None, threads: int | None = None, **options: Any
) -> Protection:
    """The most useful release of `checkins` that keeps re-identification under `max_risk`.

    `checkins` and `known`, the attacker's points from another period, are files or data frames.
    The `options` are the fields of `ProtectSettings`, such as `max_risk` and `cost`. If nothing
    useful meets the target, the result's `release` is None. Each call draws a new release.
    """
    settings = ProtectSettings.checked(options)
    check_threads(threads)
    read = partial(read_inputs, checkins, settings, known=known)
    inputs = read()
    # Only places and times are published, so nothing else may steer a defence.
    traces = replace(inputs.unchanged.release, columns={})
    traces = traces if traces.coordinates is None else replace(traces, places=None)
    bench = Bench(replace(inputs.unchanged, release=traces), settings.seed)
    if settings.cost not in (costs := pd.Series(bench.costs.of(traces)).dropna().index):
        raise UnmaskError(
            f"The file has no {COSTS[settings.cost]} to lose. Choose from {', '.join(costs)}."
        )
    search = _Search(bench, inputs, read, settings, threads)
    return Protection(
        settings=settings,
        chosen=search.run(),
        frontier=pd.DataFrame(search.tried.values()),
        unchanged=search.attacks[()],
        source=inputs,
        inputs=files_among(checkins, known),
    )


@dataclass
class _Search:
    bench: Bench
    inputs: Inputs
    read: Callable[..., Inputs]
    """Reads the file again, with a release and its key."""
    settings: ProtectSettings
    threads: int | None
    tried: dict[Chain, dict[str, Any]] = field(default_factory=dict)
    attacks: dict[Chain, pd.DataFrame] = field(default_factory=dict)

    def run(self) -> Chosen | None:
        traces, cost = self.bench.data.release, self.settings.cost
        people = max(2, math.ceil(round(1 / self.settings.max_risk, 9)))
        groups = candidates.grouped(traces, people)
        self._try([*candidates.customary(traces), *groups])

        def price(chain: Chain) -> tuple[float, float]:
            return self.tried[chain][cost], self.tried[chain]["overall"]

        while left := [chain for chain, row in self.tried.items() if row["status"] == MEETS]:
            chain = min(left, key=price)
            if chosen := self._confirm(chain):
                return chosen
            if chain in groups and self.tried[chain]["status"] == "too risky":
                # Few people make wide intervals. Larger groups lower the risk that they surround.
                for other in set(left) & set(groups) - {chain}:
                    self.tried[other]["status"] = TOO_SMALL
                people = math.ceil(1.5 * people)
                best = sorted((it for it in left if it in groups), key=price)[:REGROWN]
                groups = [(*it[:-1], it[-1].but(strength=people)) for it in best]
                self._try(groups)
        # Before giving up, the safest of those that were passed over gets its turn.
        passed = [chain for chain, row in self.tried.items() if row["status"] == TOO_SMALL]
        passed.sort(key=lambda it: (self.tried[it]["bound"], self.tried[it]["high"]))
        return self._confirm(passed[0]) if passed else None

    def _try(self, chains: Sequence[Chain]) -> None:
        results = parallel_map(self.bench.trial, chains, self.threads, "Defences")
        for chain, (row, attacks) in zip(chains, results, strict=True):
            # Where a bound holds, a sample's luck must not put a chain out.
            self._judge(chain, row, min(row["risk"], row["bound"]))
            self.attacks[chain] = attacks

    def _judge(self, chain: Chain, row: dict[str, Any], risk: float) -> bool:
        traces, target = self.bench.data.release, self.settings.max_risk
        self.tried[chain] = row | {"status": candidates.status(chain, traces, row, risk, target)}
        return bool(self.tried[chain]["status"] == MEETS)

    def _confirm(self, chain: Chain) -> Chosen | None:
        """Draw the release anew, and attack its very rows as `unmask traces --release` does."""
        logger.info("Confirming %s.", describe(chain))
        release, owners, source = self.bench.release(chain, np.random.default_rng())
        rows, key = as_rows(release, owners, self.inputs)
        written = self.read(release=rows, key=key).given
        attack = partial(assess, seed=self.settings.seed + 1, threads=self.threads)
        given = written.release, written.key, written.known
        found = attack(written.original, *given)
        attacks = found.table
        if not candidates.is_grouped(chain):
            informed = attack(self.bench.informed(chain), *given, scenarios=SIGHTINGS)
            attacks = pd.concat([attacks, informed.table], ignore_index=True)
        row = self.bench.row(chain, written.release, written.key, attacks)
        if not self._judge(chain, row, row["high"]):
            return None
        self.tried[chain]["status"] = "chosen"
        moved = moves(self.bench.data.release, release, source)
        return Chosen(chain, rows, key, attacks, moved)
