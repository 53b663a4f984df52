"""What is scored, on files of every kind, and that no attack gains from labels or order."""

import numpy as np
import pandas as pd
import pytest

from unmask.location import linkage
from unmask.location.linkage import SCENARIOS, open_world, to_traces
from unmask.location.linkage.cells import cells
from unmask.location.linkage.halves import later_in_release

PLACE = ["latitude", "longitude"]
WHOLE, TWO, TIMED = ("history", "all", False), ("sightings", 2, False), ("sightings", 2, True)


def test_one_exact_sighting_is_a_group_by(rows, found):
    single = rows.drop_duplicates("user")
    expected = len(set(cells(single[PLACE].to_numpy(), 500))) / len(single)
    coarse = single.assign(place=cells(single[PLACE].to_numpy(), 500)).drop(columns=PLACE)
    assert found(("sightings", 1, False), coarse).tolist() == pytest.approx([expected] * 2)


def test_our_attacks_beat_the_baselines(rows, assess):
    table = assess(rows).table.query("k == 1")
    assert len(table) == 2 * len(SCENARIOS)
    baseline, ours = table["accuracy"].to_numpy().reshape(-1, 2).T
    assert (ours > baseline - 0.04).all()
    assert ours.mean() > baseline.mean() + 0.03


def test_order_spelling_and_threads_change_nothing(rows, assess):
    rows = rows[rows["user"] < 60].assign(pseudonym=lambda r: r["user"] * 2 + r.index % 2)
    other = rows.sample(frac=1, random_state=0)
    other = other.assign(user="u" + (99 - other["user"]).astype(str), pseudonym=-other["pseudonym"])
    pd.testing.assert_frame_equal(assess(rows).table, assess(other, threads=2).table)


def test_history_is_at_chance_once_points_are_shuffled(rows, assess):
    """Halves are equally long, and lengths differ widely here: that must not give people away."""
    rng = np.random.default_rng(0)
    weights = rng.lognormal(0, 0.8, 150)
    shuffled = rows.assign(user=rng.choice(150, len(rows), p=weights / weights.sum()))
    table = assess(shuffled, scenarios=SCENARIOS[6:]).table.query("k == 1")
    assert (table["low"] <= table["chance"]).all()


def test_a_wrong_key_gives_chance(rows, assess):
    wrong = rows.assign(user=(rows["user"] + 1) % 200)
    table = assess(rows, wrong, scenarios=[SCENARIOS[4], SCENARIOS[9]]).table.query("k == 1")
    assert (table["low"] <= table["chance"]).all()


def test_people_without_a_trace_are_misses_and_strangers_are_candidates(rows, assess):
    release = rows.assign(pseudonym=rows["user"], user=rows["user"].where(rows["user"] < 50))
    row = assess(rows, release, scenarios=[SCENARIOS[5]]).table.iloc[0]
    assert (row["assessed"], row["accuracy"], row["chance"]) == pytest.approx(
        (200, 0.25, 0.25 / 200)
    )


def test_an_empty_release_finds_nobody(rows):
    data = to_traces(rows)

    empty = data.release.where(data.release.trace < 0)
    table = linkage.assess(data.original, empty, data.key).table
    assert len(table) == 4 * len(SCENARIOS)
    assert not table["accuracy"].any()


