"""The perturbation study on someone's own table: a release that nobody has made."""

import logging
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from unmask.audit.table.options import TableSettings
from unmask.audit.table.reading import Records
from unmask.audit.table.sample import blind_score, sample_records
from unmask.figures.perturbation import (
    accuracy_against_sigma,
    guarantee_by_attack,
    privacy_against_utility,
)
from unmask.perturbation.guarantee import UNRELATED
from unmask.perturbation.privacy import attackable, privacy_table
from unmask.perturbation.summary import summary_table
from unmask.perturbation.utility import utility_table

logger = logging.getLogger(__name__)

QUESTION = "What-if: the table rotated, shifted and given noise. This is not the risk of your file."


@dataclass(frozen=True, eq=False)
class WhatIf:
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
            for knows, attack, column, guarantee, *_ in self.strongest().itertuples(index=False)
        )
        heading = f"Strongest attack at sigma {self.settings.sigma:g}, by what the attacker knows:"
        return "\n".join([QUESTION, *self.setting(), heading, *attacks, *self.meaning()])

    def figures(self) -> dict[str, Figure]:
        """Privacy against utility, every attack, and every model."""
        return {
            "summary": privacy_against_utility(self.summary, self.settings.sigma),
            "privacy": guarantee_by_attack(
                self.privacy, self.settings.rotation, self.settings.sigma
            ),
            "utility": accuracy_against_sigma(self.utility, self.settings.rotation),
        }

    def attacks_by_sigma(self) -> pd.DataFrame:
        return _by_sigma(self.privacy, ["attack", "knowledge"], "minimum")

    def models_by_sigma(self) -> pd.DataFrame:
        return _by_sigma(self.utility, ["model", "metric", "original"], "perturbed")

    def _at_sigma(self) -> pd.DataFrame:
        return self.summary[self.summary["sigma"] == self.settings.sigma]

    def setting(self) -> list[str]:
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

    def strongest(self) -> pd.DataFrame:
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

    def meaning(self) -> list[str]:
        row = self._at_sigma().iloc[0]
        return [
            f"A guarantee of 0 is exact recovery, and {UNRELATED:.3f} a blind guess.",
            f"The models' {row['metric']} goes from {row['original']:.3f} on the original "
            f"to {row['perturbed']:.3f} on the perturbed table; "
            f"a constant guess scores {self.blind_score:.3f}.",
        ]


def what_if(records: Records, settings: TableSettings, threads: int | None) -> WhatIf:
    sample = sample_records(records, settings)
    values, study, seed = sample.values, settings.study, settings.seed
    # The models go first, as they are quicker to refuse; this refuses for the attacks.
    studied, columns = attackable(values).shape
    logger.info("Running models and attacks on %s rows of %d columns.", f"{studied:,}", columns)
    utility = utility_table(values, sample.target, study, seed, threads=threads, progress="Models")
    privacy = privacy_table(values, study, seed, sample.names, threads=threads, progress="Attacks")
    return WhatIf(
        settings=settings,
        summary=summary_table(privacy, utility, settings.rotation),
        privacy=privacy,
        utility=utility,
        columns=sample.columns,
        rows=sample.labelled + sample.unlabelled,
        unlabelled=sample.unlabelled,
        studied=studied,
        blind_score=blind_score(sample.target),
    )


def _by_sigma(table: pd.DataFrame, key: list[str], value: str) -> pd.DataFrame:
    wide = table.pivot_table(value, key, "sigma", sort=False).round(3)
    return wide.rename(columns="sigma {:g}".format).reset_index()
