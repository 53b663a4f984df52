import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from benchmarks.big_file import PAPER_BOX, write_big_file
from unmask.data.checkins import read_checkins
from unmask.data.files import delimited
from unmask.data.options import CheckInOptions
from unmask.data.points import filters as module
from unmask.errors import UnmaskError
from unmask.geography import Box

HEADER = "user,time,lat,lon\n"
ROWS = "10,2012-04-03 18:00:09,40.75,-73.99\n9,2012-04-23 09:30:00,40.5,-74\n"
EXPECTED = pd.DataFrame(
    {
        "user": [10, 9],
        "time": np.array(["2012-04-03T18:00:09", "2012-04-23T09:30"], "datetime64[ms]"),
        "latitude": [40.75, 40.5],
        "longitude": [-73.99, -74],
    }
)
SAVED = {
    "gowalla": "10\t2012-04-03T18:00:09Z\t40.75\t-73.99\t5\n9\t2012-04-23T09:30:00Z\t40.5\t-74\t6",
    "brightkite": "10\t2012-04-03T18:00:09Z\t40.75\t-73.99\t88c46bf2\n7\t\t\t\t\n"
    "9\t2012-04-23T09:30:00Z\t40.5\t-74\t7a0f8898\n9\t2012-04-24T09:30:00Z\t0.0\t0.0\t00000000\n",
    "foursquare": (
        "10\t49bbd6c0\t4bf58dd8\tCaf\xe9\t40.75\t-73.99\t-240\tTue Apr 03 18:00:09 +0000 2012\r\n"
        '9\t4a43c0ae\t4bf58dd9\t5" Bar, Grill\t40.5\t-74\t-240\tMon Apr 23 09:30:00 +0000 2012\r\n'
    ).encode("latin-1"),
    "foursquare with a header": "userId,venueId,latitude,longitude,timezoneOffset,utcTimestamp\n"
    "10,49bb,40.75,-73.99,-240,Tue Apr 03 18:00:09 +0000 2012\n"
    "9,4a43,40.5,-74,-240,Mon Apr 23 09:30:00 +0000 2012\n",
    "stray quotes": 'user,time,lat,lon,at\n10,1333476009,40.75,-73.99,"Joe" Bar\n'
    '"9" ,1335173400,40.5,-74,x\n',
    "gzip": gzip.compress((HEADER + ROWS).encode()),
    "byte-order mark and old line ends": "\ufeff" + (HEADER + ROWS).replace("\n", "\r"),
    "title and empty rows": f"Visits, April\n\n{HEADER}\n{ROWS},,,\n  \n",
    "German spreadsheet": "sep=;\nLNG;Latitude (deg);Check-in Time;User ID;\n"
    "-73,99;40,750;03.04.2012 18:00:09;10;\n\u221274;40,5;23.04.2012 09:30;9;\n",
    "quoted with spaces": '"id", "user", "note", "ts", "y", "x"\n'
    '1, "10", "a, b\nc", 1333476009, "40,75", -73.99\n2, "9", "", 1335173400, 40.5, -74\n',
    "date and time apart": "User|Date|Time|Lat|Long\n"
    "10.0|4/3/2012|6:00:09 PM|40.75|-73.99\n9.0|4/23/2012|9:30 AM|40.5|-74\n",
}


@pytest.fixture
def read(tmp_path, box):
    def read(content, box=box, **options):
        path = tmp_path / "check-ins [1].txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_checkins(path, box, CheckInOptions(**options))

    return read


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_rows(read, way):
    pd.testing.assert_frame_equal(read(SAVED[way]).rows.iloc[:, :4], EXPECTED)


def test_parquet_and_data_frames(tmp_path, box):
    pl.DataFrame(EXPECTED.to_dict("list")).write_parquet(tmp_path / "[a].parquet")
    zoned = EXPECTED.assign(time=EXPECTED["time"].dt.tz_localize("UTC").dt.tz_convert("Etc/GMT+4"))
    frames = [zoned, EXPECTED.astype(str), EXPECTED.convert_dtypes(), EXPECTED.set_index("user")]
    frames += [EXPECTED.astype({"user": "category"}), EXPECTED.set_axis(range(4), axis=1)]
    for source in (tmp_path / "[a].parquet", *frames):
        pd.testing.assert_frame_equal(read_checkins(source, box).rows, EXPECTED)


