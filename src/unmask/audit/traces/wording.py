"""The sentences of the verdict and the report. None may hold an id, a place or a path."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from unmask.arrays import Bools
from unmask.audit.traces.coverage import FEW_USERS, cell_km
from unmask.audit.traces.fragments import FragmentRisk, Plan
from unmask.audit.traces.identifiers import identifier_finding
from unmask.audit.traces.inputs import Inputs
from unmask.audit.traces.ladder import findings, ladder_rows
from unmask.audit.traces.options import TraceSettings
from unmask.audit.traces.releases import SCENARIO_KEY, first_guesses
from unmask.audit.verdict import Verdict, percent
from unmask.data.columns import listed, words
from unmask.location.defences.settings import describe
from unmask.location.linkage import Assessment, Dataset

# A highest risk below this many times its chance is also what a wrong key gives.
NEAR_CHANCE = 3
# Times are named as the lever if they raise the risk of two sightings by this much.
TIMES_MATTER = 0.05
WHEN = r"(.+ )?(hour|minute|(week)?day|week|month|slot)( .+)?"


@dataclass(frozen=True)
class Story:
    """All that one audit saw."""

    inputs: Inputs
    data: Dataset
    """With the release that was attacked."""
    settings: TraceSettings
    found: Assessment
    plan: Plan | str
    fragments: FragmentRisk | None
    comparison: pd.DataFrame | None

    def verdict(self, scenarios: pd.DataFrame, identifiers: dict[str, Bools]) -> Verdict:
        ladder = findings(ladder_rows(scenarios), self.data.known is not None)
        # What the attacker guesses of changes is only noise where there were none.
        guessed = self.found.notes if self.comparison is not None else []
        notes = [*self._assessed(), *self._compared(), *guessed, *self._fragments()]
        return Verdict(
            [*ladder, *(identifier_finding(*it) for it in identifiers.items())],
            lead=[
                f"The column {name!r} singles people out by itself. Remove it before any release."
                for name in identifiers
            ],
            notes=[*notes, *self.inputs.notes],
            skipped=self._skipped(),
            cautions=self._cautions(),
            doubts=self.inputs.doubts,
            details={"people": len(self.data.users), "sampled": self.found.sampled},
        )

    def drivers(self, scenarios: pd.DataFrame, users: pd.DataFrame) -> list[str]:
        risk, lines = _risks(scenarios), []
        if (two := risk.get(("sightings", "2", False))) is not None:
            one, pair = (percent((users[f"worst_case_{n}"] == 1).mean()) for n in (1, 2))
            lines.append(f"Places. Two of a person's places find {percent(two)} of people.")
            if self.comparison is None:
                lines[-1] += f" {one} have a place that nobody else has, and {pair} such a pair."
        if two is not None and (timed := risk.get(("sightings", "2", True))) is not None:
            lines.append(
                f"Times. Knowing the hour too takes that from {percent(two)} to {percent(timed)}."
            )
        if (history := risk.get(("history", "all", False))) is not None:
            lines.append(
                f"Habits. Places from another period name the person of {percent(history)} of the "
                "traces, without one row in common."
            )
        lengths = self.data.release.lengths
        lines.append(
            f"Pseudonyms. Finding a trace gives away all its rows: {np.median(lengths):,.0f} for "
            f"the median trace, and {lengths.mean():,.1f} on average."
        )
        return lines

    def advice(self, scenarios: pd.DataFrame) -> list[tuple[str, str]]:
        """What to try, and the options of `unmask traces` that try it."""
        risk, release, steps = _risks(scenarios), self.data.release, []
        gain = risk.get(("sightings", "2", True), 0) - risk.get(("sightings", "2", False), 0)
        if gain > TIMES_MATTER:
            steps.append(("Release no times", "--defence drop-times"))
        if release.coordinates is not None:
            steps.append(("Round places to a kilometre", "--defence round:1000"))
        steps.append(("Remove places with fewer than 10 visitors", "--defence suppress:10"))
        if release.times is not None:
            steps.append(("Give each day a new pseudonym", "--defence pseudonyms:24"))
        tried = tuple(f"--defence {step.name}:" for step in self.settings.defence)
        steps = [step for step in steps if not step[1].startswith(tried)]
        if self.inputs.given is self.inputs.unchanged:
            steps.append(("Audit the file that you then make", "--release FILE2 --key KEY"))
        return steps

    def _assessed(self) -> list[str]:
        data, given = self.data, self.inputs.given is not self.inputs.unchanged
        what = "the given release" if given else "the file"
        if defences := [step for step in self.settings.defence if step.target == "release"]:
            what += f" after {describe(defences)}"
        elif not given:
            what += " as it stands"
        what += "" if given else ", with pseudonyms for its ids"
        lines = [
            f"Assessed: {what}. {len(data.users):,} people; {data.release.offsets[-1]:,} released "
            f"rows in {len(data.release):,} traces."
        ]
        if absent := len(np.setdiff1d(np.arange(len(data.users)), data.key.owner)):
            lines.append(f"People with no released trace, who count as not found: {absent:,}.")
        if columns := [name for name in data.release.columns if name in data.original.columns]:
            lines.append(
                f"Further columns, which count as evidence in history: {', '.join(columns)}."
            )
        if self.found.sampled:
            lines.append(
                f"A random sample of at most {self.found.table['assessed'].max():,} people or "
                "traces was scored, against all candidates."
            )
        return lines

    def _compared(self) -> list[str]:
        if self.comparison is None:
            return []
        values = self.comparison.groupby(["measure", "data"])["value"].max()
        risk, cost = values["risk"], values["overall"]
        return [
            f"The unchanged file's highest risk is {percent(risk['unchanged'])}, and that of a "
            f"shuffled control {percent(risk['shuffled'])}.",
            f"Mean loss of detail, from 0 to 1: {cost['release']:.2f} in the release, and "
            f"{cost['shuffled']:.2f} in the control.",
        ]

    def _fragments(self) -> list[str]:
        if not (fragments := self.fragments):
            return []
        settings, plan = self.settings, fragments.plan
        height, width = (
            np.format_float_positional(km, 3, fractional=False, trim="-")
            for km in cell_km(plan.grid)
        )
        share = plan.filters["rows"].iloc[0] / len(self.inputs.original.rows)
        curve = fragments.accuracy[fragments.accuracy["method"] == fragments.strongest]
        found = curve["accuracy"].iloc[fragments.top - 1]
        return [
            "The scenario fragments (grid cells) is a what-if after Murakami: no times, and "
            f"a new pseudonym for every {settings.trace_length} rows. It took "
            f"{plan.cohort.users:,} users in the {'given box' if settings.box else 'busiest city'} "
            f"({percent(share)} of the rows), on cells of about {height} x {width} km.",
            f"There the strongest attack, {Path(fragments.strongest).name}, has the user in its "
            f"top {fragments.top} for {percent(found)} of traces, against "
            f"{percent(fragments.top / plan.cohort.users)} by chance.",
        ]

    def _skipped(self) -> dict[str, str]:
        by_reason: dict[str, list[str]] = {}
        ran = set(self.found.table["scenario"])
        for scenario, reason in self.found.skipped.items():
            name: str = scenario.scenario
            if scenario.timed and name not in ran:
                continue
            if name in ran:
                name = f"timed {name}" if scenario.timed else f"{name} of {scenario.points} points"
            by_reason.setdefault(reason, []).append(name)
        skipped = {" and ".join(dict.fromkeys(names)): why for why, names in by_reason.items()}
        return skipped | ({"fragments": self.plan} if isinstance(self.plan, str) else {})

    def _cautions(self) -> list[str]:
        cautions, defences = list(self.inputs.cautions), self.settings.defence
        rows = first_guesses(self.found.table)
        if len(self.data.users) < FEW_USERS:
            cautions.append(
                f"With {len(self.data.users)} people the figures are rough, and chance is high."
            )
        elif (
            self.inputs.given is not self.inputs.unchanged
            and not self.inputs.doubts
            and (rows["low"] <= NEAR_CHANCE * rows["chance"]).all()
            and rows["accuracy"].max() < 1 / 2
        ):
            cautions.append(
                "No attack does much better than chance. A wrong key gives the same result, so "
                "check that the release's users, or its key, are those of the original."
            )
        when = [it for it in self.data.release.columns if re.fullmatch(WHEN, words(it))]
        if when and self.data.release.times is None:
            cautions.append(
                f"No sighting used the times in {listed(when)}. Someone who knows those too "
                "finds more people."
            )
        if known := [step for step in defences if step.target == "training"]:
            cautions.append(
                f"The attacker's knowledge was weakened by {describe(known)}. That changes nothing "
                "in the release, which is at higher risk from anyone who knows true points."
            )
        if any(step.name == "swap" for step in defences):
            cautions.append(
                "A swapped trace counts only for the person with most rows in it, so the risk is "
                "understated: finding it also gives away pieces of the others."
            )
        if self.fragments:
            cautions += [f"In fragments only: {it}" for it in self.fragments.plan.cautions]
        return cautions


def _risks(scenarios: pd.DataFrame) -> dict[tuple[str, str, bool], float]:
    rows = first_guesses(scenarios)
    return dict(zip(rows[SCENARIO_KEY].itertuples(index=False), rows["accuracy"], strict=True))
