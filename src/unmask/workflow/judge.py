"""Judge every claim from a run's tables."""

import inspect
import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import get_args

import pandas as pd

import unmask
from unmask.claims.claim import Absent, AbsentValue, Claim, Source
from unmask.errors import UnmaskError
from unmask.location.profiles import METHODS

COLUMNS = ["id", "source", "claim", "measured", "verdict", "rule"]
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
    return sorted(claims, key=lambda claim: get_args(Source.__value__).index(claim.source))


def check_tables(claims: Iterable[Claim], project: Path) -> None:
    """Refuse a claim about a table that no rule names, whether or not this config runs the rule."""
    files = [project / "Snakefile", *project.glob("workflow/**/*.smk")]
    named = set(re.findall(r"[\w-]+", " ".join(file.read_text("utf-8") for file in files)))
    for claim in claims:
        if unknown := [name for name in claim.tables if name not in named]:
            raise _faulty(claim, f"no rule makes a table {unknown[0]!r}", unknown[0], named)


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
    return pd.DataFrame(judged, columns=[*COLUMNS, "tables", "figure"])


def claims_csv(judged: pd.DataFrame) -> str:
    """The text of `tables/claims.csv`."""
    decided = judged.loc[judged["verdict"] != LEFT_OUT, COLUMNS]
    return decided.to_csv(index=False, lineterminator="\n")


def _finding(claim: Claim, tables: Mapping[str, pd.DataFrame]) -> tuple[str, str]:
    if absent := [name for name in claim.tables if name not in tables]:
        return f"This run has no table {absent[0]}.", LEFT_OUT
    try:
        finding = claim.rule(*(tables[name].copy() for name in claim.tables))
    except Exception as error:
        if isinstance(error, AbsentValue):
            _check_spelling(claim, error)
        if isinstance(error, Absent):
            return f"This run lacks {error}.", LEFT_OUT
        if isinstance(error, KeyError) and (method := str(error).strip("'")) in METHODS:
            return f"This run lacks the method {method}.", LEFT_OUT  # From `.loc[method]`.
        raise _faulty(claim, f"{type(error).__name__}: {error}") from error
    # The mean of no rows is NaN, with which every comparison is false.
    if re.search(r"\bnan\b", finding.measured):
        return "A number that the rule needs is undefined in this run.", "inconclusive"
    return finding


def _check_spelling(claim: Claim, absent: AbsentValue) -> None:
    """Refuse text that no config would put into this column, as far as that can be known."""
    value, there = absent.value, {str(each) for each in absent.column.dropna()}
    if not isinstance(value, str) or (absent.column == value).any():
        return
    if value in METHODS or value.endswith(".py"):
        return
    if absent.column.name == "method" and there & set(METHODS):
        raise _faulty(claim, f"no method is called {value!r}", value, METHODS)
    # "K = 10" beside "K = 100" is another setting, and no misspelling.
    alike = [each for each in there if re.findall(r"\d+", each) == re.findall(r"\d+", value)]
    if get_close_matches(value.lower(), [each.lower() for each in alike], cutoff=0.85):
        raise _faulty(claim, f"the column {absent.column.name} has no text {value!r}", value, alike)


def _faulty(claim: Claim, fault: str, asked: str = "", known: Collection[str] = ()) -> UnmaskError:
    hint = "".join(f" Did you mean {name!r}?" for name in get_close_matches(asked, known, 1))
    return UnmaskError(f"The claim {claim.id!r} cannot be judged: {fault}.{hint} Mend its rule.")
