import numpy as np
import pandas as pd
import pytest

from unmask.data.formats import opened
from unmask.data.options import TableOptions
from unmask.data.tables import read_table

INF, NAN = np.inf, np.nan
AGES = list(map(str, range(20, 80)))


def read(cells, **options):
    options = TableOptions(**options)
    with opened(pd.DataFrame({"v": cells, "n": range(len(cells))}), options) as source:
        return read_table(source, options)


@pytest.mark.parametrize(
    "values",
    [
        {"72 kg": 72, "9kg": 9, "101,5 KG": 101.5, "80": 80},
        {"2 kg": 2, "1 kg": 1, "500 g": 0.5},
        {"1 year": 1, "10 years": 10, "2 years": 2, "6 months": 0.5},
        {"$50K": 50_000, "$1.2M": 1_200_000, "$9k": 9000, "800": 800},
        {"USD 100": 100, "USD 20": 20, "USD 3.5": 3.5},
        {"120 km/h": 120, "90 km/h": 90},
        {"120 m²": 120, "90 m2": 90},
        {"36.6 °C": 36.6, "-3 °C": -3},
        {"27 kg/m2": 27, "9 kg/m2": 9},
        {"1st": 1, "2nd": 2, "10th": 10},
        {"5'11\"": 71, "6'0\"": 72, "5 ft 2 in": 62},
        {"9:30": 34_200, "10:00:01": 36_001, "1:05 PM": 47_100, "12:10 am": 600},
        {"59:30": 3570, "1:02:10": 3730, "100:00:00": 360_000, "9:05": 545},
        {"3 days 18:00:00": 324_000, "1 day, 2:00:00": 93_600, "PT1H30M": 5400},
        {"1h 30m": 5400, "45m": 2700, "2h": 7200},
        {"<18": 17, "18-29": 23.5, "30 to 39": 34.5, "40\u201389": 64.5, ">89": 90},
        {"< 1 year": 0, "1 year": 1, "9 years": 9, "10+ years": 10},
        {"Under $25,000": 24_999, "$25,000-$49,000": 37_000, "$50,000 or more": 50_000},
        {"10-20k": 15_000, "20k-30k": 25_000, "500-1k": 750},
        {"(-5, 5]": 0, "(5,15]": 10, "[15;25[": 20, "[-30--20]": -25, "(25, inf)": 26},
        {"08:00-09:00": 30_600, "9:00-10:00": 34_200, "10:00-12:00": 39_600},
    ],
    ids=lambda values: next(iter(values)),
)
def test_text_that_holds_a_quantity_is_that_quantity(values):
    table = read(list(values) * 5)
    np.testing.assert_allclose(table.rows["v"], list(values.values()) * 5)
    assert table.notes
    assert all(note.startswith("Column 'v'") for note in table.notes)


@pytest.mark.parametrize(
    "cells",
    [
        ["A11", "A12", "A14"],
        ["12A", "12B", "14C"],
        ["1234*", "123**", "1235*"],
        ["12 High Street", "3 Mill Lane", "7 Park Road"],
        ["01234", "12345", "00501"],
        ["4111111111111111111", "4111111111111111112", "5"],
        ["123-45-6789", "223-45-6789", "323-45-6789"],
        ["10.0.0.1", "10.0.0.2", "192.168.1.1"],
        ["1.2.3", "1.2.4", "1.10.1"],
        [f"555-{number}" for number in range(1000, 1100)],
        ["<=50K", ">50K", "<=50K"],
    ],
    ids=lambda cells: cells[0],
)
def test_codes_and_masks_stay_text(cells):
    assert read(cells).rows["v"].tolist() == cells


def test_a_value_fits_a_band_if_it_lies_between_its_ends():
    holds = {"30-39": (30, 39), "[30, 40)": (30, 39), "]30, 40]": (31, 40), "90+": (90, 99)}
    holds |= {"<18": (0, 17), "<=18": (0, 18), "*": (0, 99), "7": (7, 7)}
    table, ages = read([*holds, "?"]), np.arange(100)
    low, high = table.ends("v")
    for at, (first, last) in enumerate(holds.values()):
        assert ages[(low[at] <= ages) & (ages <= high[at])].tolist() == list(range(first, last + 1))
    assert np.isnan(low[-1])
    assert table.banded == ["v"]
    low, high = read(["<=50K", ">50K", "1234*"]).ends("v")
    np.testing.assert_allclose([low, high], [[-INF, 50_000, NAN], [50_000, INF, NAN]])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["NA", "EU"], {"NA", "EU"}),
        (["NA", "EU", "NA", "AS"], {"NA", "EU", "AS"}),
        (["x", ""], {"x", "(blank)"}),
        (["1", ""], {"1", "(blank)"}),
        (["None", "1", "None", "2"], {"None", "1", "2"}),
    ],
)
def test_a_marker_that_fills_much_of_a_column_is_a_value(cells, values):
    table = read(cells * 10)
    assert set(table.rows["v"]) == values
    assert "'v'" in table.notes[0]


def test_the_options_overrule_the_reader():
    assert read(["NA", "EU"] * 10, gaps=["na"]).rows["v"].isna().sum() == 10
    assert read(["NA", *["EU", "AS"] * 10], gaps=[]).rows["v"].notna().all()
    assert read([*AGES, "-9999"], gaps=[]).rows["v"].min() == -9999
    assert read([*AGES, "-1"], gaps=["-1"]).rows["v"].min() == 20
    assert read(["1-2", "3-4", "5-6"], text=["v"]).rows["v"].tolist() == ["1-2", "3-4", "5-6"]


@pytest.mark.parametrize("codes", [["-9999"], ["999"], ["-99", "-98"], ["9999.0", "-9"]])
def test_a_far_off_code_is_no_measurement(codes):
    table = read(AGES + codes)
    assert table.rows["v"].isna().tolist() == [False] * len(AGES) + [True] * len(codes)
    assert len(table.notes) == len(codes)


@pytest.mark.parametrize("cells", [[*AGES, "99"], [*AGES, "5000"], [*AGES, "-30", "-99"]])
def test_other_extremes_are_measurements(cells):
    assert read(cells).rows["v"].notna().all()


def test_wholly_suppressed_rows_are_counted():
    with opened(pd.DataFrame({"a": ["1", "*", "3"], "b": ["x", "*", "*"]}), TableOptions()) as it:
        table = read_table(it, TableOptions())
    assert (table.rows.to_numpy().tolist(), table.suppressed) == ([[1, "x"], [3, "*"]], 1)


@pytest.mark.parametrize("cells", [["2020-11", "2021-02"], ["Nov 2020", "February 2021"]])
def test_months_are_dates(cells):
    assert read(cells).rows["v"].tolist() == [
        pd.Timestamp("2020-11-01"),
        pd.Timestamp("2021-02-01"),
    ]


def test_typed_durations_count_in_seconds_and_intervals_are_bands():
    assert read(pd.to_timedelta([90, 3600], "s")).rows["v"].tolist() == [90, 3600]
    assert read(pd.cut([1, 15, 25], [0, 10, 20, 30])).rows["v"].tolist() == [5, 15, 25]
