"""Run the benchmarks whose task contains one of the arguments, or all, into results/bench/."""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import emtf, features
from benchmarks.big_file import GOWALLA_ROWS, write_big_file
from benchmarks.commands import Command, commands
from benchmarks.figure import speed_figure
from benchmarks.inputs import ROOT, City, real_data
from benchmarks.measure import isolated, timed_race
from unmask.figures.theme import render

COLUMNS = ["task", "size", "ours_seconds", "peer", "peer_seconds", "ratio"]
COLUMNS += ["interface", "ours_peak_mb", "peer_peak_mb", "compile_seconds"]


def races(scratch: Path) -> Iterator[Command]:
    paper, larger, huge = City(250, 16), City(500, 24), City(25_000, 32)
    cities = [paper._replace(real=True), paper, larger] if real_data() else [paper, larger]

    def race(task, size, setup, *arguments):
        return task, "python", str(size), partial(isolated, timed_race, setup, size, *arguments)

    for city in cities:
        yield race("estep-ffbs", city, emtf.estep_ffbs)
        yield race("estep-viterbi", city, emtf.estep_viterbi)
        yield race("mstep", city, emtf.mstep)
        for method in ("emtf-ffbs", "emtf-viterbi", "emtf-exact"):
            yield race(f"fit-{method}", city, emtf.fit, method)
        yield race("score", city, emtf.score)
    # Too large for the dense peer, which this task does not need.
    yield race("fit-emtf-exact", City(2000, 40), emtf.fit, "emtf-exact")

    def read(peer):
        if not (path := scratch / "big.txt.gz").exists():
            isolated(write_big_file, path)
        return isolated(timed_race, features.read, path, peer)

    for task, peer in ("read", "pandas"), ("read-against-gzip", "gzip"):
        yield task, "python", f"simulated, {GOWALLA_ROWS} rows", partial(read, peer)
    for city in paper, City(2500, 32):
        for method in ("ml", "gs", "visits", "pooled", "oracle"):
            yield race(f"attack-{method}", city, features.attack, method)
        yield race("localize", city, features.localization)
    for city in paper, City(1000, 32):
        yield race("attack-noisy-release", city, features.attack, "emtf-ffbs", True)
    for method in ("emtf-ffbs", "pooled"):
        yield race(f"growth-{method}", huge, features.growth, method)
    yield race("attack-emtf-ffbs", huge, features.attack, "emtf-ffbs")
    yield race("trace-risk", paper, features.trace_risk)
    yield (
        "table-risk",
        "python",
        "simulated, 700x10",
        partial(isolated, timed_race, features.table_risk, (700, 10)),
    )


def main(wanted: list[str]) -> None:
    if not real_data():
        print("The New York City extract is not among the downloads; its rows are left out.")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # An empty cache: the first task that needs a kernel shows the time to compile it.
        os.environ["NUMBA_CACHE_DIR"] = str(scratch / "cache")
        for task, interface, size, measure in [*races(scratch), *commands(scratch)]:
            if not wanted or any(part in task for part in wanted):
                row = {"task": task, "size": size, "interface": interface, **measure()}
                ratio = (
                    f", {row['peer_seconds'] / row['ours_seconds']:.3g}x" if "peer" in row else ""
                )
                print(f"{task} ({size}): {row['ours_seconds']:.3g} s{ratio}", flush=True)
                rows.append(row)
    if not rows:
        sys.exit(f"No task contains {' or '.join(wanted)}. Run without arguments for every task.")
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["ratio"] = table["peer_seconds"] / table["ours_seconds"]
    results = ROOT / "results/bench"
    results.mkdir(parents=True, exist_ok=True)
    table.to_csv(results / "speed.csv", index=False, float_format="%.4g")
    (results / "speed.png").write_bytes(render(speed_figure(table), "png"))
    print("Wrote results/bench/speed.csv and speed.png.")


if __name__ == "__main__":
    main(sys.argv[1:])
