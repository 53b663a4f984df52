"""What `table_risk` found: tables, a verdict, figures and a report."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from unmask.audit.spreadsheet import to_csv
from unmask.audit.table.options import TABLE_FILES, TableSettings
from unmask.figures.perturbation import (
    accuracy_against_sigma,
    guarantee_against_sigma,
    privacy_against_utility,
)
from unmask.figures.theme import render
from unmask.folders import write_files
from unmask.pages.render import render_page
from unmask.perturbation.guarantee import UNRELATED


@dataclass(frozen=True, eq=False, repr=False)
class TableRisk:
    settings: TableSettings
    summary: pd.DataFrame
    """For each sigma and level of knowledge: the strongest attack, its most exposed column, and
    the models' score."""
    privacy: pd.DataFrame
    """The guarantee under every attack, at each sigma."""
    utility: pd.DataFrame
    """The score of every model, at each sigma."""
    columns: pd.DataFrame
    """Columns column, role, gaps_filled and reason."""
    rows: int
    unlabelled: int
    studied: int
    blind_score: float
    """What a model scores that ignores the columns."""

    @property
    def verdict(self) -> str:
        attacks = (
            f"  {knows}: {attack} exposes {column!r} most, with guarantee {guarantee:.3f}"
            for knows, attack, column, guarantee, *_ in self._strongest().itertuples(index=False)
        )
        heading = f"Strongest attack at sigma {self.settings.sigma:g}, by what the attacker knows:"
        return "\n".join([*self._setting(), heading, *attacks, *self._meaning()])

    def __repr__(self) -> str:
        return self.verdict

    def figures(self) -> dict[str, Figure]:
        """Privacy against utility, every attack, and every model."""
        return {
            "summary": privacy_against_utility(self.summary),
            "privacy": guarantee_against_sigma(self.privacy, self.settings.rotation),
            "utility": accuracy_against_sigma(self.utility, self.settings.rotation),
        }

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the report, the four tables and the three figures."""
        images = {name: render(figure, "png") for name, figure in self.figures().items()}
        page = render_page(
            "table.html",
            __package__,
            risk=self,
            setting=self._setting(),
            strongest=self._strongest(),
            meaning=self._meaning(),
            images=images,
            attacks=self._by_sigma(self.privacy, ["attack", "knowledge"], "minimum"),
            models=self._by_sigma(self.utility, ["model", "metric", "original"], "perturbed"),
        )
        tables = map(to_csv, (self.summary, self.privacy, self.utility, self.columns))
        contents = page.encode(), *tables, *images.values()
        write_files(Path(folder), dict(zip(TABLE_FILES, contents, strict=True)), overwrite)

    def _at_sigma(self) -> pd.DataFrame:
        return self.summary[self.summary["sigma"] == self.settings.sigma]

    def _setting(self) -> list[str]:
        roles = self.columns.groupby("role")["column"].agg(list)
        numeric, nominal = (len(roles.get(role, [])) for role in ("numeric", "nominal"))
        lines = [
            f"{self.rows:,} rows, with the label {roles['label'][0]!r}, "
            f"{numeric} numeric column{'s' * (numeric != 1)} and {nominal} nominal."
        ]
        if self.unlabelled:
            lines.append(f"Rows left out for want of a label: {self.unlabelled:,}.")
        if gaps := self.columns["gaps_filled"].sum():
            lines.append(f"Gaps filled with their column's median: {gaps:,}.")
        for reason, rows in self.columns[self.columns["role"] == "left out"].groupby("reason"):
            lines.append(f"Left out ({reason}): {', '.join(map(repr, rows['column']))}.")
        if self.studied < self.rows - self.unlabelled:
            lines.append(
                f"Attacks and models ran on a random sample of {self.studied:,} rows. "
                "On all rows, both may do better."
            )
        return lines

    def _strongest(self) -> pd.DataFrame:
        rows = self._at_sigma()
        return pd.DataFrame(
            {
                "The attacker knows": rows["level"],
                "Strongest attack": rows["attack"] + " (" + rows["knowledge"] + ")",
                "Most exposed column": rows["exposed"],
                "Its guarantee": rows["minimum"].round(3),
                "Mean of all columns": rows["mean"].round(3),
                "Cells recovered exactly": rows["exact"].map("{:.0%}".format),
            }
        ).replace({"Strongest attack": {r" \(nothing\)$": ""}}, regex=True)

    def _meaning(self) -> list[str]:
        row = self._at_sigma().iloc[0]
        return [
            f"A guarantee of 0 is exact recovery, and {UNRELATED:.3f} a blind guess.",
            f"The models' {row['metric']} goes from {row['original']:.3f} on the original "
            f"to {row['perturbed']:.3f} on the perturbed table; "
            f"a constant guess scores {self.blind_score:.3f}.",
        ]

    @staticmethod
    def _by_sigma(table: pd.DataFrame, key: list[str], value: str) -> pd.DataFrame:
        wide = table.pivot_table(value, key, "sigma", sort=False).round(3)
        return wide.rename(columns="sigma {:g}".format).reset_index()
