"""What the ranker reads of a model, and the shortlists that come from it alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wordkin.corpus.forms import Dictionary, owner
from wordkin.corpus.function_words import common_function_words
from wordkin.corpus.language import language_of
from wordkin.errors import WordkinError
from wordkin.measures.engine.dots import SparseDots
from wordkin.model.model import Model, take_rows
from wordkin.model.variants import Variants
from wordkin.patterns import ENDINGS, PAIRS, PATTERNS, TRAITS
from wordkin.relations.shortlists import NEAREST, PatternCounts, Shortlists, padded
from wordkin.sparse import Rows, expand_ranges, widened
from wordkin.tags import split_tag

if TYPE_CHECKING:
    from wordkin.scorers.rows import RowQuery

IS_NAME = 0.5
_PARTNERS, _CLASS_CONTEXTS, _SHORTEST_STEM = 20, 200, 3
_NOT_LOOKED_UP = -2
_FEWEST_TOKENS = 10_000  # in less text, every word is common
_COMMON = 12_000  # a rarer name gets on a shortlist only as a partner
# What a pattern adds to a word's claim to a place among the partners.
_CLAIMS = {
    "brackets": 30,
    "bracket-end": 20,
    "in-brackets": 8,
    "or-gloss": 10,
    "or": 4,
    "parallel": 2,
    "varied": 1,
    "and": 1,
}


class Material:
    """What is known of a model's words, each part made when it is first needed."""

    def __init__(self, query: "RowQuery", model: Model) -> None:
        self.query, self.model = query, model
        self._context_rows: dict[str, np.ndarray] = {}
        self._engines: dict[tuple[bool, str], SparseDots] = {}

    @property
    def has_evidence(self) -> bool:
        return bool(self.model.evidence)

    def without_rare_names(self, common: int) -> np.ndarray:
        """The rows of all words but the names that are not among so many of the commonest."""
        return np.flatnonzero(
            (self.model.name_shares < IS_NAME) | (np.arange(len(self.model.words)) < common)
        )

    @cached_property
    def spellings(self) -> Sequence[str]:
        """The words without their tags."""
        words = self.model.words
        return [split_tag(word)[0] for word in words] if self.model.settings.wording.split_pos else words

    @cached_property
    def traits(self) -> Mapping[str, np.ndarray]:
        return dict(zip(TRAITS, self.model.array("traits", 2).T / np.float32(255), strict=True))

    @cached_property
    def codes(self) -> np.ndarray:
        return self.model.array("reduced", 2)

    @cached_property
    def tags(self) -> np.ndarray:
        """A number for each word's part of speech. Without tags, all have the same."""
        return np.unique(self.model.tags or np.zeros(len(self.model.words)), return_inverse=True)[1]

    @cached_property
    def is_function_word(self) -> np.ndarray:
        """Only the very commonest: stop lists also have `large` and `begin`."""
        model = self.model
        shares = model.frequencies / max(model.frequencies.sum(dtype=float), _FEWEST_TOKENS)
        found = common_function_words(
            lambda rows: (self.spellings[row] for row in rows),
            shares,
            model.settings.reading.language,
            strict=True,
        )
        return np.fromiter(map(found.__contains__, self.spellings), bool, len(shares))

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.model)

    @property
    def has_forms(self) -> bool:
        """Whether `buys` and `buying` are words of their own."""
        settings = self.model.settings
        return not (settings.folds_forms or settings.wording.lemmas or settings.wording.lemmatize)

    @cached_property
    def lemmas(self) -> np.ndarray:
        """A number that the forms of one word share, in a model that keeps them apart."""
        settings, words = self.model.settings, self.model.words
        if not self.has_forms or not settings.reading.language:
            return np.arange(len(words))
        dictionary, numbers = Dictionary(settings.reading), dict[str, int]()
        lemmas = (dictionary.lemma(owner(word) or word) or owner(word) or word for word in words)
        return np.array([numbers.setdefault(lemma, len(numbers)) for lemma in lemmas])

    @cached_property
    def negations(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The language's negative prefixes and suffixes."""
        affixes = language_of(self.model.settings.reading).negations.split()
        return tuple(a for a in affixes if a[0] != "-"), tuple(a[1:] for a in affixes if a[0] == "-")

    def negated(self, heads: np.ndarray) -> np.ndarray:
        """For each head word, the words that are it with a negative prefix added or taken off."""
        index, prefixes = self.model.index, self.negations[0]

        def of(word: str) -> list[int]:
            longer = [prefix + word for prefix in prefixes if len(word) >= _SHORTEST_STEM]
            stems = [word.removeprefix(prefix) for prefix in prefixes if word.startswith(prefix)]
            others = longer + [stem for stem in stems if len(stem) >= _SHORTEST_STEM]
            return [index[other] for other in others if other in index]

        return padded([of(self.model.words[head]) for head in heads.tolist()])

    @cached_property
    def form_counts(self) -> np.ndarray:
        return self.model.evidence[ENDINGS].lengths

    @cached_property
    def class_profiles(self) -> np.ndarray:
        """The roots of each word's shares of the commonest contexts, whose dot product is their overlap."""
        counts = self.model.primary.counts.to_scipy()[:, :_CLASS_CONTEXTS].astype(np.float32).toarray()
        return np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(min=1e-30))

    def context_weights(self, view: str, lists: Shortlists) -> np.ndarray:
        """Each word's weight as a context of its head word in a weighted view, on the side where that is higher."""
        lines, columns, weights = _cells(self.model.weighted[view], lists.heads)
        rows = self._rows_of_contexts(view, columns)
        lines, rows, weights = lines[rows >= 0], rows[rows >= 0], weights[rows >= 0]
        places, found = lists.places(lines, rows), np.zeros(lists.others.shape, np.int64)
        np.maximum.at(found, (lines[places >= 0], places[places >= 0]), weights[places >= 0])
        return found

    def _rows_of_contexts(self, name: str, columns: np.ndarray) -> np.ndarray:
        """The row of the word in each context, or -1. Looking up all of a view's would slow a single question."""
        view, index = self.model.view(name), self.model.index
        rows = self._context_rows.setdefault(name, np.full(len(view.contexts), _NOT_LOOKED_UP))
        new = np.flatnonzero(np.bincount(columns[rows[columns] == _NOT_LOOKED_UP]))
        contexts = [view.contexts[column] for column in new.tolist()]
        rows[new] = [index.get(one.partition(":")[2] if view.relations else one, -1) for one in contexts]
        return rows[columns]

    def dots(self, name: str, pairs: tuple[np.ndarray, np.ndarray], *, view: bool = False) -> np.ndarray:
        """Of two words' rows in a matrix of the evidence, or in a weighted view."""
        if (view, name) not in self._engines:
            rows = (self.model.weighted if view else self.model.evidence)[name]
            self._engines[view, name] = SparseDots(rows, np.ones(len(rows)))
        return self._engines[view, name].pairs(*pairs).astype(np.float32)

    def patterns(self, heads: np.ndarray) -> PatternCounts:
        if self.model.evidence[PAIRS].n_columns != len(self.model.words) * len(PATTERNS):
            raise WordkinError("This model's patterns are damaged. Build it again.")
        lines, columns, counts = _cells(self.model.evidence[PAIRS], heads)
        partners, patterns = np.divmod(columns, len(PATTERNS))
        return PatternCounts(lines, partners, patterns, counts)

    def scores(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """By the model's default scoring, with 0 where it has none."""
        return np.nan_to_num(self.query.row_pairs(firsts, seconds))

    # Shortlists

    def nearest(self, heads: np.ndarray, threads: int, among: np.ndarray | None = None) -> Shortlists:
        others, scores = np.full((len(heads), NEAREST), -1, np.int32), np.zeros((len(heads), NEAREST))
        found, merits = self.query.nearest_rows(
            heads, self._searched if among is None else among, NEAREST, threads
        )
        others[:, : found.shape[1]] = np.where(merits > 0, found, -1)
        scores[:, : found.shape[1]] = np.nan_to_num(merits).clip(min=0)
        return Shortlists(heads, others, scores)

    @cached_property
    def _searched(self) -> np.ndarray:
        return self.without_rare_names(_COMMON)

    def with_partners(self, lists: Shortlists) -> Shortlists:
        """With the words that each head word is most tellingly seen with in a pattern, and its negations."""
        lists = self.joined(lists, self.negated(lists.heads))
        if not self.has_evidence:
            return lists
        seen, n_words = self.patterns(lists.heads), len(self.model.words)
        keys, places = np.unique(seen.lines * n_words + seen.partners, return_inverse=True)
        worth = np.array([_CLAIMS.get(name, 0) for name in PATTERNS])
        claims = np.bincount(places, seen.counts * worth[seen.patterns])
        lines, partners = np.divmod(keys, n_words)
        new = (claims > 1) & (lists.places(lines, partners) < 0)
        merits = claims[new] / np.sqrt(self.model.frequencies[partners[new]])
        more = lists.best_of(lines[new], partners[new], merits, _PARTNERS)
        return self.joined(replace(lists, patterns=seen), more)

    def joined(self, lists: Shortlists, more: np.ndarray) -> Shortlists:
        """With more words on each line, which must be distinct. One that is there already leaves a gap."""
        present = (more[:, :, None] == lists.others[:, None, :]).any(axis=2) | (more == lists.heads[:, None])
        added = Shortlists(lists.heads, np.where(present, -1, more).astype(np.int32), np.zeros(more.shape))
        added.scores[added.listed] = self.scores(*(side[added.listed.ravel()] for side in added.pairs))
        others, scores = np.hstack([lists.others, added.others]), np.hstack([lists.scores, added.scores])
        return replace(lists, others=others, scores=scores.clip(min=0))


def _cells(matrix: Rows, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The line, column and value of each cell in the head words' rows."""
    rows, places = np.unique(heads, return_inverse=True)
    own = take_rows(matrix, rows)
    cells, lines = expand_ranges(own.indptr[places], own.indptr[places + 1])
    return lines, widened(own.indices[cells]), widened(own.data[cells])
