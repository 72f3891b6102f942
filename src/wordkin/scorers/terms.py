"""Scoring terms that need not be words of a vocabulary, such as `car.n.01`, on the engine's tiled search."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from wordkin.measures.engine import search
from wordkin.measures.engine.engines import Scores
from wordkin.results import Thesaurus
from wordkin.scorers.query import Against, Query


class _Joinable(Protocol):
    def __len__(self) -> int: ...

    def __add__(self, other: Self) -> Self: ...


Found = TypeVar("Found", bound=_Joinable)


class TermQuery(Query, Generic[Found]):
    """Each question looks its terms up, and makes an engine whose rows are their places in that list."""

    @abstractmethod
    def _look_up(self, terms: Sequence[str]) -> Found: ...

    @property
    @abstractmethod
    def _vocabulary(self) -> Found:
        """All of the scorer's words, looked up."""

    @abstractmethod
    def _engine(self, terms: Found, heads: np.ndarray) -> Scores:
        """Only `heads` will be the rows of its tiles."""

    def _pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        words, places = _numbered([*firsts, *seconds], {})
        engine = self._engine(self._look_up(words), places)
        return engine.pairs(places[: len(firsts)], places[len(firsts) :], self.threads)

    def _against(self, candidates: Sequence[str]) -> Against:
        right = self._look_up(candidates)

        def rows(words: Sequence[str]) -> np.ndarray:
            columns, heads = np.split(np.arange(len(right) + len(words), dtype=np.int32), [len(right)])
            engine = self._engine(right + self._look_up(words), heads)
            return search.score_matrix(engine, heads, columns, self.threads)

        return rows

    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        names, index, columns = self._in_order_of_ties(among)
        terms, (others, heads) = (
            self._vocabulary if among is None else self._look_up(names),
            _numbered(words, index),
        )
        engine = self._engine(terms + self._look_up(others) if others else terms, heads)
        found = search.nearest(engine, self.kind, heads, columns, k, self.threads)
        return Thesaurus(words, names, *found, self.kind, self.resolve)


def _numbered(words: Sequence[str], index: Mapping[str, int]) -> tuple[list[str], np.ndarray]:
    """The distinct words that `index` lacks, and each word's place if those follow its own."""
    others = [word for word in dict.fromkeys(words) if word not in index]
    after = {word: place for place, word in enumerate(others, len(index))}
    return others, np.array([after[word] if word in after else index[word] for word in words], np.int32)
