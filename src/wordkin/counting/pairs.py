"""Counting contexts that are not words: syntactic relations, and documents.

Which of them become columns is only known from their totals. So the pairs of target and context are found
first and wait in the scratch folder, then the columns are chosen, and then the pairs are summed.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.chunk import UNITS
from wordkin.corpus.strings import StringTable, from_list, take, to_buffers
from wordkin.counting.countable import Columns, Labels, Request
from wordkin.counting.spills import CellSource, Finish, Partial, StoredChunk, count_cells
from wordkin.counting.vocabulary import most_frequent_first
from wordkin.counting.workers import Room, Workers
from wordkin.io.arrays import Stored, new_file, store
from wordkin.runtime.threads import in_threads
from wordkin.settings import ContextSettings

_WORD_BITS = 32  # the key of a syntactic context is its relation's number, and then so many bits for its word

Totals = tuple[np.ndarray, np.ndarray]  # distinct keys in rising order, and how often each occurs
Placed = tuple[StoredChunk, int]  # a chunk, and the number of units that begin before it


@dataclass(frozen=True)
class PairFinder:
    """Finds a chunk's targets, each with a number that is the key of its context."""

    request: Request
    view: ContextSettings
    relations: dict[str, int]

    def of(self, placed: Placed) -> tuple[np.ndarray, np.ndarray]:
        stored, units_before = placed
        chunk, contexts = stored.read(), self.request.contexts
        entries = self.request.tally.entries(chunk)
        rows = self.request.rows.numbers.take(entries)
        counted = rows < len(self.request.rows)
        if self.view.context == "document":
            keys = np.cumsum(chunk.breaks >= UNITS[self.view.unit]) + (units_before - 1)
            return rows[counted], keys[counted]
        arcs = stored.read_arcs(self.view.relations)
        words = contexts.numbers.take(entries.take(arcs.others))
        labels = np.array([self.relations.get(name, 0) for name in arcs.names], np.int64)
        counted = counted.take(arcs.targets) & (words < len(contexts))
        return rows.take(arcs.targets)[counted], (labels.take(arcs.relations) << _WORD_BITS | words)[counted]


@dataclass(frozen=True)
class StoredPairs:
    """Pair `i` is of `rows[i]` and the context whose key is `keys[contexts[i]]`."""

    rows: Stored
    contexts: Stored
    keys: Stored

    def cells(self, all_keys: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, None]:
        own = columns.take(all_keys.searchsorted(self.keys.read()))
        return self.rows.read(), own.take(self.contexts.read()), None


