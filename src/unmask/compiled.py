"""The one way in which functions are compiled.

Keep a kernel and the kernels that it calls in one file: numba's cache misses an edit to a callee
in another file, and would go on returning the old numbers.
"""

from collections.abc import Callable
from typing import cast

import numba


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile serial code that releases the GIL. Sums may be reordered; pass no NaN."""
    compile_ = numba.njit(
        cache=True,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz", "nnan"},
    )
    return cast(Callable[P, R], compile_(function))
