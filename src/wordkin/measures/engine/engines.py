"""Engines score pairs of rows, and tiles of them: by a formula on sparse rows, or by dense vectors."""

from collections.abc import Callable, Mapping
from math import inf
from threading import Lock
from typing import Protocol

import numpy as np

from wordkin.io.arrays import aligned, read_only
from wordkin.measures.engine.blocks import make_block
from wordkin.measures.engine.compiler import load_kernels
from wordkin.measures.engine.lanes import WIDTH
from wordkin.measures.formula import ZERO, A, B, Node, is_symmetric, make
from wordkin.model.cells import row_batches
from wordkin.runtime.jit import bare_kernel
from wordkin.runtime.threads import in_threads, thread_count
from wordkin.sparse import Rows, even_batches, reciprocal

_CELLS_PER_THREAD = 200_000  # less work than this is not worth a thread


class Scores(Protocol):
    """What a search needs of an engine. Rows are given as int32 arrays."""

    lengths: np.ndarray  # the cells in each row
    tile_rows: int

    @property
    def symmetric(self) -> bool:
        """To the last bit."""

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray: ...

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function that scores up to `tile_rows` rows against these. Its next call reuses the result."""


def kernel_rows(rows: Rows) -> tuple[np.ndarray, ...]:
    """The three arrays, always of the same types, so that a kernel compiles once."""
    return tuple(map(read_only, (rows.indptr, rows.indices.view(f"u{rows.indices.itemsize}"), rows.data)))


def in_parts(score: Callable[[slice], None], walked: np.ndarray, threads: int | None) -> None:
    """Share pairs out among as many threads as they are worth. `walked` has each pair's cells."""
    work = walked + 30  # starting a pair costs as much as 30 cells
    worth = 1 + int(work.sum()) // _CELLS_PER_THREAD
    list(in_threads(score, even_batches(work, min(thread_count(threads), worth)), threads))


class Engine:
    tile_rows = 256

    def __init__(
        self,
        rows: Rows,
        formula: Node,
        *,
        parameters: Mapping[str, float] = {},
        range: tuple[float, float] = (-inf, inf),
        background: np.ndarray | None = None,
        threads: int | None = None,
    ) -> None:
        self._formula, self._parameters = formula, parameters
        self.lengths = np.diff(rows.indptr)
        self._kernels = load_kernels(formula)
        self._rows = kernel_rows(rows)
        self._background = read_only(np.zeros(rows.n_columns) if background is None else background)
        named = [parameters[name] for _, name in self._kernels.PLAN.parameters[2:]]
        self._p = tuple(map(float, (*range, *named)))
        self._batches, self._threads = row_batches(rows, 5 * _CELLS_PER_THREAD), threads
        self._logs: np.ndarray | None = None
        self._taking_logs = Lock()
        self._own = np.zeros((self._kernels.OWN, len(rows)))
        if self._kernels.PLAN.own_terms != [ZERO]:
            list(in_threads(self._sum_own, self._batches, threads))

    @classmethod
    def of_dots(cls, rows: Rows) -> "Engine":
        return cls(rows, ("shared", make("multiply", A, B)))

    @property
    def symmetric(self) -> bool:
        return is_symmetric(self._formula, self._parameters)

    def _sum_own(self, batch: slice) -> None:
        scratch = np.zeros((2 + self._kernels.OWN, self.lengths[batch.start : batch.stop].max() + WIDTH))
        self._kernels.sum_own(
            self._rows, self._background, batch.start, batch.stop, scratch, self._own, self._p
        )

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        if len(firsts) == 0:
            return np.empty(0)
        order, work = np.empty((2, len(firsts)), np.int32)
        pairs, ends = np.empty((3, len(firsts)), np.int32), np.zeros(len(self.lengths) + 1, np.int32)
        one_first = bool((firsts == firsts[0]).all())
        longest = _by_anchor(
            self.lengths, *map(np.ascontiguousarray, (firsts, seconds)), one_first, ends, order, pairs, work
        )
        scores = np.empty(len(firsts))

        def score(part: slice) -> None:
            places = np.full(len(self._background), -1, np.int32 if len(self._rows[2]) < 2**31 else np.int64)
            shared = np.empty((2, longest + 1), places.dtype)
            scratch = np.zeros((3 + self._kernels.JOINT, longest + WIDTH))
            some = tuple(pairs[:, part])
            self._kernels.score_pairs(
                self._rows, self._background, self._own, some, places, shared, scratch, scores[part], self._p
            )

        in_parts(score, work, threads)
        return scores.take(order)

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        kernels, logs = self._kernels, self._cell_logs()
        block = make_block(
            self._rows, logs[: kernels.LOGS2], len(self._background), candidates, kernels.LAYOUT
        )
        lanes = len(block.panels) * WIDTH + 8  # padded, or the rows would evict each other from the cache
        joint, scratch = aligned((self.tile_rows, kernels.JOINT, lanes)), aligned((kernels.JOINT, lanes))
        scores = np.empty((self.tile_rows, len(candidates)))
        own = np.ascontiguousarray(self._own[:, candidates])
        layout = (*block, own), (joint, np.empty(self.tile_rows, np.int64), scratch, scores)

        def tile(words: np.ndarray) -> np.ndarray:
            kernels.score_tile(self._rows, logs, self._background, self._own, words, *layout, self._p)
            return scores[: len(words)]

        return tile

    def _cell_logs(self) -> np.ndarray:
        with self._taking_logs:
            if self._logs is None:
                logs = np.empty((self._kernels.LOGS1, len(self._rows[2])))

                def take(batch: slice) -> None:
                    self._kernels.take_logs(
                        self._rows, self._background, batch.start, batch.stop, logs, self._p
                    )

                list(in_threads(take, self._batches if logs.size else [], self._threads))
                self._logs = logs
            return self._logs


