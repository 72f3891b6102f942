"""A thesaurus within a memory limit: score one shard of words against another, and merge their lists."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import psutil

from wordkin.errors import WordkinError
from wordkin.measures.engine import search
from wordkin.measures.engine.ranking import closest
from wordkin.runtime.memory import MB
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import thread_count

if TYPE_CHECKING:
    from wordkin.scorers.rows import Method

_RESERVE = 260 * MB  # for compiling kernels, for NumPy's temporaries and for whoever writes the lists out
_PER_THREAD = 24 * MB  # its tile
_PER_NEIGHBOR = 100  # on a list, in the merge and in the output


def runs(costs: np.ndarray, budget: int) -> list[slice]:
    """Consecutive stretches that each cost no more than `budget`, or are a single item."""
    ends, found, start = np.cumsum(costs), [], 0
    while start < len(costs):
        stop = max(int(np.searchsorted(ends, ends[start] - costs[start] + budget, side="right")), start + 1)
        found.append(slice(start, stop))
        start = stop
    return found


class Shards:
    def __init__(self, method: "Method", k: int, limit: int, threads: int | None) -> None:
        self.method, self.k, self.threads = method, k, thread_count(threads)
        taken = psutil.Process().memory_info().rss + _RESERVE + self.threads * _PER_THREAD
        self.room = limit - taken
        # In a block a cell takes about as much again, since a panel is up to three quarters empty.
        self._in_blocks = max(method.cell_bytes, 30) * max(self.threads // 2, 1)
        self.costs = method.cells * (method.cell_bytes + self._in_blocks)
        if self.room < (least := 32 * MB + 2 * int(self.costs.max()) + k * _PER_NEIGHBOR):
            raise WordkinError(
                f"This thesaurus does not fit in {limit // MB:,}M of memory. "
                f"Allow at least --memory {(taken + least) // MB + 20}M."
            )

    def all_fit(self, n_targets: int) -> bool:
        cells = self.method.cells
        blocks = self._in_blocks * np.sort(cells)[-2 * search.BLOCK :].sum()
        return bool(
            cells.sum() * self.method.cell_bytes + blocks + n_targets * self.k * _PER_NEIGHBOR <= self.room
        )

    def nearest(
        self, targets: np.ndarray, candidates: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Each run of targets, with the rows and scores of its nearest candidates."""
        candidates = np.sort(
            candidates
        )  # so that a merge, which prefers the earlier place, keeps the tie rule
        parts = runs(self.costs[targets] + self.k * _PER_NEIGHBOR, self.room // 2)
        shards = runs(self.costs[candidates], self.room // 2)
        with stage("Finding neighbours", len(parts) * len(shards)) as advance:
            for part in parts:
                rows, scores = np.empty((len(targets[part]), 0), np.int32), np.empty((len(targets[part]), 0))
                for shard in shards:
                    more_rows, more_scores = self._among(targets[part], candidates[shard])
                    places, scores = closest(np.hstack([scores, more_scores]), self.k, self.method.kind)
                    rows = np.where(
                        places < 0, -1, np.take_along_axis(np.hstack([rows, more_rows]), places, 1)
                    )
                    advance(1)
                yield part, rows, scores

    def _among(self, targets: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        words = np.union1d(targets, candidates)
        firsts, seconds = (np.searchsorted(words, rows).astype(np.int32) for rows in (targets, candidates))
        engine = self.method.engine(self.threads, words)
        found, scores = search.nearest(engine, self.method.kind, firsts, seconds, self.k, self.threads)
        return words[found], scores
