"""The one way in which functions are compiled.

Keep a kernel and the kernels that it calls in one file: numba's cache misses an edit to a callee
in another file, and would go on returning the old numbers.

Users wait for the first compile. Plain loops over arrays that the caller made compile in a tenth
of a second. Allocation, slice assignment, array expressions and `np.dot` each cost far more.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import DTypeLike, NDArray

_compile = partial(
    numba.njit,
    nogil=True,
    error_model="numpy",
    fastmath={"reassoc", "contract", "nsz", "nnan"},
    no_cfunc_wrapper=True,
)

CACHE_LINE = 64


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile serial code that releases the GIL. Sums may be reordered; pass no NaN."""
    try:
        return cast(Callable[P, R], _compile(function, cache=True))
    except RuntimeError:
        # Neither the install nor a home folder is writable. Compile in every run: a cache is
        # code, so one in a shared temporary folder would run whatever another user put there.
        return cast(Callable[P, R], _compile(function))


def subroutine[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A part of a kernel, compiled faster for having no interface to Python."""
    return register_jitable(**_compile.keywords)(function)


def aligned(shape: tuple[int, ...], dtype: DTypeLike, spare_lines: int = 0) -> NDArray[Any]:
    """An empty array that starts on a line of the cache, with room to run over its end."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + (spare_lines + 1) * CACHE_LINE, np.uint8)
    first = -room.ctypes.data % CACHE_LINE
    return room[first : first + size].view(dtype).reshape(shape)
