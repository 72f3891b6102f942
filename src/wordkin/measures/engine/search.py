"""Exact nearest neighbours: every candidate is scored, a tile at a time, and only the best are kept."""

from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np

from wordkin.measures.engine.engines import Scores
from wordkin.measures.engine.ranking import Shortlists
from wordkin.results import Kind
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import in_threads, one_blas_thread, thread_count

BLOCK = 1024  # candidates in a block: one word's sums with all of them fit in the first-level cache
_FEW = 12  # for this many targets, laying out the candidates costs more than it saves


def score_matrix(
    engine: Scores, targets: np.ndarray, candidates: np.ndarray, threads: int | None
) -> np.ndarray:
    """The score of each target with each candidate."""
    scores = np.empty((len(targets), len(candidates)))
    if len(targets) <= _FEW:
        for row, target in zip(scores, targets, strict=True):
            row[:] = engine.pairs(np.full_like(candidates, target), candidates, threads)
        return scores

    def fill(start: int) -> None:
        tile = engine.against(candidates[start : start + BLOCK])
        for row in range(0, len(targets), engine.tile_rows):
            rows = slice(row, row + engine.tile_rows)
            scores[rows, start : start + BLOCK] = tile(targets[rows])

    list(in_threads(fill, range(0, len(candidates), BLOCK), threads))
    return scores


def nearest(
    engine: Scores, kind: Kind, targets: np.ndarray, candidates: np.ndarray, k: int, threads: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and scores of each target's `k` nearest candidates, padded with -1 and NaN. A target of -1 has none."""
    engine = getattr(engine, "for_neighbors", engine)  # `ByRelation` does not list every pair that it scores
    k, known = min(k, len(candidates)), np.flatnonzero(targets >= 0)
    lists = Shortlists(len(known), k, kind)
    if len(known) <= _FEW:
        lists.offer(0, targets[known], candidates, score_matrix(engine, targets[known], candidates, threads))
    else:
        # Long rows go first: they make the densest blocks, and the short rows are then the ones walked.
        known = known[np.lexsort((targets[known], -engine.lengths[targets[known]]))]
        candidates = candidates[np.lexsort((candidates, -engine.lengths[candidates]))]
        _search(engine, targets[known], candidates, lists, thread_count(threads))
    list(in_threads(lists.finish, [slice(i, i + BLOCK) for i in range(0, len(known), BLOCK)], threads))
    rows = np.full((len(targets), lists.ids.shape[1]), -1, np.int32)
    scores = np.full(rows.shape, np.nan)
    rows[known], scores[known] = lists.ids, lists.merits
    return rows, scores


def _search(
    engine: Scores, targets: np.ndarray, candidates: np.ndarray, lists: Shortlists, threads: int
) -> None:
    # Under a symmetric measure, a tile below the diagonal also serves as its mirror image above it.
    mirrored = engine.symmetric and np.array_equal(targets, candidates)
    locks = [Lock() for _ in range(0, len(targets), BLOCK)]
    starts = range(0, len(candidates), BLOCK)
    parts = max(threads // 2, -(-threads // max(len(starts), 1)))  # so that no one block holds the rest up
    tasks = [
        (start, range(start if mirrored else 0, len(targets), engine.tile_rows)[part::parts])
        for start in starts
        for part in range(parts)
    ]

    def search_block(task: tuple[int, range]) -> None:
        start, rows = task
        block = candidates[start : start + BLOCK]
        tile = engine.against(block)
        for row in rows:
            if stopped:
                return
            words = targets[row : row + engine.tile_rows]
            scores = tile(words)
            with locks[row // BLOCK]:
                lists.offer(row, words, block, scores)
            if mirrored and row >= start + BLOCK:
                with locks[start // BLOCK]:
                    lists.offer_columns(start, words, scores)
            advance(1)

    stopped = False
    n_tiles = sum(len(rows) for _, rows in tasks)
    with (
        stage("Finding neighbours", n_tiles) as advance,
        one_blas_thread(),
        ThreadPoolExecutor(threads) as pool,
    ):
        try:
            list(pool.map(search_block, [task for task in tasks if task[1]]))
        finally:
            stopped = True  # so that Ctrl-C waits for a tile, and not for a block
