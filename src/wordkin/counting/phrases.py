"""Counting what shows a word's variants: the definitions of abbreviations, and words that stand side by side.

Both leave out repeated passages, so they are for a tuned model's chunks.
"""

from collections import Counter
from functools import partial

import numpy as np
from numba import uint64

from wordkin.corpus.abbreviations import Definition, find_definitions
from wordkin.corpus.chunk import INSIDE
from wordkin.counting.spills import CellSource, StoredChunk
from wordkin.counting.vocabulary import Tally
from wordkin.counting.workers import Room, Workers
from wordkin.runtime.jit import bare_kernel
from wordkin.runtime.threads import in_threads
from wordkin.sparse import Rows

ADJACENT = "adjacent"  # the view of a model's uncut counts that has the word after each word
_HINT_BITS = 21


def count_definitions(chunks: list[StoredChunk], workers: Workers) -> Counter[Definition]:
    groups = [chunks[batch] for batch in workers.share_out([len(chunk) for chunk in chunks])]
    total: Counter[Definition] = Counter()
    for found in workers.map("Finding abbreviations", _definitions_in, groups):
        total.update(found)
    return total


def _definitions_in(chunks: list[StoredChunk], room: Room) -> Counter[Definition]:
    found: Counter[Definition] = Counter()
    for own in in_threads(
        lambda chunk: find_definitions(chunk.read(), chunk.counted()), chunks, room.threads
    ):
        found.update(own)
        room.done(1 / len(chunks))
    return found


def adjacent_cells(chunks: list[StoredChunk], tally: Tally) -> list[CellSource]:
    """A cell for each two tokens with nothing but space between them, by their places in the tally."""
    return [CellSource(len(chunk), partial(_adjacent, chunk, tally)) for chunk in chunks]


def _adjacent(stored: StoredChunk, tally: Tally) -> tuple[np.ndarray, np.ndarray, None]:
    chunk, counted = stored.read(), stored.counted()
    words = places_in(tally, tally.table.find(chunk.types)).take(chunk.ids)
    seconds = np.where((chunk.breaks[1:] == INSIDE) & counted[1:] & counted[:-1], words[1:], len(tally))
    return words[:-1], seconds, None


def places_in(tally: Tally, found: np.ndarray) -> np.ndarray:
    """What the tally's table has `found`, with the words that it lacks just past its end."""
    return np.where(found < 0, np.int32(len(tally)), found)


def count_wanted(sources: list[CellSource], wanted: Rows, workers: Workers) -> np.ndarray:
    """The sum of the sources in each cell that `wanted` has."""
    groups = [sources[batch] for batch in workers.share_out([source.most for source in sources])]
    sums = workers.map("Finding split words", _count_wanted, groups, wanted)
    return sum(sums, np.zeros(len(wanted.indices), np.int64))


def _count_wanted(sources: list[CellSource], wanted: Rows, room: Room) -> np.ndarray:
    hints = np.zeros(1 << _HINT_BITS, bool)
    _hint(wanted.indptr, wanted.indices, hints)

    def count(source: CellSource) -> np.ndarray:
        rows, columns, values = source.read()
        sums = np.zeros(len(wanted.indices), np.int64)
        values = np.empty(0, np.int64) if values is None else values
        _add_wanted(rows, columns, values, wanted.indptr, wanted.indices, hints, sums)
        room.done(1 / len(sources))
        return sums

    return sum(in_threads(count, sources, room.threads), np.zeros(len(wanted.indices), np.int64))


@bare_kernel
def _hashed(row: int, column: int) -> int:
    return (uint64(row) << uint64(32) | uint64(column)) * uint64(0x9E3779B97F4A7C15) >> uint64(
        64 - _HINT_BITS
    )


@bare_kernel
def _hint(indptr: np.ndarray, indices: np.ndarray, hints: np.ndarray) -> None:
    """Few cells are wanted, and a look at a cell's hash spares most of the others a search."""
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            hints[_hashed(row, indices[i])] = True


@bare_kernel
def _add_wanted(
    rows: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    hints: np.ndarray,
    sums: np.ndarray,
) -> None:
    """If `values` is empty, each cell counts 1."""
    for i in range(len(rows)):
        if hints[_hashed(rows[i], columns[i])] and rows[i] < len(indptr) - 1:
            low, high = indptr[rows[i]], indptr[rows[i] + 1]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if indices[middle] <= columns[i] else (low, middle)
            if low < high and indices[low] == columns[i]:
                sums[low] += values[i] if len(values) else 1
