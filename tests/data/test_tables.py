import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest

from unmask.data.files import delimited
from unmask.data.formats import opened
from unmask.data.options import TableOptions
from unmask.data.tables import read_table
from unmask.errors import UnmaskError

EXPECTED = pd.DataFrame(
    {"pay": [1234.5, np.nan, -20], "age": [30.0, 41, 52], "class": ["good", "None", np.nan]}
)
SAVED = {
    "plain": "pay,age,class\n1234.5,30,good\n,41,None\n-20,52,\n",
    "gaps in words": "pay , age , class\n1.2345e3, 30, good \n-, 41, None\n-20, 52, ?\n",
    "accounts": 'pay,age,class\n"$1,234.50",30,good\n#DIV/0!,41,None\n(20),52,N/A\n',
    "German": "pay;age;class\n1.234,5;30;good\n;41;None\n-20;52;\n",
    "French": "pay\tage\tclass\n1\xa0234,5 €\t30\tgood\n\t41\tNone\n\u221220\t52\t\n",
    "spaces": "pay    age class\n 1234.5 30 good\n ?      41 None\n -20    52 ?\n",
    "report": "Pay in May,,,\n,,,\npay,age,class,\n1234.5,30,good,\n\n,41,None,\n-20,52,,\n"
    "Total,123,x,\n,,,\n",
    "units": "pay,age,class\nEUR,years,\n1234.5,30,good\n,41,None\n-20,52,\n",
    "joined": "pay,age,class\n1234.5,30,good\n,41,None\npay,age,class\n-20,52,\n",
    "notes": "# Made on 1 May, 2024\nage,class,pay\n30,good,1234.5\n41,None,\n52,,-20\n",
}


def table_of(given, **options):
    options = TableOptions(**options)
    with opened(given, options) as source:
        return read_table(source, options).rows


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return table_of(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_table(read, way):
    pd.testing.assert_frame_equal(read(SAVED[way]), EXPECTED, check_like=True)


def test_typed_formats_keep_every_digit(tmp_path):
    exact = EXPECTED.assign(tiny=[1.234567e-12, 2e-13, 0])
    rows = pl.DataFrame(exact.astype(object).where(exact.notna(), None).to_dict("list"))
    rows.write_excel(tmp_path / "a.xlsx")
    rows.write_parquet(tmp_path / "a.parquet")
    for source in (tmp_path / "a.xlsx", tmp_path / "a.parquet", exact, exact.convert_dtypes()):
        pd.testing.assert_frame_equal(table_of(source), exact, check_exact=True)


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        ("a;b\n1.234;0,5\n", {}, 1234),
        ("a;b\n1.234;0.5\n", {}, 1.234),
        ("a;b\n1,234;0,5\n", {}, 1.234),
        ("a;b\n1,234;0.5\n", {}, 1234),
        ("a,b\n1.234,5\n", {}, 1.234),
        ("a;b\n1,234;5\n", {"decimal": "point"}, 1234),
        ("a;b\n1,234;5\n", {"decimal": "comma"}, 1.234),
    ],
)
def test_other_numbers_or_the_option_settle_the_decimal_mark(read, text, options, value):
    assert read(text, **options)["a"][0] == value


@pytest.mark.parametrize("text", ["a;b\n1.234;5\n", 'a,b\n"1,234",5\n'])
def test_a_doubtful_decimal_mark_is_refused(read, text):
    with pytest.raises(UnmaskError, match=r"'1.234' in column 'a'.*`decimal`"):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "names", "rows"),
    [
        ("5.1,3.5,setosa\n4.9,3,setosa\n", {}, ["1", "2", "3"], 2),
        ("5.1,3.5,setosa\n4.9,3,setosa\n", {"header": True}, ["5.1", "3.5", "setosa"], 1),
        ("x,o,win\no,o,win\nx,x,loss\n", {}, ["1", "2", "3"], 3),
        ("a,b,class\no,o,win\nx,x,loss\n", {}, ["a", "b", "class"], 2),
        ("a,b,class\no,o,win\nx,x,loss\n", {"header": False}, ["1", "2", "3"], 3),
        (",a,a\n0,5,6\n1,7,8\n", {}, ["1", "a (2)", "a (3)"], 2),
        ("land,2010,2020\nPeru,5,6\nChad,7,8\n", {}, ["land", "2010", "2020"], 2),
        ("Pay, by year, in May\n\na,b\n5,6\n7,8\n", {}, ["a", "b"], 2),
        ("Made,2024-01-01\nBy,us\n\na,b,c\n5,6,1\n7,8,1\n9,9,9\n", {}, ["a", "b", "c"], 3),
        ("a,b,c\nx,5,6\ny,7,8\nSource: us\n", {}, ["a", "b", "c"], 2),
        ("a,b,c\n4,5,6\n7,,\n", {}, ["a", "b", "c"], 2),
        ("0,1,2\n5,6,9\n7,8,3\n", {}, ["0", "1", "2"], 2),
        ("^a.*$,*\n5,6\n7,8\n", {}, ["^a.*$", "*"], 2),
        ("a,b,c\n5,6,x\n7,8,y\nSource: us\n", {}, ["a", "b", "c"], 2),
    ],
)
def test_header_and_end_are_found(read, text, options, names, rows):
    table = read(text, **options)
    assert (list(table), len(table)) == (names, rows)


