"""The peers of the linkage races agree with us, and the checks notice when they do not."""

import pytest

from benchmarks import linkage

FEW = linkage.People(30)


@pytest.mark.parametrize("points", [1, 2])
def test_each_person_s_worst_case_is_fastmob_s(points, monkeypatch):
    pytest.importorskip("fastmob")
    # Coarse places, so that not everybody is unique.
    rows = FEW.rows().round({"latitude": 1, "longitude": 1}).groupby("user").head(8)
    monkeypatch.setattr(linkage.People, "rows", lambda _: rows)
    race = linkage.sightings(FEW, points)
    ours, theirs = race.ours(), race.theirs()
    race.agree(ours, theirs)
    with pytest.raises(AssertionError):
        race.agree(ours.set_axis(ours.index[::-1]), theirs)


def test_the_search_of_history_is_scipy_s():
    race = linkage.history(FEW)
    ours, theirs = race.ours(), race.theirs()
    race.agree(ours, theirs)
    with pytest.raises(AssertionError):
        race.agree(ours[::-1], theirs)
