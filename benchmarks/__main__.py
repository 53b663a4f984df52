"""Time the tasks whose names contain one of NAMES, or the default ones, into results/bench/."""

import os
import sys
import tempfile
import traceback
from pathlib import Path

import click
import pandas as pd

from benchmarks.inputs import ROOT, real_data
from benchmarks.report import COLUMNS, KEY, comparison, markdown, speed_figure
from benchmarks.tasks import tasks
from unmask.figures.theme import render

RESULTS = ROOT / "results/bench"


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--long", is_flag=True, help="Include the long tasks.")
@click.option("--list", "only_list", is_flag=True, help="Name the tasks, and run none.")
def main(names: tuple[str, ...], long: bool, only_list: bool) -> None:
    if not real_data():
        print("The New York City extract is not among the downloads; its rows are left out.")
    RESULTS.mkdir(parents=True, exist_ok=True)
    file, failed = RESULTS / "speed.csv", []
    # Tasks that are named replace their own rows, and leave the others.
    table = pd.read_csv(file) if names and file.exists() else pd.DataFrame(columns=COLUMNS)
    rows = {tuple(row[key] for key in KEY): row for row in table.to_dict("records")}
    with tempfile.TemporaryDirectory() as folder:
        # An empty cache: the first task that needs a kernel shows the time to compile it.
        os.environ["NUMBA_CACHE_DIR"] = str(Path(folder) / "cache")
        chosen = [
            task
            for task in tasks(Path(folder))
            if (long or not task.long) and any(name in task.name for name in names or [""])
        ]
        if not chosen:
            raise click.UsageError("No task has such a name. See --list --long.")
        for task in chosen:
            print(f"{task.name} ({task.size}; {task.interface})", end=" ", flush=True)
            if only_list:
                print()
                continue
            key = task.name, task.size, task.interface
            try:
                rows[key] = row = dict(zip(KEY, key, strict=True)) | task.measure()
            except Exception:
                traceback.print_exc()
                failed.append(task.name)
                rows.pop(key, None)
                continue
            row["ratio"] = row.get("peer_seconds", float("nan")) / row["ours_seconds"]
            print(f"{row['ours_seconds']:.3g} s", comparison(row["ratio"]), flush=True)
            # After each task, so that an interrupted run keeps what it has.
            table = pd.DataFrame(rows.values(), columns=COLUMNS)
            table.to_csv(file, index=False, float_format="%.4g")
            (RESULTS / "speed.md").write_text(markdown(table))
    if len(table) and not only_list:
        (RESULTS / "speed.png").write_bytes(render(speed_figure(table), "png"))
        print(f"\n{markdown(table)}\nWrote speed.csv, speed.md and speed.png to results/bench.")
    if failed:
        sys.exit(f"These tasks failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
