"""Time a call or a command, with its peak memory."""

import io
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil
from numba.core import event

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")
# Quick calls get up to 100 runs or half a second; slow ones get 3 runs, or fewer past 3 seconds.
BUDGETS = {100: 0.5, 3: 3.0}


class Race(NamedTuple):
    """Our call and a peer's on one input. `agree(ours, theirs)` raises if the outputs differ."""

    ours: Callable[[], Any]
    peer: str = ""
    theirs: Callable[[], Any] | None = None
    agree: Callable[[Any, Any], None] | None = None


def isolated(function, *arguments):
    """Call in a new process that has one thread."""
    with patch.dict(os.environ, ONE_THREAD), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed_race(setup, *arguments) -> dict:
    compiling = []
    with _compile_timer(compiling.append), redirect_stderr(io.StringIO()):
        row = _run(setup(*arguments))
    return row | {"compile_seconds": sum(compiling)}


def _run(race: Race) -> dict:
    """Ours runs first, so that its peak memory does not include the peer's."""
    seconds, ours = _fastest(race.ours)
    row = {"ours_seconds": seconds, "ours_peak_mb": _peak_mb()}
    if race.theirs:
        seconds, theirs = _fastest(race.theirs)
        if race.agree:
            race.agree(ours, theirs)
        row |= {"peer": race.peer, "peer_seconds": seconds, "peer_peak_mb": _peak_mb()}
    return row


def run_command(arguments: list, folder: str, **variables: str) -> dict:
    """One run of a program of this environment. Memory is the sampled sum over its processes."""
    programs = str(Path(sys.executable).parent)
    environment = os.environ | variables | {"PATH": programs + os.pathsep + os.environ["PATH"]}
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, arguments)), cwd=folder, env=environment, stdout=log, stderr=log
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(0.1)
        seconds = time.perf_counter() - start
        # Status 3 is a verdict: the risk is too high.
        if process.returncode not in (0, 3):
            log.seek(0)
            raise subprocess.SubprocessError(f"{arguments} failed:\n{log.read()[-3000:]}")
    return {"ours_seconds": seconds, "ours_peak_mb": peak / 1e6}


def _fastest(call: Callable[[], Any]) -> tuple[float, Any]:
    """The best of several runs, not counting any compilation."""
    times = []
    while any(len(times) < runs and sum(times) < most for runs, most in BUDGETS.items()):
        result, compiling = None, []
        with _compile_timer(compiling.append):
            start = time.perf_counter()
            result = call()
            times.append(time.perf_counter() - start)
        times[-1] -= sum(compiling)
    return min(times), result


def _compile_timer(report: Callable[[float], None]):
    """Reports the time that numba spends compiling, or loading compiled code."""
    return event.install_timer("numba:compiler_lock", report)


def _peak_mb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
