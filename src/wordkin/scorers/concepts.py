"""Distributional distance between concepts (Mohammad and Hirst §2.5, and their 2006 paper)."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from wordkin.errors import WordkinError, check_integer
from wordkin.model.model import Model
from wordkin.results import Explanation, Table
from wordkin.runtime.progress import stage
from wordkin.scorers.hybrid import Combined
from wordkin.scorers.network import WordNet
from wordkin.scorers.query import Against, Query
from wordkin.scorers.space import Space
from wordkin.settings import MeasureOptions, ThesaurusOptions
from wordkin.sparse import Rows, expand_ranges
from wordkin.wordnet.lexicon import pos_number

_WORDS_AT_ONCE = 32  # each has several concepts, and each of those a row of scores


class Concepts(Combined):
    """Profiles of a wordnet's senses, estimated from a space's untagged counts.

    A concept is a synset or, with `concept_size`, a category that gathers about that many of the corpus's
    words. Two words take the score of their closest concepts, and a sense's name can stand for a word.
    Its methods take a space's options, with cosine on PPMI as the default, and the wordnet's `pos`.
    """

    family = "concepts"
    takes = Space.takes

    def __init__(self, space: Space, wordnet: WordNet, *, concept_size: int | None = None) -> None:
        super().__init__(space, wordnet)
        if concept_size is not None:
            check_integer("concept_size", concept_size, 1)
        self.concept_size = concept_size
        self._senses = wordnet.lexicon.senses(space.words)
        self._words = list(compress(space.words, self._senses.known))
        self._index = {word: place for place, word in enumerate(self._words)}
        if not space.model.primary.counts.lengths[self._senses.known].any():
            raise WordkinError(f"The model has no word of {wordnet.title}. Use a wordnet in its language.")

    def __repr__(self) -> str:
        return f"<Concepts of {self.wordnet!r} in {self.space!r}>"

    @property
    def words(self) -> Sequence[str]:
        """The words of the corpus that the wordnet has."""
        return self._words

    @property
    def index(self) -> Mapping[str, int]:
        return self._index

    @property
    def profiles(self) -> Space:
        """The concepts as a space of their own, each named by a sense."""
        return self._estimate[0]

    @cached_property
    def _estimate(self) -> tuple[Space, np.ndarray]:
        """The profiles, and each synset's row among them or -1."""
        from scipy import sparse

        from wordkin.wordnet.profiles import category_heads, sense_counts, with_relatives

        graph = self.wordnet.graph
        with stage("Estimating concept profiles"):
            counts, heads = sense_counts(graph, self._senses, self.space.counts), np.arange(len(graph))
            if self.concept_size is None:
                counts = with_relatives(graph, counts)
            else:
                members, heads = heads, category_heads(graph, self._senses, self.concept_size)
                gather = sparse.csr_array((np.ones(len(graph)), (heads, members)), shape=(len(graph),) * 2)
                counts = gather @ counts
            counted = np.diff(counts.indptr) > 0
            counts = counts[counted]
            counts.sort_indices()
        view = replace(self.space.model.primary, counts=Rows.from_scipy(counts))
        model = Model(
            list(compress(graph.names, counted)), np.rint(counts.sum(axis=1)).astype(np.int64), view
        )
        return Space(model), np.where(counted, np.cumsum(counted) - 1, -1)[heads]

    @property
    def measures(self) -> Collection[str]:
        return self.space.measures

    def resolve(self, word: str) -> str | None:
        return self.wordnet.resolve(word) and (self.space.resolve(word) or self.wordnet.resolve(word))

    def why_unknown(self, word: str) -> str:
        return self.wordnet.why_unknown(word)

    def _query(self, options: ThesaurusOptions) -> Query:
        between = ThesaurusOptions.pick(options.keywords(MeasureOptions) | {"threads": options.threads})
        self.space.query(between)  # so that a mistake is reported before the profiles are estimated
        pos = pos_number(options.pos)
        return ConceptQuery(self, options, self.profiles.query(between), pos)

    def rows(self, terms: Sequence[str], pos: int | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows in `profiles` of each term's concepts, and where each term's rows start."""
        synsets, items = self.wordnet.lexicon.senses(terms, pos).flat()
        rows = self._estimate[1][synsets]
        return rows[rows >= 0], np.searchsorted(items[rows >= 0], np.arange(len(terms) + 1))


class ConceptQuery(Query):
    def __init__(
        self, concepts: Concepts, options: ThesaurusOptions, between: Query, pos: int | None
    ) -> None:
        super().__init__(concepts, options, f"concept {between.name}", between.kind, between.symmetric)
        self.concepts, self.between, self.pos = concepts, between, pos
        self._closer = np.fmax if self.kind == "similarity" else np.fmin

    @property
    def of_pos(self) -> np.ndarray:
        words = self.concepts.words
        return (
            np.arange(len(words))
            if self.pos is None
            else np.flatnonzero(self.concepts.wordnet.lexicon.senses(words, self.pos).known)
        )

    def _names(self, rows: np.ndarray) -> list[str]:
        return list(map(self.concepts.profiles.words.__getitem__, rows.tolist()))

    def _closest(self, scores: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The closest in each run of the last axis, or NaN for an empty run."""
        closest, filled = np.full((*scores.shape[:-1], len(start) - 1), np.nan), np.diff(start) > 0
        if filled.any():
            closest[..., filled] = self._closer.reduceat(scores, start[:-1][filled], axis=-1)
        return closest

    def _pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        (rows1, start1), (rows2, start2) = (self.concepts.rows(side, self.pos) for side in (firsts, seconds))
        pair = np.repeat(np.arange(len(firsts)), np.diff(start1))
        cells2, cells1 = expand_ranges(start2[pair], start2[pair + 1])
        size = len(self.concepts.profiles.words)
        distinct, each = np.unique(rows1[cells1] * size + rows2[cells2], return_inverse=True)
        scores = self.between.pairs(*map(self._names, np.divmod(distinct, size)))
        return self._closest(scores[each], np.searchsorted(pair[cells1], np.arange(len(firsts) + 1)))

    def _against(self, candidates: Sequence[str]) -> Against:
        columns, start = self.concepts.rows(candidates, self.pos)
        distinct, each = np.unique(columns, return_inverse=True)
        names = self._names(distinct)

        def rows(words: Sequence[str]) -> np.ndarray:
            scores = np.full((len(words), len(candidates)), np.nan)
            for i in range(0, len(words), _WORDS_AT_ONCE):
                own, own_start = self.concepts.rows(words[i : i + _WORDS_AT_ONCE], self.pos)
                if len(own) and names:
                    by_word = self._closest(self.between.matrix(self._names(own), names).T, own_start).T
                    scores[i : i + _WORDS_AT_ONCE] = self._closest(by_word[:, each], start)
            return scores

        return rows

    def _explain(self, word1: str, word2: str) -> Explanation:
        names1, names2 = (self._names(self.concepts.rows([word], self.pos)[0]) for word in (word1, word2))
        scores = self.between.matrix(names1, names2) if names1 and names2 else np.empty(0)
        if np.isnan(scores).all():
            rule = "No two of their concepts have a score: the corpus says too little about them"
            return Explanation(word1, word2, self.name, math.nan, rule, Table({"context": []}))
        i, j = divmod(int((np.nanargmax if self.kind == "similarity" else np.nanargmin)(scores)), len(names2))
        why = self.between.explain(names1[i], names2[j])
        rule = f"The closest concepts are {names1[i]} and {names2[j]}. {why.rule}"
        return replace(why, word1=word1, word2=word2, measure=self.name, rule=rule)
