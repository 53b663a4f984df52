"""The audit of a file as it stands, and of a release."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import unmask
from unmask.audit.verdict import percent
from unmask.location.linkage import ladder
from unmask.seeding import stream

QUICK = {"methods": ["visits"], "repeats": 1}
FLAGS = ["--methods", "visits", "--repeats", "1"]
KEY = ["scenario", "points", "timed", "attack", "k"]


@pytest.fixture(scope="module")
def people():
    """40 people with 24 rows each, at three places of their own and at times of their own."""
    rng, user = stream(0, "people"), np.repeat(np.arange(40), 24)
    places = rng.uniform(0, 0.3, (40, 3, 2))[user, np.arange(len(user)) % 3] + (40.6, -74.1)
    seconds = np.sort(rng.integers(0, 10**7, (40, 24))).ravel()
    return pd.DataFrame(places.round(6), columns=["latitude", "longitude"]).assign(
        user=[f"person-{number}" for number in user],
        time=pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s"),
    )


@pytest.fixture
def published(people):
    """The people under new ids, and the key."""
    traces = dict(zip(people["user"].unique(), stream(0, "ids").permutation(40), strict=True))
    key = pd.DataFrame({"trace": traces.values(), "user": traces.keys()})
    return people.assign(trace=people["user"].map(traces)).drop(columns="user"), key


def first_guess(risk, scenario, points, timed=False):
    rows = risk.scenarios.set_index(KEY).sort_index().loc[scenario, str(points), timed]
    return rows.xs(1, level="k")["accuracy"].max()


def test_the_command_reports_the_file_as_it_stands(unmask_command, people, tmp_path):
    people.to_csv(file := tmp_path / "secret-name.csv", index=False)
    out = tmp_path / "out"
    result = unmask_command("traces", file, "--out", out, *FLAGS, "--json", "--fail-above", 0.1)
    assert result.exit_code == 3
    verdict = json.loads(result.stdout)
    assert verdict["risk"] == 1
    assert verdict["verdict"].startswith("Highest risk: 100.0%")

    scenarios = pd.read_csv(out / "scenarios.csv")
    assert list(scenarios) == [*KEY, "accuracy", "low", "high", "chance", "assessed"]
    assert set(scenarios["scenario"]) == {"sightings", "history", "fragments"}
    assert set(scenarios["k"]) == {1, 10}
    assert not scenarios.duplicated(KEY).any()
    assert scenarios.notna().all(axis=None)

    users = pd.read_csv(out / "users.csv")
    assert set(users["user"]) == set(people["user"])
    assert (users["risk"] == 1).all()
    assert (out / "users.csv").stat().st_mode & 0o077 == 0
    page = re.sub(r"base64,[^\"]+", "", (out / "report.html").read_text("utf-8"))
    assert not re.search(r"person-\d|secret-name|40\.[6-9]\d|-7[34]\.\d", page)


@pytest.mark.parametrize(("share", "status"), [("1", 0), ("10", 2), ("nan", 2)])
def test_the_threshold_is_a_share(unmask_command, checkin_file, tmp_path, share, status):
    flags = [*FLAGS, "--fail-above", share]
    assert unmask_command("traces", checkin_file, "--out", tmp_path, *flags).exit_code == status


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 4e-9, 0.00004, 0.00099, 0.25, 0.99999, 1]
    expected = ["0.0%", "<0.0001%", "0.004%", "0.1%", "25.0%", "99.9%", "100.0%"]
    assert list(map(percent, shares)) == expected


def test_one_rare_place_is_no_all_clear():
    rows = pd.DataFrame({"user": np.repeat(np.arange(10), 200), "place": "station"})
    rows.loc[0, "place"] = "clinic"
    risk = unmask.trace_risk(rows)
    first, *others = risk.users.itertuples()
    assert (first.user, first.risk, first.worst_case_1) == (0, 1, 1)
    assert [other.worst_case_2 for other in others] == pytest.approx([0.1] * 9)
    assert "Skipped timed sightings and timed history" in risk.verdict
    assert "Skipped fragments: There are no coordinates" in risk.verdict
    assert risk.accuracy.empty


def test_an_identifier_left_in_the_file_is_the_highest_risk(tmp_path):
    user = np.repeat(np.arange(40), 5)
    rows = pd.DataFrame({"user": user, "place": "office", "team": user % 4})
    rows["email"] = [f"{number}@example.org" if number < 30 else None for number in user]
    risk = unmask.trace_risk(rows, release=rows.assign(badge=user + 100))
    assert risk.verdict.startswith("The column 'email' singles people out by itself")
    assert "'team' singles" not in risk.verdict
    assert "No attack used the release's columns 'badge'" in risk.verdict
    assert risk.conclusion.ladder[-1].accuracy == 0.75
    assert (risk.users["reason"] == "identifier: their 'email'").sum() == 30
    risk.save(tmp_path)
    assert "example.org" not in (tmp_path / "report.html").read_text("utf-8")


def test_an_address_counts_even_with_one_row_a_person():
    rows = pd.DataFrame({"user": range(30), "place": "office", "minutes": range(30), "hour": 9})
    risk = unmask.trace_risk(rows.assign(email=rows["user"].map("{}@example.org".format)))
    assert (risk.conclusion.highest.knows, risk.conclusion.risk) == ("a person's 'email'", 1)
    assert len(risk.conclusion.lead) == 1
    assert "No sighting used the times in 'hour'" in risk.verdict
    assert list(risk.conclusion.skipped) == ["timed sightings", "history", "fragments"]


def test_people_outside_the_sample_get_no_all_clear(people, monkeypatch):
    monkeypatch.setattr(ladder, "TARGETS", 5)
    risk = unmask.trace_risk(people, **QUICK)
    assert "random sample" in risk.verdict
    assert (risk.users["risk"] == 1).all()
    users = unmask.trace_risk(people, defence="laplace:1000", users=2, **QUICK).users
    unmeasured = users[users["reason"].str.contains("not in the sample")]
    assert len(unmeasured) > 0
    assert unmeasured["risk"].isna().all()


@pytest.mark.parametrize("rows_each", [1, 15])
def test_people_who_are_all_alike_are_at_chance(tmp_path, rows_each):
    user, day = np.divmod(np.arange(4 * rows_each), rows_each)
    rows = pd.DataFrame({"user": user, "time": pd.to_datetime(day + 19000, unit="D")})
    risk = unmask.trace_risk(rows.assign(latitude=48.1, longitude=11.5), **QUICK)
    assert risk.conclusion.risk == pytest.approx(0.25)
    risk.save(tmp_path)
    assert pd.read_csv(tmp_path / "users.csv")["risk"].tolist() == [0.25] * 4


def test_a_keyed_release_is_as_risky_as_its_original(people, published):
    release, key = published
    risk = unmask.trace_risk(people, release=release.sample(frac=1, random_state=0), key=key)
    assert risk.conclusion.risk == 1
    assert "fragments" in risk.conclusion.skipped
    values = risk.comparison.groupby(["measure", "data"])["value"].max()
    assert values["risk", "unchanged"] == 1
    assert values["risk", "shuffled"] < 0.3
    assert values["overall", "release"] == values["density", "shuffled"] == 0
    assert values["flows", "shuffled"] > 0.5
    assert not risk.comparison.duplicated(["data", "measure", *KEY[:3]]).any()


def test_a_key_may_name_the_people_of_the_file_itself(people, published):
    release, key = published
    risk = unmask.trace_risk(release, key=key, known=people)
    assert set(risk.users["user"]) == set(people["user"])
    assert first_guess(risk, "history", "all") == 1


def test_rows_dealt_out_among_people_are_near_chance(people):
    release = people.assign(user=stream(0, "deal").permutation(people["user"].to_numpy()))
    risk = unmask.trace_risk(people, release=release)
    assert risk.conclusion.risk < 0.25
    assert "A wrong key gives the same result" in risk.verdict


def test_people_missing_from_the_release_are_assessed_and_not_found(people):
    risk = unmask.trace_risk(people, release=people.head(10 * 24))
    assert first_guess(risk, "sightings", 2, True) == 0.25
    assert (risk.users["risk"] > 0).sum() == 10


def test_files_that_do_not_belong_together_are_refused(people, published):
    release, key = published
    renamed = people.assign(user="x" + people["user"])
    mirrored = people.assign(latitude=people["longitude"], longitude=people["latitude"])
    venues = people[["user", "time"]].assign(place=np.arange(len(people)) % 7)
    cases = [
        ({"release": release}, "not in the original.*`key`"),
        ({"release": release, "key": key.head(39)}, "misses 1 of the 40"),
        ({"release": release, "key": key.assign(user=key["trace"])}, "users in the key"),
        ({"release": mirrored}, "swapped"),
        ({"known": mirrored}, "swapped"),
        ({"known": renamed}, "same user ids"),
        ({"release": venues}, "no sign of safety"),
        ({"release": people, "pseudonym": "trip"}, "no column 'trip'"),
        ({"defence": "suppress:50"}, "leave no row"),
    ]
    for options, message in cases:
        with pytest.raises(unmask.UnmaskError, match=message):
            unmask.trace_risk(people, **options)


def test_renumbered_places_are_decoded_or_flagged():
    rng = stream(0, "venues")
    rows = pd.DataFrame({"user": np.arange(3000) % 30, "place": rng.zipf(1.5, 3000) % 100})
    release = rows.assign(place=rng.permutation(100)[rows["place"]])
    assert "which place is which" in str(unmask.trace_risk(rows, release=release).summary)
    assert "new place ids" in unmask.trace_risk(rows, release=release[::7]).conclusion.doubts[0]


def test_hashed_place_ids_leave_the_times_to_attack(people):
    rows = people[["user", "time"]].assign(place=people.index % 7)
    release = rows.assign(place=rows["place"].map("x{}".format))
    assert first_guess(unmask.trace_risk(rows, release=release), "sightings", 4, True) > 0.9


def test_exchanged_ids_score_as_chance_and_never_pass(unmask_command, people, tmp_path):
    people.to_csv(file := tmp_path / "people.csv", index=False)
    people.assign(user=np.roll(people["user"], 24)).to_csv(other := tmp_path / "b.csv", index=False)
    flags = "--release", other, "--out", tmp_path / "out", "--json", "--fail-above", 0.5
    result = unmask_command("traces", file, *flags)
    verdict = json.loads(result.stdout)
    assert (result.exit_code, verdict["risk"] < 0.1) == (3, True)
    assert "40 released traces repeat" in verdict["doubts"][0]
    assert verdict["verdict"].startswith("The figures below cannot show")
    assert "Exchanging ids hides nobody" in (tmp_path / "out/report.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "out/users.csv")["reason"].str.startswith("at least").all()


def test_a_forgotten_key_is_doubted_where_pseudonyms_look_like_the_ids(people, published):
    numbered = people.assign(user=people.index // 24)
    noisy = published[0].drop(columns="time").round(1)
    assert "With no key" in unmask.trace_risk(numbered, release=noisy).conclusion.doubts[0]


def test_a_column_that_undoes_new_pseudonyms_is_doubted(people):
    release = people.assign(trip=people.index // 6, note=people["user"], phone=people.index // 24)
    risk = unmask.trace_risk(people, release=release.assign(mode=1), pseudonym="trip")
    assert [doubt.split(".")[0] for doubt in risk.conclusion.doubts] == [
        "The release's column 'note' holds the user ids",
        "The release's column 'phone' ties each person's traces together again, and no attack "
        "used it",
    ]
    assert "columns 'mode'" in risk.cautions[0]


def test_options_may_name_columns_of_the_release_alone(people):
    names = {"user": "wer", "time": "wann", "latitude": "breite", "longitude": "laenge"}
    release = people.rename(columns=names).assign(note=people["user"])
    risk = unmask.trace_risk(people, release=release, drop=["note"], **names)
    assert first_guess(risk, "sightings", 2, True) == 1
    assert not risk.conclusion.doubts


def test_the_pseudonym_may_be_a_column_of_the_release_alone(people):
    risk = unmask.trace_risk(
        people, release=people.assign(trip=people.index // 6), pseudonym="trip"
    )
    assert "in 160 traces" in risk.verdict


@pytest.mark.parametrize("option", ["--release", "--key", "--known"])
def test_no_input_is_replaced(unmask_command, checkin_file, tmp_path, option):
    (mine := tmp_path / "users.csv").write_text("mine")
    result = unmask_command("traces", checkin_file, option, mine, "--out", tmp_path, "--overwrite")
    assert "would replace" in result.stderr
    assert mine.read_text() == "mine"


def test_defences_compose_in_the_order_given(unmask_command, people, tmp_path):
    people.to_csv(file := tmp_path / "people.csv", index=False)

    def run(flags):
        return unmask_command("traces", file, "--out", tmp_path / "o", *FLAGS, *flags.split())

    assert "leave no row" in run("--defence suppress:2 --defence round --strength 1000000").stderr
    result = run("--defence round --defence drop-times --defence suppress:2 --strength 1000000")
    assert "then dropped times, then rare places removed" in result.stdout
    scenarios = pd.read_csv(tmp_path / "o/scenarios.csv").query("k == 1")
    assert not scenarios["timed"].any()
    assert scenarios["accuracy"].max() < 0.06
    assert "unchanged file's highest risk is 100.0%" in result.stdout


def test_a_defence_of_the_attackers_knowledge_is_flagged(people):
    blurred = {"name": "round", "strength": 1e6, "target": "training"}
    risk = unmask.trace_risk(people, defence=blurred, **QUICK)
    assert first_guess(risk, "sightings", 2) < 0.2
    assert "changes nothing in the release" in risk.verdict


def test_errors_name_the_commands_own_options(unmask_command, people, published, tmp_path):
    people.to_csv(file := tmp_path / "people.csv", index=False)
    published[0].to_csv(release := tmp_path / "release.csv", index=False)
    result = unmask_command("traces", file, "--release", release, "--out", tmp_path / "out")
    assert "Set the option --key" in result.stderr
