"""Which words there are, and which of them become rows and columns.

Each chunk of a corpus has a `Tally`. `sum_tallies` adds them up, even if their words do not all fit in memory,
and `select` numbers those that a model keeps.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.chunk import Chunk
from wordkin.corpus.strings import StringTable, buckets, from_buffers, prefixes, take, to_buffers
from wordkin.counting.accumulation import renumber
from wordkin.counting.workers import Room, Workers
from wordkin.errors import WordkinError
from wordkin.io.arrays import Stored, new_file, store
from wordkin.settings import MAX_WORDS
from wordkin.tags import TAGS


@dataclass(frozen=True, eq=False)
class Tally:
    """Distinct words and how often they occur: a column for each part of speech, or one if there are none."""

    words: pa.Array
    counts: np.ndarray

    @classmethod
    def of(cls, chunk: Chunk) -> "Tally":
        width = 1 if chunk.tags is None else len(TAGS)
        entries = chunk.ids if chunk.tags is None else chunk.ids * np.int64(width) + chunk.tags
        return cls(chunk.types, np.bincount(entries, minlength=len(chunk.types) * width).reshape(-1, width))

    @classmethod
    def sum(cls, tallies: Iterable["Tally"], *, most: int, width: int) -> "Tally":
        """The sum of tallies that have at most `most` words between them."""
        table, counts = StringTable(), np.zeros((most, width), np.int64)
        for tally in tallies:
            counts[table.add(tally.words), : tally.counts.shape[1]] += tally.counts
        return cls(table.strings, counts[: len(table)])

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, places: np.ndarray) -> "Tally":
        return Tally(take(self.words, places), self.counts[places])

    def at_least(self, min_count: int) -> "Tally":
        return self.take(np.flatnonzero(self.counts.sum(axis=1) >= min_count))

    @cached_property
    def table(self) -> StringTable:
        return StringTable(self.words)

    def entries(self, chunk: Chunk) -> np.ndarray:
        """Each token's place in the flattened `counts`. A word that is not here gets a place past the end."""
        found = self.table.find(chunk.types)
        width = self.counts.shape[1]
        entries = chunk.ids.astype(np.int32)
        renumber(entries, (np.where(found < 0, len(self), found) * width).astype(np.int32))
        return entries if chunk.tags is None else entries + chunk.tags


@dataclass(frozen=True)
class StoredTally:
    """A tally in the scratch folder."""

    data: Stored
    offsets: Stored
    counts: Stored
    width: int

    @classmethod
    def write(cls, tally: Tally, path: Path) -> "StoredTally":
        arrays = (*to_buffers(tally.words), tally.counts.ravel())
        data, offsets, counts = (store(path, array) for array in arrays)
        return cls(data, offsets, counts, tally.counts.shape[1])

    def __len__(self) -> int:
        return self.offsets.length - 1

    def words(self, start: int = 0, stop: int | None = None) -> pa.Array:
        offsets = self.offsets.read(start, None if stop is None else stop + 1)
        return from_buffers(self.data.read(offsets[0], offsets[-1]), offsets - offsets[0])

    def read(self, start: int = 0, stop: int | None = None) -> Tally:
        counts = self.counts.read(start * self.width, None if stop is None else stop * self.width)
        return Tally(self.words(start, stop), counts.reshape(-1, self.width))


_Slice = tuple[StoredTally, int, int]  # the start and stop of some of its words


def sum_tallies(
    tallies: list[StoredTally], min_count: int, workers: Workers, most: int | None = None
) -> tuple[Tally, Workers]:
    """The words that occur at least `min_count` times, in no order, and the workers that hold them.

    If they are over `most`, `min_count` is raised until they are not.
    """
    width = max(tally.width for tally in tallies)
    costs = [len(tally) * (130 + 16 * width) + 4 * tally.data.length for tally in tallies]
    groups = [[(t, 0, len(t)) for t in tallies[batch]] for batch in workers.share_out(costs)]
    if len(groups) > 1:
        # Each group is summed and dealt into buckets, so that all counts of a word meet in one bucket.
        dealt = list(workers.map("Counting words", _deal, groups, width, len(groups)))
        groups = [list(bucket) for bucket in zip(*dealt, strict=True)]
    kept = list(workers.map("Counting words", _keep, groups, width, min_count))
    if most is not None and sum(map(len, kept)) > most:
        min_count = count_that_leaves(most, (tally.read() for tally in kept))
        groups = [[(tally, 0, len(tally))] for tally in kept]
        kept = list(workers.map("Counting words", _keep, groups, width, min_count))
    size = sum(map(len, kept))
    advice = "raise --min-count" if min_count > 1 else "build with a --min-count and without --mergeable"
    if size > MAX_WORDS:
        raise WordkinError(f"The vocabulary has {size:,} words, over the limit of {MAX_WORDS:,}: {advice}.")
    # A word is held as Python strings, in hash tables, and in the arrays of its row and its columns.
    needed = size * (400 + 36 * width) + 6 * sum(tally.data.length for tally in kept)
    workers = workers.holding(needed, f"{size:,} distinct words", advice)
    return Tally.sum((tally.read() for tally in kept), most=size, width=width), workers


