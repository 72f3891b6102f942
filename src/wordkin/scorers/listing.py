"""A thesaurus after its filters, in parts that share one numbering of the words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from wordkin.errors import WordkinError
from wordkin.io.output import PathLike
from wordkin.results import Kind, Thesaurus
from wordkin.review.review import Review
from wordkin.runtime.memory import memory_limit
from wordkin.scorers.scorer import Scorer
from wordkin.scorers.selection import Selection, model_of

_BATCH_PAIRS = 1 << 17


@dataclass(frozen=True, eq=False)
class Lists:
    """A run of head words with their neighbours, closest first and padded with -1."""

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
        """Runs that stay small even if each list grows by `room`."""
        step = max(_BATCH_PAIRS // max(self.neighbors.shape[1] + room, 1), 1)
        for start in range(0, len(self.heads), step):
            rows = slice(start, start + step)
            yield Lists(self.heads[rows], self.neighbors[rows], self.scores[rows])

    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The word, neighbour, rank and score of each pair."""
        listed = self.neighbors >= 0
        rows, places = np.nonzero(listed)
        return self.heads[rows], self.neighbors[listed], places + 1, self.scores[listed]


class Entries:
    """Iterating runs the search, and gives `Lists` whose numbers are positions in `names`."""

    def __init__(
        self,
        scorer: Scorer,
        *,
        review: Review | PathLike | None = None,
        memory: int | str | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> None:
        self.scorer, self._memory, self._scheduler = scorer, memory, scheduler
        self.selection, self.options = Selection.split(options)
        self._scoring = scoring = scorer.using(**self.options)
        self.kind, self.measure = scoring.kind, scoring.name
        self.selection.check_bounds(scoring)
        self.heads, self._among = self.selection.heads_and_candidates(scorer, self.options.get("pos"))
        self.review = None if review is None else _opened(review, scorer)
        self._rejected = self.review.rejected() if self.review else []
        self.accepted = self._in_scope(self.review.accepted()) if self.review else []
        reviewed = (word for pair in (*self.accepted, *self._rejected) for word in pair)
        self.names = list(dict.fromkeys((*scorer.words, *self.heads, *(self._among or ()), *reviewed)))
        self._numbers = {word: number for number, word in enumerate(self.names)}
        if memory is not None and self.selection.mutual:
            self._memory = self._beside_all_lists(memory_limit(memory))
        self.listed = 0  # the pairs given so far

    def _beside_all_lists(self, memory: int) -> int:
        """What is left for the search, since `mutual` must hold every list."""
        held = 28 * len(self.heads) * min(self.selection.k, len(self.names))
        if 2 * held > memory:
            raise WordkinError(
                f"mutual needs a memory of {2 * held >> 20:,}M or more here. Or lower k or top."
            )
        return memory - held

    def _in_scope(self, pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Accepted pairs hold whatever their score, but only for the head words that were asked for."""
        heads, named = set(self.heads), None if self.selection.words is None else set(self.selection.words)
        searched = set(self.scorer.words)
        excluded = {self.scorer.resolve(word) or word for word in self.selection.exclude or ()}

        def asked_for(word: str) -> bool:
            return word in heads or (word not in searched and (named is None or word in named))

        return [
            pair for pair in pairs if asked_for(pair[0]) and pair[0] != pair[1] and excluded.isdisjoint(pair)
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
        for word, neighbor, score in zip(firsts, seconds, self._scoring.pairs(firsts, seconds), strict=True):
            accepted.setdefault(self._numbers[word], {})[self._numbers[neighbor]] = score
        unsearched = np.setdiff1d(self.numbers(firsts), self.numbers(self.heads))
        empty = Lists(unsearched, np.empty((len(unsearched), 0), np.int32), np.empty((len(unsearched), 0)))
        for lists in chain(found, [empty]):
            room = max((len(accepted.get(head, ())) for head in lists.heads.tolist()), default=0)
            for batch in lists.batches(room):
                yield batch.joined_by(accepted, room, self.kind) if room else batch

    def _filtered(self) -> Iterator[Lists]:
        found = self._nearest(self.heads, self._among)
        rejected, selection = self.keys_of(self._rejected), self.selection
        for lists in self._mutual(list(found)) if selection.mutual else found:
            wanted = listed = lists.neighbors >= 0
            if selection.min_score is not None:
                wanted = wanted & (lists.scores >= selection.min_score)
            if selection.max_distance is not None:
                wanted = wanted & (lists.scores <= selection.max_distance)
            if len(rejected):
                wanted = wanted & ~among_sorted(self.keys(lists.heads[:, None], lists.neighbors), rejected)
            yield lists if wanted is listed else lists.keep(wanted)

    def _nearest(self, heads: Sequence[str], among: Sequence[str] | None) -> Iterator[Lists]:
        k, lemmas = self.selection.k, self._lemmas
        # With room for every other form of a word, k are still left when those have gone.
        room = 0 if lemmas is None else int(np.bincount(lemmas)[lemmas[self.numbers(heads)]].max()) - 1
        for part in self._search(k + room, heads, among):
            numbers = None if part.candidates is self.scorer.words else self.numbers(part.candidates)
            for lists in Lists(self.numbers(part.words), part.neighbors, part.scores).batches():
                if numbers is not None:
                    lists = replace(lists, neighbors=np.append(numbers, np.int32(-1))[lists.neighbors])
                if lemmas is not None:
                    other = lemmas[lists.neighbors] != lemmas[lists.heads][:, None]
                    lists = lists.keep(other & (lists.neighbors >= 0), k)
                yield lists

    def _search(self, k: int, heads: Sequence[str], among: Sequence[str] | None) -> Iterable[Thesaurus]:
        words = None if heads is self.scorer.words else heads
        if self._scheduler is None:
            return self.scorer.thesaurus_parts(k, words, among, memory=self._memory, **self.options)
        from wordkin.building.cluster import thesaurus_on_cluster

        model = getattr(self.scorer, "model", None)
        if model is None or model.path is None:
            raise WordkinError(
                "scheduler needs a saved wordkin model that the workers can open, and no wordnet."
            )
        options = self.options | ({} if self._memory is None else {"memory": self._memory})
        return thesaurus_on_cluster(
            model.path, self._scheduler, k=k, words=words, among=among, top=None, **options
        )

    def _mutual(self, found: list[Lists]) -> Iterator[Lists]:
        """Keep a neighbour if the head is among its own k nearest, of the candidates and head words."""
        heads, backward = set(self.heads), found
        among = None if self._among is None else list(dict.fromkeys((*self._among, *self.heads)))
        if among is not None and len(among) > len(self._among or ()):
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
            yield lists.keep(among_sorted(self.keys(lists.heads[:, None], lists.neighbors), reverse))

    @cached_property
    def _lemmas(self) -> np.ndarray | None:
        """The same number for all the forms of a word."""
        if (language := self.selection.fold_inflections) is None:
            return None
        from wordkin.corpus.lemmas import check_language, lemmatize

        check_language(language)
        lemmas: dict[str, int] = {}
        return np.array([lemmas.setdefault(lemma, len(lemmas)) for lemma in lemmatize(self.labels, language)])

    @cached_property
    def labels(self) -> list[str]:
        """`names` as they stand in text: without the tag of `plant/NOUN`."""
        model = model_of(self.scorer)
        if model is None or not model.settings.get("split_pos"):
            return self.names
        return [name.rpartition("/")[0] if name in model.index else name for name in self.names]


def among_sorted(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` for a rising array, which is not sorted again for each batch."""
    if not len(ordered):
        return np.zeros(values.shape, bool)
    return ordered[np.searchsorted(ordered, values).clip(max=len(ordered) - 1)] == values


def _opened(review: Review | PathLike, scorer: Scorer) -> Review:
    if not isinstance(review, Review):
        review = Review(review, scorer).existing()
    elif review.scorer is not scorer:
        review = Review(review.path, scorer, encoding=review.encoding)
    review.report_unmatched()
    return review


def filtered_thesaurus(scorer: Scorer, k: int = 100, **options: Any) -> Thesaurus:
    """`Scorer.thesaurus` with filters.

    They are `words`, `among`, `exclude`, `top`, `min_frequency`, `pos`, `fold_inflections`, `mutual`,
    `min_score`, `max_distance` and `review`, which also adds its accepted pairs. Other options choose the
    scoring.
    """
    entries = Entries(scorer, k=k, **options)
    parts = list(entries)
    words = [entries.names[head] for part in parts for head in part.heads.tolist()]
    shape = len(words), max(part.neighbors.shape[1] for part in parts)
    neighbors, scores, start = np.full(shape, -1, np.int32), np.full(shape, np.nan), 0
    for part in parts:
        place = np.s_[start : (start := start + len(part.heads)), : part.neighbors.shape[1]]
        neighbors[place], scores[place] = part.neighbors, part.scores
    return Thesaurus(words, entries.names, neighbors, scores, entries.kind, scorer.resolve)
