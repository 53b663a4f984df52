"""The check-ins of one city, as the study takes them: each with a time and coordinates."""

import logging
from dataclasses import dataclass

import pandas as pd

from unmask.data.formats import Input
from unmask.data.locations import read_locations
from unmask.data.options import CheckInOptions
from unmask.geography import Box

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class CheckIns:
    rows: pd.DataFrame
    """As `Locations.rows`, but users are integers if all of them are plainly so."""
    box: Box
    filters: pd.DataFrame
    """Columns step, rows and users: what is left after each filter."""


def read_checkins(
    source: Input, box: Box | None = None, options: CheckInOptions | None = None
) -> CheckIns:
    """The clean rows of a file or data frame, inside `box` or else a box around their bulk."""
    read = read_locations(source, options, box, city=True)
    assert read.box
    for note in read.notes:
        logger.info(note)
    return CheckIns(with_integer_users(read.rows), read.box, read.filters)


def with_integer_users(rows: pd.DataFrame) -> pd.DataFrame:
    """If all ids are plainly integers, so that 9 sorts before 10."""
    codes, ids = pd.factorize(rows["user"])
    plain = ids.str.fullmatch("0|-?[1-9][0-9]{0,17}").all()
    return rows.assign(user=ids.astype("int64")[codes]) if plain else rows
