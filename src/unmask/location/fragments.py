"""Murakami's protocol: cut each user's check-ins into short traces, and choose the cohort."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unmask.arrays import Bools, Floats, Ints
from unmask.compiled import kernel
from unmask.errors import UnmaskError
from unmask.location.settings import MAX_USERS, Protocol
from unmask.location.traces import positions


@dataclass(frozen=True, eq=False)
class Fragments:
    """The traces of users ranked by their number of traces; each user's run oldest first."""

    ids: pd.Index
    """(users,) as in the file."""
    counts: Ints
    """(users,) traces of each user."""
    points: Floats
    """(traces, length, 2) latitude and longitude."""

    @property
    def users(self) -> int:
        return len(self.ids)

    @cached_property
    def owner(self) -> Ints:
        """(traces,) the user's position in `ids`."""
        return np.repeat(np.arange(self.users), self.counts)

    def of(self, users: slice | Ints | Bools) -> Fragments:
        """The traces of some users, who keep their order."""
        chosen = np.zeros(self.users, bool)
        chosen[users] = True
        return Fragments(self.ids[chosen], self.counts[chosen], self.points[chosen[self.owner]])


@dataclass(frozen=True)
class Population:
    """Every eligible user, split into those under study and the rest."""

    cohort: Fragments
    others: Fragments
    filters: pd.DataFrame
    """Columns step, rows and users: what is left after each filter."""

    def outside(self, users: int) -> Fragments | None:
        """So many users who rank next after the cohort, or None if there are under half as many."""
        return self.others.of(slice(users)) if self.others.users >= max(2, users / 2) else None


def cut_fragments(checkins: pd.DataFrame, protocol: Protocol) -> Population:
    """Thin the check-ins (user, time, latitude, longitude), cut them up and rank the users."""
    user, ids = pd.factorize(checkins["user"], sort=True)
    time = checkins["time"].to_numpy("datetime64[ms]").astype(np.int64)
    points = checkins[["latitude", "longitude"]].to_numpy(np.float64)
    # Coordinates settle equal times, so that the order of the file's rows changes nothing.
    order = np.lexsort((points[:, 1], points[:, 0], time, user))
    order = order[_spaced(user[order], time[order], round(protocol.gap_minutes * 60_000))]

    length = protocol.trace_length
    kept = np.bincount(user[order], minlength=len(ids))
    counts = np.minimum(kept // length, protocol.max_traces)
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= 2)]
    _check_size(len(ranked), protocol)

    first = (np.cumsum(kept) - kept)[ranked]
    starts = np.repeat(first, counts[ranked]) + length * positions(counts[ranked])
    eligible = Fragments(
        pd.Index(ids[ranked]), counts[ranked], points[order[starts[:, None] + np.arange(length)]]
    )
    cohort = eligible.of(slice(protocol.users))
    filters = [
        (f"more than {protocol.gap_minutes:g} minutes apart", len(order), len(ids)),
        (f"in 2 to {protocol.max_traces} traces", len(eligible.points) * length, eligible.users),
        ("in the cohort", len(cohort.points) * length, cohort.users),
    ]
    return Population(
        cohort,
        eligible.of(slice(cohort.users, None)),
        pd.DataFrame(filters, columns=["step", "rows", "users"]),
    )


def _check_size(eligible: int, protocol: Protocol) -> None:
    if eligible < 2:
        raise UnmaskError(
            f"Too few users: {eligible} with at least {2 * protocol.trace_length} check-ins more "
            f"than {protocol.gap_minutes:g} minutes apart inside the box, and the study needs 2. "
            "Check the box and the user and time columns, or supply more data."
        )
    if protocol.users is None and eligible > MAX_USERS:
        raise UnmaskError(
            f"{eligible:,} users are eligible, and the limit is {MAX_USERS:,}. "
            "Set the number of users, or choose a smaller box."
        )


@kernel
def _spaced(user: Ints, time: Ints, gap: int) -> Bools:
    keep = np.zeros(len(user), np.bool_)
    last = 0
    for row in range(len(user)):
        if row == 0 or user[row] != user[last] or time[row] - time[last] > gap:
            keep[row] = True
            last = row
    return keep
