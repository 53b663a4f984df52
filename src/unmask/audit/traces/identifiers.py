"""Further columns that name a person outright, such as an address left beside the pseudonym."""

import numpy as np
import pandas as pd

from unmask.arrays import Bools
from unmask.audit.table.identifiers import PERSONAL
from unmask.audit.verdict import Finding
from unmask.data.columns import listed, words
from unmask.location.linkage import Dataset
from unmask.location.linkage.outcomes import estimate_share

# An identifier keeps one value for this share of the people who have it in several rows.
STEADY = 0.9
# And it is theirs alone for this share of those who have it. Among few people, any column is.
OWN, FEWEST_PEOPLE = 0.5, 10


def find_identifiers(data: Dataset) -> dict[str, Bools]:
    """For each such column of the release, the people whose own value is in their trace."""
    found = {}
    for name in sorted(data.release.columns.keys() & data.original.columns.keys()):
        own = pd.DataFrame({"person": data.original.trace, "value": data.original.columns[name]})
        alone = _own_values(own[own["value"] >= 0], name)
        if len(alone):
            owner = data.key.owner[data.release.trace]
            released = pd.DataFrame({"person": owner, "value": data.release.columns[name]})
            named = alone.merge(released.drop_duplicates())["person"]
            found[name] = np.isin(np.arange(len(data.users)), named)
    return {name: named for name, named in found.items() if named.any()}


def check_unused_columns(
    released: pd.DataFrame, names: list[str], user_column: str
) -> tuple[list[str], list[str]]:
    """Doubts and cautions about the release's columns that the original lacks."""
    doubts, others = [], []
    regrouped = (
        "pseudonym" in released and released["pseudonym"].nunique() > released["user"].nunique()
    )
    for name in names:
        own = pd.DataFrame({"person": released["user"], "value": released[name]}).dropna()
        # Beside a key, the original's user column is plainly there for the audit.
        if name != user_column and (own["person"] == own["value"]).mean() >= STEADY:
            doubts.append(f"The release's column {name!r} holds the user ids. Remove it.")
        elif name != user_column and regrouped and len(_own_values(own, name)):
            doubts.append(
                f"The release's column {name!r} ties each person's traces together again, and no "
                "attack used it. Remove it."
            )
        else:
            others.append(name)
    caution = (
        f"No attack used the release's columns {listed(others)}, since the original lacks them. "
        "Check that they tell nothing of who a person is."
    )
    return doubts, [caution] * bool(others)


def _own_values(own: pd.DataFrame, name: str) -> pd.DataFrame:
    """Of rows of person and value, those that one person alone has. None if no identifier."""
    counts = own.groupby("person")["value"].agg(["size", "nunique"])
    steady = counts.loc[counts["size"] > 1, "nunique"] == 1
    shown = len(steady) >= FEWEST_PEOPLE or PERSONAL.search(words(name))
    if not shown or steady.mean() < STEADY:
        return own.head(0)
    alone = own.drop_duplicates().drop_duplicates("value", keep=False)
    return alone if alone["person"].nunique() >= OWN * len(counts) else own.head(0)


def identifier_finding(name: str, named: Bools) -> Finding:
    people = len(named)
    share = estimate_share(named.astype(float), np.arange(people))
    return Finding("identifier", f"a person's {name!r}", "lookup", *share, 1 / people, people)
