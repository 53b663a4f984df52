"""Say whether a run reproduced the published one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from unmask.arrays import Bools
from unmask.claims.claim import Claim
from unmask.errors import UnmaskError
from unmask.workflow.judge import claims_csv, judge
from unmask.workflow.report.provenance import Provenance
from unmask.workflow.report.tolerances import CHAOTIC, TIGHT, Chaotic, Tolerance


class Distance(BaseModel):
    """How far some rows of a table are from the published ones, in their worst column."""

    table: str
    kind: Literal["deterministic", "statistical"]
    rows: int
    found: Tolerance
    allowed: Tolerance

    @property
    def within(self) -> bool:
        return self.found.largest <= self.allowed.largest and self.found.mean <= self.allowed.mean


class Comparison(BaseModel):
    status: Literal["reproduced", "differs", "not compared"]
    summary: str
    distances: list[Distance] = []
    stale: list[str] = []
    """Where the published text no longer comes from the present code, whatever the numbers."""

    @property
    def message(self) -> str:
        return " ".join([self.summary, *self.stale])


class _Mismatch(Exception):
    """Two tables differ in more than their numbers."""


def compare(folder: Path, published: Path, claims: list[Claim]) -> Comparison:
    """Compare the run in `folder` with the one in `published`, if they have the same config."""
    if not (published / "provenance.json").exists():
        return Comparison(status="not compared", summary="There are no published results here.")
    new, old = (Provenance.read(run / "provenance.json") for run in (folder, published))
    if changes := old.config_changes(new.config):
        summary = f"Not compared with the published run, whose config differs in {_some(changes)}."
        return Comparison(status="not compared", summary=summary)

    distances: list[Distance] = []
    faults = []
    for name in old.tables:
        files = [run / "tables" / f"{name}.csv" for run in (folder, published)]
        try:
            if name not in new.tables or not files[1].exists():
                raise _Mismatch("is missing")
            distances += _distances(name, pd.read_csv(files[0]), pd.read_csv(files[1]))
        except _Mismatch as fault:
            faults.append(f"{name} {fault}")
    faults += dict.fromkeys(f"{d.table} is out of tolerance" for d in distances if not d.within)
    summary = (
        f"The published results were NOT reproduced: {_some(faults)}."
        if faults
        else f"The published results were reproduced: all {len(old.tables)} tables agree "
        "within their tolerances."
    )
    if changed := _changed_verdicts(folder, published):
        summary += f" The verdict is another for {_some(changed)}."
    return Comparison(
        status="differs" if faults else "reproduced",
        summary=summary,
        distances=distances,
        stale=list(_stale(new, old, published, claims)),
    )


def _distances(name: str, new: pd.DataFrame, old: pd.DataFrame) -> list[Distance]:
    if list(new) != list(old) or len(new) != len(old):
        raise _Mismatch("has other rows or columns")
    chaotic = CHAOTIC.get(name)
    loose = _chaotic_rows(old, chaotic)
    if chaotic:
        new, old = (table.drop(columns=[*chaotic.choices], errors="ignore") for table in (new, old))
    numeric = [column for column in old if all(t[column].dtype.kind in "if" for t in (new, old))]
    if not new.drop(columns=numeric).equals(old.drop(columns=numeric)):
        raise _Mismatch("has other labels")
    ours, theirs = (table[numeric].to_numpy(float) for table in (new, old))
    finite = np.isfinite(ours) & np.isfinite(theirs)
    if not np.array_equal(ours[~finite], theirs[~finite], equal_nan=True):
        raise _Mismatch("has other gaps")
    ours, theirs = np.where(finite, ours, 0), np.where(finite, theirs, 0)
    # The floor keeps a column of rounding errors, such as 1e-16, from setting its own scale.
    shares = np.abs(ours - theirs) / np.abs(theirs).max(axis=0, initial=1e-3)
    return [
        Distance(
            table=name,
            kind="deterministic" if allowed is TIGHT else "statistical",
            rows=len(part),
            found=Tolerance(part.max(), part.mean(axis=0).max()),
            allowed=allowed,
        )
        for part, allowed in (
            (shares[~loose], TIGHT),
            (shares[loose], chaotic.tolerance if chaotic else TIGHT),
        )
        if part.size
    ]


def _chaotic_rows(table: pd.DataFrame, chaotic: Chaotic | None) -> Bools:
    if not (chaotic and chaotic.rows):
        return np.full(len(table), chaotic is not None)
    labels = table.select_dtypes(exclude="number").astype(str)
    return np.asarray(labels.apply(lambda column: column.str.contains(chaotic.rows)).any(axis=1))


def _changed_verdicts(*runs: Path) -> list[str]:
    """Told, but no fault: a claim on the edge of its rule can tip within the tolerances."""
    new, old = (pd.read_csv(run / "tables/claims.csv", index_col="id")["verdict"] for run in runs)
    shared = new.index.intersection(old.index)
    return [f"{key} ({new[key]}, not {old[key]})" for key in shared if new[key] != old[key]]


def _stale(new: Provenance, old: Provenance, published: Path, claims: list[Claim]) -> Iterator[str]:
    ours, theirs = ({k: v.source_sha256 for k, v in run.notebooks.items()} for run in (new, old))
    if edited := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
        yield f"These notebooks are not the published ones: {_some(edited)}."
    if added := [name for name in new.tables if name not in old.tables]:
        yield f"These tables are not published: {_some(added)}."
    rejudged = None
    # The tables of an earlier release may lack a column that today's rules need.
    with suppress(UnmaskError):
        rejudged = claims_csv(judge(claims, (published / "tables").glob("*.csv")))
    if rejudged != (published / "tables/claims.csv").read_text("utf-8"):
        yield "The published claims are not what the present rules make of the published tables."


def _some(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
