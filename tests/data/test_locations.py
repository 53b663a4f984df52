import os
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import shapely

from unmask.data.extent import busiest_city
from unmask.data.locations import read_key, read_locations
from unmask.data.options import CheckInOptions
from unmask.errors import UnmaskError

RNG = np.random.default_rng(0)
VENUES = RNG.uniform((40, 9), (41, 10), (40, 2)).round(5)
VISITED = RNG.integers(0, 40, 120)
SECONDS = 30_000 + RNG.integers(1, 400, 120).cumsum()
ROWS = pd.DataFrame(
    {
        "user": np.repeat(np.arange(10), 12).astype(str),
        "time": np.datetime64("2024-03-01", "ms") + SECONDS.astype("m8[s]"),
        "latitude": VENUES[VISITED, 0],
        "longitude": VENUES[VISITED, 1],
    }
)
PLACES = pd.Series(VISITED.astype(str))


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / "a.csv").write_text(text, "utf-8")
        return read_locations(tmp_path / "a.csv", CheckInOptions(**options))

    return read


def test_the_world_is_not_cropped_and_further_columns_stay(read):
    world = ROWS.assign(longitude=ROWS["longitude"] + 90 * (ROWS.index >= 80))
    found = read(world.assign(venue_id=VISITED, category=VISITED % 3 * 1.0, id=range(120)))
    expected = world.assign(place=PLACES, category=(VISITED % 3).astype(str))
    pd.testing.assert_frame_equal(found.rows, expected)
    assert found.further == ["category"]
    assert found.notes == [
        "Column 'id' is left out as it only tells the rows apart. Do not publish it."
    ]
    assert busiest_city(found.rows).east < 11


@pytest.mark.parametrize("name", ["place", "location", "Station Name", "cell_id", "PlaceID"])
def test_place_ids_need_no_coordinates_and_no_times(read, name):
    found = read(pd.DataFrame({"user": ROWS["user"], name: VISITED}))
    pd.testing.assert_frame_equal(found.rows, ROWS[["user"]].assign(place=PLACES))
    assert "No column holds times" in found.notes[0]


CLOCK = {part: getattr(ROWS["time"].dt, part) for part in ("hour", "minute", "second")}


@pytest.mark.parametrize(
    "parts",
    [
        {"date": "2024-03-01", **CLOCK},
        {"datum": "2024-03-01", "uhrzeit": ROWS["time"].dt.time},
        {"datum": "2024-03-01", "time": ROWS["time"].dt.time},
        {"time": ROWS["time"], "hour": 3},
    ],
)
def test_a_time_may_lie_in_several_columns(read, parts):
    found = read(ROWS.drop(columns="time").assign(**parts))
    pd.testing.assert_series_equal(found.rows["time"], ROWS["time"])


def test_year_month_and_day_give_a_date_unless_the_day_is_of_the_week(read):
    given = ROWS.drop(columns="time").assign(Year=2024, Month=3, Day=21, **CLOCK)
    pd.testing.assert_series_equal(read(given).rows["time"], ROWS["time"] + np.timedelta64(20, "D"))
    assert "time" not in read(given.assign(Day="Monday")).rows


@pytest.mark.parametrize("name", ["elapsed", "seconds", "minutes_since_start", "time_ms"])
def test_times_since_a_start_are_neither_overlooked_nor_taken_for_epochs(read, name):
    given = ROWS.drop(columns="time").assign(**{name: np.arange(120) * 20_000_000})
    with pytest.raises(UnmaskError, match=f"{name}.*`time"):
        read(given)
    times = read(given, time=name, time_unit="milliseconds").rows["time"]
    assert set(times.diff().dropna()) == {pd.Timedelta(seconds=20_000)}


