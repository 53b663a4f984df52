"""Every task, in the order of the table."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import audits, emtf, features, linkage, table
from benchmarks.big_file import GOWALLA_ROWS, write_big_file
from benchmarks.inputs import City, Table, real_data
from benchmarks.measure import isolated, timed_race

PAPER = City(250, 16)
# The extract, where it has been downloaded.
HEADLINE = PAPER._replace(real=bool(real_data()))


class Task(NamedTuple):
    name: str
    size: str
    interface: str
    measure: Callable[[], dict]
    long: bool = False
    """Left out by default, so that a run takes under ten minutes."""


def tasks(scratch: Path) -> Iterator[Task]:
    yield from _races()
    yield from _reading(scratch)
    yield from _scale()
    yield from _audits(scratch)
    yield from _runs(scratch)


def _race(name: str, size: object, setup: Callable, *arguments: object, long: bool = False) -> Task:
    return Task(name, str(size), "python", partial(isolated, timed_race, setup, *arguments), long)


def _races() -> Iterator[Task]:
    city = HEADLINE
    for method in ("emtf-ffbs", "emtf-viterbi"):
        for each in dict.fromkeys([city, PAPER, City(400, 20)]):
            long = city != each == PAPER
            yield _race(f"fit-{method}", each, emtf.fit, each, method, long=long)
        yield _race(f"plain-sweeps-{method}", city, emtf.fit, city, method, False)
    yield _race("fit-emtf-exact", city, emtf.fit, city, "emtf-exact")
    yield _race("estep-ffbs", city, emtf.estep_ffbs, city)
    yield _race("estep-viterbi", city, emtf.estep_viterbi, city)
    yield _race("mstep", city, emtf.mstep, city)
    yield _race("score", city, emtf.score, city)
    # fastmob takes minutes over pairs of places once there are more people.
    few, many = linkage.People(250, city.real), linkage.People(7000, city.real)
    for points in (1, 2):
        yield _race(f"sightings-{points}", few, linkage.sightings, few, points)
    yield _race("history", many, linkage.history, many)
    yield _race("table-columns", "simulated, 30,000 x 14", table.columns, 30_000, 14)


def _reading(scratch: Path) -> Iterator[Task]:
    def read(peer: str) -> dict:
        if not (path := scratch / "big.txt.gz").exists():
            isolated(write_big_file, path)
        return isolated(timed_race, features.read, path, peer)

    for name, peer in ("read", "pandas"), ("read-against-gzip", "gzip"):
        yield Task(name, f"simulated, {GOWALLA_ROWS:,} rows", "python", partial(read, peer))


def _scale() -> Iterator[Task]:
    noisy, large, huge = City(1000, 32), City(2500, 32), City(25_000, 32)
    yield _race("attack-noisy-release", noisy, features.attack, noisy, "emtf-ffbs", True)
    yield _race("growth-emtf-ffbs", huge, features.growth, huge, "emtf-ffbs")
    yield _race("growth-pooled", huge, features.growth, huge, "pooled", long=True)
    yield _race("attack-emtf-ffbs", huge, features.attack, huge, "emtf-ffbs", long=True)
    yield _race("localize", large, features.localization, large, long=True)
    for method in ("ml", "gs", "visits", "pooled", "oracle"):
        yield _race(f"attack-{method}", large, features.attack, large, method, long=True)


def _audits(scratch: Path) -> Iterator[Task]:
    yield Task(
        "help", "start-up only", "command line", partial(audits.command, ["--help"], scratch)
    )
    for name, measure in ("first-run", audits.first_run), ("defence", audits.defence):
        yield Task(
            f"traces-{name}", str(HEADLINE), "command line", partial(measure, HEADLINE, scratch)
        )
    cities, tables = (City(200, 16), City(2000, 16)), (Table(700, 10), Table(1_000_000, 30))
    for name, (small, large) in {
        "traces": cities,
        "traces-release": cities,
        "protect": cities,
        "table": tables,
        "table-release": (tables[0], Table(30_000, 15)),
        "table-label": tables,
    }.items():
        for size in small, large:
            long = size == large and name not in ("traces", "table")
            measure = partial(audits.on_command_line, name, size, scratch)
            yield Task(name, str(size), "command line", measure, long)
            long = size == large or name not in ("traces", "table")
            yield _race(name, size, audits.in_python, name, size, long=long)


def _runs(scratch: Path) -> Iterator[Task]:
    def reproduce(config: str) -> dict:
        arguments = "reproduce", config, "--cores", "all", "--configfile", f"config/{config}.yaml"
        variables = {"NUMBA_CACHE_DIR": str(scratch / f"{config}-cache")}
        return audits.command(
            arguments, scratch, **variables, UNMASK_DATA=str(real_data() or scratch)
        )

    yield Task("run-demo", "demo", "snakemake", partial(reproduce, "demo"))
    yield Task("run-demo-again", "demo, nothing to do", "snakemake", partial(reproduce, "demo"))
    if real_data():
        yield Task("run-nyc", "nyc", "snakemake", partial(reproduce, "nyc"), long=True)
