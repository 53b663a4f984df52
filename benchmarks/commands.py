"""The command line and Snakemake, timed as users run them: on all cores, start-up included."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks import inputs
from benchmarks.inputs import NYC, City
from benchmarks.measure import run_command
from unmask.data.simulate import write_gowalla

Command = tuple[str, str, str, Callable[[], dict]]
METHODS = "--methods", "visits,pooled,emtf-ffbs"


def commands(scratch: Path) -> Iterator[Command]:
    """Task, interface, size, and the call that measures it."""
    run = partial(run_command, folder=scratch)
    out = "--out", "out", "--overwrite"
    data = inputs.real_data()

    def traces(city: City, *options: object, **variables: str) -> dict:
        file = data / NYC.download.file if city.real else scratch / "city.txt.gz"
        if not city.real:
            write_gowalla(city.rows(), file)
        size = "--users", city.users, "--grid", city.side
        return run(["unmask", "traces", file, *out, *size, *options], **variables)

    def table(rows: int, columns: int) -> dict:
        frame = inputs.table(rows, columns)
        pl.DataFrame({name: frame[name].to_list() for name in frame}).write_csv(scratch / "t.csv")
        return run(["unmask", "table", "t.csv", "--label", "label", *out])

    def reproduce(config: str) -> dict:
        arguments = "--cores", "all", "--configfile", f"config/{config}.yaml"
        variables = {"NUMBA_CACHE_DIR": str(scratch / f"{config}-cache"), "UNMASK_DATA": str(data)}
        return run(["unmask", "reproduce", config, *arguments], **variables)

    paper, huge = City(250, 16, real=bool(data)), City(25_000, 32)
    cold = {"NUMBA_CACHE_DIR": str(scratch / "traces-cache")}
    yield "help", "command line", "", partial(run, ["unmask", "--help"])
    for task in ("traces-first-run", "traces"):
        yield task, "command line", str(paper), partial(traces, paper, *METHODS, **cold)
    one_repeat = partial(traces, huge, *METHODS, "--repeats", 1)
    yield "traces", "command line", f"{huge}, 1 repeat", one_repeat
    for shape in (700, 10), (1_000_000, 30):
        yield "table", "command line", "simulated, {}x{}".format(*shape), partial(table, *shape)
    for config in ["demo", "nyc"] if data else ["demo"]:
        for task in ("run", "run-nothing-to-do"):
            yield task, "snakemake", config, partial(reproduce, config)
