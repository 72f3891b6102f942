"""What a build keeps in its scratch folder, so that memory does not limit the size of a corpus.

A `StoredChunk` holds some tokens, and is all that counting needs of them. A `Partial` holds the counts of some
chunks, and `sum_partials` adds those up to the model's matrix.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from wordkin.corpus.chunk import DOCUMENT, INSIDE, UNITS, Arcs, Chunk
from wordkin.counting.accumulation import RowBlock, accumulate, sum_cells, sum_matrices
from wordkin.counting.support import Support
from wordkin.counting.vocabulary import StoredTally, Tally
from wordkin.counting.workers import Room, Workers
from wordkin.io.arrays import GrowingArray, Stored, concatenate, map_grown, store
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows, even_batches

_MOST_SUMMED = 32  # partial matrices at once, since one row of each must fit in memory
_CELL_BYTES = 24


@dataclass(frozen=True)
class StoredChunk:
    tally: StoredTally
    ids: Stored
    breaks: Stored
    tags: Stored | None
    opening: int  # the unit that begins at its first token
    closing: int
    later_units: Mapping[int, int]  # how many of each unit begin after its first token
    arcs: Mapping[str, tuple[Stored, list[str]]] = field(default_factory=dict)  # for each set of relations
    capitals: Stored | None = None
    marks: Stored | None = None
    # For a tuned model, `damping.damped` adds these:
    dampings: Stored | None = None  # for each token
    usage: Stored | None = None  # for each word of the tally
    repeated: int = 0  # the tokens in repeated passages

    @classmethod
    def write(cls, chunk: Chunk, path: Path, arcs: Mapping[str, Arcs] | None = None) -> "StoredChunk":
        """The chunk's types must be distinct, and no other thread may write to `path`."""
        return cls(
            StoredTally.write(Tally.of(chunk), path),
            store(path, chunk.ids),
            store(path, chunk.breaks),
            None if chunk.tags is None else store(path, chunk.tags),
            int(chunk.breaks[0]) if len(chunk) else INSIDE,
            chunk.closing,
            {unit: int(np.count_nonzero(chunk.breaks[1:] >= unit)) for unit in UNITS.values()},
            {name: (store(path, np.concatenate(a[:3])), a.names) for name, a in (arcs or {}).items()},
            None if chunk.capitals is None else store(path, np.packbits(chunk.capitals)),
            None if chunk.marks is None else store(path, chunk.marks),
        )

    def __len__(self) -> int:
        return self.ids.length

    def units(self, unit: int) -> int:
        return self.later_units[unit] + (self.opening >= unit)

    def read(self) -> Chunk:
        breaks = self.breaks.read()
        breaks[0] = self.opening
        tags = None if self.tags is None else self.tags.read()
        capitals = None
        if self.capitals is not None:
            capitals = np.unpackbits(self.capitals.read(), count=len(self)).view(bool)
        marks = None if self.marks is None else self.marks.read()
        words, ids = self.tally.words(), self.ids.read()
        return Chunk(words, ids, breaks, self.closing, tags, capitals=capitals, marks=marks)

    def counted(self) -> np.ndarray:
        """Which tokens are outside repeated passages."""
        return np.ones(len(self), bool) if self.dampings is None else self.dampings.read() > 0

    def read_arcs(self, relations: str) -> Arcs:
        stored, names = self.arcs[relations]
        targets, others, labels = stored.read().reshape(3, -1)
        return Arcs(targets, others, labels, names)


def chained(chunks: Iterable[StoredChunk]) -> list[StoredChunk]:
    """The chunks that have tokens, each opened by whatever ended before it. The first opens a document."""
    ended, kept = DOCUMENT, []
    for chunk in chunks:
        if len(chunk):
            kept.append(replace(chunk, opening=max(chunk.opening, ended)))
        ended = chunk.closing if len(chunk) else max(ended, chunk.closing)
    return kept


@dataclass(frozen=True)
class Finish:
    """What is done to a cell once all of it has been counted."""

    scale: int | None = None  # what a tapered count is divided by
    least: float = 0
    damped: bool = False  # whether its cells are those of a damped view: see `support`
    support: Support | None = None  # prunes a damped view

    @property
    def dtype(self) -> type:
        """Of the cells while they are summed."""
        return np.complex128 if self.damped else np.int64

    def unfinished(self) -> "Finish":
        return Finish(damped=self.damped)