def count_that_leaves(most: int, tallies: Iterable[Tally]) -> int:
    """The lowest `min_count` that leaves at most `most` words, of tallies that have none in common."""
    largest = np.empty(0, np.int64)
    for tally in tallies:
        largest = np.sort(np.append(largest, tally.counts.sum(axis=1)))[-most - 1 :]
    return int(largest[0]) + 1 if len(largest) > most else 1


def _deal(slices: list[_Slice], width: int, count: int, room: Room) -> list[_Slice]:
    tally = _sum(slices, width)
    bucket = buckets(tally.words, count)
    stored = StoredTally.write(tally.take(np.argsort(bucket)), new_file(room.folder))
    room.done(1)
    cuts = np.append(0, np.bincount(bucket, minlength=count).cumsum()).tolist()
    return [(stored, start, stop) for start, stop in pairwise(cuts)]


def _keep(slices: list[_Slice], width: int, min_count: int, room: Room) -> StoredTally:
    kept = StoredTally.write(_sum(slices, width).at_least(min_count), new_file(room.folder))
    room.done(1)
    return kept


def _sum(slices: list[_Slice], width: int) -> Tally:
    most = sum(stop - start for _, start, stop in slices)
    return Tally.sum((tally.read(start, stop) for tally, start, stop in slices), most=most, width=width)


@dataclass(frozen=True, eq=False)
class Selection:
    """Some of a tally's words, numbered. A token counts as its word only if it has one of the chosen tags."""

    words: pa.Array
    counts: np.ndarray  # for each word, by part of speech
    numbers: np.ndarray  # int32: the number of each of the tally's entries, or `len(self)` if it has none

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def names(self) -> list[str]:
        return self.words.to_pylist()

    @property
    def frequencies(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @property
    def tags(self) -> list[str] | None:
        """Each word's commonest part of speech."""
        return None if self.counts.shape[1] == 1 else [TAGS[tag] for tag in self.counts.argmax(axis=1)]

    def first(self, limit: int | None) -> "Selection":
        if limit is None or limit >= len(self):
            return self
        return Selection(self.words[:limit], self.counts[:limit], np.minimum(self.numbers, limit))

    def take(self, places: np.ndarray) -> "Selection":
        numbers = np.full(len(self) + 1, len(places), np.int32)
        numbers[places] = np.arange(len(places))
        return Selection(take(self.words, places), self.counts[places], numbers[self.numbers])

    @property
    def of_words(self) -> np.ndarray:
        """The number of each of the tally's words, under any tag. One more stands for a word that it lacks."""
        return self.numbers.reshape(-1, self.counts.shape[1]).min(axis=1)

    def through(self, places: np.ndarray) -> "Selection":
        """The same words, for another tally whose words count as those at `places` in this one's."""
        numbers = self.numbers.reshape(-1, self.counts.shape[1])
        return Selection(self.words, self.counts, numbers[np.append(places, -1)].ravel())


def select(tally: Tally, tags: Collection[str], stopped: np.ndarray, min_count: int | None) -> Selection:
    """The words that occur `min_count` times with these tags, most frequent first.

    With no `min_count`, every word keeps its place in the tally, even if none of its tokens counts.
    """
    allowed = np.array([not tags or tag in tags for tag in TAGS[: tally.counts.shape[1]]])
    counts = tally.counts * (allowed & ~stopped[:, None])
    chosen = np.arange(len(tally))
    if min_count is not None:
        frequencies = counts.sum(axis=1)
        chosen = np.flatnonzero(frequencies >= min_count)
        chosen = chosen[most_frequent_first(take(tally.words, chosen), frequencies[chosen])]
    numbers = np.full((len(tally) + 1, counts.shape[1]), len(chosen), np.int32)
    numbers[chosen] = np.where(counts[chosen] > 0, np.arange(len(chosen))[:, None], len(chosen))
    return Selection(take(tally.words, chosen), counts[chosen], numbers.ravel())


def most_frequent_first(names: pa.Array, frequencies: np.ndarray) -> np.ndarray:
    """The order of `names` by falling frequency, with ties in code-point order."""
    order = code_point_order(names)
    return order[np.argsort(-frequencies[order], kind="stable")]


def code_point_order(names: pa.Array) -> np.ndarray:
    # Numbers sort ten times as fast as strings, so Arrow gets only the names that begin alike.
    firsts = prefixes(names)
    order = np.argsort(firsts)
    same = np.diff(firsts[order]) == 0
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    own = np.sort(order[tied])
    by_bytes = pc.sort_indices(take(names, own))  # of UTF-8, which is the same
    order[tied] = own[np.frombuffer(by_bytes.buffers()[1] or b"", np.int64, len(own))]
    return order
