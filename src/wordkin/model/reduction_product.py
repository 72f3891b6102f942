"""A sparse matrix times a dense one in float32, where the SVD spends most of its time."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wordkin.io.arrays import read_only
from wordkin.runtime.jit import kernel
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows, even_batches

BLOCK = 32  # dense columns in one pass: two cache lines for each sparse cell
_PIECES = 32


def sparse_times_dense(sparse: Rows, dense: np.ndarray, threads: int | None) -> np.ndarray:
    """Each row is summed in order by one thread, so the result is the same with any number of them."""
    cells = [read_only(np.ascontiguousarray(array)) for array in (sparse.indptr, sparse.indices, sparse.data)]
    # Frequent words have far longer rows, so the pieces hold equally many cells, not rows.
    pieces = even_batches(sparse.lengths, _PIECES)
    block, sums = _aligned_block(len(dense)), _aligned_block(len(sparse))
    product = np.empty((len(sparse), dense.shape[1]), np.float32)
    for start in range(0, dense.shape[1], BLOCK):
        width = min(BLOCK, dense.shape[1] - start)
        block[:, :width] = dense[:, start : start + width]
        list(in_threads(lambda rows: _multiply(*cells, block, sums, rows.start, rows.stop), pieces, threads))
        product[:, start : start + width] = sums[:, :width]
    return product


def _aligned_block(length: int) -> np.ndarray:
    """Zeros, in rows that begin on cache lines."""
    spare = np.zeros((length + 1) * BLOCK, np.float32)
    start = -spare.ctypes.data % (4 * BLOCK) // 4
    return spare[start : start + length * BLOCK].reshape(length, BLOCK)


@intrinsic
def _sum_rows(_: Any, columns: Any, weights: Any, block: Any, out: Any) -> Any:
    """`out = weights @ block[columns]`, for contiguous arrays with rows of BLOCK float32.

    As one LLVM vector the sum stays in registers. A plain loop stores it at each cell, at half the speed.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        columns, weights, block, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        row = ir.VectorType(ir.FloatType(), BLOCK)
        zeros, first_lane = ir.Constant(row, None), ir.Constant(ir.VectorType(ir.IntType(32), BLOCK), None)
        rows = builder.bitcast(block.data, row.as_pointer())
        total = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range(builder, columns.nitems) as loop:
            column, weight = (builder.load(builder.gep(a.data, [loop.index])) for a in (columns, weights))
            spread = builder.insert_element(zeros, weight, ir.IntType(32)(0))
            spread = builder.shuffle_vector(spread, zeros, first_lane)
            term = builder.fmul(
                spread, builder.load(builder.gep(rows, [column]), align=4), flags=["contract"]
            )
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        builder.store(builder.load(total), builder.bitcast(out.data, row.as_pointer()), align=4)

    return types.void(columns, weights, block, out), generate


@kernel(nogil=True)
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    block: np.ndarray,
    sums: np.ndarray,
    first: int,
    last: int,
) -> None:
    for row in range(first, last):
        start, end = indptr[row], indptr[row + 1]
        _sum_rows(indices[start:end], data[start:end], block, sums[row])
