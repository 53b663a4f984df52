"""Spread independent pieces of work over threads without changing any result."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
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
        return list(tqdm(results, progress, len(items), leave=False, disable=not progress, delay=1))
