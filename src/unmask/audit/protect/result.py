"""What `protect` found: a release and its key, or the reason why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unmask.audit.output import REPORT, Audit
from unmask.audit.protect.candidates import MARGIN, TOO_SMALL, USEFUL, Chain, is_grouped
from unmask.audit.protect.options import FRONTIER, KEY, RELEASE, ProtectSettings
from unmask.audit.protect.publish import as_csv
from unmask.audit.report import render_report, risk_against_knowledge
from unmask.audit.spreadsheet import to_csv
from unmask.audit.traces.inputs import Inputs
from unmask.audit.traces.ladder import findings, ladder_rows
from unmask.audit.verdict import Finding, Verdict, percent
from unmask.figures import theme
from unmask.figures.frontier import draw_frontier
from unmask.location.defences import COSTS
from unmask.location.defences.settings import Defence, describe

KINDS = {
    "the file unchanged": {"color": "black", "marker": "X"},
    "customary defences": theme.nth_style(1),
    "groups of identical traces": theme.nth_style(0),
    "chosen": {"color": theme.COLOURS[2], "marker": "*", "markersize": 15},
}


class Chosen(NamedTuple):
    chain: Chain
    rows: pd.DataFrame
    key: pd.DataFrame
    attacks: pd.DataFrame
    """Every attack in every scenario, on these very rows."""
    moves: pd.DataFrame
    """The median and the ninth decile of how far values moved, with a column for each unit."""


@dataclass(frozen=True, eq=False, repr=False)
class Protection(Audit):
    PRIVATE: ClassVar[Sequence[str]] = (KEY,)

    settings: ProtectSettings
    chosen: Chosen | None
    frontier: pd.DataFrame
    """A row for each chain of defences that was tried: its risk, its costs and its status."""
    unchanged: pd.DataFrame
    """The attacks on the file as it stands, in a trial run."""
    source: Inputs

    @property
    def release(self) -> pd.DataFrame | None:
        """Columns trace, time, latitude and longitude; None if nothing useful meets the target."""
        return self.chosen.rows if self.chosen else None

    @property
    def key(self) -> pd.DataFrame | None:
        """Columns trace and user. Never publish it."""
        return self.chosen.key if self.chosen else None

    @cached_property
    def conclusion(self) -> Verdict:
        target = f"{self.settings.max_risk * 100:g}%"
        details: dict[str, Any] = {
            "max_risk": self.settings.max_risk,
            "released": self.chosen is not None,
        }
        unchanged = Verdict(self._ladder(self.unchanged), notes=self.source.notes, details=details)
        if self.chosen is None:
            lead = [f"No useful release keeps the risk under {target}, so none was made."]
            lead += [self._nearest(), "The figures below are those of the file as it stands."]
            return replace(unchanged, lead=lead)
        row, traces, points = self._row, len(self.chosen.key), len(self.source.original.rows)
        costs = row[list(COSTS)].dropna()
        lost = ", ".join(f"{name} {cost:.0%}" for name, cost in self._lost().items())
        return Verdict(
            self._ladder(self.chosen.attacks),
            lead=[
                f"This release keeps the risk under {target} in every scenario; the file as it "
                f"stands has about {percent(unchanged.risk)}.",
                f"Done: {describe(self.chosen.chain)}.",
                f"It keeps {len(self.chosen.rows):,} of {points:,} points, in {traces:,} traces.",
            ],
            notes=[f"Lost: {lost}.", *self._moves(), self._ground(), *self.source.notes],
            cautions=[
                *self.source.cautions,
                f"Publish {RELEASE} alone, and only one release of this file: two can be compared. "
                f"{KEY} undoes the protection.",
                "The release is not anonymous. Its target covers naming people, not what can be "
                "learnt of someone without finding their trace.",
            ],
            details=details
            | {"defences": row["defences"], "bound": row["bound"], "costs": costs.to_dict()},
        )

    def figure(self) -> Figure:
        """Risk against the chosen cost, for all that was tried."""
        figure, (axes,) = theme.panels(size=(7, 4.2))
        table = self.frontier.assign(cost=self.frontier[self.settings.cost])
        chains = table["defences"].map(Defence.parse)
        tests = table["status"] == "chosen", chains.map(len) == 0, chains.map(is_grouped)
        kinds = ["chosen", "the file unchanged", "groups of identical traces"]
        table["kind"] = np.select(tests, kinds, "customary defences")
        draw_frontier(axes, table, KINDS, table["status"] != "not trusted")
        axes.axhline(self.settings.max_risk, label="target", **theme.REFERENCE)
        axes.set_xlabel(f"Lost: {COSTS[self.settings.cost]} (%)")
        axes.set_ylabel("Re-identified at the first guess (%)")
        theme.shared_legend(figure, [axes], columns=3)
        return figure

    def files(self) -> dict[str, bytes]:
        page = render_report(
            "protect.html",
            __package__,
            self.conclusion,
            theme.render(risk_against_knowledge(self.conclusion.ladder), "png"),
            result=self,
            frontier_image=theme.render(self.figure(), "png"),
            tried=self._tried(),
            grouped=self.chosen and is_grouped(self.chosen.chain),
            lost=self._lost().map(percent).rename_axis("Of the").reset_index(name="Lost"),
            costs=COSTS,
            useful=USEFUL,
            margin=MARGIN,
        )
        files = {REPORT: page, FRONTIER: to_csv(self.frontier)}
        if self.chosen:
            files |= {RELEASE: as_csv(self.chosen.rows), KEY: as_csv(self.chosen.key)}
        return files

    @property
    def _row(self) -> pd.Series:
        return self.frontier[self.frontier["status"] == "chosen"].iloc[0]

    def _ladder(self, attacks: pd.DataFrame) -> list[Finding]:
        return findings(ladder_rows(attacks), self.source.unchanged.known is not None)

    def _lost(self) -> pd.Series:
        return self._row[list(COSTS)].dropna().rename(COSTS) if self.chosen else pd.Series()

    def _ground(self) -> str:
        assert self.chosen is not None
        if is_grouped(self.chosen.chain):
            return (
                f"Nobody holds more than {percent(self._row['bound'])} of any set of identical "
                "traces. So no attacker's first guess is right more often than that, for anyone."
            )
        return (
            f"Our attacks stay under {MARGIN:.0%} of the target even when they are told of the "
            "rounding. That is a margin and no proof: some people are still found for certain."
        )

    def _moves(self) -> list[str]:
        assert self.chosen is not None
        if self.chosen.moves.empty:
            return []
        half, most = (
            ", ".join(f"{far:,.{int(far < 10)}f} {unit}" for unit, far in row.items())
            for _, row in self.chosen.moves.iterrows()
        )
        return [
            f"Use it for totals, not for single points. The median errors are {half}; "
            f"one point in ten exceeds {most}."
        ]

    def _nearest(self) -> str:
        """What it would have cost to meet the target."""
        table = self.frontier
        safe = table[(table["bound"] <= self.settings.max_risk) & (table["points"] < 1)]
        safe = safe[safe["status"] != TOO_SMALL]
        if safe.empty:
            return (
                f"Too few of the {len(self.source.unchanged.users):,} people have similar traces. "
                "Raise the target, or publish totals in place of traces."
            )
        best = safe.sort_values("overall").iloc[0]
        faults = [
            f"it loses {best[cost]:.0%} in the {COSTS[cost]}, where a useful one loses {most:.0%} "
            "at most"
            for cost, most in USEFUL.items()
            if best[cost] > most
        ] or [
            f"{len(self.source.unchanged.users):,} people are too few to show so low a risk: its "
            f"interval reaches {percent(best['high'])}"
        ]
        return (
            f"The nearest is {_words(best['defences'])}, but {faults[0]}. "
            "Raise the target, or publish totals in place of traces."
        )

    def _tried(self) -> pd.DataFrame:
        table = self.frontier.sort_values(self.settings.cost)
        return pd.DataFrame(
            {
                "Defences": table["defences"].map(_words),
                "Risk": table["risk"].map(percent),
                "Bound": table["bound"].map(percent),
                "Lost": table[self.settings.cost].map(percent),
                "Status": table["status"],
            }
        )


def _words(code: str) -> str:
    return describe(Defence.parse(code))
