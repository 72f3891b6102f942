"""Running a build's tasks, or a thesaurus, on Dask.

Dask only passes descriptions around: the data lie in a folder that all workers share. So a task that was
lost with its worker is simply run again.
"""

import asyncio
import os
import pickle
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

import wordkin
from wordkin.corpus.strings import StringTable, from_list
from wordkin.counting.workers import Result, Room, Workers
from wordkin.errors import WordkinError, import_extra
from wordkin.io.output import PathLike
from wordkin.model.manifest import MANIFEST
from wordkin.results import Kind, Thesaurus
from wordkin.runtime.memory import MB, allocator, memory_limit
from wordkin.runtime.progress import stage
from wordkin.scorers.space import Space, load

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60  # with no workers at all
_SHARE_OF_WORKER = 0.6  # Dask pauses a worker that nears its memory limit
_WORDS_IN_TASK = 20_000


@dataclass(frozen=True)
class Cluster:
    client: Any
    address: str

    def members(self) -> list[dict[str, Any]]:
        """The workers, once there are any."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := self.client.scheduler_info(n_workers=-1)["workers"]):
            if time.monotonic() > deadline:
                raise WordkinError(
                    f"The scheduler has no workers. Start some with: dask worker {self.address}"
                )
            time.sleep(0.1)
        return list(found.values())

    def check_reach(self, path: Path, advice: str) -> None:
        answers = self.client.run(_look, str(path), on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, OSError):
                continue  # it has just died, and the others will do its work
            if isinstance(answer, Exception) or answer[0] != wordkin.__version__:
                raise WordkinError(
                    f"The worker {worker} needs wordkin {wordkin.__version__}. Install it there."
                )
            if not answer[1]:
                raise WordkinError(f"The worker {worker} cannot reach {path.parent}. {advice}")

    def run(
        self, task: Callable[..., Result], items: Iterable[Any], shared: Any, ahead: int
    ) -> Iterator[Result]:
        """`task(item, *shared)` for each item, in order, with at most `ahead` results waiting."""
        # As bytes, the arguments are spared Dask's search for tasks inside them.
        common = self.client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        running: deque[Any] = deque()
        for item in items:
            running.append(self.client.submit(_call, pickle.dumps((task, item)), common, pure=False))
            if len(running) > ahead:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=2)
            except TimeoutError:
                if future.status == "error":
                    raise
                self.members()


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    distributed, dask = import_extra("distributed", "cluster"), import_extra("dask", "cluster")
    if not re.fullmatch(r"\S+:\d+/?|(inproc|unix)://\S+", str(address)):
        raise WordkinError(
            f"--scheduler needs an address with a port, like tcp://HOST:8786, not {address!r}."
        )
    try:
        with ThreadPoolExecutor(1) as own_loop:  # a notebook's thread has an event loop already
            own_loop.submit(asyncio.run, _knock(str(address), distributed)).result()
        client = distributed.Client(str(address), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, MemoryError):  # Dask takes another server's reply for a length
        raise WordkinError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give its address."
        ) from None
    try:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
            yield Cluster(client, address)
    except distributed.KilledWorker:
        raise WordkinError(
            "One task has killed several workers. Give them more memory, or set --memory."
        ) from None
    except (CancelledError, distributed.comm.CommClosedError):
        raise WordkinError(
            f"The scheduler at {address} went away. Start it again, and run this again."
        ) from None
    finally:
        with suppress(TimeoutError):
            client.close(timeout=CONNECT_SECONDS)


async def _knock(address: str, distributed: Any) -> None:
    """A Client waits for ever at a port that is open but is not a scheduler's, such as the dashboard's."""
    security = distributed.Security().get_connection_args("client")
    connection = await asyncio.wait_for(distributed.comm.connect(address, **security), CONNECT_SECONDS)
    await connection.close()


@dataclass(frozen=True)
class ClusterWorkers(Workers):
    cluster: Cluster
    n_threads: int
    extra_memory: int  # what a task has beyond this process, which may be less than nothing
    remote: ClassVar[bool] = True

    @property
    def slots(self) -> int:
        return self.n_threads

    @property
    def task_memory(self) -> int:
        return self.room.memory + self.extra_memory

    def map(
        self, description: str, task: Callable[..., Result], items: Sequence[Any], *shared: Any
    ) -> Iterator[Result]:
        room = Room(self.room.folder, self.task_memory)
        with stage(description, len(items)) as advance:
            for result in self.cluster.run(task, items, (*shared, room), len(items)):
                advance(1)
                yield result


@contextmanager
def cluster_workers(address: str, local: Workers, memory: int | str | None) -> Iterator[Workers]:
    """`memory` limits each worker as well as this process."""
    with connected(address) as cluster:
        members = cluster.members()
        cluster.check_reach(
            local.room.folder, "Give --scratch a folder that all workers share, as this user."
        )
        rooms = []
        for member in members:
            limit = int(_SHARE_OF_WORKER * member["memory_limit"]) or local.limit // len(members)
            room = Room.within(
                limit if memory is None else min(limit, local.limit), member["nthreads"], Path()
            )
            rooms.append(room.memory // member["nthreads"])
        threads = sum(member["nthreads"] for member in members)
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(StringTable, from_list([""]))  # Numba gets ready here while the workers read
            yield ClusterWorkers(local.room, local.limit, cluster, threads, min(rooms) - local.room.memory)


def thesaurus_on_cluster(
    model_path: PathLike,
    scheduler: str,
    *,
    k: int = 100,
    words: Iterable[str] | None = None,
    among: Iterable[str] | None = None,
    top: int | None = None,
    memory: int | str | None = None,
    **options: Any,
) -> Iterator[Thesaurus]:
    """The parts of `Space.thesaurus`, in order. Each worker opens the model itself."""
    path = Path(model_path).expanduser().absolute()
    space = load(path)
    manifest = (path / MANIFEST).read_bytes()
    heads, candidates, k = space._request(k, words, among, top)
    options["threads"] = options.get("threads") or 1
    limit = None if memory is None else memory_limit(memory)
    with connected(scheduler) as cluster:
        slots = sum(member["nthreads"] for member in cluster.members())
        cluster.check_reach(path / MANIFEST, "Put the model in a folder that all workers share.")
        size = max(1, min(_WORDS_IN_TASK, 2**22 // k, -(-len(heads) // (4 * slots))))
        runs = [heads[start : start + size] for start in range(0, len(heads), size)]
        found = cluster.run(_nearest, runs, (path, manifest, k, candidates, limit, options), 4 * slots)
        with stage("Finding neighbours", len(heads)) as advance:
            for run, (neighbors, scores, kind) in zip(runs, found, strict=True):
                advance(len(run))
                yield Thesaurus(run, space.words, neighbors, scores, kind, space.resolve)


def _nearest(
    heads: list[str],
    path: Path,
    manifest: bytes,
    k: int,
    among: Any,
    memory: int | None,
    options: dict[str, Any],
) -> tuple[np.ndarray, np.ndarray, Kind]:
    parts = list(_opened(path, manifest).thesaurus_parts(k, heads, among, memory=memory, **options))
    return (
        np.vstack([part.neighbors for part in parts]),
        np.vstack([part.scores for part in parts]),
        parts[0].kind,
    )


@lru_cache(maxsize=1)
def _opened(path: Path, manifest: bytes) -> Space:
    space = load(path)
    if (path / MANIFEST).read_bytes() != manifest:
        raise WordkinError(
            f"The model {path} was replaced while its thesaurus was being made. Run this again."
        )
    return space


def _call(pickled: bytes, shared: tuple[Any, ...]) -> Any:
    task, item = pickle.loads(pickled)
    with _reusing_memory():
        return task(item, *shared)


@contextmanager
def _reusing_memory() -> Iterator[None]:
    """Dask tells glibc to hand back every freed buffer at once, and getting it again doubles our time."""
    usual, glibc = os.environ.get("MALLOC_TRIM_THRESHOLD_", ""), allocator()
    if not usual.isdigit() or glibc is None:
        yield
        return
    tune, trim_threshold, mmap_threshold = glibc.mallopt, -1, -3
    tune(trim_threshold, 64 * MB)  # what glibc arrives at when it is left alone
    tune(mmap_threshold, 32 * MB)
    try:
        yield
    finally:
        tune(trim_threshold, int(usual))
        tune(mmap_threshold, 128 * 1024)


def _look(path: str) -> tuple[str, bool]:
    return wordkin.__version__, os.access(path, os.R_OK)