def test_a_workbook_with_notes_a_title_and_a_column_of_clock_times(tmp_path, box):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Exported in May")
        sheet = book.add_worksheet("Visits")
        sheet.write(1, 1, "Visits")
        sheet.write_row(3, 1, ["User", "Lat", "Lon", "Date", "Time"])
        day, clock = (book.add_format({"num_format": each}) for each in ("d.m.yy", "hh:mm"))
        for at, row in enumerate(EXPECTED.itertuples(), 4):
            sheet.write_row(at, 1, [row.user, row.latitude, row.longitude])
            sheet.write_datetime(at, 4, row.time.date(), day)
            sheet.write_datetime(at, 5, row.time.time(), clock)
    pd.testing.assert_frame_equal(read_checkins(tmp_path / "a.xlsx", box).rows, EXPECTED)
    with pytest.raises(UnmaskError, match=r"one of.*Visits"):
        read_checkins(tmp_path / "a.xlsx", box, CheckInOptions(sheet="May"))


def test_options_name_columns_and_encoding(read):
    named = read(
        ("Wer,Wann,B,L\n" + ROWS).encode("utf-16"),
        user="wer",
        time="Wann",
        latitude=3,
        longitude="4",
        encoding="utf-16",
    )
    pd.testing.assert_frame_equal(named.rows, EXPECTED)


@pytest.mark.parametrize(
    "ids", [["007", "7"], ["1.1", "1.10"], ["a", "A"], ["9" * 20, "9" * 19 + "8"]]
)
def test_ids_that_differ_stay_apart(read, ids):
    rows = "".join(f"{user},2012-04-03 18:00,40.75,-73.99\n" for user in ids)
    assert list(read(HEADER + rows).rows["user"]) == ids


def test_dropped_rows_are_counted_by_cause(read):
    time = "2012-04-03 18:00"
    dirty = [
        f" ,{time},40.7,-74",
        f"NULL,{time},40.7,-74",
        f"1,{time},n/a,-74",
        f"2,{time},400,-74",
    ]
    dirty += [f"3,{time},0,0", f"4,{time},48.1,11.5", "5,,40.7,-74", "", ",,,"]
    filters = read(HEADER + ROWS * 2 + "\n".join(dirty)).filters
    assert list(filters.itertuples(index=False, name=None)) == [
        ("in the file", 11, 7),
        ("with a user", 9, 7),
        ("with coordinates", 8, 6),
        ("with coordinates in range", 7, 5),
        ("not at (0, 0)", 6, 4),
        ("inside the box", 5, 3),
        ("with a time", 4, 2),
        ("without duplicates", 2, 2),
    ]


def test_many_batches_agree_with_pandas(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 20_000)
    kinds = write_big_file(tmp_path / "big.gz", 30_000)
    checkins = read_checkins(tmp_path / "big.gz", PAPER_BOX)

    names = list(EXPECTED)
    every = pd.read_csv(tmp_path / "big.gz", sep="\t", names=names, usecols=range(4))
    kept = every.query("39.8 <= latitude < 41.3 and -75.4 <= longitude < -72.9")
    kept = kept.dropna().drop_duplicates(ignore_index=True)
    kept["time"] = kept["time"].str.removesuffix("Z").astype("datetime64[ms]")
    pd.testing.assert_frame_equal(checkins.rows.drop(columns="place"), kept)
    assert checkins.filters["users"][0] == every["user"].nunique()
    causes = ["out of range", "zero", "outside", "blank", "duplicate"]
    assert list(-checkins.filters["rows"].diff()[3:]) == [kinds[cause] for cause in causes]


def test_the_box_ignores_a_few_far_off_rows(checkins, box):
    far = checkins.sample(frac=0.05, random_state=0)
    far["latitude"] = np.random.default_rng(0).uniform(-50, 39, len(far))
    found = read_checkins(pd.concat([checkins, far]))
    assert len(found.rows) > 0.97 * len(checkins)
    assert np.abs(np.subtract(found.box, box)).max() < 0.2


def test_a_small_area_gets_a_small_box(checkins):
    campus = checkins.assign(latitude=40 + checkins["latitude"] / 100)
    campus.loc[::30, "latitude"] += 0.2
    found = read_checkins(campus).box
    assert found.north - found.south < 0.01


