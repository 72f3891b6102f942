"""A hybrid's arithmetic on numbered terms, for pairs and for the tiles of a search. Both give the same bits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordkin.measures.engine.engines import Engine
from wordkin.scorers.hybrid_weights import PARTS, weighted_mean
from wordkin.scorers.network import NetworkQuery
from wordkin.scorers.rows import RowQuery
from wordkin.scorers.surprise import Surprise
from wordkin.sparse import Rows
from wordkin.wordnet.lexicon import SenseLists


@dataclass(frozen=True, eq=False)
class Terms:
    """What each part knows of a list of terms."""

    rows: np.ndarray  # in the corpus, or -1
    senses: SenseLists
    profiles: Rows  # by their definitions

    def __len__(self) -> int:
        return len(self.rows)

    def __add__(self, other: "Terms") -> "Terms":
        ours, theirs = self.profiles, other.profiles
        profiles = Rows(
            np.append(ours.indptr, theirs.indptr[1:] + ours.indptr[-1]),
            np.append(ours.indices, theirs.indices),
            np.append(ours.data, theirs.data),
            ours.n_columns,
        )
        return Terms(np.append(self.rows, other.rows), self.senses + other.senses, profiles)


class PartScores:
    """Each part's own scores, NaN where it has none. Terms are given by their places in `terms`."""

    def __init__(self, corpus: RowQuery, hierarchy: NetworkQuery, terms: Terms) -> None:
        self.hierarchy, self.terms = hierarchy, terms
        self.corpus, self.definitions = corpus.method.engine(corpus.threads), Engine.of_dots(terms.profiles)
        self.in_corpus, self.in_wordnet = terms.rows >= 0, terms.senses.known

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        """A row for each of PARTS."""
        rows, senses = self.terms.rows, self.terms.senses
        scores = np.full((len(PARTS), len(firsts)), np.nan)
        both = self.in_corpus[firsts] & self.in_corpus[seconds]
        scores[0, both] = self.corpus.pairs(rows[firsts[both]], rows[seconds[both]], threads)
        both = self.in_wordnet[firsts] & self.in_wordnet[seconds]
        scores[1, both] = self.hierarchy.scores(senses[firsts[both]], senses[seconds[both]])
        scores[2, both] = self.definitions.pairs(firsts[both], seconds[both], threads)
        return scores


class HybridEngine:
    """The `Scores` of a hybrid. Only `heads` may be the rows of a tile.

    Most pairs of a vocabulary have a word that the wordnet lacks. They cost only the corpus's part.
    """

    def __init__(
        self, parts: PartScores, surprises: Sequence[Surprise], weights: np.ndarray, heads: np.ndarray
    ) -> None:
        self._parts, self._surprises, self._weights = parts, surprises, weights
        self._heads = heads[parts.in_wordnet[heads]]
        self.symmetric = parts.corpus.symmetric
        self.tile_rows = min(parts.corpus.tile_rows, parts.definitions.tile_rows)
        # A search groups terms by length, so this keeps those that the wordnet has in tiles of their own.
        lengths = parts.corpus.lengths[parts.terms.rows]
        self.lengths = lengths + parts.in_wordnet * (lengths.max(initial=0) + 1)
        self._corpus_alone = weighted_mean(np.array([[1], [np.nan], [np.nan]]), weights)[0]

    def bits(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        scores = self._parts.pairs(firsts, seconds, threads)
        return np.array([surprise(part) for surprise, part in zip(self._surprises, scores, strict=True)])

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        return weighted_mean(self.bits(firsts, seconds, threads), self._weights)

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        known = self._parts.in_wordnet
        by_corpus, columns = self._corpus_bits(candidates), np.flatnonzero(known[candidates])
        by_wordnet = self._wordnet_bits(candidates[columns]) if len(columns) and len(self._heads) else None

        def tile(words: np.ndarray) -> np.ndarray:
            bits, rows = by_corpus(words), np.flatnonzero(known[words])
            if by_wordnet is None or not len(rows):
                return np.multiply(bits, self._corpus_alone, out=bits)
            if bits.shape == (len(rows), len(columns)):
                return weighted_mean([bits, *by_wordnet(words)], self._weights)
            scores, both = bits * self._corpus_alone, np.ix_(rows, columns)
            scores[both] = weighted_mean([bits[both], *by_wordnet(words[rows])], self._weights)
            return scores

        return tile

    def _corpus_bits(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        parts = self._parts
        rows = parts.terms.rows % np.int32(len(parts.corpus.lengths))  # the last word stands in for -1
        scores = parts.corpus.against(rows[candidates])

        def tile(words: np.ndarray) -> np.ndarray:
            bits = self._surprises[0](scores(rows[words]))
            bits[~parts.in_corpus[words]] = bits[:, ~parts.in_corpus[candidates]] = np.nan
            return bits

        return tile

    def _wordnet_bits(self, candidates: np.ndarray) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
        hierarchy, definitions = self._hierarchy(candidates), self._parts.definitions.against(candidates)
        return lambda words: (self._surprises[1](hierarchy(words)), self._surprises[2](definitions(words)))

    @cached_property
    def _hierarchy(self) -> Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]:
        return self._parts.hierarchy.engine.tiles(self._parts.terms.senses, self._heads)
