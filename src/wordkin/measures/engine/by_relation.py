"""`by_relation`: score each relation's columns alone, then combine the scores [52]–[54]."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from wordkin.measures.engine.engines import Engine
from wordkin.measures.formula import ONE
from wordkin.runtime.jit import kernel
from wordkin.sparse import Rows

_MOST_NEEDED = 15


def needed_by_default(lengths: np.ndarray) -> np.ndarray:
    """The shared contexts that a word asks of its neighbours. One that has few contexts cannot ask for many."""
    return np.sqrt(lengths).astype(int).clip(1, _MOST_NEEDED)


class ByRelation:
    """An engine made of one engine for each relation. Where a word lacks a relation, it scores 0.

    `needed` is, for each word, how many shared contexts a neighbour's score must rest on.
    """

    tile_rows = 512

    def __init__(
        self,
        rows: Rows,
        relation: np.ndarray,
        combine: str,
        engine_for: Callable[[Rows, np.ndarray], Engine],
        needed: np.ndarray,
    ) -> None:
        self.lengths, self._closest, self._needed = np.diff(rows.indptr), combine == "closest", needed
        self._parts, having, columns = zip(*_split(rows, relation), strict=True)
        self._engines = list(map(engine_for, self._parts, columns))
        self._counters: list[Engine] = []
        self.symmetric = self._engines[0].symmetric
        numbers = np.concatenate([np.arange(1, len(words) + 1, dtype=np.int32) for words in having])
        starts = np.cumsum([0, *map(len, having)])
        # Words by relations: a word's row in that relation's engine, counted from 1.
        self._places = csc_array((numbers, np.concatenate(having), starts), (len(rows), len(having))).tocsr()

    @cached_property
    def for_neighbors(self) -> "ByRelation":
        """The same scores, but 0, which is never listed, where one rests on too few shared contexts."""
        if self._needed.max(initial=1) == 1:
            return self
        strict = copy(self)
        strict._counters = [Engine(part, ("shared", ONE)) for part in self._parts]
        strict.symmetric = False  # the first word says what is needed
        return strict

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        sums = self._start((1, len(firsts)))
        a, b = self._places[firsts], self._places[seconds]
        for (r, both, rows1), (_, _, rows2) in zip(_each(a * (b > 0)), _each(b * (a > 0)), strict=True):
            found = [engine.pairs(rows1, rows2, threads)[np.newaxis] for engine in self._of_relation(r)]
            _combine(*sums, np.zeros(1, np.intp), both, found[0], found[-1], self._closest)
        return self._finish(*sums, self._needed[firsts])[0]

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        blocks = {
            r: (lanes, [engine.against(rows) for engine in self._of_relation(r)])
            for r, lanes, rows in _each(self._places[candidates])
        }

        def tile(words: np.ndarray) -> np.ndarray:
            sums = self._start((len(words), len(candidates)))
            for r, having, rows in _each(self._places[words]):
                for start in range(0, len(rows) if r in blocks else 0, self._engines[r].tile_rows):
                    (lanes, tiles), some = blocks[r], slice(start, start + self._engines[r].tile_rows)
                    found = [score(rows[some]) for score in tiles]
                    _combine(*sums, having[some], lanes, found[0], found[-1], self._closest)
            return self._finish(*sums, self._needed[words, np.newaxis])

        return tile

    def _of_relation(self, r: int) -> list[Engine]:
        """The engine that scores a relation, and then any that counts its shared contexts."""
        return [self._engines[r], *self._counters[r : r + 1]]

    def _start(self, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.full(shape, -np.inf if self._closest else 0.0), np.zeros(shape, np.int32), np.zeros(shape)

    def _finish(
        self, combined: np.ndarray, seen: np.ndarray, support: np.ndarray, needed: np.ndarray
    ) -> np.ndarray:
        if self._counters:
            combined[support < needed] = 0
        if self._closest:
            return np.maximum(combined, 0, out=combined, where=seen < len(self._engines))
        return np.divide(combined, len(self._engines), out=combined)


def _each(places: csr_array) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each relation that some of these words have: which of them, and their rows in its engine."""
    by_relation = places.tocsc()
    for r in np.flatnonzero(np.diff(by_relation.indptr)).tolist():
        cells = slice(*by_relation.indptr[r : r + 2])
        yield r, by_relation.indices[cells].astype(np.intp), by_relation.data[cells] - np.int32(1)


def _split(rows: Rows, relation: np.ndarray) -> Iterator[tuple[Rows, np.ndarray, np.ndarray]]:
    """For each relation: its matrix without empty rows, and the rows and columns that this keeps."""
    order = np.argsort(relation, kind="stable")
    by_column = rows.to_scipy().tocsc()[:, order]
    ends = np.cumsum(np.bincount(relation))
    for start, stop in zip([0, *ends[:-1]], ends, strict=True):
        starts = by_column.indptr[start : stop + 1]
        cells = slice(starts[0], starts[-1])
        words, places = np.unique(by_column.indices[cells], return_inverse=True)
        part = csc_array((by_column.data[cells], places, starts - starts[0]), (len(words), stop - start))
        yield Rows.from_scipy(part.tocsr()), words, order[start:stop]


@kernel(nogil=True)
def _combine(
    combined: np.ndarray,
    seen: np.ndarray,
    support: np.ndarray,
    rows: np.ndarray,
    lanes: np.ndarray,
    scores: np.ndarray,
    shared: np.ndarray,
    closest: bool,
) -> None:
    for i, row in enumerate(rows):
        for j in range(len(lanes)):
            lane = np.uint64(lanes[j])
            seen[row, lane] += 1
            if not closest:
                combined[row, lane] += scores[i, j]
                support[row, lane] += shared[i, j]
            elif (scores[i, j], shared[i, j]) > (combined[row, lane], support[row, lane]):
                combined[row, lane], support[row, lane] = scores[i, j], shared[i, j]
