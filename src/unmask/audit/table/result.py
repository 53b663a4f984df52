"""What `table_risk` found: a verdict, tables, figures and a report."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from unmask.audit.output import REPORT, Audit
from unmask.audit.report import render_report, risk_against_knowledge
from unmask.audit.spreadsheet import to_csv
from unmask.audit.table.measured import Measured
from unmask.audit.table.options import RISKIEST, TableSettings
from unmask.audit.verdict import Verdict, percent
from unmask.figures.theme import render

if TYPE_CHECKING:
    # A dataclass would resolve a lazy import, and load the models for every audit.
    from unmask.audit.table.what_if import WhatIf


@dataclass(frozen=True, eq=False, repr=False)
class TableRisk(Audit):
    PRIVATE = (RISKIEST,)

    settings: TableSettings
    measured: Measured
    columns: pd.DataFrame
    """Columns column, role, gaps_filled, reason, values and found."""
    rows: int
    what_if: WhatIf | None = None

    @property
    def conclusion(self) -> Verdict:
        verdict = self.measured.verdict
        return replace(verdict, details={"rows": self.rows, **verdict.details})

    @property
    def verdict(self) -> str:
        return "\n\n".join(
            [str(self.conclusion), *([self.what_if.verdict] if self.what_if else [])]
        )

    @property
    def scenarios(self) -> pd.DataFrame:
        """The share found by each attack, with each knowledge, in k guesses."""
        return self.measured.scenarios

    @property
    def riskiest(self) -> pd.DataFrame:
        """The rows that are easiest to find, with their values. As private as the table."""
        return self.measured.riskiest

    @property
    def summary(self) -> pd.DataFrame | None:
        return self.what_if.summary if self.what_if else None

    @property
    def privacy(self) -> pd.DataFrame | None:
        return self.what_if.privacy if self.what_if else None

    @property
    def utility(self) -> pd.DataFrame | None:
        """The models' scores, on the real release or on the what-if's."""
        return self.what_if.utility if self.what_if else self.measured.utility

    @property
    def unlabelled(self) -> int | None:
        return self.what_if.unlabelled if self.what_if else None

    @property
    def studied(self) -> int | None:
        return self.what_if.studied if self.what_if else None

    @property
    def blind_score(self) -> float | None:
        return self.what_if.blind_score if self.what_if else None

    def figures(self) -> dict[str, Figure]:
        ladder = {"scenarios": risk_against_knowledge(self.conclusion.ladder)}
        return ladder | (self.what_if.figures() if self.what_if else {})

    def files(self) -> dict[str, bytes]:
        images = {name: render(figure, "png") for name, figure in self.figures().items()}
        names = "scenarios", "columns", "riskiest", "summary", "privacy", "utility"
        tables = {name: table for name in names if (table := getattr(self, name)) is not None}
        attacks = self.scenarios.query("scenario == 'release'").pivot_table(
            "accuracy", ["knowledge", "attack"], "k", sort=False
        )
        columns = self.columns[["column", "role", "reason", "values"]]
        page = render_report(
            *("table.html", __package__, self.conclusion, images["scenarios"]),
            risk=self,
            images=images,
            released=not attacks.empty,
            attacks=attacks.map(percent).rename(columns="found in {}".format).reset_index(),
            columns=columns.assign(found=self.columns["found"].map(percent, na_action="ignore")),
        )
        return {
            REPORT: page,
            **{f"{name}.csv": to_csv(table) for name, table in tables.items()},
            **{f"{name}.png": image for name, image in images.items()},
        }
