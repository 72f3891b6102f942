"""Distributional distance between concepts (Mohammad and Hirst §2.5, and their 2006 paper)."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import cast

import numpy as np

from wordkin.errors import WordkinError, check_integer
from wordkin.model.model import Model
from wordkin.results import Explanation, Table
from wordkin.runtime.progress import stage
from wordkin.scorers.concept_engine import ClosestConcepts
from wordkin.scorers.hybrid import Combined
from wordkin.scorers.network import WordNet
from wordkin.scorers.query import Query
from wordkin.scorers.rows import RowQuery
from wordkin.scorers.space import Space
from wordkin.scorers.terms import TermQuery
from wordkin.settings import MeasureOptions, ThesaurusOptions
from wordkin.sparse import Rows
from wordkin.wordnet.lexicon import SenseLists, pos_number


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
        return ConceptQuery(self, options, cast(RowQuery, self.profiles.query(between)), pos)

    def senses(self, pos: int | None) -> SenseLists:
        """Those of each of `words`."""
        return (
            self._senses[self._senses.known] if pos is None else self.wordnet.lexicon.senses(self.words, pos)
        )

    def rows(self, terms: Sequence[str], pos: int | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows in `profiles` of each term's concepts, and where each term's rows start."""
        return self.rows_of_senses(self.wordnet.lexicon.senses(terms, pos))

    def rows_of_senses(
        self, terms: SenseLists, usable: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """`rows`, for terms that have been looked up. `usable` says which rows count."""
        synsets, items = terms.flat()
        rows = self._estimate[1][synsets]
        kept = rows >= 0 if usable is None else (rows >= 0) & usable[rows]
        return rows[kept], np.searchsorted(items[kept], np.arange(len(terms) + 1))


class ConceptQuery(TermQuery[SenseLists]):
    def __init__(
        self, concepts: Concepts, options: ThesaurusOptions, between: RowQuery, pos: int | None
    ) -> None:
        super().__init__(concepts, options, f"concept {between.name}", between.kind, between.symmetric)
        self.concepts, self.between, self.pos = concepts, between, pos

    @property
    def of_pos(self) -> np.ndarray:
        return np.flatnonzero(self._vocabulary.known)

    def _look_up(self, terms: Sequence[str]) -> SenseLists:
        return self.concepts.wordnet.lexicon.senses(terms, self.pos)

    @cached_property
    def _vocabulary(self) -> SenseLists:
        return self.concepts.senses(self.pos)

    def _engine(self, terms: SenseLists, heads: np.ndarray) -> ClosestConcepts:
        method = self.between.method
        rows = self.concepts.rows_of_senses(terms, method.defined)
        return ClosestConcepts(method.engine(self.threads), self.kind, *rows)

    def _names(self, word: str) -> list[str]:
        return [self.concepts.profiles.words[row] for row in self.concepts.rows([word], self.pos)[0].tolist()]

    def _explain(self, word1: str, word2: str) -> Explanation:
        names1, names2 = self._names(word1), self._names(word2)
        scores = self.between.matrix(names1, names2) if names1 and names2 else np.empty(0)
        if np.isnan(scores).all():
            rule = "No two of their concepts have a score: the corpus says too little about them"
            return Explanation(word1, word2, self.name, math.nan, rule, Table({"context": []}))
        i, j = divmod(int((np.nanargmax if self.kind == "similarity" else np.nanargmin)(scores)), len(names2))
        why = self.between.explain(names1[i], names2[j])
        rule = f"The closest concepts are {names1[i]} and {names2[j]}. {why.rule}"
        return replace(why, word1=word1, word2=word2, measure=self.name, rule=rule)
