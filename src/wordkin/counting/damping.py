"""How much each token counts in a tuned model, and what the tokens show of how each word is used.

A token in a repeated passage counts nothing. Any other counts 1/√n, where its form occurs n times in its document,
so that a document that uses a word a hundred times has the say of ten. A document that is longer than a chunk is
taken a chunk at a time.
"""

from dataclasses import replace

import numpy as np

from wordkin.corpus.chunk import DOCUMENT, SENTENCE
from wordkin.counting.repeats import Repeats, find_repeats
from wordkin.counting.spills import StoredChunk
from wordkin.counting.vocabulary import Tally
from wordkin.counting.workers import Room, Workers
from wordkin.io.arrays import new_file, store
from wordkin.runtime.jit import bare_kernel, kernel
from wordkin.runtime.threads import in_threads

DAMPED = "/damped"  # after a view's name: its counts with these weights
UNDAMPED = 255  # the whole number that stands for a weight of 1
# The columns of a word's usage. They count its tokens outside repeated passages: all of them, those that do not
# begin a sentence, and those of the latter that have a capital. The last sums their dampings.
USAGE = ONCE, INSIDE_SENTENCE, CAPITALISED, WEIGHED = range(4)


def damped(chunks: list[StoredChunk], workers: Workers) -> list[StoredChunk]:
    """The chunks with their `dampings` and `usage`."""
    both = list(zip(chunks, find_repeats(chunks, workers), strict=True))
    groups = [both[batch] for batch in workers.share_out([len(chunk) for chunk in chunks])]
    return [chunk for group in workers.map("Weighing documents", _damp_group, groups) for chunk in group]


def sum_usage(chunks: list[StoredChunk], tally: Tally, threads: int) -> np.ndarray:
    """A row for each of the tally's words."""
    table, total = tally.table, np.zeros((len(tally) + 1, len(USAGE)), np.int64)

    def read(chunk: StoredChunk) -> tuple[np.ndarray, np.ndarray]:
        assert chunk.usage
        return table.find(chunk.tally.words()), chunk.usage.read().reshape(-1, len(USAGE))

    for places, usage in in_threads(read, chunks, threads):
        _add_rows(places, usage, total)
    return total[:-1]


def _damp_group(group: list[tuple[StoredChunk, Repeats]], room: Room) -> list[StoredChunk]:
    def damp(both: tuple[StoredChunk, Repeats]) -> StoredChunk:
        stored, repeats = both
        chunk, path = stored.read(), new_file(room.folder)
        capitals = np.zeros(len(chunk), bool) if chunk.capitals is None else chunk.capitals
        dampings, usage = np.zeros(len(chunk), np.uint8), np.zeros((len(chunk.types), len(USAGE)), np.int64)
        _damp(chunk.ids, chunk.breaks, capitals, repeats.mask(), dampings, usage)
        room.done(1 / len(group))
        repeated = len(chunk) - int(np.count_nonzero(dampings))
        return replace(
            stored, dampings=store(path, dampings), usage=store(path, usage.ravel()), repeated=repeated
        )

    return list(in_threads(damp, group, room.threads))


@bare_kernel
def _add_rows(places: np.ndarray, usage: np.ndarray, total: np.ndarray) -> None:
    for i in range(len(places)):
        for column in range(usage.shape[1]):
            total[places[i], column] += usage[i, column]  # words that the tally lacks are found at -1


@kernel(nogil=True)
def _damp(
    ids: np.ndarray,
    breaks: np.ndarray,
    capitals: np.ndarray,
    repeated: np.ndarray,
    dampings: np.ndarray,
    usage: np.ndarray,
) -> None:
    in_document, start = np.zeros(len(usage), np.int32), 0
    for i in range(len(ids)):
        if not repeated[i]:
            in_document[ids[i]] += 1
            usage[ids[i], ONCE] += 1
            if breaks[i] < SENTENCE:
                usage[ids[i], INSIDE_SENTENCE] += 1
                usage[ids[i], CAPITALISED] += capitals[i]
        if i + 1 == len(ids) or breaks[i + 1] >= DOCUMENT:
            for j in range(start, i + 1):
                if not repeated[j]:
                    dampings[j] = max(1, int(UNDAMPED / np.sqrt(in_document[ids[j]]) + 0.5))
                    usage[ids[j], WEIGHED] += dampings[j]
            for j in range(start, i + 1):
                in_document[ids[j]] = 0
            start = i + 1
