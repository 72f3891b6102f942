"""A query's thesaurus in batches, after the filters on pairs: inflections, mutuality, bounds and a review."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from wordkin.errors import WordkinError, check_integer
from wordkin.results import Kind, Thesaurus
from wordkin.runtime.memory import memory_limit
from wordkin.settings import MAX_K
from wordkin.tags import split_tag

if TYPE_CHECKING:
    from wordkin.scorers.query import Query

_BATCH_PAIRS = 1 << 17


@dataclass(frozen=True, eq=False)
class Lists:
    """A batch of head words with their neighbours, closest first and padded with -1."""

    heads: np.ndarray
    neighbors: np.ndarray
    scores: np.ndarray

    def keep(self, wanted: np.ndarray, k: int | None = None) -> "Lists":
        """The wanted neighbours, moved up to close the gaps."""
        order = np.argsort(~wanted, axis=1, kind="stable")[:, :k]
        neighbors, scores = np.where(wanted, self.neighbors, -1), np.where(wanted, self.scores, np.nan)
        return Lists(self.heads, *(np.take_along_axis(values, order, 1) for values in (neighbors, scores)))

    def joined_by(self, others: dict[int, dict[int, float]], room: int, kind: Kind) -> "Lists":
        """With up to `room` more neighbours for each head, given with their scores."""
        neighbors = np.pad(self.neighbors, ((0, 0), (0, room)), constant_values=-1)
        scores = np.pad(self.scores, ((0, 0), (0, room)), constant_values=np.nan)
        for row, head in enumerate(self.heads.tolist()):
            if head in others:
                listed = neighbors[row] >= 0
                own = dict(zip(neighbors[row, listed].tolist(), scores[row, listed], strict=True))
                own |= {other: score for other, score in others[head].items() if other not in own}
                values = np.array(list(own.values()))
                order = np.argsort(-values if kind == "similarity" else values, kind="stable")  # NaN is last
                neighbors[row, : len(own)], scores[row, : len(own)] = (
                    np.array(list(own))[order],
                    values[order],
                )
        return Lists(self.heads, neighbors, scores)

    def batches(self, room: int = 0) -> Iterator["Lists"]:
        """Batches that stay small even if each list grows by `room`."""
        step = max(_BATCH_PAIRS // max(self.neighbors.shape[1] + room, 1), 1)
        for start in range(0, len(self.heads), step):
            rows = slice(start, start + step)
            yield Lists(self.heads[rows], self.neighbors[rows], self.scores[rows])

    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The word, neighbour, rank and score of each pair."""
        listed = self.neighbors >= 0
        rows, places = np.nonzero(listed)
        return self.heads[rows], self.neighbors[listed], places + 1, self.scores[listed]


