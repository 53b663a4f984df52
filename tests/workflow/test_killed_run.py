"""A killed run resumes, and is never run twice at once."""

import contextlib
import os
import signal
import subprocess
import time

TABLE = "results/boston/tables/ranks.csv"
STALL = """
    import pathlib, time
    if not pathlib.Path("stalled").exists():
        pathlib.Path("data/derived/boston/fits/recent.pickle").write_bytes(b"half a file")
        pathlib.Path("stalled").touch()
        time.sleep(300)
    weights = """


def test_a_killed_run_resumes_with_the_same_command_once_its_jobs_are_gone(project):
    expected = project.table("ranks")
    project.edit("src/unmask/location/profiles/recent.py", "\n    weights = ", STALL)
    snakemake = project.start(TABLE, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        while not (project.folder / "stalled").exists():
            assert snakemake.poll() is None
            time.sleep(0.1)
        assert "still at work" in project.run(TABLE, fails=True)
        snakemake.kill()
        snakemake.wait()
        assert "still at work" in project.run(TABLE, fails=True)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(snakemake.pid, signal.SIGKILL)

    rules = project.rules_run(TABLE)
    assert {"fit_methods", "rank_users"} <= rules
    assert "cut_checkins" not in rules
    assert project.table("ranks").equals(expected)
