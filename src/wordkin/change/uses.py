"""How words are used in each document, and how far that differs between two sets of documents.

Two samples of a word look unlike even where its use is the same, the more so if they are small, or if one document
supplies most of a sample. So the `cosine` of the two sides' contexts is set against what is `expected`: the same
figure between different documents of one side.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkin.association import expected_count, g_squared_of_rates, smoothed_ppmi
from wordkin.change.chance import by_chance, deals, sums
from wordkin.change.corpora import Corpora

_PRIOR = 0.25  # a context that both sides are given, in tokens, so that a handful of uses shows little


class Change(NamedTuple):
    """A row for each word, and a column for each deal."""

    change: np.ndarray
    cosine: np.ndarray
    expected: np.ndarray


class Context(NamedTuple):
    name: str
    own_count: float  # on the side that it is typical of
    other_count: float


@dataclass(frozen=True, eq=False)
class Uses:
    """The contexts of some words. A cell is a word with one context, and the cells are in the order of the words.

    Where a corpus has gone, each model's counts stand as one column, and every token for a document of its own.
    """

    words: np.ndarray
    contexts: "Contexts"
    rows: np.ndarray  # each cell's place in `words`
    columns: np.ndarray  # and its context
    counts: csr_array  # cells by documents
    damped: csr_array  # divided by the root of the word's count in the document
    owners: np.ndarray  # the corpus of each document
    by_token: bool = False

    def _within(self, documents: np.ndarray) -> "Uses":
        counts, damped = self.counts[:, documents], self.damped[:, documents]
        cells = np.flatnonzero(np.diff(counts.indptr))
        parts = self.rows[cells], self.columns[cells], counts[cells], damped[cells], self.owners[documents]
        return Uses(self.words, self.contexts, *parts, self.by_token)

    def _by_word(self, weights: np.ndarray, cells: np.ndarray | None = None) -> csr_array:
        """What sums each word's cells, or some of them, with these weights."""
        rows, weights = (self.rows, weights) if cells is None else (self.rows[cells], weights[cells])
        starts = rows.searchsorted(np.arange(len(self.words) + 1))
        return csr_array((weights, np.arange(len(rows)), starts), (len(self.words), len(rows)))

    def _with_itself(self, values: csr_array) -> csr_array:
        """What each document adds to a product of sums by being paired with itself."""
        return values.minimum(values.power(2)) if self.by_token else values.power(2)

    def change(self, first: np.ndarray) -> Change:
        """`first` says which documents each deal gives to the first side. The others are the second.

        With `a` and `b` for a context's counts on the sides, a product is Σ a·b / (a + b). Leaving out each
        document's product with itself makes that of a side with itself comparable to that of the two sides.
        """

        def sides(by_document: csr_array) -> np.ndarray:
            own = sums(by_document, first)
            return np.array([own, by_document.sum(axis=1)[:, np.newaxis] - own])

        pooled, by_word = self.damped.sum(axis=1), self._by_word(np.ones(len(self.rows)))
        sizes = by_word @ self.damped
        weights = 1 / pooled  # so that each token has one say, however many others share its context
        squares = self._with_itself(self.damped)
        # Most cells are in one document, and so add only to its product with itself.
        shared = np.flatnonzero(pooled**2 > squares.sum(axis=1) * (1 + 1e-9))
        weighted, values, pooled = self._by_word(weights, shared), self.damped[shared], pooled[shared]
        own = sums(values, first)
        first_first = weighted @ np.square(own, out=own)
        unweighted = self._by_word(np.ones(len(self.rows)), shared)
        first_all = sums(unweighted @ values, first)
        second_second = (unweighted @ pooled)[:, np.newaxis] - 2 * first_all + first_first
        alike = np.array([first_first, second_second]) - sides(weighted @ squares[shared])

        size = sides(sizes)
        pairs = size**2 - sides(self._with_itself(sizes))
        defined = (pairs > 1e-6).all(axis=0)
        size, pairs = np.where(defined, size, 1), np.where(defined, pairs, 1)
        # Each side counts by its size, since the figure of a small side is noisy.
        within = (alike / pairs * size).sum(axis=0)
        between = (first_all - first_first) / size.prod(axis=0) * size.sum(axis=0)
        whole = ((alike + sides(self._by_word(weights) @ squares)) / size).sum(axis=0)
        prior = _PRIOR * size.sum(axis=0) ** 2 / (4 * size.prod(axis=0))  # more where the sides are uneven
        cosine, expected = (((part + prior) / (whole + prior)).clip(1e-9, 1) for part in (between, within))
        # Dividing by all of `expected` would favour rare words, whose cosines are noisy; by none, frequent ones.
        change = (expected - cosine).clip(0) / np.sqrt(expected)
        change[:, 0][~defined[:, 0]] = np.nan
        change[:, 1:][~defined[:, 1:]] = 0
        return Change(change, np.where(defined, cosine, np.nan), np.where(defined, expected, np.nan))

    def between(self, earlier: int, later: int) -> tuple[float, float]:
        """For one word: its change between two of the corpora, and the level of chance."""
        # Only the documents that have the word are dealt, so a change in their number is no change of use.
        used = self.counts.sum(axis=0) > 0
        own = self._within(np.flatnonzero(used & np.isin(self.owners, (earlier, later))))
        if len(np.unique(own.owners)) < 2:
            return np.nan, np.nan
        change = own.change((own.owners[:, np.newaxis] if own.by_token else deals(own.owners)) < later).change
        return float(change[0, 0]), np.nan if np.isnan(change[0, 0]) else float(by_chance(change)[0])

    def telling(self, place: int, first: np.ndarray, k: int, *, content: bool = False) -> list[list[Context]]:
        """For each side, the contexts that a word seeks there and not on the other."""
        cells, counts, damped, usable = self._of_word(place, np.column_stack([first, ~first]), content)
        sizes = damped.sum(axis=1, keepdims=True).clip(1e-12)
        expected = expected_count(damped.sum(axis=0), sizes, sizes.sum())
        # With no uses on one side, all that the other has is its own.
        contrast = (
            g_squared_of_rates(damped[0], damped[1], sizes[0], sizes[1]) if sizes.min() > 1e-9 else damped
        )
        pmi = smoothed_ppmi(damped, sizes, self.contexts.rates[self.columns[cells]], 1, added=0.5)
        merit = np.sqrt(contrast) * pmi * (damped >= expected * (1 - 1e-9)) * usable * (contrast > 1e-9)
        return [self._best(cells, merit[side], counts[side], counts[1 - side], k) for side in (0, 1)]

    def typical(self, place: int, n_corpora: int, k: int) -> list[list[Context]]:
        """For each corpus, the content words that a word seeks there."""
        cells, counts, damped, usable = self._of_word(
            place, self.owners[:, np.newaxis] == range(n_corpora), True
        )
        sizes = damped.sum(axis=1, keepdims=True)
        pmi = smoothed_ppmi(damped, sizes, self.contexts.rates[self.columns[cells]], 1, added=0.5)
        merit, others = damped * pmi * usable, counts.sum(axis=0) - counts
        return [self._best(cells, merit[n], counts[n], others[n], k) for n in range(n_corpora)]

    def _of_word(self, place: int, sides: np.ndarray, content: bool) -> tuple[np.ndarray, ...]:
        """A word's cells; and for each side their counts, their damped counts, and which may be shown."""
        cells = np.arange(*self.rows.searchsorted([place, place + 1]))
        counts, damped = (sums(values[cells], sides).T for values in (self.counts, self.damped))
        usable = counts > 1
        if content:
            usable &= ~self.contexts.function_words[self.columns[cells]]
        return cells, counts, damped, usable

    def _best(
        self, cells: np.ndarray, merit: np.ndarray, own: np.ndarray, other: np.ndarray, k: int
    ) -> list[Context]:
        best = [n for n in np.argsort(-merit, kind="stable")[:k].tolist() if merit[n] > 0]
        return [
            Context(self.contexts.names[self.columns[cells[n]]], float(own[n]), float(other[n])) for n in best
        ]


