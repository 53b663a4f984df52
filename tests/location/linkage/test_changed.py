"""Releases of unknown origin: exact matching finds nothing in them, and our attacks must."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from unmask.location.linkage import SCENARIOS, sightings
from unmask.location.linkage.cells import centres

PLACE = ["latitude", "longitude"]
WHOLE, FOUR, TIMED = ("history", "all", False), ("sightings", 4, False), ("sightings", 4, True)
KM = np.array([111.2, 84.3])


def at(rows, coordinates):
    return rows.assign(latitude=coordinates[:, 0], longitude=coordinates[:, 1])


def laplace(rows, epsilon):
    rng = np.random.default_rng(0)
    km = rng.gamma(2, 1 / epsilon, len(rows)) * np.exp(2j * np.pi * rng.random(len(rows)))
    return at(rows, rows[PLACE].to_numpy() + np.c_[km.real, km.imag] / KM)


def test_a_constant_shift_is_undone(rows, found, assess):
    shifted = at(rows, rows[PLACE].to_numpy() + np.array([-3.217, 150.4]))
    shifted["time"] += pd.Timedelta(hours=9001)
    for scenario in (("sightings", 1, True), FOUR, WHOLE):
        before, after = found(scenario, rows), found(scenario, rows, shifted)
        assert after.iloc[0] < 0.03
        assert after.iloc[1] > before.iloc[1] - 0.06
    assert "9,001 hours" in " ".join(assess(rows, shifted, scenarios=SCENARIOS[:1]).notes)


def test_nothing_is_noted_of_an_unchanged_or_thinned_file(rows, assess):
    for people in (10, 30, 60, 200):
        some = rows[rows["user"] < people]
        for release in (None, some[::2], some[some["user"] % 10 == 0]):
            assert not assess(some, release, scenarios=SCENARIOS[:1]).notes


@pytest.mark.parametrize(
    "rounded",
    [lambda x: x.round(2), lambda x: np.trunc(100 * x) / 100, lambda x: centres(x, 1000)],
)
def test_rounding_is_attacked_as_well_as_by_someone_who_knows_it(rows, found, rounded):
    release = at(rows, rounded(rows[PLACE].to_numpy()))
    assert found(FOUR, rows, release)["likelihood"] > found(FOUR, release)["likelihood"] - 0.12


def test_noise_is_attacked_as_well_as_by_someone_who_knows_epsilon(rows, found):
    release = laplace(rows, 2)
    known = rows.groupby("user").sample(4, random_state=0)
    gaps = (known[PLACE].to_numpy()[:, None] - release[PLACE].to_numpy()) * KM
    kernel = pd.DataFrame(np.exp(-2 * np.linalg.norm(gaps, axis=2)).T).groupby(rows["user"]).mean()
    guesses = np.log(kernel.T).groupby(known["user"].to_numpy()).sum().idxmax(axis=1)
    assert found(FOUR, rows, release)["likelihood"] > (guesses == guesses.index).mean() - 0.06


@pytest.mark.parametrize(
    "times",
    [
        lambda time, rng: time.dt.floor("D"),
        lambda time, rng: time + pd.to_timedelta(rng.normal(0, 6, len(time)), "h"),
        lambda time, rng: pd.Timestamp(0) + (time - time.dt.floor("D")),
    ],
)
def test_changed_times_still_help_against_noise(rows, found, times):
    release = laplace(rows, 0.7)
    release["time"] = times(rows["time"], np.random.default_rng(1))
    timed, untimed = (found(each, rows, release)["likelihood"] for each in (TIMED, FOUR))
    assert timed > untimed + 0.15


def test_an_offset_for_each_person_hides_nobody(rows, found):
    rng = np.random.default_rng(0)
    moved = at(rows, rows[PLACE].to_numpy() + rng.normal(0, 1, (200, 2))[rows["user"]])
    moved["time"] += pd.to_timedelta(rng.uniform(-900, 900, 200)[rows["user"]], "D")
    assert found(FOUR, rows, moved)["likelihood"] > 0.8
    assert found(TIMED, rows, laplace(moved, 1))["likelihood"] > 0.8


def test_place_ids_undo_the_noise_on_coordinates(rows, found):
    rows = rows.assign(place=rows.groupby(PLACE).ngroup())
    assert found(FOUR, rows, laplace(rows, 0.1)).equals(found(FOUR, rows))


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows,
        lambda rows: rows[rows.index % 4 > 0],
        lambda rows: rows.drop(columns="time").sample(frac=1, random_state=0),
    ],
)
def test_renumbered_place_ids_hide_nobody(rows, found, change):
    ids = rows.assign(place=rows.groupby(PLACE).ngroup()).drop(columns=PLACE)
    renumbered = ids.assign(place=np.random.default_rng(0).permutation(len(ids))[ids["place"]])
    for scenario in (FOUR, WHOLE):
        expected = found(scenario, ids, change(ids)).tolist()
        assert found(scenario, ids, change(renumbered)).tolist() == pytest.approx(
            expected, abs=0.06
        )


def test_renumbered_ids_are_recognised_by_their_visitors_in_a_thinned_release(rows, found):
    ids = rows.assign(place=rows.groupby(PLACE).ngroup()).drop(columns=[*PLACE, "time"])
    thinned = ids.sample(frac=0.7, random_state=0)
    release = thinned.assign(place=np.random.default_rng(0).permutation(len(ids))[thinned["place"]])
    assert found(FOUR, ids, release)["likelihood"] > 0.6 * found(FOUR, ids, thinned)["likelihood"]


def test_a_turned_map_hides_nobody(rows, found):
    turned = at(rows, rows[PLACE].to_numpy() @ np.array([[0.6, 0.8], [-0.8, 0.6]]) / 2)
    assert found(FOUR, rows, turned).tolist() == pytest.approx(found(FOUR, rows).tolist(), abs=0.02)
    noisy = found(FOUR, rows, laplace(turned, 40))["likelihood"]
    assert noisy > found(FOUR, rows, laplace(rows, 20))["likelihood"] - 0.06


def test_no_code_is_read_into_places_that_were_dealt_out_at_random(rows, assess):
    ids = rows.assign(place=rows.groupby(PLACE).ngroup()).drop(columns=PLACE)
    dealt = ids.assign(place=np.random.default_rng(0).permutation(ids["place"]) + len(ids))
    result = assess(ids, dealt, scenarios=[SCENARIOS[2], SCENARIOS[9]])
    assert not result.notes
    assert result.table.query("k == 1")["accuracy"].max() < 0.03


def test_a_history_is_linked_through_noise(rows, found):
    attacks = found(WHOLE, rows, laplace(rows, 4))
    assert attacks["overlap"] < 0.03
    assert attacks["learned"] > 0.5


def shared(name):
    path = Path(os.environ.get("UNMASK_DATA", ""), name)
    if not path.is_file():
        pytest.skip(f"{name} is not in UNMASK_DATA")
    return path


def test_the_synthetic_release_of_lstm_trajgan_is_linked(found):
    names = {"tid": "pseudonym", "label": "user", "lat": "latitude", "lon": "longitude"}
    known, release = (
        pd.read_csv(shared(f"trajgan-{name}.csv")).rename(columns=names)
        for name in ("train", "release")
    )
    assert found(WHOLE, known, release, known)["learned"] > 0.85


def test_two_sightings_find_new_yorkers_through_laplace_noise(found):
    rows = pd.read_csv(
        shared("gowalla_events.csv.gz"),
        sep="\t",
        names=["user", "time", *PLACE, "venue"],
        parse_dates=["time"],
    )
    assert found(("sightings", 2, True), rows, laplace(rows, 0.3))["likelihood"] > 0.89


def test_noise_that_passes_for_an_offset_of_each_person_hides_nobody(rows, found, monkeypatch):
    release = laplace(rows, 2)
    expected = found(TIMED, rows, release)["likelihood"]
    monkeypatch.setattr(sightings, "_own_offsets", lambda *_: (True, True))
    assert found(TIMED, rows, release)["likelihood"] == expected > 0.8
