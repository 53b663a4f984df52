"""From a defended release to the rows that are published, and their key."""

import secrets

import numpy as np
import pandas as pd

from unmask.arrays import Ints
from unmask.audit.spreadsheet import to_csv
from unmask.audit.traces.inputs import Inputs
from unmask.location.defences.cells import in_space
from unmask.location.traces import Key, Traces

# Enough for the middle of a cell of 10 m. The digits are the lattice's, never the original's.
DECIMALS = 5


def as_rows(release: Traces, key: Key, inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both in the order of their pseudonyms, which the operating system draws.

    A letter leads, so that no spreadsheet takes a pseudonym for a number.
    """
    names = pd.Index([f"t{secrets.token_hex(10)}" for _ in range(len(release))])
    order = names.argsort()
    names, release = names[order], release.take(order)
    times = np.full(len(release.trace), "NaT") if release.times is None else release.times
    rows = pd.DataFrame({"trace": names[release.trace], "time": times.astype("datetime64[s]")})
    if release.coordinates is not None:
        rows["latitude"], rows["longitude"] = release.coordinates.round(DECIMALS).T
    else:
        # The codes of places follow the order of their ids.
        ids = pd.Index(inputs.original.rows["place"].unique()).sort_values()
        codes = inputs.unchanged.original.places
        assert codes is not None and release.places is not None
        rows["place"] = ids[np.searchsorted(np.unique(codes), release.places)]
    return rows, pd.DataFrame({"trace": names, "user": inputs.unchanged.users[key.owner[order]]})


def as_csv(table: pd.DataFrame) -> bytes:
    """A release or a key, with times in ISO 8601."""
    for name in table.select_dtypes("datetime"):
        moments = np.datetime_as_string(table[name].to_numpy(), "s", "UTC")
        table = table.assign(**{str(name): np.where(table[name].isna(), "", moments)})
    return to_csv(table, digits=12)


def moves(original: Traces, release: Traces, source: Ints) -> pd.DataFrame:
    """How far the published values are from the true ones: the median, and the ninth decile."""
    moved = {}
    if original.coordinates is not None and release.coordinates is not None:
        km = in_space(release.coordinates) - in_space(original.coordinates[source])
        moved["metres"] = 1000 * np.linalg.norm(km, axis=1)
    if original.times is not None and release.times is not None:
        hours = (release.times - original.times[source]) / 3600
        moved |= {"hours on the clock": abs((hours + 12) % 24 - 12), "days": abs(hours) / 24}
    return pd.DataFrame(moved).quantile([0.5, 0.9])