class Listing:
    """Iterating runs the search, and gives `Lists` whose numbers are positions in `names`.

    The head words are the query's, or the resolved words that were `asked` about.
    """

    def __init__(self, query: "Query", k: int, asked: Sequence[str] | None = None) -> None:
        check_integer("k", k, 1, MAX_K)
        self.query, self.k, self._memory = query, k, query.options.memory
        self.heads = query.heads if asked is None else asked
        self._rejected = query.review.rejected() if query.review else []
        named = query.named if asked is None else asked
        self.accepted = self.in_scope(query.review.accepted(), named) if query.review else []
        reviewed = (word for pair in (*self.accepted, *self._rejected) for word in pair)
        self.names = list(
            dict.fromkeys((*query.scorer.words, *self.heads, *(query.candidates or ()), *reviewed))
        )
        self._numbers = {word: number for number, word in enumerate(self.names)}
        if self._memory is not None and query.options.mutual:
            self._memory = self._beside_all_lists(memory_limit(self._memory))
        self.listed = 0  # the pairs given so far

    def _beside_all_lists(self, memory: int) -> int:
        """What is left for the search, since `mutual` must hold every list."""
        held = 28 * len(self.heads) * min(self.k, len(self.names))
        if 2 * held > memory:
            raise WordkinError(
                f"mutual needs a memory of {2 * held >> 20:,}M or more here. Or lower k or top."
            )
        return memory - held

    def in_scope(self, pairs: list[tuple[str, str]], named: Sequence[str] | None) -> list[tuple[str, str]]:
        """Accepted pairs hold whatever their score, but only for the head words that were asked for."""
        scorer, excluded, heads = self.query.scorer, self.query.excluded, set(self.heads)
        forms = None if named is None else set(map(scorer.form, named))

        def asked_for(word: str) -> bool:
            unknown = word not in scorer.index and word not in excluded
            return word in heads or (unknown and (forms is None or word in forms))

        return [
            (word, other)
            for word, other in pairs
            if asked_for(word) and other != word and other not in excluded
        ]

    def numbers(self, words: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self._numbers.__getitem__, words), np.int32, len(words))

    def keys(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """One number for each ordered pair. Padding gives a negative one."""
        keys = firsts.astype(np.int64) * len(self.names) + seconds
        return np.where((firsts < 0) | (seconds < 0), -1, keys)

    def keys_of(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        return np.sort(self.keys(*(self.numbers([pair[side] for pair in pairs]) for side in (0, 1))))

    def __iter__(self) -> Iterator[Lists]:
        for lists in self._with_accepted(self._filtered()) if self.accepted else self._filtered():
            self.listed += int(np.count_nonzero(lists.neighbors >= 0))
            yield lists

    def _with_accepted(self, found: Iterable[Lists]) -> Iterator[Lists]:
        """Each accepted pair joins its word's list, by its score. One that has no score comes last."""
        firsts, seconds = zip(*self.accepted, strict=True)
        accepted: dict[int, dict[int, float]] = {}
        for word, neighbor, score in zip(firsts, seconds, self.query.pairs(firsts, seconds), strict=True):
            accepted.setdefault(self._numbers[word], {})[self._numbers[neighbor]] = score
        unsearched = np.setdiff1d(self.numbers(firsts), self.numbers(self.heads))
        empty = Lists(unsearched, np.empty((len(unsearched), 0), np.int32), np.empty((len(unsearched), 0)))
        for lists in chain(found, [empty]):
            room = max((len(accepted.get(head, ())) for head in lists.heads.tolist()), default=0)
            for batch in lists.batches(room):
                yield batch.joined_by(accepted, room, self.query.kind) if room else batch

    def _filtered(self) -> Iterator[Lists]:
        found = self._nearest(self.heads, self.query.candidates)
        rejected, options = self.keys_of(self._rejected), self.query.options
        for lists in self._mutual(list(found)) if options.mutual else found:
            wanted = listed = lists.neighbors >= 0
            if options.min_score is not None:
                wanted = wanted & (lists.scores >= options.min_score)
            if options.max_distance is not None:
                wanted = wanted & (lists.scores <= options.max_distance)
            if len(rejected):
                wanted = wanted & ~_among_sorted(self.keys(lists.heads[:, None], lists.neighbors), rejected)
            yield lists if wanted is listed else lists.keep(wanted)

    def _nearest(self, heads: Sequence[str], among: Sequence[str] | None) -> Iterator[Lists]:
        k, lemmas = self.k, self.lemmas
        # With room for every other form of a word, k are still left when those have gone.
        room = (
            0 if lemmas is None else int(np.bincount(lemmas)[lemmas[self.numbers(heads)]].max(initial=1)) - 1
        )
        for part in self.query.nearest_in_parts(heads, among, k + room, self._memory):
            numbers = None if part.candidates is self.query.scorer.words else self.numbers(part.candidates)
            for lists in Lists(self.numbers(part.words), part.neighbors, part.scores).batches():
                if numbers is not None:
                    lists = replace(lists, neighbors=np.append(numbers, np.int32(-1))[lists.neighbors])
                if lemmas is not None:
                    other = lemmas[lists.neighbors] != lemmas[lists.heads][:, None]
                    lists = lists.keep(other & (lists.neighbors >= 0), k)
                yield lists

    def _mutual(self, found: list[Lists]) -> Iterator[Lists]:
        """Keep a neighbour if the head is among its own k nearest, of the candidates and head words."""
        heads, backward = set(self.heads), found
        among = (
            None
            if self.query.candidates is None
            else list(dict.fromkeys((*self.query.candidates, *self.heads)))
        )
        if among is not None and len(among) > len(self.query.candidates or ()):
            heads, backward = set(), []
        used = np.zeros(len(self.names) + 1, bool)
        for lists in found:
            used[lists.neighbors] = True
        if others := [
            self.names[n] for n in np.flatnonzero(used[:-1]).tolist() if self.names[n] not in heads
        ]:
            backward = [*backward, *self._nearest(others, among)]
        reverse = np.concatenate([np.empty(0, np.int64), *(self.keys(*b.pairs()[1::-1]) for b in backward)])
        reverse.sort()
        for lists in found:
            yield lists.keep(_among_sorted(self.keys(lists.heads[:, None], lists.neighbors), reverse))

    @cached_property
    def lemmas(self) -> np.ndarray | None:
        """The same number for all the forms of a word."""
        if (language := self.query.options.fold_inflections) is None:
            return None
        from wordkin.corpus.language import check_language, lemmatize

        check_language(language)
        lemmas: dict[str, int] = {}
        return np.array([lemmas.setdefault(lemma, len(lemmas)) for lemma in lemmatize(self.labels, language)])

    @cached_property
    def labels(self) -> list[str]:
        """`names` as they stand in text: without the tag of `plant/NOUN`."""
        space = self.query.scorer.space
        if space is None or not space.model.settings.wording.split_pos:
            return self.names
        return [split_tag(name)[0] for name in self.names]

    def as_thesaurus(self, batches: list[Lists]) -> Thesaurus:
        words = [self.names[head] for lists in batches for head in lists.heads.tolist()]
        shape = len(words), max((lists.neighbors.shape[1] for lists in batches), default=0)
        neighbors, scores, start = np.full(shape, -1, np.int32), np.full(shape, np.nan), 0
        for lists in batches:
            place = np.s_[start : start + len(lists.heads), : lists.neighbors.shape[1]]
            neighbors[place], scores[place] = lists.neighbors, lists.scores
            start += len(lists.heads)
        return Thesaurus(words, self.names, neighbors, scores, self.query.kind, self.query.resolve)


def _among_sorted(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` for a rising array, which is not sorted again for each batch."""
    if not len(ordered):
        return np.zeros(values.shape, bool)
    return ordered[np.searchsorted(ordered, values).clip(max=len(ordered) - 1)] == values