def count_pairs(
    chunks: list[StoredChunk], request: Request, view: ContextSettings, finish: Finish, workers: Workers
) -> tuple[Columns, Partial]:
    syntax = view.context == "syntax"
    labels = {name for chunk in chunks for name in chunk.arcs[view.relations][1]} if syntax else set()
    finder = PairFinder(
        request, view, {} if view.drop_relation else {name: i for i, name in enumerate(sorted(labels))}
    )
    units = np.cumsum([0, *(chunk.units(UNITS[view.unit]) for chunk in chunks)]).tolist()
    placed = list(zip(chunks, units, strict=False))
    sizes = [chunk.arcs[view.relations][0].length // 3 if syntax else len(chunk) for chunk in chunks]
    if not syntax:
        with_columns(workers, units[-1], view)
    groups = [placed[batch] for batch in workers.share_out([64 * size for size in sizes])]
    stored: list[StoredPairs] = []
    keys, totals = _sum_totals(workers.map("Finding contexts", _find_pairs, groups, finder), stored)
    workers = with_columns(workers, len(keys) if syntax else units[-1], view)
    if syntax:
        relations, words = keys >> _WORD_BITS, keys & (2**_WORD_BITS - 1)
        columns, chosen = syntax_columns(view, _names(finder, relations, words), words, totals)
    else:
        keys, totals = np.arange(units[-1]), np.bincount(keys, totals, units[-1])
        columns, chosen = document_columns(view, totals)
    numbers = column_numbers(chosen, len(keys))
    sources = [CellSource(own.rows.length, partial(own.cells, keys, numbers)) for own in stored]
    return columns, count_cells(sources, (len(request.rows), len(columns)), finish, workers)


def _find_pairs(chunks: list[Placed], finder: PairFinder, room: Room) -> tuple[Totals, list[StoredPairs]]:
    def find(chunk: Placed) -> tuple[Totals, list[StoredPairs]]:
        rows, found = finder.of(chunk)
        keys, contexts, totals = np.unique(found, return_inverse=True, return_counts=True)
        path = new_file(room.folder)
        room.done(1 / len(chunks))
        return (keys, totals), [
            StoredPairs(*(store(path, a) for a in (rows, contexts.astype(np.int32), keys)))
        ]

    stored: list[StoredPairs] = []
    return _sum_totals(in_threads(find, chunks, room.threads), stored), stored


def _sum_totals(parts: Iterable[tuple[Totals, list[StoredPairs]]], stored: list[StoredPairs]) -> Totals:
    """Sum the parts' totals, and add their pairs to `stored`."""
    held = [(np.empty(0, np.int64), np.empty(0, np.int64))]
    for totals, pairs in parts:
        stored += pairs
        held.append(totals)
        if sum(len(keys) for keys, _ in held) > 3 * len(held[0][0]):  # so the time stays linear
            held = [_merged(held)]
    return _merged(held)


def _merged(parts: list[Totals]) -> Totals:
    keys, totals = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(totals[order], starts)


def with_columns(workers: Workers, candidates: int, view: ContextSettings) -> Workers:
    """Set memory aside for choosing among the candidate contexts and naming those that are kept."""
    what, advice = f"{candidates:,} contexts", "set --max-contexts or raise --min-count"
    kept = min(candidates, view.max_contexts or candidates)
    workers.set_aside(max(140 * candidates, 20 * candidates + 140 * kept), what, advice)
    return workers.holding(20 * candidates + (40 + 8 * workers.room.threads) * kept, what, advice)


def _names(finder: PairFinder, relations: np.ndarray, words: np.ndarray) -> pa.Array:
    lemmas = take(finder.request.contexts.words, words)
    if finder.view.drop_relation:
        return lemmas
    labels = take(from_list(list(finder.relations)), relations)
    return pc.binary_join_element_wise(labels, lemmas, from_list([":"])[0])


def syntax_columns(
    view: ContextSettings, names: pa.Array, words: np.ndarray, totals: np.ndarray
) -> tuple[Columns, np.ndarray]:
    """The most frequent of the candidates that occur at all, and their places among the candidates."""
    occurring = most_frequent_first(names, totals)[: np.count_nonzero(totals)]
    chosen = occurring[: view.max_contexts]
    kept = take(names, chosen)

    def labels() -> Labels:
        if view.drop_relation:
            return kept.to_pylist(), None
        table = StringTable()
        data, offsets = to_buffers(kept)
        colons = np.flatnonzero(data == ord(":"))
        numbers = table.add_spans(data, offsets[:-1], colons[colons.searchsorted(offsets[:-1])])
        return kept.to_pylist(), np.array(table.strings.to_pylist(), object)[numbers].tolist()

    return Columns(len(chosen), labels, words[chosen], len(chosen) == len(occurring)), chosen


def document_columns(view: ContextSettings, totals: np.ndarray) -> tuple[Columns, np.ndarray]:
    """The units with the most targets in them, in corpus order. `document-1` is the first that has a word."""
    chosen = np.sort(np.argsort(-totals, kind="stable")[: view.max_contexts])

    def labels() -> Labels:
        return [f"{view.unit}-{number + 1}" for number in chosen], None

    return Columns(len(chosen), labels, np.empty(0, np.int64), len(chosen) == len(totals)), chosen


def column_numbers(chosen: np.ndarray, n_candidates: int) -> np.ndarray:
    """Each candidate's column, or the number of columns if it was not chosen."""
    numbers = np.full(n_candidates, len(chosen), np.int32)
    numbers[chosen] = np.arange(len(chosen))
    return numbers
