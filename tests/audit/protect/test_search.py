"""`protect` on a simulated city, checked from its files by plain group-bys."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from unmask import UnmaskError, protect
from unmask.audit.protect import candidates, search
from unmask.audit.protect.candidates import MEETS, status
from unmask.location.defences.settings import Defence
from unmask.location.linkage import to_traces
from unmask.seeding import stream


def written(result):
    files = result.files()
    return (pd.read_csv(io.BytesIO(files[name]), dtype=str) for name in ("release.csv", "key.csv"))


def largest_share(release, key):
    """What an attacker who knew everything but the key would achieve against anyone."""
    rows = release.drop(columns="trace").fillna("").agg(",".join, axis=1)
    content = rows.groupby(release["trace"]).agg(";".join)
    return key.groupby(key["trace"].map(content))["user"].value_counts(normalize=True).max()


@pytest.fixture(scope="module")
def result(checkins):
    return protect(checkins, max_risk=0.2, threads=1)


def test_nobody_can_be_found_more_often_than_the_target(result, checkins):
    release, key = written(result)
    assert list(release) == ["trace", "time", "latitude", "longitude"]
    assert list(key) == ["trace", "user"]
    assert largest_share(release, key) <= 0.2
    assert result.chosen.attacks.query("k == 1")["high"].max() <= 0.2
    assert len(release) > 0.9 * len(checkins)
    assert len(release) > 1.5 * len(key)


def test_nothing_cheaper_met_the_target(result):
    frontier = result.frontier.set_index("defences")
    (chosen,) = frontier.loc[frontier["status"] == "chosen", "overall"]
    assert chosen <= frontier.loc[frontier["status"] == MEETS, "overall"].min() + 0.01
    assert frontier["status"]["none"] == "too risky"


def test_the_small_things_tell_nothing(result, checkins):
    release, key = written(result)
    user = key["user"].astype(int)
    assert key["trace"].is_monotonic_increasing
    assert release["trace"].is_monotonic_increasing
    assert (user.diff() == 0).mean() < 2 / 60
    for order in (user, pd.to_datetime(release["time"]), release["latitude"].astype(float)):
        assert abs(stats.spearmanr(np.arange(len(order)), order.rank()).statistic) < 0.1
    assert release["time"].str.fullmatch(r".*:00Z").all()
    pairs = [
        set(rows[["latitude", "longitude"]].astype(float).round(5).itertuples(index=False))
        for rows in (release, checkins)
    ]
    assert len(pairs[0] & pairs[1]) <= 1
    page = result.files()["report.html"].decode()
    assert key["trace"][0] not in page
    assert "not anonymous" in page


@pytest.mark.parametrize("columns", [["latitude", "longitude"], ["time", "venue"]])
def test_files_without_times_or_coordinates(checkins, columns, few_candidates):
    rows = checkins[["user", *columns]].assign(
        user=lambda rows: "+" + rows["user"].astype(str) + "x"
    )
    if "venue" in rows:
        rows["venue"] = "v" + (rows["venue"] % 12).astype(str)
    result = protect(rows, max_risk=0.3, threads=1)
    release, key = written(result)
    assert largest_share(release, key) <= 0.3
    if "venue" in rows:
        visits = result.release.merge(result.key).value_counts(["user", "place"])
        assert (visits <= rows.value_counts(["user", "venue"])[visits.index]).all()
    else:
        assert release["time"].isna().all()


def test_a_groups_round_times_are_not_taken_for_a_wrong_key(few_candidates, monkeypatch):
    # One person at a time sends a fix a minute, so each minute is somebody's own.
    minute = np.arange(1800)
    rows = pd.DataFrame({"user": minute // 30, "time": pd.to_datetime(60 * minute, unit="s")})
    rows[["latitude", "longitude"]] = 50 + stream(0).normal(0, 0.01, (1800, 2))
    monkeypatch.setattr(
        candidates, "grouped", lambda *_: [tuple(Defence.parse("pieces:4,group:3"))]
    )
    assert protect(rows, max_risk=0.5, threads=1).release is not None


def test_a_release_that_fails_its_confirmation_is_not_given(checkins, monkeypatch, few_candidates):
    def lucky(*arguments, **options):
        found = assess(*arguments, **options)
        found.table["high"] = 0.51
        return found

    assess = search.assess
    monkeypatch.setattr(search, "assess", lucky)
    result = protect(checkins[checkins["user"] < 8][::6], max_risk=0.5, threads=1)
    assert result.release is None
    assert (result.frontier["high"] == 0.51).any()


@pytest.mark.parametrize(
    ("text", "risk", "changes", "expected"),
    [
        ("round:500,round-times:24,suppress:5", 0.05, {}, MEETS),
        ("round:500,round-times:24", 0.06, {}, "no margin"),
        ("round:500,round-times:24", 0.01, {"points": 0.6}, "not useful"),
        ("round:500", 0.01, {}, "not trusted"),
        ("none", 0.01, {}, "not trusted"),
        ("shuffle", 0.0, {}, "not trusted"),
        ("laplace:1,round:500,round-times:24", 0.0, {}, "not trusted"),
        ("pseudonyms:24,round:500,round-times:24", 0.0, {}, "not trusted"),
        ("pieces:2,group:10", 0.09, {"bound": 0.1}, MEETS),
        ("pieces:2,group:10", 0.11, {"bound": 0.1}, "too risky"),
        ("pieces:2,group:5", 0.01, {"bound": 0.2}, "too risky"),
    ],
)
def test_what_may_be_released(checkins, text, risk, changes, expected):
    row = {"points": 0, "density": 0, "overall": 0, "bound": 1, **changes}
    traces = to_traces(checkins).release
    assert status(tuple(Defence.parse(text)), traces, row, risk, 0.1) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_risk": 10}, "as 0.1 for 10%"),
        ({"cost": "x"}, "choose"),
        ({"cost": "hours"}, "to lose"),
    ],
)
def test_bad_options_are_named(checkins, options, message):
    with pytest.raises(UnmaskError, match=message):
        protect(checkins.drop(columns="time"), **options)
