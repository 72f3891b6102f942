"""A word's strongest contexts, how alike they are, and which other words have them.

Senses and facets both choose among these, in the model's widest view.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from wordkin.association import discounted, pmi
from wordkin.errors import WordkinError
from wordkin.model.cells import totals
from wordkin.model.model import Model, View
from wordkin.runtime.threads import in_threads
from wordkin.settings import PRIMARY
from wordkin.sparse import expand_ranges, row_sums, unit_rows
from wordkin.tags import split_tag

_CONTEXTS = 200
_NAME = 0.2  # what a name or a number counts for, beside an ordinary word
_RARE = 0.03  # a word with this share of the head word's frequency counts half
_SCANNED_CELLS = 1 << 18
_ROW_TOTALS: WeakKeyDictionary[View, np.ndarray] = WeakKeyDictionary()


class WordContexts:
    """`columns` are the strongest contexts of `word` in the view `view_name`, which is None for the primary one.

    Those that a user `named` are among them however weak they are, at the places `named`.
    """

    def __init__(self, model: Model, word: str, named: Sequence[str] = ()) -> None:
        if word not in model.index:
            raise WordkinError(f"{word!r} is not in the corpus, so it has no contexts to tell its uses by.")
        self.model, self.word, self.row = model, word, model.index[word]
        name, self.view = [(None, model.primary), *model.views.items()][-1]
        self.view_name, settings = name, model.settings.views.get(name or PRIMARY)  # ready counts have none
        self.is_second_order = settings is not None and settings.order == 2
        # A context that is a bare word has a row of its own, which says in the same terms what it goes with.
        self.are_words = settings is not None and settings.is_window and self.view.relations is None
        pruned = model.blend is not None and model.blend.cells is not None
        margins = _expected_totals(model, name) if name and pruned else _totals(self.view)
        self.weights, self.columns, strengths = _best_contexts(
            ContextWeights(self.view, margins), self.row, word
        )
        wanted = np.array([column for name in named for column in self._find(name)], int)
        self.columns = np.append(self.columns, np.setdiff1d(wanted, self.columns))
        self.named = np.flatnonzero(np.isin(self.columns, wanted))
        self.names = [self.view.contexts[column] for column in self.columns.tolist()]
        self.rows = self.rows_of(self.names)
        self.strengths = np.pad(strengths, (0, len(self.rows) - len(strengths))) * self.ordinary(self.rows)

    @cached_property
    def known(self) -> dict[str, int]:
        """The column of each context that the word may have. A pruned row lacks most of the words near it."""
        columns = (
            range(len(self.view.contexts)) if self.are_words else self.view.counts.row(self.row)[0].tolist()
        )
        return {self.view.contexts[column]: column for column in columns}

    def _find(self, typed: str) -> list[int]:
        """The columns of a context. A bare word stands for it in every relation."""
        name = self.resolve(typed)
        if name in self.known:
            return [self.known[name]]
        found = [column for context, column in self.known.items() if context.partition(":")[2] == name]
        if not found:
            raise WordkinError(
                f"{typed!r} is not a context of {self.word!r} in this model. `wordkin collocates` lists them."
            )
        return found

    def resolve(self, typed: str) -> str:
        """A word or a context as this view writes it: `river` for `left:Rivers`, where it has no relations."""
        if typed in self.known:
            return typed
        if (word := self.model.resolve(typed)) is not None:
            return word
        relation, _, word = typed.partition(":")
        if not word:
            return typed
        word = self.model.resolve(word) or word
        return f"{relation}:{word}" if self.view.relations else word

    def rows_of(self, contexts: Sequence[str]) -> np.ndarray:
        """The row of the word in each context, or -1: `river` for `left:river`, and none for a document."""
        index = self.model.index
        return np.array([index.get(name, index.get(name.partition(":")[2], -1)) for name in contexts], int)

    def ordinary(self, rows: np.ndarray) -> np.ndarray:
        """1 for an ordinary word, and less for a name or a number, unless the word itself is one."""
        named = self.model.name_shares[rows] * (rows >= 0) - self.model.name_shares[self.row]
        return 1 - (1 - _NAME) * named.clip(min=0)

    def familiar(self, rows: np.ndarray) -> np.ndarray:
        """Near 1 for a common word. A rare one's ties are the strongest by PMI, but it makes a poor label."""
        seen = self.model.frequencies[rows].astype(float)
        return np.where(rows >= 0, seen / (seen + _RARE * self.model.frequencies[self.row] + 1e-9), 1)

    @cached_property
    def holders(self) -> csr_array:
        """Every other word's weights for these contexts."""
        words = self.weights.columns(self.columns)
        # The word itself has every one of them, and would link them all to each other.
        words.data[words.indptr[self.row] : words.indptr[self.row + 1]] = 0
        return words

    def own_rows(self, rows: np.ndarray) -> csr_array:
        """The weighted rows of some words, at length 1. That of -1 is empty."""
        found = unit_rows(self.weights.rows(rows[rows >= 0]))
        lengths = np.zeros(len(rows), int)
        lengths[rows >= 0] = np.diff(found.indptr)
        indptr = np.append(0, np.cumsum(lengths))
        return csr_array((found.data, found.indices, indptr), (len(rows), found.shape[1]))

    @cached_property
    def second_order(self) -> csr_array:
        """For each context, the row of its word."""
        return self.own_rows(self.rows if self.are_words else np.full(len(self.rows), -1))

    @cached_property
    def likeness(self) -> np.ndarray:
        """The cosine of each two contexts over the words that have them, and for words also over their contexts."""
        sides = [unit_rows(self.holders.T.tocsr()), *([self.second_order] if self.are_words else [])]
        cosines = np.mean([(side @ side.T).toarray() for side in sides], axis=0)
        np.fill_diagonal(cosines, 0)
        return cosines


