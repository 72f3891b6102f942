"""Counting contexts that are not words: syntactic relations, and documents.

Which columns to keep is only known from their totals, so the pairs wait in the scratch folder.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.chunk import UNITS
from wordkin.corpus.strings import from_list, take
from wordkin.counting.columns import Columns, column_numbers, document_columns, syntax_columns
from wordkin.counting.evidence import Request
from wordkin.counting.partials import Cells, Finish, Partial, count_cells
from wordkin.counting.tokens import StoredChunk
from wordkin.counting.workers import Room, Workers
from wordkin.io.arrays import Stored, new_file, store
from wordkin.runtime.threads import in_threads
from wordkin.settings import ContextSettings

Totals = tuple[np.ndarray, np.ndarray]  # distinct keys in rising order, and how often each occurs
Placed = tuple[StoredChunk, int]  # a chunk, and the number of units that begin before it


@dataclass(frozen=True)
class Pairs:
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
        return rows.take(arcs.targets)[counted], (labels.take(arcs.relations) << 32 | words)[counted]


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
    pairs = Pairs(
        request, view, {} if view.drop_relation else {name: i for i, name in enumerate(sorted(labels))}
    )
    units = np.cumsum([0, *(chunk.units(UNITS[view.unit]) for chunk in chunks)]).tolist()
    placed = list(zip(chunks, units, strict=False))
    sizes = [chunk.arcs[view.relations][0].length // 3 if syntax else len(chunk) for chunk in chunks]
    if not syntax:
        with_columns(workers, units[-1], view)
    groups = [placed[batch] for batch in workers.share_out([64 * size for size in sizes])]
    stored: list[StoredPairs] = []
    keys, totals = _sum_totals(workers.map("Finding contexts", _find_pairs, groups, pairs), stored)
    workers = with_columns(workers, len(keys) if syntax else units[-1], view)
    if syntax:
        words = keys & 0xFFFFFFFF
        columns, chosen = syntax_columns(view, _names(pairs, keys >> 32, words), words, totals)
    else:
        keys, totals = np.arange(units[-1]), np.bincount(keys, totals, units[-1])
        columns, chosen = document_columns(view, totals)
    numbers = column_numbers(chosen, len(keys))
    sources = [Cells(own.rows.length, partial(own.cells, keys, numbers)) for own in stored]
    return columns, count_cells(sources, (len(request.rows), len(columns)), finish, workers)


def with_columns(workers: Workers, candidates: int, view: ContextSettings) -> Workers:
    """Set memory aside for choosing among the candidate contexts and naming those that are kept."""
    what, advice = f"{candidates:,} contexts", "set --max-contexts or raise --min-count"
    kept = min(candidates, view.max_contexts or candidates)
    workers.set_aside(max(140 * candidates, 20 * candidates + 140 * kept), what, advice)
    return workers.holding(20 * candidates + (40 + 8 * workers.room.threads) * kept, what, advice)


def _find_pairs(chunks: list[Placed], pairs: Pairs, room: Room) -> tuple[Totals, list[StoredPairs]]:
    def find(chunk: Placed) -> tuple[Totals, list[StoredPairs]]:
        rows, found = pairs.of(chunk)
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


def _names(pairs: Pairs, relations: np.ndarray, words: np.ndarray) -> pa.Array:
    lemmas = take(pairs.request.contexts.words, words)
    if pairs.view.drop_relation:
        return lemmas
    labels = take(from_list(list(pairs.relations)), relations)
    return pc.binary_join_element_wise(labels, lemmas, from_list([":"])[0])
