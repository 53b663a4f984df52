"""A factor times a sparse matrix: the M-step's inner loop, vectorised as SciPy's is not."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy import sparse

from unmask.arrays import Floats, Ints
from unmask.compiled import kernel

LANES = 16

# Unsigned, since numba's test for negative indices keeps loops from being vectorised.
type Indices = NDArray[np.uint32 | np.uint64]


class Rows(NamedTuple):
    """A matrix in compressed rows."""

    starts: Indices
    columns: Indices
    values: Floats

    @classmethod
    def of(cls, matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Rows:
        """Some rows and columns of `matrix`, in ascending order. The others must be empty."""
        renumbered = np.zeros(matrix.shape[1], np.uint32)
        renumbered[columns] = np.arange(len(columns))
        starts = np.append(matrix.indptr[rows], matrix.nnz).astype(np.uint64)
        return cls(starts, renumbered[matrix.indices], matrix.data)

    def times(self, factor: Floats) -> Floats:
        """factor @ matrix.T"""
        (rank, width), height = factor.shape, len(self.starts) - 1
        if len(self.values) == height * width:
            return factor @ self.values.reshape(height, width).T
        product = np.empty((rank, height))
        _multiply(*self, factor, np.empty((width + LANES, LANES)), product)
        return product


@kernel
def _multiply(
    starts: Indices, columns: Indices, values: Floats, factor: Floats, table: Floats, out: Floats
) -> None:
    """`table` takes LANES components, transposed, and below them the sums of LANES rows."""
    (rank, width), height = factor.shape, out.shape[1]
    for first in range(0, rank, LANES):
        for column in range(width):
            for k in range(LANES):
                table[column, k] = factor[np.uint64(min(first + k, rank - 1)), column]
        for top in range(0, height, LANES):
            rows = min(LANES, height - top)
            for row in range(rows):
                begin, end = starts[top + row], starts[top + row + 1]
                _sum_rows(begin, end, columns, values, table, width + row)
            for k in range(min(LANES, rank - first)):
                for row in range(rows):
                    out[first + k, np.uint64(top + row)] = table[np.uint64(width + row), k]


def _lower_sum_rows(
    _: Any, first: Any, last: Any, columns: Any, values: Any, table: Any, row: Any
) -> Any:
    """table[row] = values[first:last] @ table[columns[first:last]], for rows of LANES numbers.

    numba does not vectorise a loop this short. Here a row is one vector, summed in registers.
    """
    signature = types.void(first, last, columns, values, table, row)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        first, last, *arrays, row = arguments
        columns, values, table = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[2:5], arrays, strict=True)
        )
        vector = ir.VectorType(ir.DoubleType(), LANES)
        zeros, lane_zero = vector(None), ir.VectorType(ir.IntType(32), LANES)(None)
        table = builder.bitcast(table, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, zeros)  # type: ignore[no-untyped-call]
        with cgutils.for_range(builder, last, first) as loop:
            column, value = (builder.load(builder.gep(a, [loop.index])) for a in (columns, values))
            lone = builder.insert_element(zeros, value, cgutils.int32_t(0))
            term = builder.fmul(
                builder.shuffle_vector(lone, zeros, lane_zero),
                builder.load(builder.gep(table, [column]), align=8),
            )
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), builder.gep(table, [row]), align=8)

    return signature, generate


_sum_rows: Any = intrinsic(_lower_sum_rows)
