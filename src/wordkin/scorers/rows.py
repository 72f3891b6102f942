"""What every scoring of a model shares: words become rows, and an engine scores those."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from threading import Lock
from typing import Protocol

import numpy as np

from wordkin.errors import WordkinError, check_choice
from wordkin.measures.engine import search
from wordkin.measures.engine.engines import Scores
from wordkin.model.model import Model
from wordkin.results import Explanation, Kind, Table, Thesaurus
from wordkin.runtime.memory import memory_limit
from wordkin.scorers.scorer import Scoring

_SHORT_TAGS = {"N": "NOUN", "V": "VERB", "A": "ADJ", "R": "ADV", "ADJECTIVE": "ADJ", "ADVERB": "ADV"}


def _tags(pos: str) -> list[str]:
    return [_SHORT_TAGS.get(tag, tag) for tag in str(pos).upper().replace(" ", "").split(",")]


class Method(Protocol):
    """A named measure or a default scoring, on one model."""

    name: str
    kind: Kind
    symmetric: bool
    cell_bytes: int  # what its engine holds for each of `cells`
    defined: np.ndarray  # whether each word has any counts

    @property
    def cells(self) -> np.ndarray:
        """How large each word is in an engine."""

    def engine(self, threads: int | None, words: np.ndarray | None = None) -> Scores:
        """A new engine, over all words or over the given rows alone."""

    def explain(self, i: int, j: int, score: float) -> Explanation: ...


class Prepared:
    """A method with its engine over all words, which is made when it is first needed and then kept."""

    def __init__(self, method: Method) -> None:
        self.method, self._lock = method, Lock()
        self._engine: Scores | None = None

    def engine(self, threads: int | None) -> Scores:
        with self._lock:
            if self._engine is None:
                self._engine = self.method.engine(threads)
            return self._engine


class RowScoring(Scoring):
    """With `pos`, only words of those parts of speech are neighbours, or have a score as a pair."""

    def __init__(self, model: Model, prepared: Prepared, threads: int, pos: str | None = None) -> None:
        self.model, self.method, self.threads, self._prepared = model, prepared.method, threads, prepared
        self.name, self.kind, self.symmetric = self.method.name, self.method.kind, self.method.symmetric
        self._tags = [] if pos is None else _tags(pos)
        if self._tags and model.tags is None:
            raise WordkinError(
                "pos needs a model with parts of speech. Build one from CoNLL-U or with --parser."
            )
        for tag in self._tags:
            check_choice("part of speech", tag, sorted(set(model.tags or ())))

    @cached_property
    def _allowed(self) -> np.ndarray:
        return np.array([tag in self._tags for tag in self.model.tags or ()])

    def tagged(self, word: str, pos: str = "") -> str:
        if not self.model.settings.get("split_pos") or not isinstance(word, str):
            return word
        readings = (f"{word}/{tag}" for tag in (_tags(pos) if pos else self._tags))
        return next((reading for reading in readings if self.model.find(reading) is not None), word)

    @property
    def _engine(self) -> Scores:
        return self._prepared.engine(self.threads)

    def _rows(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row, or -1 where it is unknown or has no counts."""
        rows = np.fromiter(map(self.model.index.get, words, repeat(-1)), np.int32, len(words))
        for n in np.flatnonzero(rows < 0).tolist():
            found = self.model.find(words[n]) if isinstance(words[n], str) else None
            rows[n] = -1 if found is None else found
        return np.where(self.method.defined[rows], rows, -1)

    def pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        rows1, rows2 = self._of_pos(firsts), self._of_pos(seconds)
        known, scores = (rows1 >= 0) & (rows2 >= 0), np.full(len(rows1), np.nan)
        scores[known] = self._engine.pairs(rows1[known], rows2[known], self.threads)
        return scores

    def matrix(self, words: Sequence[str], among: Sequence[str]) -> np.ndarray:
        rows, columns = self._of_pos(words), self._of_pos(among)
        scores = search.score_matrix(
            self._engine, self._stand_in(rows), self._stand_in(columns), self.threads
        )
        scores[rows < 0] = scores[:, columns < 0] = np.nan
        return scores

    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        targets, candidates = self._rows(words), self._candidates(among)
        found = search.nearest(self._engine, self.kind, self._stand_in(targets), candidates, k, self.threads)
        return self._thesaurus(words, targets, *found)

    def nearest_in_parts(
        self, words: Sequence[str], among: Sequence[str] | None, k: int, memory: int | str | None
    ) -> Iterator[Thesaurus]:
        from wordkin.scorers.shards import Shards

        targets, candidates = self._rows(words), self._candidates(among)
        shards = Shards(self.method, min(k, len(candidates)), memory_limit(memory), self.threads)
        if shards.all_fit(len(words)) or not len(words):
            yield self.nearest(words, among, k)
            return
        for part, rows, scores in shards.nearest(self._stand_in(targets), candidates):
            yield self._thesaurus(words[part], targets[part], rows, scores)

    def _stand_in(self, rows: np.ndarray) -> np.ndarray:
        """The last word, which is quick to score, takes the place of those whose scores will be blanked."""
        return np.where(rows < 0, np.int32(len(self.model.words) - 1), rows)

    def _candidates(self, among: Sequence[str] | None) -> np.ndarray:
        rows = np.flatnonzero(self.method.defined).astype(np.int32) if among is None else self._rows(among)
        return rows[self._limited(rows) >= 0]

    def _limited(self, rows: np.ndarray) -> np.ndarray:
        return np.where(self._allowed[rows], rows, -1) if self._tags else rows

    def _of_pos(self, words: Sequence[str]) -> np.ndarray:
        return self._limited(self._rows(list(map(self.tagged, words)) if self._tags else words))

    def _thesaurus(
        self, words: Sequence[str], targets: np.ndarray, rows: np.ndarray, scores: np.ndarray
    ) -> Thesaurus:
        rows[targets < 0], scores[targets < 0] = -1, np.nan
        return Thesaurus(words, self.model.words, rows, scores, self.kind, self.model.resolve)

    def explain(self, word1: str, word2: str) -> Explanation:
        score = float(self.pairs([word1], [word2])[0])
        found = self.method.explain(self.model.index[word1], self.model.index[word2], score)
        if not np.isnan(score):
            return found
        empty = [word for word in (word1, word2) if not self.method.defined[self.model.index[word]]]
        cause = (
            f"{empty[0]!r} has no contexts" if empty else "The options leave no context or no word to compare"
        )
        evidence = {name: cells for name, cells in found.evidence.columns.items() if name not in found.totals}
        return replace(found, rule=cause, evidence=Table(evidence), totals={})
