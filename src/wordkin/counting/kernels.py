"""The counting kernels. Each fills one row at a time in a dense accumulator, so nothing is hashed or sorted.

Counts are integers, whose sums do not depend on the order of their terms. That is why a model's bytes do
not depend on threads, memory or workers. Indices are cast to unsigned to spare the check for negative ones.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types, uint64
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from wordkin.runtime.jit import kernel

# In a stream of tokens, the sign bit marks the first of a stretch that no window leaves.
OPENS, NUMBER = np.int32(-(2**31)), np.int32(2**31 - 1)
_AHEAD = 12  # occurrences between asking for a window and reading it


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return types.void(array, types.int64), generate


@kernel(nogil=True)
def count_rows(stream: np.ndarray, row_of: np.ndarray, sizes: np.ndarray) -> None:
    for i in range(len(stream)):
        sizes[uint64(row_of[uint64(stream[i] & NUMBER)])] += 1


@kernel(nogil=True)
def place_rows(
    stream: np.ndarray, start: int, stop: int, row_of: np.ndarray, free: np.ndarray, places: np.ndarray
) -> None:
    """The second half of a counting sort. `free` holds each row's next place."""
    for i in range(start, stop):
        row = uint64(row_of[uint64(stream[uint64(i)] & NUMBER)])
        if row < uint64(len(free)):
            places[uint64(free[row])] = i
            free[row] += 1


@kernel(nogil=True)
def renumber(stream: np.ndarray, numbers: np.ndarray) -> None:
    for i in range(len(stream)):
        stream[i] = numbers[uint64(stream[i] & NUMBER)] | stream[i] & OPENS


@kernel(nogil=True)
def _mark(bits: np.ndarray, pages: np.ndarray, column: int) -> None:
    """`bits` has a bit for each column, and `pages` a byte for each 1,024."""
    bits[column >> uint64(6)] |= uint64(1) << (column & uint64(63))
    pages[column >> uint64(10)] = 1


@kernel(nogil=True)
def _emit(
    sums: np.ndarray,
    bits: np.ndarray,
    pages: np.ndarray,
    marked: bool,
    columns: np.ndarray,
    values: np.ndarray,
    size: np.int64,
) -> np.int64:
    """Move a row out of the accumulator, in order. Its last column gathers the contexts that are left out."""
    n = uint64(size)
    sums[-1] = 0
    if not marked:
        for i in range(len(sums)):
            columns[n], values[n] = i, sums[i]
            n += uint64(sums[i] != 0)
            sums[i] = 0
        return np.int64(n)
    for page in range(len(pages)):
        if pages[page]:
            pages[page] = 0
            for word in range(16 * page, 16 * page + 16):
                left, bits[uint64(word)] = bits[uint64(word)], 0
                while left:
                    column = uint64(64 * word) + uint64(trailing_zeros(left))
                    left &= left - uint64(1)
                    columns[n], values[n] = column, sums[column]
                    n += uint64(sums[column] != 0)
                    sums[column] = 0
    return np.int64(n)


@kernel(nogil=True)
def sum_windows(
    stream: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    apart: int,
    offsets: np.ndarray,
    places: np.ndarray,
    marked: np.ndarray,
    sums: np.ndarray,
    bits: np.ndarray,
    pages: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """`left` and `right` hold each distance's weight. If `apart` is 1, a word has a column for each side.

    The stream's first and last tokens must have the OPENS bit.
    """
    size, nowhere, shift = np.int64(0), uint64(len(sums) - 1), uint64(apart)
    for row in range(len(ends)):
        mark = marked[row]
        for i in range(offsets[row], offsets[row + 1]):
            coming = np.int64(places[uint64(min(i + _AHEAD, len(places) - 1))])
            prefetch(stream, coming - min(len(left), 8))
            prefetch(stream, coming + min(len(right), 8))
            at = np.int64(places[uint64(i)])
            token = stream[uint64(at)]
            for distance in range(len(left)):
                if token < 0:
                    break
                token = stream[uint64(at - 1 - distance)]
                column = min(uint64(token & NUMBER) << shift, nowhere)
                sums[column] += left[distance]
                if mark:
                    _mark(bits, pages, column)
            for distance in range(len(right)):
                token = stream[uint64(at + 1 + distance)]
                if token < 0:
                    break
                column = min(uint64(token) << shift | shift, nowhere)
                sums[column] += right[distance]
                if mark:
                    _mark(bits, pages, column)
        ends[row] = size = _emit(sums, bits, pages, mark, columns, values, size)


@kernel(nogil=True)
def sum_cells(
    cell_columns: np.ndarray,
    cell_values: np.ndarray,
    offsets: np.ndarray,
    places: np.ndarray,
    marked: np.ndarray,
    sums: np.ndarray,
    bits: np.ndarray,
    pages: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """If `cell_values` is empty, each cell counts 1."""
    size = np.int64(0)
    for row in range(len(ends)):
        for i in range(offsets[row], offsets[row + 1]):
            at = uint64(places[uint64(i)])
            column = uint64(cell_columns[at])
            sums[column] += cell_values[at] if len(cell_values) else 1
            if marked[row]:
                _mark(bits, pages, column)
        ends[row] = size = _emit(sums, bits, pages, marked[row], columns, values, size)


@kernel(nogil=True)
def sum_matrices(
    cell_columns: np.ndarray,
    cell_values: np.ndarray,
    offsets: np.ndarray,
    marked: np.ndarray,
    sums: np.ndarray,
    bits: np.ndarray,
    pages: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """The cells of several matrices lie one after another, and `offsets` has the row pointers of each."""
    size = np.int64(0)
    for row in range(len(ends)):
        mark = marked[row]
        for matrix in range(len(offsets)):
            for i in range(offsets[matrix, row], offsets[matrix, row + 1]):
                column = uint64(cell_columns[uint64(i)])
                sums[column] += cell_values[uint64(i)]
                if mark:
                    _mark(bits, pages, column)
        ends[row] = size = _emit(sums, bits, pages, mark, columns, values, size)
