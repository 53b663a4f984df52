"""What each scenario of a table hands back, and the pieces that they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from unmask.arrays import Floats, Ints
from unmask.audit.table.reading import Records
from unmask.audit.verdict import Verdict
from unmask.scoring.shares import share_found

GUESSES = (1, 10)
MAX_NAMED = 8
# The file of riskiest rows has those with at least this chance, within these numbers of rows.
RISKY, FEWEST, MOST = 0.2, 10, 10_000


@dataclass(frozen=True, eq=False)
class Measured:
    scenarios: pd.DataFrame
    verdict: Verdict
    riskiest: pd.DataFrame
    utility: pd.DataFrame | None = None


def scenario_rows(
    scenario: str, knowledge: str, attack: str, hits: Callable[[int], Floats], candidates: int
) -> pd.DataFrame:
    """Rows of scenarios.csv, from each person's chance to be among k guesses."""
    key = {"scenario": scenario, "knowledge": knowledge, "attack": attack}
    rows: list[dict[str, Any]] = []
    for k in GUESSES:
        found, chance = hits(k), min(1.0, k / candidates)
        rows.append({**key, "k": k, **share_found(found), "chance": chance, "assessed": len(found)})
    return pd.DataFrame(rows)


def riskiest_rows(
    records: Records, people: Ints, hits: Floats, names: Sequence[str]
) -> pd.DataFrame:
    """Row numbers from 1, the chance of being found, and the values that give the row away."""
    count = np.clip(np.count_nonzero(hits >= RISKY), FEWEST, MOST)
    order = np.lexsort((people, -hits))[:count]
    shown = dict.fromkeys(filter(None, [records.id, *records.named("identifier"), *names]))
    values = records.table.rows[list(shown)].iloc[people[order]].reset_index(drop=True)
    # As text, since a table of results keeps six digits.
    for name, cells in values.select_dtypes("number").items():
        values[name] = cells.map("{:.15g}".format, na_action="ignore")
    ours = pd.DataFrame({"row": people[order] + 1, "found": hits[order]})
    return ours.join(values.rename(columns={name: f"{name} (value)" for name in ours}))


def listing(names: Sequence[str]) -> str:
    shown = [repr(name) for name in names[:MAX_NAMED]]
    if len(names) > MAX_NAMED:
        shown.append(f"{len(names) - MAX_NAMED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
