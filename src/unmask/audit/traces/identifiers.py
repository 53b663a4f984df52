"""Further columns that name a person outright, such as an address left beside the pseudonym."""

import numpy as np
import pandas as pd

from unmask.arrays import Bools
from unmask.audit.verdict import Finding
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
        own = own[own["value"] >= 0]
        counts = own.groupby("person")["value"].agg(["size", "nunique"])
        steady = counts.loc[counts["size"] > 1, "nunique"] == 1
        if len(steady) < FEWEST_PEOPLE or steady.mean() < STEADY:
            continue
        alone = own.drop_duplicates().drop_duplicates("value", keep=False)
        if alone["person"].nunique() >= OWN * len(counts):
            owner = data.key.owner[data.release.trace]
            released = pd.DataFrame({"person": owner, "value": data.release.columns[name]})
            named = alone.merge(released.drop_duplicates())["person"]
            found[name] = np.isin(np.arange(len(data.users)), named)
    return {name: named for name, named in found.items() if named.any()}


def identifier_finding(name: str, named: Bools) -> Finding:
    people = len(named)
    share = estimate_share(named.astype(float), np.arange(people))
    return Finding("identifier", f"a person's {name!r}", "lookup", *share, 1 / people, people)
