"""Scoring words that are rows of a matrix: a `Method` makes an engine, and a `RowQuery` runs words through it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from wordkin.errors import WordkinError, check_choice
from wordkin.measures.engine import search
from wordkin.measures.engine.engines import Scores
from wordkin.results import Explanation, Kind, Table, Thesaurus
from wordkin.runtime.memory import memory_limit
from wordkin.scorers.query import Against, Query
from wordkin.settings import ThesaurusOptions

if TYPE_CHECKING:
    from wordkin.scorers.scorer import Scorer


class Method(ABC):
    """A named measure, a default blend, or the cosine of dense vectors."""

    name: str
    kind: Kind = "similarity"
    symmetric = True
    cell_bytes = 8  # what its engine holds for each of `cells`

    def __init__(self, words: Sequence[str], defined: np.ndarray) -> None:
        self.words, self.defined = words, defined  # whether each word has anything to be scored by
        self._lock = Lock()
        self._engine: Scores | None = None

    def engine(self, threads: int | None) -> Scores:
        """The engine over all words, which is made when it is first needed and then kept."""
        with self._lock:
            if self._engine is None:
                self._engine = self.make_engine(threads)
            return self._engine

    @property
    @abstractmethod
    def cells(self) -> np.ndarray:
        """How large each word is in an engine."""

    @abstractmethod
    def make_engine(self, threads: int | None, rows: np.ndarray | None = None) -> Scores:
        """A new engine, over all words or over the given rows alone."""

    @abstractmethod
    def explain(self, i: int, j: int, score: float) -> Explanation: ...


class RowQuery(Query):
    """With `pos`, only words whose commonest part of speech that is are neighbours, or have a score as a pair."""

    def __init__(self, scorer: "Scorer", options: ThesaurusOptions, method: Method) -> None:
        super().__init__(scorer, options, method.name, method.kind, method.symmetric)
        self.method = method
        if options.pos and not scorer.parts_of_speech:
            raise WordkinError(
                "pos needs a model with parts of speech. Build one from CoNLL-U or with --parser."
            )
        for tag in options.pos:
            check_choice("part of speech", tag, scorer.parts_of_speech)

    @cached_property
    def _has_pos(self) -> np.ndarray:
        if not self.options.pos:
            return np.ones(len(self.scorer.words), bool)
        return np.array(
            [tag in self.options.pos for tag in self.scorer.require_space("pos").model.tags or ()]
        )

    @property
    def of_pos(self) -> np.ndarray:
        return np.flatnonzero(self._has_pos)

    def _rows(self, words: Sequence[str] | np.ndarray) -> np.ndarray:
        """Each word's row, or -1 where it is unknown or has no counts."""
        index = self.scorer.index
        if isinstance(words, np.ndarray):
            rows = self.scorer.array_index.find(words, self.threads)
        else:
            rows = np.fromiter(map(index.get, words, repeat(-1)), np.int32, len(words))
        for n in np.flatnonzero(rows < 0).tolist():
            if isinstance(words[n], str) and (found := self.scorer.resolve(words[n])) is not None:
                rows[n] = index[found]
        return np.where(self.method.defined.take(rows), rows, -1)

    def rows_of(self, words: Sequence[str]) -> np.ndarray:
        rows = self._rows(words)
        return np.where(self._has_pos[rows], rows, -1) if self.options.pos else rows

    def _candidate_rows(self, among: Sequence[str] | None) -> np.ndarray:
        if among is None:
            return np.flatnonzero(self.method.defined & self._has_pos).astype(np.int32)
        rows = self.rows_of(among)
        return rows[rows >= 0]

    def _stand_in(self, rows: np.ndarray) -> np.ndarray:
        """The last word, which is quick to score, takes the place of those whose scores will be blanked."""
        return np.where(rows < 0, np.int32(len(self.scorer.words) - 1), rows)

    def _pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        return self._known_pairs(self.rows_of(firsts), self.rows_of(seconds))

    def _pairs_in_array(self, pairs: np.ndarray) -> np.ndarray:
        if self.options.pos:
            return super()._pairs_in_array(pairs)
        return self._known_pairs(*self._rows(pairs.ravel()).reshape(-1, 2).T)

    def _known_pairs(self, rows1: np.ndarray, rows2: np.ndarray) -> np.ndarray:
        known, scores = (rows1 >= 0) & (rows2 >= 0), np.full(len(rows1), np.nan)
        scores[known] = self.method.engine(self.threads).pairs(rows1[known], rows2[known], self.threads)
        return scores

    def _against(self, candidates: Sequence[str]) -> Against:
        engine, columns = self.method.engine(self.threads), self.rows_of(candidates)

        def scores_of(words: Sequence[str]) -> np.ndarray:
            rows = self.rows_of(words)
            scores = search.score_matrix(engine, self._stand_in(rows), self._stand_in(columns), self.threads)
            scores[rows < 0] = scores[:, columns < 0] = np.nan
            return scores

        return scores_of

    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        engine, heads = self.method.engine(self.threads), self._rows(words)
        found = search.nearest(engine, self.kind, heads, self._candidate_rows(among), k, self.threads)
        return Thesaurus(words, self.scorer.words, *found, self.kind, self.resolve)

    def row_pairs(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """`pairs`, for words given as their rows, and on one thread."""
        return self.method.engine(self.threads).pairs(firsts, seconds, 1)

    def nearest_rows(
        self, heads: np.ndarray, among: np.ndarray | None, k: int, threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """`nearest`, for words given as their rows: the rows of their neighbours, and their scores."""
        candidates = self._candidate_rows(None) if among is None else among[self.method.defined[among]]
        engine = self.method.engine(self.threads)
        return search.nearest(engine, self.kind, heads, candidates.astype(np.int32), k, threads)

    def nearest_in_parts(
        self, words: Sequence[str], among: Sequence[str] | None, k: int, memory: int | str | None
    ) -> Iterator[Thesaurus]:
        from wordkin.scorers.shards import Shards, nearest_on_cluster

        if self.options.scheduler is not None:
            yield from nearest_on_cluster(self, words, among, k, memory)
            return
        heads, candidates = self._rows(words), self._candidate_rows(among)
        shards = Shards(self.method, min(k, len(candidates)), memory_limit(memory), self.threads)
        if shards.all_fit(len(words)) or not len(words):
            yield self.nearest(words, among, k)
            return
        for batch, rows, scores in shards.nearest(self._stand_in(heads), candidates):
            rows[heads[batch] < 0], scores[heads[batch] < 0] = -1, np.nan
            yield Thesaurus(words[batch], self.scorer.words, rows, scores, self.kind, self.resolve)

    def _explain(self, word1: str, word2: str) -> Explanation:
        score, index = float(self._pairs([word1], [word2])[0]), self.scorer.index
        found = self.method.explain(index[word1], index[word2], score)
        if not np.isnan(score):
            return found
        empty = [word for word in (word1, word2) if not self.method.defined[index[word]]]
        cause = (
            f"{empty[0]!r} has no contexts" if empty else "The options leave no context or no word to compare"
        )
        evidence = {name: cells for name, cells in found.evidence.columns.items() if name not in found.totals}
        return replace(found, rule=cause, evidence=Table(evidence), totals={})
