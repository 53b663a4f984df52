"""Spread independent pieces of work over threads without changing any result."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from unmask.errors import UnmaskError


def check_threads(threads: int | None) -> None:
    if threads is not None and threads < 0:
        raise UnmaskError(f"threads: give 1 or more, or None for all cores, not {threads}")


def parallel_map[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = 1,
    progress: str | None = None,
) -> list[Result]:
    """`work` of each item, in order. `threads=None` uses every core; `progress` names a bar."""
    items = list(items)
    # A threaded BLAS sums in another order, and would tie results to the number of cores.
    with threadpool_limits(1), ThreadPoolExecutor(threads or cpu_count()) as pool:
        results = pool.map(work, items)
        # None draws the bar on a terminal, and keeps it out of logs.
        hidden = None if progress else True
        return list(tqdm(results, progress, len(items), leave=False, disable=hidden, delay=1))
