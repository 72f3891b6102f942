"""Counting what tells a synonym from an opposite or a sibling: the slots that words fill, and patterns of two words.

All of it goes by written forms, and by nothing that depends on the rest of the corpus, so a merge can add it up.
Repeated passages are left out, so it is for a tuned model's chunks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow.compute as pc
from numba import uint64

from wordkin.corpus.chunk import CLAUSE, CLOSES, DOCUMENT, INSIDE, OPENS, SENTENCE, Chunk
from wordkin.corpus.strings import StringTable, from_list, string_keys, to_flags
from wordkin.counting.accumulation import renumber
from wordkin.counting.spills import CellSource, StoredChunk
from wordkin.counting.vocabulary import Selection, Tally
from wordkin.patterns import FRAMES, LEFT, PATTERNS, RIGHT
from wordkin.runtime.jit import bare_kernel, kernel

SLOT_COLUMNS = {LEFT: 1 << 20, RIGHT: 1 << 20, FRAMES: 1 << 22}  # a slot's column is a hash of its words
EDGE = 0  # the column of punctuation
_NEAR, _VERY_NEAR, _LONGEST_REMARK = 15, 8, 10  # tokens
_CONTENT_WORD = "^.{4}"  # a shorter word is likely a function word

_Places = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class PatternRequest:
    """One of the matrices: LEFT, RIGHT, FRAMES or PAIRS."""

    name: str
    tally: Tally
    rows: Selection
    cues: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, int]:
        """PAIRS has a column for each pattern of each word."""
        return len(self.rows), SLOT_COLUMNS.get(self.name) or len(self.rows) * len(PATTERNS)

    def columns(self, partners: np.ndarray, patterns: np.ndarray | int) -> np.ndarray:
        """Those of PAIRS. A partner that has no row lands just outside the matrix."""
        return np.minimum(partners * len(PATTERNS) + patterns, self.shape[1])


def pattern_cells(chunks: list[StoredChunk], request: PatternRequest) -> list[CellSource]:
    # A token has one slot, and on average about one cell of pairs. The rest leaves room for the wide accumulators.
    read = _slots if request.name in SLOT_COLUMNS else _pairs
    return [CellSource(2 * len(chunk), partial(read, chunk, request)) for chunk in chunks]


def _read(stored: StoredChunk, request: PatternRequest) -> tuple[Chunk, np.ndarray, np.ndarray]:
    """The chunk, which of its tokens count, and each one's row."""
    chunk, counted = stored.read(), stored.counted()
    rows = request.tally.entries(chunk)
    renumber(rows, request.rows.numbers)
    rows[~counted] = len(request.rows)
    return chunk, counted, rows


def _slots(stored: StoredChunk, request: PatternRequest) -> tuple[np.ndarray, np.ndarray, None]:
    chunk, _, rows = _read(stored, request)
    keys, mask = string_keys(chunk.types), np.uint64(request.shape[1] - 1)
    before, after = ((own >> np.uint64(42) & mask).astype(np.int32) for own in (keys, _mixed(keys)))
    columns = np.full(len(chunk), EDGE, np.int32)
    if request.name != RIGHT:
        _mix_in(before, chunk.ids[:-1], chunk.breaks[1:], columns[1:])
    if request.name != LEFT:
        _mix_in(after, chunk.ids[1:], chunk.breaks[1:], columns[:-1])
    return rows, columns, None


@bare_kernel
def _mix_in(hashes: np.ndarray, neighbors: np.ndarray, gaps: np.ndarray, columns: np.ndarray) -> None:
    for i in range(len(columns)):
        columns[i] ^= hashes[uint64(neighbors[i])] * (gaps[i] == INSIDE)


def _mixed(keys: np.ndarray) -> np.ndarray:
    """Other hashes, or `a _ b` would be `b _ a`."""
    return (keys ^ keys >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)


def _pairs(stored: StoredChunk, request: PatternRequest) -> tuple[np.ndarray, np.ndarray, None]:
    chunk, counted, rows = _read(stored, request)
    words, columns = [], []
    for name, places in _patterns(chunk, counted, request.cues):
        firsts, seconds = map(rows.take, places)
        distinct = np.flatnonzero((firsts != seconds) & (np.maximum(firsts, seconds) < len(request.rows)))
        firsts, seconds = firsts.take(distinct), seconds.take(distinct)
        for one, other in (firsts, seconds), (seconds, firsts):
            words.append(one)
            columns.append(request.columns(other, list(PATTERNS).index(name)))
    return np.concatenate(words), np.concatenate(columns), None