@bare_kernel
def _by_anchor(
    lengths: np.ndarray,
    firsts: np.ndarray,
    seconds: np.ndarray,
    one_first: bool,
    ends: np.ndarray,
    order: np.ndarray,
    pairs: np.ndarray,
    work: np.ndarray,
) -> int:
    """Sort pairs by their anchor, the longer row or the `one_first`, and return the longest of the other rows.

    It fills `pairs` with their firsts, seconds and anchors, `order` with where each went, and `work` with its cells.
    """
    for n in range(len(firsts)):
        i, j = firsts[n], seconds[n]
        order[n] = anchor = j + (i - j) * (one_first | (lengths[i] >= lengths[j]))
        ends[anchor + 1] += 1
    for anchor in range(len(lengths)):
        ends[anchor + 1] += ends[anchor]
    for n in range(len(firsts)):
        anchor = order[n]
        order[n] = place = ends[anchor]
        ends[anchor] += 1
        pairs[0, place], pairs[1, place], pairs[2, place] = firsts[n], seconds[n], anchor
    longest, earlier = 0, -1
    for n in range(len(firsts)):
        anchor = pairs[2, n]
        walked = lengths[pairs[0, n] + pairs[1, n] - anchor]
        work[n] = walked + (anchor != earlier) * lengths[anchor] // 2  # noting a cell is half the work
        longest, earlier = max(longest, walked), anchor
    return longest


class Dense:
    """The cosine of vectors that `whole_numbers` has rounded.

    Whole numbers add up exactly in any order, so BLAS gives the same bits as a plain loop. That needs int32
    vectors no longer than 2^26.
    """

    symmetric, tile_rows = True, 256

    def __init__(self, codes: np.ndarray, scales: np.ndarray) -> None:
        self._codes, self._scales = read_only(codes), scales
        self.lengths = np.zeros(len(codes), np.int64)

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        dots = np.empty(len(firsts))
        _dots(self._codes, firsts, seconds, dots)
        return self._scaled(dots, self._scales[firsts] * self._scales[seconds])

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        block, scales = self._codes[candidates].astype(float).T, self._scales[candidates]
        products = np.empty((self.tile_rows, len(candidates)))

        def tile(words: np.ndarray) -> np.ndarray:
            np.multiply.outer(self._scales[words], scales, out=products[: len(words)])
            return self._scaled(self._codes[words].astype(float) @ block, products[: len(words)])

        return tile

    def _scaled(self, dots: np.ndarray, scales: np.ndarray) -> np.ndarray:
        scales *= dots
        return scales.clip(-1, 1, out=scales)


def whole_numbers(vectors: np.ndarray, dtype: type) -> tuple[np.ndarray, np.ndarray]:
    """Vectors rounded for `Dense` or `ByteDots`, and the scales that make their dot products cosines."""
    vectors = vectors.astype(np.float64)
    size = abs(vectors).max(axis=1) / 127 if dtype is np.int8 else np.linalg.norm(vectors, axis=1) / 2**25.9
    codes = np.rint(vectors * reciprocal(size)[:, np.newaxis])
    return codes.astype(dtype), reciprocal(np.sqrt(np.einsum("ij,ij->i", codes, codes)))


@bare_kernel
def _dots(codes: np.ndarray, firsts: np.ndarray, seconds: np.ndarray, dots: np.ndarray) -> None:
    for n in range(len(dots)):
        first, second, total = codes[firsts[n]], codes[seconds[n]], np.int64(0)
        for d in range(len(first)):
            total += np.int64(first[d]) * np.int64(second[d])
        dots[n] = total
