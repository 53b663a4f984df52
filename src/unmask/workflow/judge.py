"""Judge every claim from a run's tables."""

import inspect
import re
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import get_args

import pandas as pd

import unmask
from unmask.claims.claim import Claim, Source
from unmask.errors import UnmaskError

COLUMNS = ["id", "source", "claim", "measured", "verdict"]
LEFT_OUT = "left out"


def all_claims() -> list[Claim]:
    """The `CLAIMS` in `claims/` and in each experiment's `claims.py`, the sources' before ours."""
    package = Path(unmask.__file__).parent
    files = sorted([*package.glob("claims/*.py"), *package.glob("experiments/*/claims.py")])
    paths = (file.relative_to(package.parent).with_suffix("") for file in files)
    modules = (import_module(".".join(path.parts)) for path in paths if path.name != "__init__")
    claims = [claim for module in modules for claim in getattr(module, "CLAIMS", [])]
    ids = [claim.id for claim in claims]
    if repeated := [name for name in ids if ids.count(name) > 1]:
        raise UnmaskError(f"Two claims have the id {repeated[0]!r}. Rename one of them.")
    return sorted(claims, key=lambda claim: get_args(Source).index(claim.source))


def judge(claims: Iterable[Claim], files: Iterable[Path]) -> pd.DataFrame:
    """A row for each claim, with its rule and evidence; `LEFT_OUT` where the run cannot tell."""
    tables = {file.stem: pd.read_csv(file) for file in files}
    judged = [
        (
            *(claim.id, claim.source, claim.claim),
            *_finding(claim, tables),
            *(inspect.getdoc(claim.rule) or "", list(claim.tables), claim.figure),
        )
        for claim in claims
    ]
    return pd.DataFrame(judged, columns=[*COLUMNS, "rule", "tables", "figure"])


def claims_csv(judged: pd.DataFrame) -> str:
    """The text of `tables/claims.csv`."""
    decided = judged.loc[judged["verdict"] != LEFT_OUT, COLUMNS]
    return decided.to_csv(index=False, lineterminator="\n")


def _finding(claim: Claim, tables: Mapping[str, pd.DataFrame]) -> tuple[str, str]:
    if absent := [name for name in claim.tables if name not in tables]:
        return f"This run has no table {absent[0]}.", LEFT_OUT
    try:
        finding = claim.rule(*(tables[name].copy() for name in claim.tables))
    except LookupError as error:
        return f"This run lacks rows that the rule needs ({error}).", LEFT_OUT
    # The mean of no rows is NaN, with which every comparison is false.
    if re.search(r"\bnan\b", finding.measured):
        return "A number that the rule needs is undefined in this run.", LEFT_OUT
    return finding
