from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import polars as pl
import pytest

from unmask.data.options import CheckInOptions
from unmask.data.values.times import to_moments
from unmask.errors import UnmaskError

MOMENT = datetime(2010, 10, 21, 20, 5)


def read(*cells, order=None):
    return to_moments(pl.Series(cells), "time", CheckInOptions(dates=order)).to_list()


@pytest.mark.parametrize(
    "cell",
    [
        "2010-10-21T20:05:00Z",
        " 2010-10-21 20:05 ",
        "2010-10-21T20:05:00.000000+00:00",
        "2010-10-22 01:35:00+0530",
        "2010-10-21 16:05:00-04",
        "2010-10-21 20:05:00 UTC",
        "2010/10/21 8:05 PM",
        "20101021T200500Z",
        "20101021200500",
        "201010212005",
        "21/10/2010 20:05",
        "10/21/10 8:05:00 pm",
        "21.10.2010, 20.05",
        "21-10-2010 20:05:00",
        "21-Oct-10 20:05",
        "21 October 2010 20:05",
        "October 21st, 2010 at 8:05 p.m.",
        "Thu, 21 Oct 2010 20:05:00 GMT",
        "Thu Oct 21 20:05:00 +0000 2010",
        "1287691500",
        "1287691500000,0",
        "40472,8368055556",
        1287691500,
        1287691500_000,
        1287691500_000_000,
        1287691500_000_000_000,
        40472.8368055556,
        MOMENT,
        MOMENT.replace(tzinfo=UTC),
    ],
)
def test_every_spelling_gives_the_same_instant(cell):
    assert read(cell) == [MOMENT]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S%z",
        "%d/%m/%Y %H:%M:%S %z",
        "%m/%d/%y %I:%M:%S %p %z",
        "%a %b %d %H:%M:%S %z %Y",
        "%d %B %Y %H:%M:%S%z",
    ],
)
def test_reading_undoes_strftime(spelling):
    rng = np.random.default_rng(0)
    moments = [datetime(1995, 1, 1) + timedelta(seconds=int(s)) for s in rng.integers(0, 1e9, 500)]
    zones = [timezone(timedelta(minutes=15 * int(step))) for step in rng.integers(-48, 56, 500)]
    cells = [
        moment.replace(tzinfo=UTC).astimezone(zone).strftime(spelling)
        for moment, zone in zip(moments, zones, strict=True)
    ]
    assert read(*cells) == moments


def test_times_cut_to_the_hour():
    assert read("2010-10-21T20", "2010-10-21 20") == [MOMENT.replace(minute=0)] * 2


def test_a_zoned_column_becomes_utc():
    zoned = pl.Series([MOMENT]).dt.replace_time_zone("America/New_York")
    assert read(*zoned) == [MOMENT + timedelta(hours=4)]


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "soon",
        "2010-02-30 10:00",
        "2010-10-21 25:00",
        "10-11-12 10:00:00",
        "20:05",
        "0000-00-00",
    ],
)
def test_what_is_no_time_is_null(cell):
    assert read(cell) == [None]


def test_one_date_or_the_option_settles_day_and_month():
    assert read("01/02/2024", "13/02/2024")[0] == datetime(2024, 2, 1)
    assert read("01/02/2024", "02/13/2024")[0] == datetime(2024, 1, 2)
    assert read("01/02/2024", order="day-first") == [datetime(2024, 2, 1)]
    assert read("01/02/2024", order="month-first") == [datetime(2024, 1, 2)]
    assert read("02/02/2024") == [datetime(2024, 2, 2)]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "03/02/2024"], "ambiguous in '01/02/2024'.*`dates`"),
        (["13/02/2024", "02/13/2024"], "mix day first"),
        (["24/01/05", "24/01/17", "25/02/28"], "year may come first in '24/01/05'"),
        (["1.28769E+12", "1.2877E+12"], "lost digits"),
    ],
)
def test_doubtful_times_are_refused(cells, cause):
    with pytest.raises(UnmaskError, match=cause):
        read(*cells)
