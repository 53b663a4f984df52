"""Read check-ins."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from unmask.data.settings import CheckInOptions
from unmask.geography import Box


@dataclass(frozen=True)
class CheckIns:
    rows: pd.DataFrame
    """Columns user (integers or text), time (UTC, without a zone), latitude and longitude."""
    box: Box
    filters: pd.DataFrame
    """Columns step, rows and users: what is left after each filter."""


def read_checkins(
    source: Path | pd.DataFrame, box: Box | None = None, options: CheckInOptions | None = None
) -> CheckIns:
    names = ["user", "time", "latitude", "longitude"]
    rows = pd.read_csv(source, sep="\t", names=names, usecols=range(4))
    rows["time"] = pd.to_datetime(rows["time"]).dt.tz_localize(None)
    box = box or Box(*rows[names[2:]].min(), *rows[names[2:]].max() + 1e-6)
    inside = rows[
        rows["latitude"].between(box.south, box.north, "left")
        & rows["longitude"].between(box.west, box.east, "left")
    ]
    steps = {"in the file": rows, "inside the box": inside}
    counts = [(step, len(left), left["user"].nunique()) for step, left in steps.items()]
    return CheckIns(inside, box, pd.DataFrame(counts, columns=["step", "rows", "users"]))