class Contexts:
    """One numbering of the contexts of all the models, with their words folded alike."""

    def __init__(self, corpora: Corpora) -> None:
        self._corpora, model = corpora, corpora.models[0]
        settings = model.settings
        self._labelled = settings.built and model.primary.relations is not None
        self._numbers: dict[str, int] = {}
        self._seen: dict[str, int] = {}
        self.names: list[str] = []
        self._words: list[int] = []
        self.rates = np.empty(0)  # each one's share of all contexts

    def numbered(self, names: Sequence[str], *, labelled: bool = True) -> np.ndarray:
        for name in names:
            if name not in self._seen:
                relation, colon, word = name.partition(":") if self._labelled and labelled else ("", "", name)
                word = self._corpora.lemmas.get(word, word)
                common = relation + colon + word
                if common not in self._numbers:
                    self._numbers[common] = len(self.names)
                    self.names.append(common)
                    self._words.append(self._corpora.numbers.get(word, -1))
                self._seen[name] = self._numbers[common]
        return np.fromiter(map(self._seen.__getitem__, names), np.int64, len(names))

    @cached_property
    def words(self) -> np.ndarray:
        """The word in each, or -1. It is for when all have their numbers."""
        return np.array(self._words, np.int64)

    @cached_property
    def function_words(self) -> np.ndarray:
        return np.append(self._corpora.function_words, False)[self.words]
