"""What `trace_risk` found: tables, a verdict, figures and a report."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from unmask.audit.output import REPORT, Audit
from unmask.audit.report import render_report, risk_against_knowledge
from unmask.audit.spreadsheet import to_csv
from unmask.audit.traces.fragments import FragmentRisk
from unmask.audit.traces.ladder import ladder_rows
from unmask.audit.traces.options import TraceSettings
from unmask.audit.traces.releases import SCENARIO_KEY
from unmask.audit.verdict import Verdict, percent
from unmask.figures.accuracy import accuracy_against_k
from unmask.figures.theme import render
from unmask.location.defences import COSTS
from unmask.location.profiles import CHANCE

COMPARED = {"release": "release", "unchanged": "unchanged file", "shuffled": "shuffled control"}


@dataclass(frozen=True, eq=False, repr=False)
class TraceRisk(Audit):
    PRIVATE = ("users.csv",)

    settings: TraceSettings
    """As they were used: if `fragments` ran, with its box, users and `top` filled in."""
    scenarios: pd.DataFrame
    """Columns scenario, points, timed, attack, k, accuracy, low, high, chance and assessed."""
    users: pd.DataFrame
    """Everyone: their highest risk, its reason, their worst cases, and those of `fragments`."""
    comparison: pd.DataFrame | None
    """Risks and costs of a changed release, the unchanged file and a shuffled control."""
    filters: pd.DataFrame
    """Columns step, rows and users: what is left after reading, and then for `fragments`."""
    fragments: FragmentRisk | None
    summary: Verdict
    drivers: list[str]
    advice: list[tuple[str, str]]

    @property
    def conclusion(self) -> Verdict:
        return self.summary

    @property
    def cautions(self) -> list[str]:
        return list(self.summary.cautions)

    @property
    def strongest(self) -> str | None:
        """The attack of `fragments` with the best accuracy at `settings.top`."""
        return self.fragments.strongest if self.fragments else None

    @property
    def accuracy(self) -> pd.DataFrame:
        """Of `fragments`, and empty without it: columns method, k, accuracy, low and high."""
        empty = pd.DataFrame(columns=["method", "k", "accuracy", "low", "high"])
        return self.fragments.accuracy if self.fragments else empty

    def figures(self) -> dict[str, Figure]:
        """Risk against knowledge and, if `fragments` ran, its accuracy against K."""
        others = {COMPARED[it]: shares for it, shares in self._beside().items() if it != "release"}
        figures = {"scenarios": risk_against_knowledge(self.summary.ladder, others)}
        return figures | ({"deanonymization": self.figure()} if self.fragments else {})

    def figure(self) -> Figure:
        """The accuracy of `fragments` against K. Without that scenario, risk against knowledge."""
        if not self.fragments:
            return self.figures()["scenarios"]
        k = np.arange(1, self.fragments.plan.cohort.users + 1)
        shares = dict.fromkeys(("accuracy", "low", "high"), k / len(k))
        chance = pd.DataFrame({"method": CHANCE, "k": k, **shares})
        others = self.accuracy[self.accuracy["method"] != CHANCE]
        others = others.assign(method=others["method"].map(lambda method: Path(method).name))
        return accuracy_against_k(pd.concat([chance, others]))

    def files(self) -> dict[str, bytes]:
        images = {name: render(figure, "png") for name, figure in self.figures().items()}
        # A box around few people betrays where they live, and a method may be a path.
        settings = self.settings.model_dump(mode="json", exclude={"box"}, exclude_none=True)
        settings["methods"] = [Path(method).name for method in self.settings.methods]
        page = render_report(
            "traces.html",
            __package__,
            self.summary,
            images["scenarios"],
            risk=self,
            images=images,
            compared=None if self.comparison is None else self._compared(self.comparison),
            settings=json.dumps(settings, indent=2, ensure_ascii=False),
        )
        tables = {
            "scenarios": self.scenarios,
            "users": self.users,
            "comparison": self.comparison,
            "deanonymization": self.accuracy if self.fragments else None,
        }
        return {
            REPORT: page,
            **{f"{name}.csv": to_csv(it) for name, it in tables.items() if it is not None},
            **{f"{name}.png": image for name, image in images.items()},
        }

    def _beside(self) -> dict[str, list[float]]:
        """For each data of the comparison, its risk at each rung of the ladder, or NaN."""
        if self.comparison is None:
            return {}
        rungs = ladder_rows(self.scenarios)[SCENARIO_KEY]
        risks = self.comparison[self.comparison["measure"] == "risk"].astype({"timed": bool})
        rest = [np.nan] * (len(self.summary.ladder) - len(rungs))
        return {
            data: [*rungs.merge(risks[risks["data"] == data], how="left")["value"], *rest]
            for data in COMPARED
        }

    def _compared(self, comparison: pd.DataFrame) -> dict[str, pd.DataFrame]:
        risks = pd.DataFrame(self._beside(), [it.knows for it in self.summary.ladder]).dropna()
        costs = comparison[comparison["measure"] != "risk"]
        costs = costs.pivot_table("value", "measure", "data", sort=False).rename(index=COSTS)
        tables = {"Someone who knows": risks.map(percent), "Loss in": costs.map("{:.2f}".format)}
        return {
            heading: table.rename(columns=COMPARED)
            .rename(columns=str.capitalize)
            .reset_index(names=heading)
            for heading, table in tables.items()
        }
