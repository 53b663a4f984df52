"""The scenario `fragments`, whose options and files are those of 0.2.0."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import unmask
from unmask.audit.traces import fragments
from unmask.audit.traces.options import TRACE_FILES
from unmask.location.settings import Models
from unmask.location.study import accuracy_table, fit_and_rank

QUICK = {"methods": ["visits"], "repeats": 2}
FLAGS = ["--methods", "visits", "--repeats", "2"]


def residents(homes, visits=20):
    """Users who never leave their homes, given as {id: (latitude, longitude)}."""
    times = pd.date_range("2024-01-01", periods=visits, freq="D")
    rows = [(user, time, *home) for user, home in homes.items() for time in times]
    return pd.DataFrame(rows, columns=["user", "time", "latitude", "longitude"])


def test_it_gives_the_numbers_of_the_workflow(checkins, box, trials):
    methods = ["visits", "ml"]
    risk = unmask.trace_risk(checkins, box=box, grid=8, repeats=4, methods=methods)
    expected = accuracy_table(fit_and_rank(methods, trials, Models()).ranks)
    pd.testing.assert_frame_equal(risk.accuracy, expected)


def test_each_users_risk_is_one_over_those_who_share_their_cell():
    shared = dict.fromkeys(["a", "b", "c", "d"], (40.01, -74.09))
    homes = {**shared, "alone": (40.09, -74.01), "e": (40.01, -74.01), "f": (40.01, -74.01)}
    box = (40, -74.1, 40.1, -74)
    risk = unmask.trace_risk(residents(homes), box=box, grid=4, deletion=0, top=2, **QUICK)
    users = risk.users.set_index("user")
    assert users.index[0] == "alone"
    assert users["top_1"].to_dict() == {
        **dict.fromkeys(shared, 0.25),
        "alone": 1,
        "e": 0.5,
        "f": 0.5,
    }
    assert users["top_k"].to_dict() == {**dict.fromkeys(shared, 0.5), "alone": 1, "e": 1, "f": 1}
    assert np.allclose(users[["chance_1", "chance_k"]], [1 / 7, 2 / 7])
    rung = risk.conclusion.ladder[-1]
    assert (rung.scenario, rung.accuracy, rung.chance) == pytest.approx(("fragments", 3 / 7, 1 / 7))
    assert "One cell holds 57%" in risk.verdict


def test_the_users_risks_add_up_to_the_accuracy(checkins):
    risk = unmask.trace_risk(checkins, **QUICK)
    overall = np.average(risk.users["top_k"], weights=risk.users["traces"] - 1)
    assert overall == pytest.approx(risk.accuracy.set_index("k").loc[10, "accuracy"])
    (caution,) = risk.cautions
    assert "pooled, often the strongest, was not run" in caution


def test_an_oracle_is_never_the_strongest_attack(checkins):
    risk = unmask.trace_risk(checkins, methods=["oracle", "ml", "visits"], repeats=2)
    assert risk.accuracy[risk.accuracy["k"] == 10]["accuracy"].argmax() == 0
    assert risk.strongest == "visits"


def test_threads_change_nothing_and_the_seed_does(checkins):
    options = {"methods": ["emtf-ffbs", "pooled"], "repeats": 2, "users": 20, "grid": 6}
    one, many = (unmask.trace_risk(checkins, threads=n, **options) for n in (1, 3))
    assert one.accuracy.equals(many.accuracy)
    assert one.users.equals(many.users)
    assert not one.accuracy.equals(unmask.trace_risk(checkins, seed=1, **options).accuracy)


def test_a_box_over_several_cities_is_flagged(checkins):
    west = checkins.assign(user=checkins["user"] + 1000, longitude=checkins["longitude"] - 14)
    risk = unmask.trace_risk(pd.concat([checkins, west]), box=(30, -100, 50, -70), **QUICK)
    assert "one city at a time" in risk.verdict


def test_without_a_box_it_takes_the_busiest_city_and_the_others_take_everyone(checkins):
    west = checkins.assign(user=checkins["user"] + 1000, longitude=checkins["longitude"] - 14)
    risk = unmask.trace_risk(pd.concat([checkins, west[west["user"] < 1030]]), **QUICK)
    assert "60 users in the busiest city" in risk.verdict
    assert risk.settings.box.west > -75
    assert risk.users["risk"].count() == 90
    assert risk.users["top_1"].count() == 60


def test_by_default_a_large_cohort_is_cut_and_that_is_said(checkins, monkeypatch):
    monkeypatch.setattr(fragments, "DEFAULT_MOST_USERS", 25)
    assert "Of 60 eligible users, the 25 with" in unmask.trace_risk(checkins, **QUICK).verdict


def test_a_few_far_off_rows_do_not_stretch_the_box(checkins):
    far = checkins.head(5).assign(latitude=-33.9, longitude=151.2)
    risk = unmask.trace_risk(pd.concat([checkins, far]), **{**QUICK, "methods": ["pooled"]})
    assert risk.settings.box.north - risk.settings.box.south < 1
    assert risk.cautions == []


def test_two_near_cities_in_a_given_box_are_flagged(checkins):
    other = checkins.assign(user=checkins["user"] + 10**6, latitude=checkins["latitude"] + 1.2)
    both = pd.concat([checkins, other])
    places = both[["latitude", "longitude"]]
    risk = unmask.trace_risk(both, box=[*places.min(), *places.max()], **QUICK)
    assert "only: The box holds several cities" in risk.verdict


def test_the_first_guess_breaks_a_tie():
    """Each user keeps to a place of their own, so that any fair attack has them in its top 10."""
    user, hour = np.divmod(np.arange(30 * 40), 40)
    place = np.random.default_rng(0).uniform(0, 0.2, (30, 2, 2))[user, hour % 2]
    rows = pd.DataFrame(place + 40, columns=["lat", "lon"]).assign(user=user, t=1e9 + 3600 * hour)
    risk = unmask.trace_risk(rows, methods=["visits", "pooled"], repeats=1, grid=8, top=15)
    shares = risk.accuracy.set_index(["k", "method"])["accuracy"]
    assert shares[15].tolist() == [1, 1]
    assert shares[1, "pooled"] > shares[1, "visits"]
    assert risk.strongest == "pooled"


def test_a_huge_cell_is_given_in_plain_figures(checkins):
    verdict = unmask.trace_risk(checkins, box=[-90, -180, 90, 180], **QUICK).verdict
    assert "about 1250 x 2500 km" in verdict


def test_ids_that_a_spreadsheet_has_cut_are_refused(checkins):
    cut = checkins.assign(user=(checkins["user"] * 10**11 + 10**17).map("{:.5E}".format))
    with pytest.raises(unmask.UnmaskError, match="lost their last digits"):
        unmask.trace_risk(cut, **QUICK)


def test_coarse_cells_are_flagged(checkins):
    risk = unmask.trace_risk(checkins, box=(40, -75, 42, -73), grid=4, **QUICK)
    assert "A cell is 56 km across" in risk.verdict


def test_the_verdict_counts_dropped_rows_by_cause(checkins, box):
    nowhere = checkins.head(3).assign(latitude=0, longitude=0)
    twice = checkins[checkins["latitude"].between(40.6, 40.8)].query("-74 < longitude < -73.9")
    risk = unmask.trace_risk(pd.concat([checkins, nowhere, twice.head(2)]), box=box, **QUICK)
    assert "(0, 0) drops 3 " in risk.verdict
    assert "duplicates drops 2 " in risk.verdict


def test_asking_for_more_users_than_there_are_is_said(checkins):
    assert "Only 60 users are eligible" in unmask.trace_risk(checkins, users=99, **QUICK).verdict


def test_the_command_writes_its_files_and_a_defence_lowers_the_risk(
    unmask_command, checkin_file, box, tmp_path
):
    def top_1(*flags):
        arguments = [checkin_file, "--out", tmp_path, "--overwrite", "--box", *box, *FLAGS, *flags]
        result = unmask_command("traces", *arguments)
        assert result.exit_code == 0, result.output
        accuracy = pd.read_csv(tmp_path / "deanonymization.csv")["accuracy"][0]
        assert re.search(f"{accuracy:.1%} .* grid cells", result.stdout)
        return accuracy

    assert top_1() > 5 / 60
    assert top_1("--defence", "merge", "--strength", "16") == pytest.approx(1 / 60, abs=0.01)
    assert {path.name for path in tmp_path.iterdir()} == set(TRACE_FILES)
    assert "region merging" in (tmp_path / "report.html").read_text("utf-8")


def test_columns_can_be_given_by_name_or_position(unmask_command, checkins, checkin_file, tmp_path):
    odd = checkins.set_axis(["wer", "wann", "Breite", "Länge", "Ort"], axis=1)
    odd.to_csv(tmp_path / "odd.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    flags = shlex.split("--user WER --time 2 --latitude Breite --longitude Länge --encoding cp1252")
    unmask_command("traces", tmp_path / "odd.csv", "--out", tmp_path / "a", *FLAGS, *flags)
    unmask_command("traces", checkin_file, "--out", tmp_path / "b", *FLAGS)
    assert (tmp_path / "a/users.csv").read_text() == (tmp_path / "b/users.csv").read_text()


def test_ids_stay_text(tmp_path):
    homes = {"<script>alert(1)</script>": (40.01, -74.01), "=1+1": (40.09, -74.09)}
    unmask.trace_risk(residents(homes), box=(40, -74.1, 40.1, -74), **QUICK).save(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "alert" not in page
    assert "<script" not in page
    assert "'=1+1" in set(pd.read_csv(tmp_path / "users.csv")["user"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--grid 65", "less than or equal to 64"),
        ("--users 100001", "less than or equal to 100000"),
        ("--users 100000 --grid 64", "at most 26,855 users"),
        ("--deletion 80", "less than 1"),
        ("--deletion nan", "deletion"),
        ("--methods visit", "choose from random"),
        ("--methods oracle,random", "add an attack"),
        ("--box 41 -74 40 -73", "south < north"),
        ("--defence hide", "both --defence and --strength"),
        ("--strength 2", "both --defence and --strength"),
        ("--defence hide --strength 2", "from 0 to below 1"),
    ],
)
def test_bad_options_are_refused_before_the_file_is_read(unmask_command, tmp_path, flags, message):
    (tmp_path / "empty.csv").touch()
    result = unmask_command(
        "traces", tmp_path / "empty.csv", "--out", tmp_path / "out", *flags.split()
    )
    assert result.exit_code != 0
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_too_few_users_leave_no_folder(unmask_command, checkins, tmp_path):
    checkins[checkins["user"] == 0].to_csv(tmp_path / "one.csv", index=False)
    result = unmask_command("traces", tmp_path / "one.csv", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "Too few users" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_wrong_kind_of_input_and_negative_threads_are_refused(checkins):
    with pytest.raises(unmask.UnmaskError, match=r"pandas data frame .* not a numpy\.ndarray"):
        unmask.trace_risk(checkins.to_numpy())
    with pytest.raises(unmask.UnmaskError, match="None for all cores"):
        unmask.trace_risk(checkins, threads=-1)
