"""`by_relation`: score each relation's columns alone, then combine the scores [52]–[54]."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csc_array, csr_array

from wordkin.measures.engine.engines import Engine
from wordkin.runtime.jit import kernel
from wordkin.sparse import Rows


class ByRelation:
    """An engine made of one engine for each relation. Where a word lacks a relation, it scores 0."""

    tile_rows = 512

    def __init__(
        self, rows: Rows, relation: np.ndarray, combine: str, engine_for: Callable[[Rows, np.ndarray], Engine]
    ) -> None:
        self.lengths, self._closest = np.diff(rows.indptr), combine == "closest"
        self._engines, having = [], []
        for part, words, columns in _split(rows, relation):
            self._engines.append(engine_for(part, columns))
            having.append(words)
        self.symmetric = self._engines[0].symmetric
        numbers = np.concatenate([np.arange(1, len(words) + 1, dtype=np.int32) for words in having])
        starts = np.cumsum([0, *map(len, having)])
        # Words by relations: a word's row in that relation's engine, counted from 1.
        self._places = csc_array((numbers, np.concatenate(having), starts), (len(rows), len(having))).tocsr()

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        combined, seen = self._start((1, len(firsts)))
        a, b = self._places[firsts], self._places[seconds]
        for (r, both, rows1), (_, _, rows2) in zip(_each(a * (b > 0)), _each(b * (a > 0)), strict=True):
            scores = self._engines[r].pairs(rows1, rows2, threads)
            _combine(combined, seen, np.zeros(1, np.intp), both, scores[np.newaxis], self._closest)
        return self._finish(combined, seen)[0]

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        blocks = {
            r: (lanes, self._engines[r].against(rows)) for r, lanes, rows in _each(self._places[candidates])
        }

        def tile(words: np.ndarray) -> np.ndarray:
            combined, seen = self._start((len(words), len(candidates)))
            for r, having, rows in _each(self._places[words]):
                for start in range(0, len(rows) if r in blocks else 0, self._engines[r].tile_rows):
                    (lanes, score), some = blocks[r], slice(start, start + self._engines[r].tile_rows)
                    _combine(combined, seen, having[some], lanes, score(rows[some]), self._closest)
            return self._finish(combined, seen)

        return tile

    def _start(self, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        return np.full(shape, -np.inf if self._closest else 0.0), np.zeros(shape, np.int32)

    def _finish(self, combined: np.ndarray, seen: np.ndarray) -> np.ndarray:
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
    rows: np.ndarray,
    lanes: np.ndarray,
    scores: np.ndarray,
    closest: bool,
) -> None:
    for i, row in enumerate(rows):
        for j in range(len(lanes)):
            lane = np.uint64(lanes[j])
            if closest:
                combined[row, lane] = max(combined[row, lane], scores[i, j])
                seen[row, lane] += 1
            else:
                combined[row, lane] += scores[i, j]