class Margins(NamedTuple):
    """The totals of a view."""

    rows: np.ndarray
    columns: np.ndarray


@dataclass(frozen=True, eq=False)
class ContextWeights:
    """A few rows or columns of a view, weighted without weighing the whole matrix.

    A weight is the positive part of `pmi-discounted`, after `shift` bits have been taken off the PMI.
    """

    view: View
    totals: Margins
    shift: float = 0.0

    def rows(self, rows: np.ndarray) -> csr_array:
        indptr, distinct = self.view.counts.indptr, np.unique(rows)
        return self._weighted(expand_ranges(indptr[distinct], indptr[distinct + 1])[0])[rows]

    def columns(self, columns: np.ndarray) -> csr_array:
        """A matrix with every word's row, cut down to these columns."""
        indices, wanted = self.view.counts.indices, np.zeros(self.view.counts.n_columns, bool)
        wanted[columns] = True

        def find(start: int) -> np.ndarray:
            return start + np.flatnonzero(wanted.take(indices[start : start + _SCANNED_CELLS]))

        starts = range(0, len(indices), _SCANNED_CELLS)
        return self._weighted(np.concatenate([np.empty(0, np.int64), *in_threads(find, starts)]))[:, columns]

    def _weighted(self, cells: np.ndarray) -> csr_array:
        counts = self.view.counts
        rows = np.repeat(np.arange(len(counts)), np.diff(cells.searchsorted(counts.indptr)))
        columns = counts.indices[cells]
        f, fw, fc = counts.data[cells].astype(float), self.totals.rows[rows], self.totals.columns[columns]
        weights = discounted(
            discounted(pmi(f, fw, fc, self.totals.rows.sum()) - self.shift, f), np.minimum(fw, fc)
        )
        kept = weights > 1e-9
        return csr_array((weights[kept], (rows[kept], columns[kept])), (len(counts), counts.n_columns))


def _totals(view: View) -> Margins:
    if view not in _ROW_TOTALS:
        _ROW_TOTALS[view] = row_sums(view.counts.indptr, view.counts.data)
    return Margins(_ROW_TOTALS[view], totals(view).columns)


def _expected_totals(model: Model, name: str) -> Margins:
    """A pruned view has lost its totals, but the primary counts show how many contexts each word had."""
    # A document's end cuts a window short.
    length = max(model.summary["tokens"] / model.summary["documents"], 2)
    wide, narrow = (
        (1 - np.arange(1, view.window + 1) / length).clip(min=0).sum()
        for view in (model.settings.views[name], model.settings.primary)
    )
    width = wide / narrow
    rows, columns = _totals(model.primary)
    both_sides = np.bincount(np.arange(len(columns)) // 2, columns, len(model.views[name].contexts))
    return Margins(rows.clip(min=1) * width, both_sides.clip(min=1) * width)


def _best_contexts(
    plain: ContextWeights, row: int, word: str
) -> tuple[ContextWeights, np.ndarray, np.ndarray]:
    """A weighting fit for the word, its strongest contexts, and their strengths."""
    view = plain.view
    own, counts = view.counts.row(row)
    itself = {word, split_tag(word)[0]}

    def strongest(weights: ContextWeights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cells = weights.rows(np.array([row]))
        strengths = cells.data * np.log1p(counts[own.searchsorted(cells.indices)])
        best = np.argsort(-strengths, kind="stable")[:_CONTEXTS]
        names = [view.contexts[column] for column in cells.indices[best].tolist()]
        best = best[[itself.isdisjoint((name, name.partition(":")[2])) for name in names]]
        return cells.indices[best], strengths[best], cells.data[best]

    # Weak associations link everything to everything, so up to a bit is taken off: less where PMIs are small.
    unshifted = strongest(plain)[2]
    if unshifted.max(initial=0) < 0.5:  # it goes with everything, as in a corpus of only its own two topics
        return plain, *strongest(replace(plain, shift=-1))[:2]
    weights = replace(plain, shift=min(1.0, float(np.median(unshifted)) / 2))
    return weights, *strongest(weights)[:2]