def _patterns(chunk: Chunk, counted: np.ndarray, cues: tuple[str, ...]) -> Iterator[tuple[str, _Places]]:
    """The places of the two words, wherever one of `PATTERNS` occurs."""
    # What comes before each token. No pattern reaches into a repeated passage, or past either end.
    gaps = np.pad(np.where(counted, chunk.breaks, np.uint8(DOCUMENT)), (0, 3), constant_values=DOCUMENT)
    gaps[0] = DOCUMENT

    def spanning(starts: np.ndarray, *wanted: int) -> _Places:
        """From the token before each start, across these gaps."""
        for step, gap in enumerate(wanted):
            starts = starts[gaps[starts + step] == gap]
        return starts - 1, starts + len(wanted) - 1

    if cues:
        which = StringTable(from_list(cues)).find(chunk.types).astype(np.int8).take(chunk.ids)
        ors, ands, tos = (np.flatnonzero(which == n) for n in range(len(cues)))
        yield "or", spanning(ors, INSIDE, INSIDE)
        yield "and", spanning(ands, INSIDE, INSIDE)
        yield "to", spanning(tos, INSIDE, INSIDE)
        yield "or-gloss", spanning(ors, CLAUSE, INSIDE)
        yield "and-apart", spanning(np.append(ors, ands), INSIDE, INSIDE, INSIDE)
    yield "listed", spanning(np.flatnonzero(gaps == CLAUSE), CLAUSE)
    if chunk.marks is not None:
        inside = opens = np.flatnonzero((chunk.marks & OPENS > 0) & (gaps[: len(chunk)] == CLAUSE))
        for depth, name in enumerate(("brackets", "bracket-end", "bracket-end")):
            firsts, seconds = spanning(opens, CLAUSE, *[INSIDE] * depth)
            closed = chunk.marks[seconds] & CLOSES > 0
            yield name, (firsts[closed], seconds[closed])
        for depth in range(_LONGEST_REMARK):
            yield "in-brackets", (inside - depth - 1, inside)
            inside = inside[(chunk.marks[inside] & CLOSES == 0) & (gaps[inside + 1] <= CLAUSE)] + 1
    yield from _echoes(chunk, gaps)


def _echoes(chunk: Chunk, gaps: np.ndarray) -> Iterator[tuple[str, _Places]]:
    """Where a word comes again in its document, the two words before it, and the two after it."""
    content = to_flags(pc.match_substring_regex(chunk.types, _CONTENT_WORD))
    earlier, kinds = np.empty(len(chunk), np.int32), np.zeros(len(chunk), np.uint8)
    _find_echoes(chunk.ids, chunk.breaks, content, earlier, kinds)
    for kind, name in enumerate(("parallel", "series", "varied"), 1):
        again = np.flatnonzero(kinds == kind)
        first = earlier.take(again).astype(np.int64)
        for gap, step in (0, -1), (1, 1):
            own = np.flatnonzero(np.maximum(gaps[gap:].take(again), gaps[gap:].take(first)) == INSIDE)
            yield name, (first.take(own) + step, again.take(own) + step)


@kernel(nogil=True)
def _find_echoes(
    ids: np.ndarray, breaks: np.ndarray, content: np.ndarray, earlier: np.ndarray, kinds: np.ndarray
) -> None:
    """For each token, where its word last was, and from 1 the number of the pattern that this makes."""
    latest, document, sentence = np.full(len(content), -1, np.int32), 0, 0
    for i in range(len(ids)):
        if breaks[i] >= SENTENCE:
            sentence = i
        if breaks[i] >= DOCUMENT:
            document = i
        earlier[i] = last = latest[ids[i]]
        latest[ids[i]] = i
        if last >= sentence and content[ids[i]] and i - last <= _NEAR:
            kinds[i] = 1
        elif last >= sentence and not content[ids[i]] and i - last <= _VERY_NEAR:
            kinds[i] = 2
        elif last >= document and content[ids[i]] and i - last > _NEAR:
            kinds[i] = 3