def test_a_kind_of_device_is_not_taken_for_the_user(read):
    given = ROWS.drop(columns="user").assign(maid=ROWS.index // 6, device=["ios", "android"] * 60)
    with pytest.raises(UnmaskError, match="could be the user: 'device', 'maid'"):
        read(given)


def test_ids_that_may_be_two_spellings_of_one_are_counted(read):
    found = read(ROWS.assign(user=["ann", "Ann", "007", "7"] * 30))
    assert found.notes[0].startswith("2 user ids differ from another only in letter case")


def test_day_and_hour_are_no_times(read):
    given = ROWS.drop(columns="time").rename(columns={"user": "label"})
    found = read(given.assign(tid=ROWS.index // 6, day=1, hour=5), user="label", pseudonym="tid")
    assert list(found.rows) == ["user", "pseudonym", "latitude", "longitude", "day", "hour"]
    assert (len(found.rows), found.rows["pseudonym"].nunique()) == (120, 20)


@pytest.mark.parametrize(
    "header",
    [
        "driver_id,tpep_pickup_datetime,pickup_latitude,pickup_longitude,"
        "tpep_dropoff_datetime,dropoff_latitude,dropoff_longitude",
        "bikeid,starttime,start station latitude,start station longitude,"
        "stoptime,end station latitude,end station longitude",
        "user,started_at,start_lat,start_lng,ended_at,end_lat,end_lng",
        "user,departure,origin_lat,origin_lon,arrival,dest_lat,dest_lon",
        "user,time,lat,lon,end_time,end_lat,end_lon",
        "user,time1,lat1,lon1,time2,lat2,lon2",
    ],
)
def test_a_trip_gives_both_ends(read, header):
    ends = [ROWS[::2], ROWS[1::2].drop(columns="user")]
    trips = pd.concat([end.reset_index(drop=True) for end in ends], axis=1)
    trips = trips.set_axis(header.split(","), axis=1)
    pd.testing.assert_frame_equal(read(trips).rows, ROWS)


@pytest.mark.parametrize(
    ("names", "options"),
    [
        ("from_station_id,to_station_id", {}),
        ("PULocationID,DOLocationID", {}),
        ("origin,destination", {}),
        ("von,nach", {"place": "von", "end_place": "nach"}),
    ],
)
def test_trips_between_stations_share_a_lone_time(read, names, options):
    rows = read(f"user,trip duration,time,{names}\n1,300,2024-01-02 10:01,5,6\n", **options).rows
    assert rows["place"].tolist() == ["5", "6"]
    assert rows["time"].tolist() == [pd.Timestamp("2024-01-02 10:01")] * 2


def test_a_column_named_destination_makes_no_trip(read):
    found = read(ROWS.assign(venue_id=VISITED, source="gps", destination="home"))
    pd.testing.assert_frame_equal(found.rows[list(ROWS)], ROWS)


def test_a_stay_is_one_point_at_its_start(read):
    stays = ROWS.rename(columns={"time": "started_at"}).assign(finished_at=ROWS["time"].max())
    pd.testing.assert_frame_equal(read(stays).rows[list(ROWS)], ROWS)


def test_times_are_found_by_their_values_and_durations_are_no_times(read):
    given = ROWS.rename(columns={"time": "Zeitpunkt"}).assign(travel_time=SECONDS)
    pd.testing.assert_frame_equal(read(given).rows[list(ROWS)], ROWS)


def test_epoch_times_under_an_unknown_name_are_not_overlooked(read):
    with pytest.raises(UnmaskError, match="'Zeit' may hold the times"):
        read(ROWS.drop(columns="time").assign(Zeit=SECONDS + 1_700_000_000))


@pytest.mark.parametrize("numbers", [SECONDS, SECONDS + 0.5, SECONDS - 30_000])
def test_plain_numbers_need_their_unit(read, numbers):
    with pytest.raises(UnmaskError, match=r"unit is open.*`time_unit`"):
        read(ROWS.assign(time=numbers))
    times = read(ROWS.assign(time=numbers), time_unit="seconds").rows["time"]
    assert times.diff().equals(ROWS["time"].diff())
    assert "time" not in read(ROWS.assign(time=numbers), drop=["time"]).rows


def test_a_vague_name_for_the_user_must_fit_its_values(read):
    unnamed = ROWS.rename(columns={"user": "who"})
    for ids in (range(120), VISITED):
        with pytest.raises(UnmaskError, match="`user`"):
            read(unnamed.assign(id=ids))
    with pytest.raises(UnmaskError, match="`user`"):
        read(unnamed.assign(id=VISITED, who=ROWS.index // 60))
    assert read(ROWS.rename(columns={"user": "id"})).rows["user"].nunique() == 10
    single = ROWS.assign(user=range(120)).rename(columns={"user": "trace"})
    assert read(single).rows["user"].nunique() == 120


def test_ids_are_spelt_alike_in_every_file(read, tmp_path):
    text = "user,place\n7,1\n7.0,1.0\n007,01\n 7 ,1\n+1,x\n"
    assert read(text).rows["user"].tolist() == ["7", "7", "007", "7", "+1"]
    assert read('user,place\n"20,000,001",1\n').rows.iloc[0, 0] == "20000001"
    assert read_locations(pd.DataFrame({"user": [7.0], "place": [1]})).rows.iloc[0, 0] == "7"
    (tmp_path / "key.csv").write_text("user,trace\n7.0,a\n007,b\n'+1,c\n7,a\n")
    assert read_key(tmp_path / "key.csv").to_numpy().tolist() == [
        ["a", "7"],
        ["b", "007"],
        ["c", "+1"],
    ]
    with pytest.raises(UnmaskError, match="two users"):
        read_key(pd.DataFrame({"trace": [1, 1], "user": [1, 2]}))


def test_short_floats_may_have_merged_ids():
    with pytest.raises(UnmaskError, match="rounded to 32-bit"):
        read_locations(ROWS.assign(user=(ROWS.index + 2**25).astype("float32")))


@pytest.mark.parametrize("form", ["wkt", "ewkt", "hex", "bytes", "objects"])
def test_points_may_be_geometry(form, tmp_path):
    points = shapely.points(ROWS["longitude"], ROWS["latitude"])
    forms = {
        "wkt": shapely.to_wkt(points),
        "ewkt": "SRID=4326;" + shapely.to_wkt(points),
        "hex": shapely.to_wkb(shapely.set_srid(points, 4326), hex=True, include_srid=True),
        "bytes": shapely.to_wkb(points),
        "objects": points,
    }
    given = ROWS[["user", "time"]].assign(shape=forms[form])
    if form == "bytes":
        pl.from_pandas(given).cast({"user": pl.Binary}).write_parquet(given := tmp_path / "a")
    pd.testing.assert_frame_equal(read_locations(given).rows, ROWS)


def test_rounded_times_keep_repeated_visits(read):
    days = ROWS.assign(time="2024-03-01", latitude=40.5, longitude=9.5)
    assert len(read(days).rows) == 120
    assert len(read(pd.concat([ROWS, ROWS])).rows) == 120


@pytest.mark.parametrize("blank", ["", "*"])
def test_suppressed_times_hide_no_places(read, blank):
    assert list(read(ROWS.assign(time=blank)).rows) == ["user", "latitude", "longitude"]
    found = read(ROWS.assign(time=ROWS["time"].astype(str).mask(ROWS.index % 3 > 0, blank)))
    pd.testing.assert_series_equal(found.rows["latitude"], ROWS["latitude"])
    assert found.rows["time"][::3].equals(ROWS["time"][::3])
    assert "blank in 80 rows" in found.notes[0]


def test_place_ids_stand_in_for_suppressed_coordinates(read):
    full = ROWS.assign(place=PLACES)
    some = full.assign(latitude=full["latitude"].mask(PLACES.duplicated()))
    pd.testing.assert_frame_equal(read(some).rows, full)
    most = read(full.assign(latitude=full["latitude"].mask(VISITED > 10)))
    pd.testing.assert_frame_equal(most.rows, full.drop(columns=["latitude", "longitude"]))
    assert "coordinates are left out" in most.notes[0]


def test_rows_without_any_place_are_counted(read):
    found = read(ROWS.assign(latitude=ROWS["latitude"].mask(ROWS.index < 30)))
    assert found.notes == [
        "Keeping only rows with coordinates drops 30 of 120 rows, and 2 of 10 users."
    ]


def test_a_published_split():
    path = Path(os.environ.get("UNMASK_DATA", "data"), "trajgan-release.csv")
    if not path.exists():
        pytest.skip("UNMASK_DATA does not hold the file")
    rows = read_locations(path, CheckInOptions(user="label", pseudonym="tid")).rows
    plain = pd.read_csv(path, dtype=str).astype({"lat": float, "lon": float})
    pd.testing.assert_frame_equal(rows, plain.set_axis(rows.columns, axis=1))
