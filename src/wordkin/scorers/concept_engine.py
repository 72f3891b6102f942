"""The score of two terms' closest concepts, for pairs and for the tiles of a search."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wordkin.measures.engine import search
from wordkin.measures.engine.engines import Scores
from wordkin.results import Kind
from wordkin.runtime.jit import kernel
from wordkin.sparse import expand_ranges, row_sums


class _Run(NamedTuple):
    """Some distinct concepts, and each time that one of some terms has one of them."""

    concepts: np.ndarray
    places: np.ndarray  # in `concepts`
    owners: np.ndarray  # in the terms


class ClosestConcepts:
    """`Scores` for terms. Term `i` has `concepts[start[i]:start[i + 1]]`, which are rows of `between`."""

    tile_rows = 256

    def __init__(self, between: Scores, kind: Kind, concepts: np.ndarray, start: np.ndarray) -> None:
        self._between, self._concepts, self._start = between, concepts.astype(np.int32), start
        self._sign, self.symmetric = 1.0 if kind == "similarity" else -1.0, between.symmetric
        # The mean and not the sum, so that the words with the most senses do not all fall into one block.
        self.lengths = row_sums(start, between.lengths[concepts]) // np.maximum(np.diff(start), 1)

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        start, closest = self._start, np.full((1, len(firsts)), np.nan)
        if len(firsts) and (firsts == firsts[0]).all():  # one word against many is a matrix of concepts
            every = len(self._concepts)
            for row in self._runs(firsts[:1], every):
                for column in self._runs(seconds, every):
                    scores = search.score_matrix(self._between, row.concepts, column.concepts, threads)
                    _keep_closest(scores, *row[1:], *column[1:], self._sign, closest)
            return closest[0]
        cells1, pair = expand_ranges(start[firsts], start[firsts + 1])
        cells2, which = expand_ranges(start[seconds[pair]], start[seconds[pair] + 1])
        size = np.int64(len(self._between.lengths))
        distinct, each = np.unique(
            self._concepts[cells1[which]] * size + self._concepts[cells2], return_inverse=True
        )
        rows1, rows2 = (side.astype(np.int32) for side in np.divmod(distinct, size))
        scores = self._between.pairs(rows1, rows2, threads)
        only = np.zeros(1, np.intp)
        _keep_closest(scores[np.newaxis], only, only, each, pair[which], self._sign, closest)
        return closest[0]

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        blocks = [(run, self._between.against(run.concepts)) for run in self._runs(candidates, search.BLOCK)]

        def tile(words: np.ndarray) -> np.ndarray:
            closest = np.full((len(words), len(candidates)), np.nan)
            for row in self._runs(words, self._between.tile_rows):
                for column, scores in blocks:
                    _keep_closest(scores(row.concepts), *row[1:], *column[1:], self._sign, closest)
            return closest

        return tile

    def _runs(self, terms: np.ndarray, size: int) -> Iterator[_Run]:
        """The concepts of these terms, each once, `size` at a time."""
        cells, owners = expand_ranges(self._start[terms], self._start[terms + 1])
        distinct, places = np.unique(self._concepts[cells], return_inverse=True)
        for first in range(0, len(distinct), max(size, 1)):
            within = (first <= places) & (places < first + size)
            yield _Run(distinct[first : first + size], places[within] - first, owners[within])


@kernel(nogil=True, _nrt=False)
def _keep_closest(scores, rows, row_owners, columns, column_owners, sign, closest):  # type: ignore[no-untyped-def]
    """Where a pair of concepts is closer than its two terms are so far, it gives them its score."""
    for i in range(len(rows)):
        theirs, best = scores[rows[i]], closest[row_owners[i]]
        for j in range(len(columns)):
            score, term = theirs[np.uint64(columns[j])], np.uint64(column_owners[j])
            best[term] = sign * np.fmax(sign * score, sign * best[term])
