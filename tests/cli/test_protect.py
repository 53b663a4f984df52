"""`unmask protect`, and the audit of what it writes."""

import json

import pandas as pd


def test_a_release_passes_its_audit_and_an_impossible_target_sets_it_aside(
    unmask_command, checkin_file, tmp_path, few_candidates
):
    out = tmp_path / "protected"
    command = "protect", checkin_file, "--out", out, "--threads", 1, "--overwrite"
    done = unmask_command(*command, "--max-risk", 0.2, "--cost", "flows", "--json")
    verdict = json.loads(done.stdout)
    assert (done.exit_code, verdict["released"]) == (0, True)
    assert (out / "key.csv").stat().st_mode & 0o777 == 0o600
    frontier = pd.read_csv(out / "frontier.csv").set_index("defences")
    assert frontier["status"][verdict["defences"]] == "chosen"

    release = "--release", out / "release.csv", "--key", out / "key.csv"
    audit = unmask_command("traces", checkin_file, *release, "--out", tmp_path / "audit", "--json")
    assert json.loads(audit.stdout)["risk"] < 0.2

    refused = unmask_command(*command, "--max-risk", 0.01)
    assert refused.exit_code == 3
    assert "No useful release" in refused.stdout
    assert {path.name for path in out.iterdir()} == {"report.html", "frontier.csv", "earlier-1"}
    assert (out / "earlier-1/key.csv").stat().st_mode & 0o777 == 0o600


def test_the_seed_does_not_decide_the_release(unmask_command, checkins, tmp_path, few_candidates):
    checkins[::8].to_csv(tmp_path / "few.csv", index=False)
    for name in "ab":
        options = "--max-risk", 0.4, "--seed", 1, "--threads", 1, "--out", tmp_path / name
        unmask_command("protect", tmp_path / "few.csv", *options)
    first, second = (set(pd.read_csv(tmp_path / name / "key.csv")["trace"]) for name in "ab")
    assert first
    assert not first & second
