"""Finding the passages that a corpus repeats, such as a footer or a quoted message.

A passage is a run of RUN tokens in one document, or a whole sentence that is shorter, down to SHORTEST. Its first
occurrence is the original. Each chunk deals the fingerprints of its passages into buckets, so that equal ones meet
in one bucket, and only a few buckets need be in memory at once.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numba import uint64

from wordkin.corpus.chunk import DOCUMENT, SENTENCE
from wordkin.corpus.strings import string_keys
from wordkin.counting.spills import StoredChunk
from wordkin.counting.workers import Room, Workers
from wordkin.io.arrays import Stored, new_file, store
from wordkin.runtime.jit import bare_kernel, kernel
from wordkin.runtime.threads import in_threads

RUN, SHORTEST = 8, 4

_BUCKET_BITS = 10
_BUCKETS = 1 << _BUCKET_BITS
_PASSAGE_BYTES = 40  # a fingerprint, its span and its share of a table; few at once keep a build small
_MIXER = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Repeats:
    """The repeated passages of one chunk. A span is a passage's start times RUN, plus its length less one."""

    n_tokens: int
    spans: list[Stored]

    def mask(self) -> np.ndarray:
        """Which tokens are in one."""
        repeated = np.zeros(self.n_tokens, bool)
        for spans in self.spans:
            _cover(spans.read(), repeated)
        return repeated


@dataclass(frozen=True)
class _Passages:
    """Those of one chunk, bucket by bucket, and in each bucket in the order of the text."""

    starts: Stored  # of each bucket
    fingerprints: Stored
    spans: Stored


def find_repeats(chunks: list[StoredChunk], workers: Workers) -> list[Repeats]:
    groups = [chunks[batch] for batch in workers.share_out([len(chunk) for chunk in chunks])]
    dealt = [passages for some in workers.map("Finding repeats", _deal, groups) for passages in some]
    sizes = np.zeros(_BUCKETS, np.int64)
    for passages in dealt:
        sizes += np.diff(passages.starts.read())
    found = list(workers.map("Finding repeats", _later, workers.share_out(sizes * _PASSAGE_BYTES), dealt))
    for passages in dealt:
        passages.spans.path.unlink()
    return [Repeats(len(chunk), spans) for chunk, *spans in zip(chunks, *found, strict=True)]


def _deal(chunks: list[StoredChunk], room: Room) -> list[_Passages]:
    def deal(stored: StoredChunk) -> _Passages:
        chunk, path = stored.read(), new_file(room.folder)
        arrays = _by_bucket(*_passages(string_keys(chunk.types), chunk.ids, chunk.breaks))
        room.done(1 / len(chunks))
        return _Passages(*(store(path, array) for array in arrays))

    return list(in_threads(deal, chunks, room.threads))


def _later(buckets: slice, dealt: list[_Passages], room: Room) -> list[Stored]:
    """For each chunk, the spans in these buckets whose fingerprint has come before."""
    starts = np.array([passages.starts.read(buckets.start, buckets.stop + 1) for passages in dealt])
    ends = np.append(0, np.cumsum(starts[:, -1] - starts[:, 0]))
    fingerprints, later = np.empty(ends[-1], np.uint64), np.zeros(ends[-1], bool)

    def read(n: int) -> None:
        dealt[n].fingerprints.read_into(fingerprints[ends[n] : ends[n + 1]], starts[n, 0])

    def repeated(n: int) -> np.ndarray:
        return dealt[n].spans.read(starts[n, 0], starts[n, -1])[later[ends[n] : ends[n + 1]]]

    list(in_threads(read, range(len(dealt)), room.threads))
    places = (starts - starts[:, :1] + ends[:-1, None]).T.copy()
    mark = partial(_mark_later, fingerprints, places, later)
    list(in_threads(mark, range(len(places) - 1), room.threads))
    path = new_file(room.folder)
    room.done(1)
    return [store(path, spans) for spans in in_threads(repeated, range(len(dealt)), room.threads)]


@bare_kernel
def _fingerprint(keys: np.ndarray, start: int, stop: int) -> Any:
    """Never 0, which marks a free slot."""
    mixed = uint64(0)
    for i in range(start, stop):
        mixed = (mixed ^ keys[uint64(i)]) * uint64(_MIXER)
        mixed ^= mixed >> uint64(29)
    return mixed * uint64(_MIXER) | uint64(1)


@kernel(nogil=True)
def _passages(type_keys: np.ndarray, ids: np.ndarray, breaks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys, room = type_keys[ids], len(ids) + len(ids) // SHORTEST
    fingerprints, spans = np.empty(room, np.uint64), np.empty(room, np.uint32)
    n = document = sentence = 0
    for i in range(len(ids)):
        if breaks[i] >= DOCUMENT:
            document = i
        if breaks[i] >= SENTENCE:
            sentence = i
        stop = i + 1
        if stop - document >= RUN:
            fingerprints[n], spans[n] = _fingerprint(keys, stop - RUN, stop), (stop - RUN) * RUN + RUN - 1
            n += 1
        if SHORTEST <= stop - sentence < RUN and (stop == len(ids) or breaks[stop] >= SENTENCE):
            fingerprints[n], spans[n] = _fingerprint(keys, sentence, stop), sentence * RUN + i - sentence
            n += 1
    return fingerprints[:n], spans[:n]


@kernel(nogil=True)
def _by_bucket(fingerprints: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A counting sort by the top bits."""
    starts, shift = np.zeros(_BUCKETS + 1, np.int64), uint64(64 - _BUCKET_BITS)
    for fingerprint in fingerprints:
        starts[np.int64(fingerprint >> shift) + 1] += 1
    for bucket in range(_BUCKETS):
        starts[bucket + 1] += starts[bucket]
    free, dealt, dealt_spans = starts.copy(), np.empty_like(fingerprints), np.empty_like(spans)
    for i in range(len(spans)):
        own = fingerprints[i] >> shift
        dealt[free[own]], dealt_spans[free[own]] = fingerprints[i], spans[i]
        free[own] += 1
    return starts, dealt, dealt_spans


@kernel(nogil=True)
def _mark_later(fingerprints: np.ndarray, places: np.ndarray, later: np.ndarray, bucket: int) -> None:
    """Each chunk has this bucket from `places[bucket]` up to `places[bucket + 1]`."""
    count, size = 0, 2
    for chunk in range(places.shape[1]):
        count += places[bucket + 1, chunk] - places[bucket, chunk]
    while size < 2 * count:
        size *= 2
    seen, last = np.zeros(size, np.uint64), uint64(size - 1)
    for chunk in range(places.shape[1]):
        for i in range(places[bucket, chunk], places[bucket + 1, chunk]):
            slot = fingerprints[i] >> uint64(20) & last
            while seen[slot] != 0 and seen[slot] != fingerprints[i]:
                slot = slot + uint64(1) & last
            later[i], seen[slot] = seen[slot] != 0, fingerprints[i]


@bare_kernel
def _cover(spans: np.ndarray, repeated: np.ndarray) -> None:
    for span in spans:
        start = span // RUN
        for i in range(start, start + span % RUN + 1):
            repeated[i] = True
