"""Running the counting kernels: grouping occurrences by row, then filling blocks of rows on every core."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.counting import kernels
from wordkin.runtime.threads import in_threads
from wordkin.sparse import batches

BLOCK_CELLS = 1 << 19
_SLICE_TOKENS = 1 << 20  # fewer are not worth a thread


class RowBlock(NamedTuple):
    """Consecutive rows of a sparse matrix."""

    ends: np.ndarray  # where each row's cells end
    columns: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Row `r` occurs at `places[offsets[r] : offsets[r + 1]]`."""

    offsets: np.ndarray
    places: np.ndarray

    def of(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        return self.offsets[start : stop + 1], self.places


def group(stream: np.ndarray, own: range, row_of: np.ndarray, n_rows: int, threads: int) -> Occurrences:
    """Sort the `own` places of a stream by their row. Row `n_rows` stands for none."""
    count = min(threads, 4, len(own) // _SLICE_TOKENS + 1)
    cuts = np.linspace(own.start, own.stop, count + 1).astype(np.int64).tolist()
    sizes = np.zeros((count, n_rows + 1), np.int64)

    def measure(i: int) -> None:
        kernels.count_rows(stream[cuts[i] : cuts[i + 1]], row_of, sizes[i])

    def place(i: int) -> None:
        kernels.place_rows(stream, cuts[i], cuts[i + 1], row_of, free[i], places)

    list(in_threads(measure, range(count), threads))
    offsets = np.append(0, sizes[:, :-1].sum(axis=0).cumsum())
    free = offsets[:-1] + sizes[:, :-1].cumsum(axis=0) - sizes[:, :-1]
    places = np.empty(offsets[-1], np.int32)
    list(in_threads(place, range(count), threads))
    return Occurrences(offsets, places)


def accumulate(
    kernel: Callable[..., None],
    inputs: Callable[[int, int], tuple[np.ndarray, ...]],
    terms: np.ndarray,
    n_columns: int,
    threads: int,
) -> Iterator[RowBlock]:
    """Every row, in order. `inputs` gives the kernel's first arguments for a batch of rows.

    `terms` must bound the number of terms that the kernel adds to each row.
    """
    cells = np.minimum(terms, n_columns)
    marked = terms < n_columns  # then marking what is touched is cheaper than looking at every column
    n_pages = n_columns // 1024 + 1
    idle: list[tuple[np.ndarray, ...]] = []

    def fill(batch: slice) -> RowBlock:
        try:
            accumulator = idle.pop()
        except IndexError:
            sums = np.zeros(n_columns + 1, np.int64)
            accumulator = sums, np.zeros(16 * n_pages, np.uint64), np.zeros(n_pages, np.uint8)
        start, stop = batch.start, batch.stop
        room = cells[start:stop].sum() + 1  # the kernels write one cell ahead
        block = RowBlock(np.empty(stop - start, np.int64), np.empty(room, np.int32), np.empty(room, np.int64))
        kernel(*inputs(start, stop), marked[start:stop], *accumulator, *block)
        idle.append(accumulator)
        return RowBlock(block.ends, block.columns[: block.ends[-1]], block.values[: block.ends[-1]])

    return in_threads(fill, batches(cells + terms // 8, BLOCK_CELLS), threads)


def sum_cells(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray | None, shape: tuple[int, int], threads: int
) -> Iterator[RowBlock]:
    """The matrix of these cells, which count 1 without `values`. One just outside `shape` is left out."""
    found = group(rows, range(len(rows)), np.arange(shape[0] + 1, dtype=np.int32), shape[0], threads)
    kernel = partial(kernels.sum_cells, columns, np.empty(0, np.int64) if values is None else values)
    return accumulate(kernel, found.of, np.diff(found.offsets), shape[1], threads)
