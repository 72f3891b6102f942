"""A thesaurus in parts: within a memory limit, by one shard of words against another, or on a cluster."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import psutil

from wordkin.errors import WordkinError
from wordkin.measures.engine import search
from wordkin.measures.engine.ranking import closest
from wordkin.model.file_format import MANIFEST
from wordkin.results import Thesaurus
from wordkin.runtime.memory import MB
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import thread_count
from wordkin.scorers.space import Space, load
from wordkin.settings import ScoringOptions, ThesaurusOptions
from wordkin.sparse import batches

if TYPE_CHECKING:
    from wordkin.scorers.rows import Method, RowQuery

_RESERVE = 260 * MB  # for compiling kernels, for NumPy's temporaries and for whoever writes the lists out
_PER_THREAD = 24 * MB  # its tile
_WORDS_IN_TASK = 20_000
_PER_NEIGHBOR = 100  # on a list, in the merge and in the output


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
        candidates = np.sort(candidates)  # a merge prefers the earlier place, and so keeps the tie rule
        parts = batches(self.costs[targets] + self.k * _PER_NEIGHBOR, self.room // 2)
        shards = batches(self.costs[candidates], self.room // 2)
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
        engine = self.method.make_engine(self.threads, words)
        found, scores = search.nearest(engine, self.method.kind, firsts, seconds, self.k, self.threads)
        return words[found], scores


def nearest_on_cluster(
    query: "RowQuery", words: Sequence[str], among: Sequence[str] | None, k: int, memory: int | str | None
) -> Iterator[Thesaurus]:
    """`Query.nearest_in_parts`, by workers that each open the model themselves."""
    from wordkin.runtime.cluster import connected

    space = query.scorer.space
    if space is None or space.model.path is None:
        raise WordkinError("scheduler needs a saved wordkin model that the workers can open.")
    path = space.model.path
    scoring = ThesaurusOptions.pick({"threads": 1} | query.options.keywords(ScoringOptions))
    shared = path, (path / MANIFEST).read_bytes(), scoring, among, k, memory
    with connected(str(query.options.scheduler)) as cluster:
        slots = sum(member["nthreads"] for member in cluster.members())
        cluster.check_reach(path / MANIFEST, "Put the model in a folder that all workers share.")
        size = max(1, min(_WORDS_IN_TASK, 2**22 // k, -(-len(words) // (4 * slots))))
        tasks = [words[start : start + size] for start in range(0, len(words), size)]
        with stage("Finding neighbours", len(words)) as advance:
            for heads, found in zip(tasks, cluster.run(_nearest, tasks, shared, 4 * slots), strict=True):
                advance(len(heads))
                yield Thesaurus(heads, space.words, *found, query.kind, query.resolve)


def _nearest(
    heads: list[str],
    path: Path,
    manifest: bytes,
    scoring: ThesaurusOptions,
    among: Sequence[str] | None,
    k: int,
    memory: int | str | None,
) -> tuple[np.ndarray, np.ndarray]:
    parts = list(_opened(path, manifest).query(scoring).nearest_in_parts(heads, among, k, memory))
    return np.vstack([part.neighbors for part in parts]), np.vstack([part.scores for part in parts])


@lru_cache(maxsize=1)
def _opened(path: Path, manifest: bytes) -> Space:
    space = load(path)
    if (path / MANIFEST).read_bytes() != manifest:
        raise WordkinError(
            f"The model {path} was replaced while its thesaurus was being made. Run this again."
        )
    return space
