"""The interface that spaces, wordnets, hybrids and vectors share.

A `Scorer` knows words. With its options fixed it gives a `Scoring`, which does the arithmetic.
Evaluation, the command line and the explorer are written against these two classes alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wordkin.errors import UnknownWordError, WordkinError, check_integer, near_spellings
from wordkin.results import Explanation, Kind, Neighbors, Thesaurus
from wordkin.runtime.memory import memory_limit
from wordkin.runtime.progress import note

MAX_K = 10_000_000


class Scoring(ABC):
    """One way to score words, with its options already checked."""

    name: str
    kind: Kind
    symmetric: bool

    @abstractmethod
    def pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        """The score of each pair of words as typed; NaN where it is undefined or a word is unknown."""

    @abstractmethod
    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        """The `k` nearest of each word. Both lists hold distinct, resolved words; None means all."""

    @abstractmethod
    def explain(self, word1: str, word2: str) -> Explanation:
        """The evidence for the score of two resolved words."""

    def tagged(self, word: str, pos: str = "") -> str:
        """`plant/VERB` for `plant`, where parts of speech are kept apart. `pos` defaults to the option."""
        return word

    def nearest_in_parts(
        self, words: Sequence[str], among: Sequence[str] | None, k: int, memory: int | str | None
    ) -> Iterator[Thesaurus]:
        """`nearest`, for one run of `words` after another."""
        listed = min(k, len(words) + 1000 if among is None else len(among) + 1)
        step = max(memory_limit(memory) // 1000 // listed, 1)  # the lists get about a tenth of the memory
        for start in range(0, max(len(words), 1), step):
            yield self.nearest(words[start : start + step], among, k)

    def matrix(self, words: Sequence[str], among: Sequence[str]) -> np.ndarray:
        """The score of each of `words` with each of `among`."""
        firsts = [word for word in words for _ in among]
        return self.pairs(firsts, list(among) * len(words)).reshape(len(words), len(among))


class Scorer(ABC):
    """Anything that scores pairs of words. Every method takes the scorer's options as keywords."""

    @property
    @abstractmethod
    def words(self) -> Sequence[str]:
        """Every word it knows, in the order that breaks ties: most frequent first, where that is known."""

    @abstractmethod
    def resolve(self, word: str) -> str | None:
        """The form in which it knows `word`: as typed, else in its normal form. None if it does not."""

    @abstractmethod
    def using(self, **options: Any) -> Scoring:
        """Check the options and fix them. An option that does not apply is an error."""

    @property
    def measures(self) -> Collection[str]:
        """The names that `measure` can take."""
        return ()

    def why_unknown(self, word: str) -> str:
        """The first sentence of the error for an unknown word."""
        return f"{word!r} is not in the vocabulary."

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.resolve(word) is not None

    def require(self, word: str) -> str:
        """Like `resolve`, but an unknown word is an error that suggests near spellings."""
        if not isinstance(word, str):
            raise WordkinError(f"A word must be a string, not {word!r}.")
        found = self.resolve(word)
        if found is None:
            near = near_spellings(word.lower(), self.words)
            hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
            raise UnknownWordError(self.why_unknown(word) + hint, near)
        return found

    def known(self, words: Iterable[str], option: str = "words") -> list[str]:
        """The distinct words of a list that it knows. The others are left out and counted in a note."""
        if not isinstance(words, Iterable):
            raise WordkinError(f"{option} must be a list of words, not {words!r}.")
        words = [words] if isinstance(words, str) else list(words)
        found = [self.resolve(word) if isinstance(word, str) else None for word in words]
        missing = [word for word, form in zip(words, found, strict=True) if form is None]
        if missing and len(missing) == len(words):
            self.require(missing[0])
        if missing:
            shown = ", ".join(map(repr, missing[:5])) + ", …" * (len(missing) > 5)
            note(f"Left out {len(missing):,} unknown of the {len(words):,} listed: {shown}.")
        return list(dict.fromkeys(form for form in found if form is not None))

    def score(self, word1: str, word2: str, **options: Any) -> float:
        """The score of two words, NaN if it is undefined."""
        scoring = self.using(**options)
        word1, word2 = (self.require(scoring.tagged(word)) for word in (word1, word2))
        return float(scoring.pairs([word1], [word2])[0])

    def score_pairs(self, pairs: Iterable[Sequence[str]], **options: Any) -> np.ndarray:
        """The score of each pair, NaN where it is undefined or a word is unknown."""
        scoring = self.using(**options)
        try:
            if hasattr(pairs, "itertuples"):  # a data frame
                pairs = pairs.itertuples(index=False, name=None)
            pairs = pairs if isinstance(pairs, list) else list(pairs)
            if any(issubclass(kind, str) for kind in set(map(type, pairs))):
                raise ValueError("a string is not a pair")
            firsts, seconds = [first for first, _ in pairs], [second for _, second in pairs]
        except (TypeError, ValueError) as error:
            raise WordkinError("pairs must hold two words each, like [('car', 'truck')].") from error
        try:
            return scoring.pairs(firsts, seconds)
        except TypeError:  # checking every word beforehand would take a tenth of the time
            for word in (*firsts, *seconds):
                if not isinstance(word, str):
                    self.require(word)
            raise

    def most_similar(
        self, word: str, k: int = 10, among: Iterable[str] | None = None, **options: Any
    ) -> Neighbors:
        """The `k` nearest neighbours of `word`, closest first."""
        word = self.require(self.using(**options).tagged(word))
        return self.thesaurus(k, [word], among, **options)[word]

    def thesaurus(
        self,
        k: int = 100,
        words: Iterable[str] | None = None,
        among: Iterable[str] | None = None,
        top: int | None = None,
        **options: Any,
    ) -> Thesaurus:
        """The `k` nearest of every word.

        `words` limits the targets, `among` the candidates, and `top` both, to that many of the most frequent.
        """
        return self.using(**options).nearest(*self._request(k, words, among, top))

    def thesaurus_parts(
        self,
        k: int = 100,
        words: Iterable[str] | None = None,
        among: Iterable[str] | None = None,
        top: int | None = None,
        *,
        memory: int | str | None = None,
        **options: Any,
    ) -> Iterator[Thesaurus]:
        """`thesaurus` for one run of words after another, so that the process stays within `memory`."""
        return self.using(**options).nearest_in_parts(*self._request(k, words, among, top), memory)

    def _request(
        self, k: int, words: Iterable[str] | None, among: Iterable[str] | None, top: int | None
    ) -> tuple[Sequence[str], Sequence[str] | None, int]:
        check_integer("k", k, 1, MAX_K)
        targets = self.words if words is None else self.known(words, "words")
        candidates = None if among is None else self.known(among, "among")
        if top is None:
            return targets, candidates, k
        check_integer("top", top, 1)
        frequent = set(self.words[:top])
        chosen = self.words[:top] if candidates is None else candidates
        return [w for w in targets if w in frequent], [w for w in chosen if w in frequent], k

    def explain(self, word1: str, word2: str, **options: Any) -> Explanation:
        """The evidence for the score of two words."""
        scoring = self.using(**options)
        return scoring.explain(self.require(scoring.tagged(word1)), self.require(scoring.tagged(word2)))
