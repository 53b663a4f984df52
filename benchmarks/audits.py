"""The audits as users run them: from Python on one thread, and as commands on all cores."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import polars as pl

import unmask
from benchmarks.inputs import NYC, City, Table, real_data
from benchmarks.measure import Race, run_command

FUNCTIONS = {"traces": "trace_risk", "protect": "protect", "table": "table_risk"}
OPTIONS = {
    "protect": {"max_risk": 0.3},
    "table-release": {"id": "id"},
    "table-label": {"label": "label"},
}
OUT = "--out", "out", "--overwrite"


def in_python(task: str, size: City | Table) -> Race:
    function = getattr(unmask, FUNCTIONS[task.partition("-")[0]])
    original, *release = (frame.to_pandas() for frame in _frames(task, size))
    options = OPTIONS.get(task, {}) | dict(zip(["release"], release, strict=False))
    return Race(lambda: function(original, threads=1, **options))


def on_command_line(task: str, size: City | Table, scratch: Path) -> dict:
    for frame, name in zip(_frames(task, size), ("original", "release"), strict=False):
        frame.write_csv(scratch / f"{name}.csv")
    options = OPTIONS.get(task, {}) | ({"release": "release.csv"} if "release" in task else {})
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return command([task.partition("-")[0], "original.csv", *OUT, *flags], scratch)


def first_run(city: City, scratch: Path) -> dict:
    """With no compiled kernel in the cache, beside the same command again."""
    arguments = _traces(city, scratch)
    empty = scratch / "first-cache"
    first, later = (command(arguments, scratch, NUMBA_CACHE_DIR=str(empty)) for _ in range(2))
    # Or the next command would be charged for compiling these again.
    shutil.copytree(empty, os.environ["NUMBA_CACHE_DIR"], dirs_exist_ok=True)
    return _beside(first, "a later run", later)


def defence(city: City, scratch: Path) -> dict:
    """Noise on the finest grid is the dearest defence to attack."""
    arguments = *_traces(city, scratch), "--grid", 64, "--users", city.users
    plain = command(arguments, scratch)
    noisy = command([*arguments, "--defence", "laplace", "--strength", 2], scratch)
    return _beside(noisy, "no defence; both on 64x64", plain)


def command(arguments: Sequence, scratch: Path, **variables: str) -> dict:
    return run_command(["unmask", *arguments], scratch, **variables)


def _frames(task: str, size: City | Table) -> list[pl.DataFrame]:
    """The original and, if the task has one, its release."""
    return size.with_release() if "release" in task else [size.rows()]


def _traces(city: City, scratch: Path) -> list:
    if city.real:
        return ["traces", real_data() / NYC.download.file, *OUT]
    city.rows().write_csv(scratch / "original.csv")
    return ["traces", "original.csv", *OUT]


def _beside(ours: dict, peer: str, theirs: dict) -> dict:
    return ours | {"peer": peer} | {key.replace("ours", "peer"): it for key, it in theirs.items()}