def test_a_trace_that_holds_only_the_sightings_is_no_hit(rows, found):
    assert not found(TIMED, rows.assign(pseudonym=rows.index)).any()
    pairs = rows.assign(pseudonym=rows["user"] * 100 + rows.groupby("user").cumcount() // 3)
    assert found(TIMED, pairs)["likelihood"] > 0.9


def test_daily_pseudonyms_do_not_mislead_our_attack(rows, found):
    daily = rows.assign(pseudonym=rows["user"] * 1000 + rows["time"].dt.day_of_year)
    attacks = found(("sightings", 4, False), daily)
    assert attacks["likelihood"] > attacks["exact"]


def test_without_times_the_timed_scenarios_are_skipped(rows, assess, found):
    result = assess(rows.drop(columns="time"))
    assert set(result.skipped) == {each for each in SCENARIOS if each.timed}
    assert not result.table["timed"].any()
    whole = result.table.query("k == 1 and points == 'all'")["accuracy"]
    assert whole.tolist() == pytest.approx(found(WHOLE, rows).tolist(), abs=0.06)


@pytest.mark.parametrize(("north", "east"), [(0, 254), (49, 100), (-129.5, 0)])
def test_the_antimeridian_and_the_poles_are_like_anywhere(rows, found, north, east):
    longitude = (rows["longitude"] + 74) * (1 if not north else 40) - 74 + east
    moved = rows.assign(latitude=rows["latitude"] + north, longitude=(longitude + 180) % 360 - 180)
    for scenario in (TWO, WHOLE):
        assert found(scenario, moved).iloc[1] > found(scenario, rows).iloc[1] - 0.08


def test_place_ids_stand_in_for_coordinates(rows, found):
    ids = rows.assign(place=rows.groupby(PLACE).ngroup()).drop(columns=PLACE)
    by_id, by_coordinates = found(WHOLE, ids), found(WHOLE, rows)
    assert by_id["overlap"] == pytest.approx(by_coordinates["overlap"])
    assert by_id["learned"] > by_id["overlap"]


def test_dense_gps_fixes_that_never_repeat_are_linked(rows, found):
    few = rows[rows["user"] < 30]
    fixes = few.loc[few.index.repeat(40)]
    fixes[PLACE] += np.random.default_rng(0).normal(0, 1e-4, (len(fixes), 2))
    assert found(WHOLE, fixes)["learned"] > 0.8


def test_a_further_column_counts_unless_the_release_garbles_it(rows, found):
    tagged = rows.assign(phone=rows["user"] // 2)
    plain = found(WHOLE, rows)["learned"]
    assert found(WHOLE, tagged, columns=["phone"])["learned"] > max(plain, 0.95)
    nowhere = tagged.assign(latitude=40 + tagged.index % 3 / 100, longitude=10)
    assert found(WHOLE, nowhere, columns=["phone"])["learned"] > 0.4


@pytest.mark.parametrize("seed", range(12))
def test_tiny_and_degenerate_files_give_shares(assess, seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([1, 2, 3, 8, 30]))

    def draw():
        return pd.DataFrame(
            {
                "user": rng.integers(1 + seed % 4, size=size),
                "time": pd.to_datetime(rng.integers(1 + seed % 3 * 10**7, size=size), unit="s"),
                "latitude": rng.choice([90, 0, -3.5][: 1 + seed % 3], size),
                "longitude": rng.choice([180, -180, 7], size),
            }
        )

    table = assess(draw(), *(draw() for _ in range(seed // 4))).table
    assert len(table)
    assert ((table["low"] >= 0) & (table["low"] <= table["accuracy"] + 1e-9)).all()
    assert ((table["accuracy"] <= table["high"] + 1e-9) & (table["high"] <= 1)).all()


def test_targets_are_sampled_against_all_candidates(rows, assess):
    result = assess(rows, scenarios=[SCENARIOS[0], SCENARIOS[9]], targets=50)
    assert result.sampled
    assert (result.table["assessed"] == 50).all()
    assert result.table.query("k == 1")["chance"].tolist() == pytest.approx([1 / 200] * 4)


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows[rows.index % 3 > 0],
        lambda rows: rows.assign(time=rows["time"] + pd.Timedelta(days=400)),
        lambda rows: rows.assign(time=rows["time"].dt.floor("30D")),
        lambda rows: rows.drop(columns="time").sample(frac=1, random_state=0),
    ],
)
def test_no_known_row_is_left_in_the_attacked_half(rows, change):
    # Each row has a place of its own, by which it can be recognised.
    rows = rows.assign(latitude=40 + rows.index / 1e4)
    person = rows.groupby("user")["user"]
    later = rows["latitude"][person.cumcount() >= person.transform("size") // 2]
    release = change(rows)
    data = to_traces(rows, release)
    kept = data.release.coordinates[later_in_release(data.original, data.release, data.key), 0]
    assert set(kept) == set(later) & set(release["latitude"])


def test_the_open_world_trades_hits_for_false_alarms(rows):
    data = to_traces(rows)
    roc = open_world(data.original, data.release, data.key).set_index("false_alarms")["hits"]
    assert roc.is_monotonic_increasing
    assert 0.1 < roc[0.01] < roc[1] <= 1