def test_several_cities_are_refused_with_boxes_that_work(checkins):
    other = checkins.assign(
        latitude=checkins["latitude"] - 0.76, longitude=checkins["longitude"] - 1.16
    )
    both = pd.concat([checkins, other])
    with pytest.raises(UnmaskError, match="several cities") as error:
        read_checkins(both)
    for line in str(error.value).splitlines()[1:3]:
        chosen = read_checkins(both, Box(*map(float, line.split()[:4])))
        assert len(chosen.rows) == pytest.approx(len(checkins), rel=0.05)


@pytest.mark.parametrize("point", ["-73.99,40.75", "139.7,35.7", "77.6,12.97"])
def test_swapped_coordinates_show_without_a_box(read, point):
    with pytest.raises(UnmaskError, match="swapped"):
        read(f"{HEADER}1,2012-04-03 18:00,{point}\n", box=None)


REFUSED = {
    "seem to be swapped": "user,time,lon,lat\n" + ROWS,
    "None of the 2 rows is inside": HEADER + ROWS.replace("-7", "7"),
    "out of range": HEADER + ROWS.replace("40.", "4000"),
    "decimal degrees": HEADER + ROWS.replace("40.", "N40 "),
    "times cannot be read": HEADER + ROWS.replace("2012-", "day "),
    "only times of day": HEADER + "1,18:00,40.7,-74\n",
    "No column is named like a user": "who,time,lat,lon\n" + ROWS,
    "Several columns": "user,time,gps_lat,cell_lat\n" + ROWS,
    "There is no header": "40.7,-74,1\n40.8,-74,2\n",
    "line 4 has more than": HEADER + ROWS + "1,2012-04-03 18:00,40,7,-74\n",
    "is not closed": HEADER + ROWS + '"1,2012-04-03 18:00,40.7,-74\n' + ROWS,
    "could not be decoded": (HEADER + ROWS.replace("10,", "Jos\xe9,")).encode("latin-1"),
    "utf-16": (HEADER + ROWS).encode("utf-16"),
    "gzip file is cut off": SAVED["gzip"][:-12],
    "Parquet file is cut off": b"PAR1" + bytes(100),
    "workbook or zip file is cut off": b"PK\x03\x04" + bytes(100),
    "looks like JSON": '{"user": 1, "lat": 2}',
    "no rows of data": HEADER,
    "is empty": "",
    "limit is 10,000": "a," * 10_000 + "a\n",
    "line is longer": "a" * 2**22,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_input_is_refused_by_file_and_cause(read, cause):
    with pytest.raises(UnmaskError, match=f"check-ins.*{cause}"):
        read(REFUSED[cause])


def test_a_wrong_path_is_refused(tmp_path):
    with pytest.raises(UnmaskError, match="Check the path"):
        read_checkins(tmp_path / "missing.csv")
    with pytest.raises(UnmaskError, match="is a folder"):
        read_checkins(tmp_path)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_ROWS_HELD"])
def test_too_many_rows_are_refused(read, monkeypatch, limit):
    monkeypatch.setattr(module, limit, 2)
    assert len(read(HEADER + ROWS).rows) == 2
    with pytest.raises(UnmaskError, match="limit"):
        read(HEADER + ROWS * 2)


@pytest.mark.parametrize("encoding", ["utf-8", "UTF8"])
def test_a_byte_order_mark_is_no_part_of_the_first_id(read, encoding):
    pd.testing.assert_frame_equal(read("\ufeff" + ROWS, encoding=encoding).rows, EXPECTED)


@pytest.mark.parametrize("midnight", ["00:00:00.000", "0:00", "0:00:00", "12:00:00 AM"])
def test_a_date_at_midnight_joins_a_time_of_day(read, midnight):
    text = (
        "user,date,time,lat,lon\n"
        f"10,4/3/2012 {midnight},18:00:09,40.75,-73.99\n9,4/23/2012 {midnight},9:30,40.5,-74\n"
    )
    pd.testing.assert_frame_equal(read(text).rows, EXPECTED)


def test_long_ids_are_refused_where_floats_may_have_merged_them(box):
    serial = EXPECTED.assign(user=EXPECTED["user"] * 1000 + 2**60)
    assert read_checkins(serial, box).rows["user"].nunique() == 2
    with pytest.raises(UnmaskError, match="lost their last digits"):
        read_checkins(serial.astype({"user": float}), box)
    hashed = EXPECTED.assign(user=EXPECTED["user"] * 2.0**58)
    assert read_checkins(hashed, box).rows["user"].nunique() == 2
