"""The counting kernels, and running them on every core.

`group` sorts occurrences by row. `accumulate` then has a kernel fill one row at a time in a dense accumulator,
so nothing is hashed or sorted.

Counts are integers, whose sums do not depend on the order of their terms. That is why a model's bytes do
not depend on threads, memory or workers. Indices are cast to unsigned to spare the check for negative ones.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from wordkin.runtime.jit import bare_kernel, prefetch
from wordkin.runtime.threads import in_threads
from wordkin.sparse import batches

BLOCK_CELLS = 1 << 19
_SLICE_TOKENS = 1 << 20  # fewer are not worth a thread
# In a stream of tokens, the sign bit marks the first token after a boundary that no window crosses.
OPENS, NUMBER = np.int32(-(2**31)), np.int32(2**31 - 1)
_AHEAD = 12  # occurrences between asking for a window and reading it
_LINE = 16  # places in a cache line
_AT_ONCE = 4  # marks that are read without a branch


class RowBlock(NamedTuple):
    """Consecutive rows of a sparse matrix."""

    ends: np.ndarray  # where each row's cells end
    columns: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class RowPlaces:
    """Row `r` occurs at `places[offsets[r] : offsets[r + 1]]`."""

    offsets: np.ndarray
    places: np.ndarray

    def of(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        return self.offsets[start : stop + 1], self.places


def group(stream: np.ndarray, own: range, row_of: np.ndarray, n_rows: int, threads: int) -> RowPlaces:
    """Sort the `own` places of a stream by their row. Row `n_rows` stands for none."""
    count = min(threads, 4, len(own) // _SLICE_TOKENS + 1)
    cuts = np.linspace(own.start, own.stop, count + 1).astype(np.int64).tolist()
    sizes = np.zeros((count, n_rows + 1), np.int64)

    def measure(i: int) -> None:
        _count_rows(stream[cuts[i] : cuts[i + 1]], row_of, sizes[i])

    def place(i: int) -> None:
        _place_rows(stream, cuts[i], cuts[i + 1], row_of, free[i], places)

    list(in_threads(measure, range(count), threads))
    offsets = np.append(0, sizes[:, :-1].sum(axis=0).cumsum())
    free = offsets + sizes.cumsum(axis=0) - sizes
    free[:, -1] = offsets[-1] + _LINE * np.arange(count)  # each thread drops the rowless in a spare place
    places = np.empty(offsets[-1] + _LINE * count, np.int32)
    list(in_threads(place, range(count), threads))
    return RowPlaces(offsets, places[: offsets[-1]])


@bare_kernel
def _count_rows(stream: np.ndarray, row_of: np.ndarray, sizes: np.ndarray) -> None:
    for i in range(len(stream)):
        sizes[uint64(row_of[uint64(stream[i] & NUMBER)])] += 1


@bare_kernel
def _place_rows(
    stream: np.ndarray, start: int, stop: int, row_of: np.ndarray, free: np.ndarray, places: np.ndarray
) -> None:
    """The second half of a counting sort. `free` holds each row's next place, and last a spare one."""
    for i in range(start, stop):
        row = uint64(row_of[uint64(stream[uint64(i)] & NUMBER)])
        at = free[row]
        places[uint64(at)], free[row] = i, at + (row < uint64(len(free) - 1))
        prefetch(places, at + _LINE // 2)  # or a rarer word would wait at each new cache line


@bare_kernel
def renumber(stream: np.ndarray, numbers: np.ndarray) -> None:
    """Look each token up in `numbers`, and keep its OPENS bit."""
    for i in range(len(stream)):
        stream[i] = numbers[uint64(stream[i] & NUMBER)] | stream[i] & OPENS


def accumulate(
    fill_rows: Callable[..., None],
    inputs: Callable[[int, int], tuple[np.ndarray, ...]],
    terms: np.ndarray,
    n_columns: int,
    threads: int,
    dtype: type = np.int64,
) -> Iterator[RowBlock]:
    """Every row, in order. `inputs` gives the first arguments of the kernel `fill_rows` for a batch of rows.

    `terms` must bound the number of terms that the kernel adds to each row.
    """
    cells = np.minimum(terms, n_columns)
    marked = terms < n_columns  # then marking what is touched is cheaper than looking at every column
    n_pages = n_columns // 4096 + 1
    idle: list[tuple[np.ndarray, ...]] = []

    def fill(batch: slice) -> RowBlock:
        try:
            accumulator = idle.pop()
        except IndexError:
            sums: np.ndarray = np.zeros(n_columns + 1, dtype)
            accumulator = sums, np.zeros(64 * n_pages, np.uint64), np.zeros(n_pages, np.uint8)
        start, stop = batch.start, batch.stop
        room = cells[start:stop].sum() + 1 + _AT_ONCE  # the kernels write ahead
        block = RowBlock(np.empty(stop - start, np.int64), np.empty(room, np.int32), np.empty(room, dtype))
        fill_rows(*inputs(start, stop), marked[start:stop], *accumulator, *block)
        idle.append(accumulator)
        return RowBlock(block.ends, block.columns[: block.ends[-1]], block.values[: block.ends[-1]])

    return in_threads(fill, batches(cells + terms // 8, BLOCK_CELLS * 8 // np.dtype(dtype).itemsize), threads)


def sum_cells(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray | None, shape: tuple[int, int], threads: int
) -> Iterator[RowBlock]:
    """The matrix of these cells, which count 1 without `values`. One just outside `shape` is left out."""
    found = group(rows, range(len(rows)), np.arange(shape[0] + 1, dtype=np.int32), shape[0], threads)
    values = np.empty(0, np.int64) if values is None else values
    fill_rows = partial(_sum_cells, columns, values)
    return accumulate(fill_rows, found.of, np.diff(found.offsets), shape[1], threads, values.dtype.type)


@bare_kernel
def sum_windows(
    stream: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    apart: int,
    dampings: np.ndarray | None,
    offsets: np.ndarray,
    places: np.ndarray,
    latest: np.ndarray,
    marked: np.ndarray,
    sums: np.ndarray,
    bits: np.ndarray,
    pages: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """`left` and `right` hold each distance's weight. If `apart` is 1, a word has a column for each side.

    The stream's first and last tokens must have the OPENS bit. With `dampings`, one for each token, the sums are
    those of a damped view: see `support`. Then `latest` starts at 0, and keeps 1 + each column's last place.
    """
    size, nowhere, shift = np.int64(0), uint64(len(sums) - 1), uint64(apart)
    for row in range(len(ends)):
        mark = marked[row]
        for i in range(offsets[row], offsets[row + 1]):
            coming = np.int64(places[uint64(min(i + _AHEAD, len(places) - 1))])
            prefetch(stream, coming - min(len(left), 16))
            prefetch(stream, coming)
            prefetch(stream, coming + min(len(right), 16))
            if dampings is not None:
                prefetch(dampings, coming)
            at = np.int64(places[uint64(i)])
            token = stream[uint64(at)]
            damping = 1 if dampings is None else dampings[uint64(at)]
            for distance in range(len(left)):
                if token < 0:
                    break
                token = stream[uint64(at - 1 - distance)]
                column = min(uint64(token & NUMBER) << shift, nowhere)
                if dampings is None:
                    sums[column] += left[distance]
                else:
                    sums[column] += complex(left[distance] * damping, int(latest[column] != at + 1))
                    latest[column] = at + 1
                if mark:
                    _mark(bits, pages, column)
            for distance in range(len(right)):
                token = stream[uint64(at + 1 + distance)]
                if token < 0:
                    break
                column = min(uint64(token) << shift | shift, nowhere)
                if dampings is None:
                    sums[column] += right[distance]
                else:
                    sums[column] += complex(right[distance] * damping, int(latest[column] != at + 1))
                    latest[column] = at + 1
                if mark:
                    _mark(bits, pages, column)
        ends[row] = size = _emit(sums, bits, pages, mark, columns, values, size)


@bare_kernel
def _sum_cells(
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
            last = len(places) - 1
            prefetch(cell_columns, places[uint64(min(i + 4 * _AHEAD, last))])
            prefetch(sums, cell_columns[uint64(places[uint64(min(i + _AHEAD, last))])])
            at = uint64(places[uint64(i)])
            column = uint64(cell_columns[at])
            sums[column] += cell_values[at] if len(cell_values) else 1
            if marked[row]:
                _mark(bits, pages, column)
        ends[row] = size = _emit(sums, bits, pages, marked[row], columns, values, size)


@bare_kernel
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


@bare_kernel
def _mark(bits: np.ndarray, pages: np.ndarray, column: int) -> None:
    """`bits` has a bit for each column, and `pages` a byte for each 4,096."""
    bits[column >> uint64(6)] |= uint64(1) << (column & uint64(63))
    pages[column >> uint64(12)] = 1


@bare_kernel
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
    end = _marked_columns(bits, pages, columns, n)
    for i in range(n, end):
        column = uint64(columns[uint64(i)])
        columns[n], values[n] = column, sums[column]
        n += uint64(sums[column] != 0)
        sums[column] = 0
    return np.int64(n)


@bare_kernel
def _marked_columns(bits: np.ndarray, pages: np.ndarray, columns: np.ndarray, n: int) -> int:
    """Move the marks into `columns` from `n` on, and return where they end.

    A branch on each mark would be mispredicted, so a few columns are written whether or not they are there.
    """
    for page in range(len(pages)):
        if not pages[page]:
            continue
        pages[page], filled = 0, uint64(0)
        for i in range(64):
            filled |= uint64(bits[uint64(64 * page + i)] != 0) << uint64(i)
        while filled:
            word = uint64(64 * page) + uint64(trailing_zeros(filled))
            filled &= filled - uint64(1)
            left, bits[word] = bits[word], 0
            while left:
                for _ in range(_AT_ONCE):
                    columns[n] = uint64(64) * word + uint64(trailing_zeros(left))
                    n += uint64(left != 0)
                    left &= left - uint64(1)
    return n
