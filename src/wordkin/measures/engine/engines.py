"""One formula on one weighted matrix: scores for pairs of rows, and for tiles of them."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from math import inf
from threading import Lock
from typing import Protocol

import numpy as np

from wordkin.io.arrays import read_only
from wordkin.measures.engine.blocks import aligned, make_block
from wordkin.measures.engine.compiler import load_kernels
from wordkin.measures.engine.lanes import WIDTH
from wordkin.measures.formula import ZERO, Node, is_symmetric
from wordkin.model.cells import row_spans
from wordkin.model.model import Rows
from wordkin.runtime.threads import in_threads, thread_count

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
        self._rows = tuple(map(read_only, (rows.indptr, rows.indices.view(np.uint32), rows.data)))
        self._background = read_only(np.zeros(rows.n_columns) if background is None else background)
        named = [parameters[name] for _, name in self._kernels.PLAN.parameters[2:]]
        self._p = tuple(map(float, (*range, *named)))
        self._spans, self._threads = row_spans(rows, 5 * _CELLS_PER_THREAD), threads
        self._logs: np.ndarray | None = None
        self._taking_logs = Lock()
        self._own = np.zeros((self._kernels.OWN, len(rows)))
        if self._kernels.PLAN.own_terms != [ZERO]:
            list(in_threads(self._sum_own, self._spans, threads))

    @property
    def symmetric(self) -> bool:
        return is_symmetric(self._formula, self._parameters)

    def _sum_own(self, span: range) -> None:
        scratch = np.zeros((2 + self._kernels.OWN, self.lengths[span.start : span.stop].max() + WIDTH))
        self._kernels.sum_own(
            self._rows, self._background, span.start, span.stop, scratch, self._own, self._p
        )

    def pairs(self, firsts: np.ndarray, seconds: np.ndarray, threads: int | None) -> np.ndarray:
        if len(firsts) == 0:
            return np.empty(0)
        order: np.ndarray | slice = slice(None)
        anchors = firsts
        if (firsts != firsts[0]).any():  # walk the shorter row of each pair, and spread each longer one once
            anchors = np.where(self.lengths[firsts] >= self.lengths[seconds], firsts, seconds)
            order = np.sort(anchors.astype(np.int64) << 32 | np.arange(len(anchors))) & 0xFFFFFFFF
        firsts, seconds, anchors = firsts[order], seconds[order], anchors[order]
        walked = self.lengths[firsts - anchors + seconds]
        work = np.cumsum(walked + 30)
        shares = min(thread_count(threads), 1 + work[-1] // _CELLS_PER_THREAD)
        cuts = np.searchsorted(work, np.linspace(0, work[-1], shares + 1), side="right")
        scores = np.empty(len(firsts))

        def score(part: slice) -> None:
            spread = np.full(len(self._background), np.nan)
            scratch = np.zeros((3 + self._kernels.JOINT, walked.max() + WIDTH))
            pairs = firsts[part], seconds[part], anchors[part]
            self._kernels.score_pairs(
                self._rows, self._background, self._own, pairs, spread, scratch, scores[part], self._p
            )

        list(in_threads(score, [slice(*ends) for ends in pairwise(cuts)], threads))
        scores[order] = scores.copy()
        return scores

    def against(self, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        kernels, logs = self._kernels, self._cell_logs()
        break_even = max(0.23, kernels.COST / (kernels.COST + 28))  # a posting costs some 28 more to scatter
        block = make_block(
            self._rows, logs[: kernels.LOGS2], len(self._background), self._own, candidates, break_even
        )
        lanes = len(block.panels) * WIDTH + 8  # padded, or the rows would evict each other from the cache
        joint, scratch = aligned((self.tile_rows, kernels.JOINT, lanes)), aligned((kernels.JOINT, lanes))
        scores = np.empty((self.tile_rows, len(candidates)))
        layout = tuple(block), (joint, np.empty(self.tile_rows, np.int64), scratch, scores)

        def tile(words: np.ndarray) -> np.ndarray:
            kernels.score_tile(self._rows, logs, self._background, self._own, words, *layout, self._p)
            return scores[: len(words)]

        return tile

    def _cell_logs(self) -> np.ndarray:
        with self._taking_logs:
            if self._logs is None:
                logs = np.empty((self._kernels.LOGS1, len(self._rows[2])))

                def take(span: range) -> None:
                    self._kernels.take_logs(
                        self._rows, self._background, span.start, span.stop, logs, self._p
                    )

                list(in_threads(take, self._spans if logs.size else [], self._threads))
                self._logs = logs
            return self._logs