@dataclass(frozen=True)
class Partial:
    """A sparse matrix, or consecutive rows of one."""

    indptr: Stored
    columns: Stored
    values: Stored
    all_kept: bool = True  # whether no cell fell under the cut-off

    @classmethod
    def write(cls, blocks: Iterable[RowBlock], finish: Finish, room: Room, most: float = np.inf) -> "Partial":
        """`most` bounds the values, so that the matrix can take less of the disk."""
        whole_numbers = np.int32 if most < 2**31 and not finish.damped else finish.dtype
        if finish.support:
            blocks = in_threads(finish.support.pruned, blocks, room.threads)
        indptr, columns = GrowingArray(room.folder, np.int64), GrowingArray(room.folder, np.int32)
        values = GrowingArray(room.folder, np.float64 if finish.scale else whole_numbers)
        indptr.append(np.zeros(1))
        all_kept = True
        for ends, cell_columns, cell_values in blocks:
            if finish.scale:
                cell_values = cell_values / finish.scale
            if finish.least and len(kept := np.flatnonzero(cell_values >= finish.least)) < len(cell_values):
                ends, cell_columns, cell_values = (
                    kept.searchsorted(ends),
                    cell_columns[kept],
                    cell_values[kept],
                )
                all_kept = False
            indptr.append(ends + columns.length)
            columns.append(cell_columns)
            values.append(cell_values)
        return cls(indptr.finish(), columns.finish(), values.finish(), all_kept)

    @classmethod
    def stack(cls, parts: list["Partial"], threads: int) -> "Partial":
        """One matrix from batches of rows that follow each other. The first takes in the rest."""
        indptr, cells = GrowingArray.resume(parts[0].indptr), parts[0].columns.length
        for part in parts[1:]:
            indptr.append(part.indptr.read(1) + cells)
            cells += part.columns.length
        pieces = [[part.columns for part in parts], [part.values for part in parts]]
        columns, values = in_threads(concatenate, pieces, threads)
        return cls(indptr.finish(), columns, values, all(part.all_kept for part in parts))

    def mapped(self, n_columns: int) -> Rows:
        return Rows(map_grown(self.indptr), map_grown(self.columns), map_grown(self.values), n_columns)

    def remove(self) -> None:
        for stored in self.indptr, self.columns, self.values:
            stored.path.unlink()


@dataclass(frozen=True)
class CellSource:
    """A way to get some cells of a matrix: their rows, their columns, and their values unless all are 1."""

    most: int  # cells; only a source without values may, rarely, give more
    read: Callable[[], tuple[np.ndarray, np.ndarray, np.ndarray | None]]


def count_cells(
    sources: Sequence[CellSource], shape: tuple[int, int], finish: Finish, workers: Workers
) -> Partial:
    """Add cells up. One whose row or column is just outside `shape` is left out."""
    groups = [
        sources[batch]
        for batch in workers.share_out([(_CELL_BYTES + 8 * finish.damped) * s.most for s in sources])
    ] or [[]]
    own = finish if len(groups) == 1 else finish.unfinished()
    parts = list(workers.map("Counting", _count_group, groups, shape, own))
    return sum_partials(parts, shape, finish, workers)


def _count_group(
    sources: Sequence[CellSource], shape: tuple[int, int], finish: Finish, room: Room
) -> Partial:
    most = sum(source.most for source in sources)
    rows, columns = np.empty(most, np.int32), np.empty(most, np.int32)
    values: np.ndarray | None = np.empty(most, finish.dtype) if finish.damped else None
    size = 0
    for new_rows, new_columns, new_values in in_threads(lambda source: source.read(), sources, room.threads):
        at, size = size, size + len(new_rows)
        if size > len(rows):
            rows, columns = np.resize(rows, 2 * size), np.resize(columns, 2 * size)
        rows[at:size], columns[at:size] = new_rows, new_columns
        if new_values is not None:
            values = np.empty(most, np.int64) if values is None else values
            values[at:size] = new_values
    blocks = sum_cells(rows[:size], columns, values, shape, room.threads)
    part = Partial.write(blocks, finish, room, size if values is None else np.inf)
    room.done(1)
    return part


def sum_partials(parts: list[Partial], shape: tuple[int, int], finish: Finish, workers: Workers) -> Partial:
    """The finished sum of the parts, which are removed. A lone part must be finished already."""
    while len(parts) > 1:
        most = max(
            2, min(_MOST_SUMMED, workers.task_memory // (3 * _CELL_BYTES * workers.room.threads * shape[1]))
        )
        last = finish if len(parts) <= most else finish.unfinished()
        parts = [_sum(parts[at : at + most], shape, last, workers) for at in range(0, len(parts), most)]
    return parts[0]


def _sum(parts: list[Partial], shape: tuple[int, int], finish: Finish, workers: Workers) -> Partial:
    sizes = np.zeros(shape[0], np.int64)
    for part in parts:
        sizes += np.diff(part.indptr.read())
    shares = [(batch.start, sizes[batch]) for batch in even_batches(sizes, workers.slots)]
    sums = list(workers.map("Adding up", _sum_rows, shares, parts, shape[1], finish))
    list(in_threads(Partial.remove, parts, workers.room.threads))
    return Partial.stack(sums, workers.room.threads)


def _sum_rows(
    share: tuple[int, np.ndarray], parts: list[Partial], n_columns: int, finish: Finish, room: Room
) -> Partial:
    first_row, sizes = share
    total = max(sizes.sum(), 1)

    def read(start: int, stop: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        offsets = np.array([part.indptr.read(first_row + start, first_row + stop + 1) for part in parts])
        ends = np.append(0, np.cumsum(offsets[:, -1] - offsets[:, 0]))
        columns, values = np.empty(ends[-1], np.int32), np.empty(ends[-1], finish.dtype)
        for part, first, (at, end) in zip(parts, offsets[:, 0], pairwise(ends), strict=True):
            part.columns.read_into(columns[at:end], first)
            values[at:end] = part.values.read(first, first + end - at)
        room.done(ends[-1] / total)
        return columns, values, offsets - offsets[:, :1] + ends[:-1, None]

    blocks = accumulate(sum_matrices, read, sizes, n_columns, room.threads, finish.dtype)
    return Partial.write(blocks, finish, room)
