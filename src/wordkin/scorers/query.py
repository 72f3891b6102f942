"""`Query`: a scorer with its options fixed. It looks words up, applies the filters, and answers.

Each kind of scorer adds only its arithmetic, in the abstract methods at the end.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from wordkin.errors import WordkinError, check_integer, word_list
from wordkin.results import Explanation, Kind, Neighbors, Thesaurus
from wordkin.runtime.memory import memory_limit
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import thread_count
from wordkin.scorers.listing import Listing
from wordkin.settings import MAX_K, Cluster, Memory, PairFilters, ThesaurusOptions
from wordkin.tags import read_tags

if TYPE_CHECKING:
    from wordkin.review.review import Review
    from wordkin.scorers.scorer import Scorer

MAX_SCORES = 500_000_000  # in one matrix: 4 GB
_SCORES_AT_ONCE = 1 << 21

Against = Callable[[Sequence[str]], np.ndarray]  # gives each word a row of scores with some fixed candidates


class Query(ABC):
    """What `Scorer.using` returns. Its methods are the scorer's, without the options."""

    def __init__(
        self, scorer: "Scorer", options: ThesaurusOptions, name: str, kind: Kind, symmetric: bool
    ) -> None:
        self.scorer, self.options, self.threads = scorer, options, thread_count(options.threads)
        self.name, self.kind, self.symmetric = name, kind, symmetric
        if kind == "similarity" and options.max_distance is not None:
            raise WordkinError(f"{name} is a similarity, so max_distance does not apply. Use min_score.")
        if kind == "distance" and options.min_score is not None:
            raise WordkinError(f"{name} is a distance, so min_score does not apply. Use max_distance.")

    # Looking words up

    def tagged(self, word: str, pos: str = "") -> str:
        """The word in the part of speech `pos`, or in that of the options."""
        return self.scorer.tagged(word, read_tags(pos) if pos else self.options.pos)

    def resolve(self, word: str) -> str | None:
        return self.scorer.resolve(self.tagged(word))

    def require(self, word: str) -> str:
        return self.scorer.require(self.tagged(word))

    def known(self, words: Iterable[str], option: str = "words") -> list[str]:
        return self.scorer.known(map(self.tagged, words), option)

    def _all_tagged(self, words: Sequence[str]) -> Sequence[str]:
        return list(map(self.tagged, words)) if self.options.pos else words

    # The filters on words

    @cached_property
    def named(self) -> Sequence[str] | None:
        """The head words as the user listed them."""
        return self._listed(self.options.words)

    @cached_property
    def excluded(self) -> set[str]:
        """The words of `exclude`, each both as it is looked up and as a review files it."""
        listed = self._listed(self.options.exclude) or ()
        return {form for word in listed for form in (self.resolve(word), self.scorer.form(word)) if form}

    @cached_property
    def heads(self) -> Sequence[str]:
        """The head words of a thesaurus. `pos` does not remove a word that was named."""
        if self.named is not None:
            return self._passing(self.known(self.named, "words"), "head word")
        words = self.scorer.words
        return self._passing(
            [words[i] for i in self.of_pos.tolist()] if self.options.pos else words, "head word"
        )

    @cached_property
    def candidates(self) -> Sequence[str] | None:
        """The words that may be neighbours, or None for all. The search keeps to `pos` itself."""
        if (among := self._listed(self.options.among)) is not None:
            return self._passing(self.known(among, "among"), "candidate")
        passing = self._passing(self.scorer.words, "candidate")
        return None if passing is self.scorer.words else passing

    @property
    def files(self) -> list[Path]:
        """Everything that it reads, which no output may replace."""
        lists = self.options.words, self.options.among, self.options.exclude, self.review and self.review.path
        return [*self.scorer.files, *(given for given in lists if isinstance(given, Path))]

    @cached_property
    def review(self) -> "Review | None":
        """The review file, with its words in this scorer's forms."""
        if (given := self.options.review) is None:
            return None
        from wordkin.review.review import Review

        if not isinstance(given, Review):
            given = Review(given, self.scorer, encoding=self.options.encoding).existing()
        elif given.scorer is not self.scorer:
            given = Review(given.path, self.scorer, encoding=given.encoding)
        given.report_unmatched()
        return given

    def _listed(self, words: Sequence[str] | Path | None) -> Sequence[str] | None:
        if not isinstance(words, Path):
            return words
        from wordkin.io.lists import read_word_list

        return read_word_list(os.fspath(words), encoding=self.options.encoding)

    def _passing(self, words: Sequence[str], role: str) -> Sequence[str]:
        top, least, kept = self.options.top, self.options.min_frequency, words
        if top is not None:
            frequent = set(self.scorer.words[:top])
            kept = [word for word in kept if word in frequent]
        if least is not None:
            model = self.scorer.require_space("min_frequency").model
            frequent = {model.words[row] for row in np.flatnonzero(model.frequencies >= least).tolist()}
            kept = [word for word in kept if word in frequent]
        if self.excluded:
            kept = [word for word in kept if word not in self.excluded]
        if not kept and words:
            raise WordkinError(f"No {role} passes the word lists and filters. Loosen one of them.")
        return kept

    # Pairs

    def score(self, word1: str, word2: str) -> float:
        return float(self._pairs([self.require(word1)], [self.require(word2)])[0])

    def score_pairs(self, pairs: Iterable[Sequence[str]]) -> np.ndarray:
        if isinstance(pairs, np.ndarray) and pairs.dtype.kind == "U" and pairs.shape[1:] == (2,):
            return self._pairs_in_array(pairs)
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
            return self.pairs(firsts, seconds)
        except TypeError:  # checking every word beforehand would take a tenth of the time
            for word in (*firsts, *seconds):
                if not isinstance(word, str):
                    self.require(word)
            raise

    def pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        """The score of each first word with its second; NaN where it is undefined or a word is unknown."""
        return self._pairs(self._all_tagged(firsts), self._all_tagged(seconds))

    def matrix(self, words: Iterable[str], among: Iterable[str] | None = None) -> np.ndarray:
        """The score of each of `words` with each of `among`, or with each other."""
        words = word_list(words, "words")
        among = words if among is None else word_list(among, "among")
        if len(words) * len(among) > MAX_SCORES:
            raise WordkinError(
                f"{len(words):,} by {len(among):,} words is over the limit of {MAX_SCORES:,} scores in a matrix. "
                "Give fewer words, or use thesaurus() for each word's nearest."
            )
        if not words or not among:
            return np.empty((len(words), len(among)))
        return self._against(self._all_tagged(among))(self._all_tagged(words))

    def distances(self, words: Iterable[str]) -> np.ndarray:
        """A true distance between each two of `words`."""
        from wordkin.scorers.distances import distances

        return distances(self, list(map(self.require, word_list(words, "words"))))

    def explain(self, word1: str, word2: str) -> Explanation:
        return self._explain(self.require(word1), self.require(word2))

    # Neighbours

    def most_similar(self, word: str, k: int = 10) -> Neighbors:
        return self.similar([word], k)[word]

    def similar(self, words: Iterable[str], k: int = 10) -> Thesaurus:
        """The neighbours of words that are asked about, whether or not they pass the filters themselves."""
        return self._thesaurus(k, list(dict.fromkeys(map(self.require, words))))

    def thesaurus(self, k: int = 100) -> Thesaurus:
        return self._thesaurus(k)

    def thesaurus_parts(self, k: int = 100) -> Iterator[Thesaurus]:
        listing = Listing(self, k)
        return (listing.as_thesaurus([lists]) for lists in listing)

    def _thesaurus(self, k: int, asked: Sequence[str] | None = None) -> Thesaurus:
        if any(self.options.keywords(group) for group in (PairFilters, Memory, Cluster)):
            listing = Listing(self, k, asked)
            return listing.as_thesaurus(list(listing))
        check_integer("k", k, 1, MAX_K)
        return self.nearest(self.heads if asked is None else asked, self.candidates, k)

    def nearest(self, words: Sequence[str], among: Sequence[str] | None, k: int) -> Thesaurus:
        """The `k` nearest of each word, with no filter but `pos`. Both lists hold distinct, resolved words."""
        from wordkin.measures.engine.ranking import closest

        names, index, columns = self._in_order_of_ties(among)
        against = self._against_all() if among is None else self._against(names)
        places = np.full((len(words), min(k, len(columns))), -1, np.int32)
        scores = np.full(places.shape, np.nan)
        step = max(_SCORES_AT_ONCE // max(len(columns), 1), 1)
        with stage("Finding neighbours", len(words)) as advance:
            for start in range(0, len(words) if len(columns) else 0, step):
                batch = slice(start, start + step)
                rows = against(words[batch])
                for row, word in zip(rows, words[batch], strict=True):
                    for place in (index[form] for form in self._own_forms(word) if form in index):
                        row[columns.searchsorted(place) : columns.searchsorted(place, "right")] = np.nan
                places[batch], scores[batch] = closest(rows, k, self.kind)
                advance(len(rows))
        return Thesaurus(words, names, np.append(columns, -1)[places], scores, self.kind, self.resolve)

    def _in_order_of_ties(
        self, among: Sequence[str] | None
    ) -> tuple[Sequence[str], Mapping[str, int], np.ndarray]:
        """A list of words, the place of each, and the places of those that are candidates."""
        index = self.scorer.index
        if among is None:
            return self.scorer.words, index, self.of_pos.astype(np.int32)
        names = sorted(among, key=lambda word: (index.get(word, len(index)), word))
        return names, {word: place for place, word in enumerate(names)}, np.arange(len(names), dtype=np.int32)

    def nearest_in_parts(
        self, words: Sequence[str], among: Sequence[str] | None, k: int, memory: int | str | None
    ) -> Iterator[Thesaurus]:
        """`nearest`, for one batch of `words` after another."""
        if self.options.scheduler is not None:
            raise WordkinError(
                "scheduler needs a saved wordkin model that the workers can open, and no wordnet."
            )
        listed = min(k, len(self.scorer.words if among is None else among) + 1)
        step = max(memory_limit(memory) // 1000 // listed, 1)  # the lists get about a tenth of the memory
        for start in range(0, max(len(words), 1), step):
            yield self.nearest(words[start : start + step], among, k)

    # The arithmetic

    @property
    @abstractmethod
    def of_pos(self) -> np.ndarray:
        """The places in `scorer.words` of the words that have the part of speech asked for, rising."""

    @abstractmethod
    def _pairs(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray: ...

    @abstractmethod
    def _against(self, candidates: Sequence[str]) -> Against: ...

    @abstractmethod
    def _explain(self, word1: str, word2: str) -> Explanation:
        """The evidence for the score of two resolved words."""

    def _pairs_in_array(self, pairs: np.ndarray) -> np.ndarray:
        return self.pairs(*pairs.T.tolist())

    def _against_all(self) -> Against:
        """`_against` the words at `of_pos`."""
        return self._against([self.scorer.words[place] for place in self.of_pos.tolist()])

    def _own_forms(self, word: str) -> Sequence[str]:
        """What is never listed as a word's neighbour."""
        return [word]
