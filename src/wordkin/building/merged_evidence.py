"""The counts of several models, as the evidence for the one that all their text would give."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from wordkin.corpus.strings import StringTable, from_list
from wordkin.counting import windows
from wordkin.counting.accumulation import BLOCK_CELLS
from wordkin.counting.columns import Columns, column_numbers, document_columns, syntax_columns, window_columns
from wordkin.counting.count_pairs import with_columns
from wordkin.counting.evidence import Counted, Request
from wordkin.counting.partials import Cells, count_cells
from wordkin.counting.tokens import StoredTally
from wordkin.counting.vocabulary import Selection, Tally
from wordkin.counting.workers import Workers
from wordkin.io.arrays import new_file, release
from wordkin.model.model import UNCUT, Model, View
from wordkin.settings import PRIMARY, ContextSettings
from wordkin.sparse import Rows, batches


@dataclass
class MergedEvidence:
    models: list[Model]  # each with nothing cut from its counts
    stored: list[StoredTally]
    sources: list[dict[str, Any]]
    summary: dict[str, Any]

    @classmethod
    def of(cls, models: list[Model], workers: Workers) -> "MergedEvidence":
        whole, path = [model.companions.get(UNCUT, model) for model in models], new_file(workers.room.folder)
        tallies = (Tally(from_list(m.words), m.arrays.get("by_tag", m.frequencies[:, None])) for m in whole)
        summary = {name: sum(model.summary[name] for model in models) for name in ("tokens", "documents")}
        for name in "read_as", "left_out":
            summary[name] = dict(sorted(sum((Counter(m.summary[name]) for m in models), Counter()).items()))
        sources = [dict(source) for model in models for source in model.sources]
        return cls(whole, [StoredTally.write(tally, path) for tally in tallies], sources, summary)

    def tallies(self) -> list[StoredTally]:
        return self.stored

    def count(self, request: Request, workers: Workers) -> Counted:
        rows = [_numbers(tally.words(), request.tally, request.rows) for tally in self.stored]
        counted: Counted = {}
        for name, (view, finish) in request.views.items():
            parts = [model.primary if name == PRIMARY else model.views[name] for model in self.models]
            left = workers
            if not view.is_window:
                left = with_columns(workers, sum(len(part.contexts) for part in parts), view)
            columns, numbers = self._columns(view, parts, rows, request)
            cells = [
                Cells(
                    int(part.counts.indptr[batch.stop] - part.counts.indptr[batch.start]),
                    partial(_cells, part.counts, batch, own_rows, own_columns, view),
                )
                for part, own_rows, own_columns in zip(parts, rows, numbers, strict=True)
                for batch in batches(part.counts.lengths, BLOCK_CELLS)
            ]
            counted[name] = columns, count_cells(cells, (len(request.rows), len(columns)), finish, left)
        return counted

    def _columns(
        self, view: ContextSettings, parts: list[View], rows: list[np.ndarray], request: Request
    ) -> tuple[Columns, list[np.ndarray]]:
        """The merged columns, and the one that each model's own columns go to."""
        if view.is_window:
            columns, sides = window_columns(view, request.contexts), np.arange(len(windows.sides(view)) or 1)
            ranks = (_numbers(tally.words(), request.tally, request.contexts) for tally in self.stored)
            return columns, [np.minimum(w[:, None] * len(sides) + sides, len(columns)).ravel() for w in ranks]
        own_totals = [
            _totals(part.counts, r < len(request.rows)) for part, r in zip(parts, rows, strict=True)
        ]
        if view.context == "document":
            totals = np.concatenate(own_totals)
            places = np.split(
                np.arange(len(totals)), np.cumsum([len(own) for own in own_totals[:-1]], dtype=int)
            )
            columns, chosen = document_columns(view, totals)
        else:
            table = StringTable()
            places = [table.add(from_list(part.contexts)) for part in parts]
            totals = np.bincount(np.concatenate(places), np.concatenate(own_totals), len(table))
            names = table.strings.to_pylist()
            lemmas = from_list(names if view.drop_relation else [name.partition(":")[2] for name in names])
            words = _numbers(lemmas, request.tally, request.contexts)
            columns, chosen = syntax_columns(
                view, table.strings, words, totals * (words < len(request.contexts))
            )
        numbers = column_numbers(chosen, len(totals))
        return columns, [numbers[own] for own in places]


def _numbers(words: pa.Array, tally: Tally, selection: Selection) -> np.ndarray:
    """Each word's number in the selection. One that is not in the tally is found at -1, which has none."""
    return selection.numbers.reshape(len(tally) + 1, -1).min(axis=1)[tally.table.find(words)]


def _read(counts: Rows, batch: slice, by_row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Some rows' cells: what `by_row` has for each, its column and its value."""
    start, stop = batch.start, batch.stop
    cells = slice(counts.indptr[start], counts.indptr[stop])
    columns, values = counts.indices[cells].copy(), counts.data[cells].copy()
    release(counts.indices)
    release(counts.data)
    return by_row[start:stop].repeat(np.diff(counts.indptr[start : stop + 1])), columns, values


def _totals(counts: Rows, kept_rows: np.ndarray) -> np.ndarray:
    totals = np.zeros(counts.n_columns, np.int64)
    for batch in batches(counts.lengths, BLOCK_CELLS):
        kept, columns, values = _read(counts, batch, kept_rows)
        np.add.at(totals, columns, values * kept)
    return totals


def _cells(
    counts: Rows, batch: slice, rows: np.ndarray, numbers: np.ndarray, view: ContextSettings
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cell_rows, columns, values = _read(counts, batch, rows)
    if values.dtype.kind == "f":
        values = np.rint(values * windows.scale(view)).astype(np.int64)
    return cell_rows, numbers.take(columns), values
