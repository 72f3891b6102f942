"""The runs of words that a corpus has often, of every length.

They are counted a length at a time, and a run only if the two shorter runs in it are frequent.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from wordkin.corpus.chunk import INSIDE, Chunk
from wordkin.corpus.strings import StringTable, from_buffers
from wordkin.corpus.terms import MAX_TERM_WORDS

_RUN_BYTES = 96  # a run and its count, and the copies made while merging


@dataclass(frozen=True, eq=False)
class Level:
    """The frequent runs of one length. A run's key is its head times the number of words, plus its last word."""

    keys: np.ndarray  # rising
    counts: np.ndarray
    heads: np.ndarray  # in the level below: the run without its last word
    tails: np.ndarray  # and without its first

    @cached_property
    def _table(self) -> StringTable:
        return StringTable(_as_strings(self.keys))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's run, or -1. Hashing is several times quicker than a binary search."""
        return self._table.find(_as_strings(keys)).astype(np.int64)


def _as_strings(keys: np.ndarray) -> pa.Array:
    """Seven bytes hold any key, and a string so short is found without comparing."""
    data = keys.astype("<i8", copy=False).view(np.uint8).reshape(-1, 8)[:, :7].ravel()
    return from_buffers(data, np.arange(len(keys) + 1) * 7)


@dataclass
class Ngrams:
    chunks: Callable[[], Iterable[Chunk]]  # walks the corpus anew at each call
    forms: StringTable
    words: np.ndarray  # the number of the word that each form counts as, or -1 if no run may have it
    levels: list[Level] = field(default_factory=list)  # the first has every word
    total: int = 0  # tokens

    def count_words(self) -> None:
        counts = np.zeros(self.words.max(initial=-1) + 2, np.int64)
        for chunk in self.chunks():
            counts += np.bincount(self._words_of(self._forms_of(chunk)) + 1, minlength=len(counts))
        numbers = np.arange(len(counts) - 1)
        self.levels, self.total = [Level(numbers, counts[1:], numbers, numbers)], int(counts.sum())

    def count_runs(self, min_count: int, memory: int) -> None:
        """Each length takes one walk, or more if `memory` is short."""
        n_words = len(self.levels[0].keys)
        while len(self.levels) < MAX_TERM_WORDS:
            below, low, found = self.levels[-1], 0, [np.empty((2, 0), np.int64)]
            while low < (high := len(below.keys) * n_words):
                keys, counts, low = _count(self._longer(min_count), low, high, max(memory // _RUN_BYTES, 2))
                found.append(np.array([keys, counts])[:, counts >= min_count])
            keys, counts = np.hstack(found)
            if not len(keys):
                return
            heads, lasts = np.divmod(keys, n_words)
            tails = lasts if len(self.levels) == 1 else below.find(below.tails[heads] * n_words + lasts)
            self.levels.append(Level(keys, counts, heads, tails))

    def spelled(self, length: int, runs: np.ndarray) -> np.ndarray:
        """A row of words for each run."""
        columns = []
        for level in reversed(self.levels[:length]):
            columns.append(level.keys[runs] % len(self.levels[0].keys))
            runs = level.heads[runs]
        return np.transpose(columns[::-1])

    def occurrences(self, chosen: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some occurrences of runs of one length, and a row of forms for each. `chosen` marks each level's runs."""
        for forms, carried in self._batches():
            for length, (starts, runs) in enumerate(self._climb(self._words_of(forms), 0), 1):
                own = chosen[length - 1][runs] & (starts + length > carried)
                yield runs[own], forms[starts[own, None] + np.arange(length)]

    def _forms_of(self, chunk: Chunk) -> np.ndarray:
        return self.forms.find(chunk.types).take(chunk.ids)

    def _words_of(self, forms: np.ndarray) -> np.ndarray:
        return np.append(self.words, -1).take(forms)

    def _batches(self) -> Iterator[tuple[np.ndarray, int]]:
        """Each chunk's forms, with -1 for punctuation, after so many that are carried over from the chunk before."""
        carried = np.empty(0, np.int64)
        for chunk in self.chunks():
            pauses = np.flatnonzero(np.append(chunk.breaks, chunk.closing) > INSIDE)
            forms = np.append(carried, np.insert(self._forms_of(chunk), pauses, -1))
            yield forms, len(carried)
            carried = forms[-MAX_TERM_WORDS:]

    def _climb(self, words: np.ndarray, min_count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each level: where its runs start, and which they are."""
        starts = np.flatnonzero(np.append(self.levels[0].counts >= min_count, False)[words])
        runs = words[starts]
        yield starts, runs
        for length, level in enumerate(self.levels[1:], 2):
            starts, keys = self._extended(words, starts, runs, length)
            runs = level.find(keys)
            starts, runs = starts[runs >= 0], runs[runs >= 0]
            yield starts, runs

    def _extended(
        self, words: np.ndarray, starts: np.ndarray, runs: np.ndarray, length: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where two runs that overlap make one of `length`, and its key."""
        own = np.flatnonzero(np.diff(starts) == 1)
        return starts[own], runs[own] * np.int64(len(self.levels[0].keys)) + words[starts[own] + length - 1]

    def _longer(self, min_count: int) -> Iterator[np.ndarray]:
        """The key of each occurrence of a run that may belong in the next level."""
        length = len(self.levels) + 1
        for forms, carried in self._batches():
            words = self._words_of(forms)
            *_, (starts, runs) = self._climb(words, min_count)
            starts, keys = self._extended(words, starts, runs, length)
            yield keys[starts + length > carried]


def _count(
    batches: Iterable[np.ndarray], low: int, high: int, room: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Count the numbers from `low` up to `high`, which is lowered until `room` holds them, and returned."""
    numbers = counts = np.empty(0, np.int64)
    waiting: list[np.ndarray] = []
    for batch in batches:
        waiting.append(batch[(batch >= low) & (batch < high)])
        if sum(map(len, waiting)) > len(numbers):  # merging equal sizes keeps the time linear
            numbers, counts = _merged(numbers, counts, waiting)
            waiting = []
            if len(numbers) > room:
                high = int(numbers[room // 2])
                numbers, counts = numbers[: room // 2].copy(), counts[: room // 2].copy()
    return *_merged(numbers, counts, waiting), high


def _merged(
    numbers: np.ndarray, counts: np.ndarray, waiting: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    merged, sums = np.unique(np.concatenate([numbers, *waiting]), return_counts=True)
    sums[np.searchsorted(merged, numbers)] += counts - 1
    return merged, sums