def test_stray_words_become_gaps_and_are_reported(read, caplog):
    table = read("a,b\n" + "1,good\n" * 30 + "about 2,Good\n")
    assert table["a"].isna().tolist() == [False] * 30 + [True]
    assert "'about 2'" in caplog.text
    assert "count apart" in caplog.text


def test_a_column_that_turns_to_text_late_keeps_its_text(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 50)
    assert list(read("a,b\n" + "01,1\n" * 200 + "x,2\n" * 50)["a"]) == ["01"] * 200 + ["x"] * 50


@pytest.mark.parametrize("separator", ",;\t|")
def test_reading_undoes_the_csv_module_across_blocks(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(delimited, "BLOCK", 3000)
    rng = np.random.default_rng(0)
    words = ["<" + "".join(rng.choice(list('é,;\t|"\n '), 4)) + ">" for _ in range(2000)]
    expected = pd.DataFrame({"a": rng.normal(size=2000), "b": words, "c": rng.random(2000)})
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([list(expected), *expected.itertuples(index=False)])
    pd.testing.assert_frame_equal(table_of(tmp_path / "a.csv"), expected, check_exact=True)


DAYS = pd.Series(pd.to_datetime(["2024-01-31", "2023-11-02", None, "2024-10-01"])).dt.as_unit("ms")


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"])
def test_dates_are_times_however_they_are_spelt(read, spelling):
    text = pd.DataFrame({"day": DAYS.dt.strftime(spelling), "n": 5}).to_csv(index=False)
    pd.testing.assert_series_equal(read(text)["day"], DAYS, check_names=False)


def test_typed_dates_stay_times(tmp_path):
    rows = pl.DataFrame({"day": DAYS.to_numpy(), "n": 5})
    rows.write_excel(tmp_path / "a.xlsx")
    rows.cast({"day": pl.Date}).write_parquet(tmp_path / "a.parquet")
    zoned = DAYS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo").to_frame("day").assign(n=5)
    for source in (tmp_path / "a.xlsx", tmp_path / "a.parquet", zoned):
        pd.testing.assert_series_equal(table_of(source)["day"], DAYS, check_names=False)


def test_another_column_or_the_option_settles_day_and_month(read):
    february = pd.Timestamp("2024-02-01")
    assert read("a,b\n1/2/2024,31/1/2024\n")["a"][0] == february
    for text in ("a,b\n1/2/2024,5\n", "a,b\n01-02-24,5\n"):
        assert read(text, dates="day-first")["a"][0] == february
        with pytest.raises(UnmaskError, match="`dates`"):
            read(text)
    with pytest.raises(UnmaskError, match="'31/1/2024' in column 'a'"):
        read("a,b\n31/1/2024,5\n", dates="month-first")


def test_stray_dates_and_short_years_are_reported_and_versions_stay_text(read, caplog):
    table = read("a,b,c\n" + "1/31/55,1.2.3,4\n" * 30 + "soon,1.2.4,5\n")
    assert table["a"].isna().tolist() == [False] * 30 + [True]
    assert "no date in 'soon'" in caplog.text
    assert set(table["b"]) == {"1.2.3", "1.2.4"}


def test_numbers_among_words_are_not_taken_for_serial_days(read):
    table = read("pay,n\n" + "45000,1\n45000,2\n45000,3\nrefused,4\n" * 600)
    assert set(table["pay"]) == {"45000", "refused"}
