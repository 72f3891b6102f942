"""Where a build's tasks run, and how much each may hold.

Every stage is a function from small descriptions of files in the scratch folder to more of them. This
process runs one task at a time on all its threads; a cluster runs many, on one thread each.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
import pyarrow as pa

from wordkin.corpus.strings import StringTable, from_list
from wordkin.errors import WordkinError
from wordkin.runtime.memory import MB, allocator, memory_limit
from wordkin.runtime.progress import stage
from wordkin.runtime.threads import thread_count
from wordkin.sparse import even_batches

if TYPE_CHECKING:
    from wordkin.runtime.cluster import DaskCluster

MIN_MEMORY = 400 * MB
_PROCESS_BYTES = 260 * MB  # Python, the libraries and the compiler
_THREAD_BYTES = 50 * MB  # the passages or blocks of rows that one thread has under way
_SHARE_OF_WORKER = 0.6  # Dask pauses a worker that nears its memory limit

Result = TypeVar("Result")


@dataclass(frozen=True)
class Room:
    """What one task has to work with."""

    folder: Path
    memory: int  # bytes for its data
    threads: int = 1
    advance: Callable[[float], None] | None = None  # takes each share of the task that is done

    @classmethod
    def within(cls, limit: int, threads: int, folder: Path) -> "Room":
        free = max(limit, MIN_MEMORY) - _PROCESS_BYTES
        threads = max(1, min(threads, free // (2 * _THREAD_BYTES)))
        return cls(folder, free - threads * _THREAD_BYTES, threads)

    def done(self, share: float) -> None:
        if self.advance:
            self.advance(share)


def checked_limit(memory: int | str | None) -> int:
    limit = memory_limit(memory)
    if memory is not None and limit < MIN_MEMORY:
        raise WordkinError(f"--memory {memory} is too little. A build needs at least {MIN_MEMORY // MB}M.")
    return max(limit, MIN_MEMORY)


@dataclass(frozen=True)
class Workers:
    room: Room  # for this process
    limit: int  # on this process's memory
    remote: ClassVar[bool] = False

    @classmethod
    def local(cls, folder: Path, *, threads: int | None, memory: int | str | None) -> "Workers":
        limit = checked_limit(memory)
        return cls(Room.within(limit, thread_count(threads), folder), limit)

    @property
    def slots(self) -> int:
        """How many tasks run at once."""
        return 1

    @property
    def task_memory(self) -> int:
        return self.room.memory

    def holding(self, size: int, what: str, advice: str) -> "Workers":
        """The same workers with `size` bytes of their memory taken, unless that leaves too little."""
        if size > 3 * self.room.memory // 4 and self.room.threads > 1 and not self.remote:
            room = replace(self.room, threads=self.room.threads - 1, memory=self.room.memory + _THREAD_BYTES)
            return replace(self, room=room).holding(size, what, advice)
        self._check(size, 3 * min(self.room.memory, self.task_memory) // 4, what, advice)
        return replace(self, room=replace(self.room, memory=self.room.memory - size))

    def tidy(self) -> None:
        """Hand freed memory back. Arrow, the C library and Python do not use each other's."""
        pa.default_memory_pool().release_unused()
        if glibc := allocator():
            glibc.malloc_trim(0)

    def set_aside(self, size: int, what: str, advice: str) -> int:
        """The bytes that are left in this process beside `size`, while no thread is counting."""
        free = self.room.memory + self.room.threads * _THREAD_BYTES
        self._check(size, free, what, advice)
        self.tidy()
        return free - size

    def _check(self, size: int, free: int, what: str, advice: str) -> None:
        if size > free:
            raise WordkinError(
                f"{what} do not fit in {self.limit // MB:,}M of memory. "
                f"Allow about --memory {(self.limit + 2 * (size - free)) // MB + 100}M, or {advice}."
            )

    def in_folder(self, folder: Path) -> "Workers":
        return replace(self, room=replace(self.room, folder=folder))

    def share_out(self, costs: Sequence[int] | np.ndarray) -> list[slice]:
        """Batches of items that each fit a task's memory, evenly sized, with one or more for every slot."""
        rounds = int(np.sum(costs)) // (self._capacity(costs) * self.slots) + 1
        return even_batches(np.asarray(costs, np.int64), rounds * self.slots)

    def fits(self, costs: Sequence[int]) -> bool:
        """Whether one task has the memory for all these items."""
        return sum(costs) < self._capacity(costs)

    def _capacity(self, costs: Sequence[int] | np.ndarray) -> int:
        return max(min(self.task_memory, 2**32) - int(np.max(costs, initial=0)), self.task_memory // 4, 1)

    def map(
        self, description: str, task: Callable[..., Result], items: Sequence[Any], *shared: Any
    ) -> Iterator[Result]:
        """`task(item, *shared, room)` for each item, in order."""
        with stage(description, len(items)) as advance:
            for item in items:
                self.tidy()
                yield task(item, *shared, replace(self.room, advance=advance))


@dataclass(frozen=True)
class ClusterWorkers(Workers):
    cluster: "DaskCluster"
    n_threads: int
    extra_memory: int  # a task's memory less this process's: negative where the workers are smaller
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
            once = len(items) > self.slots
            for result in self.cluster.run(task, items, (*shared, room), len(items), once=once):
                advance(1)
                yield result


@contextmanager
def cluster_workers(address: str, local: Workers, memory: int | str | None) -> Iterator[Workers]:
    """`memory` limits each worker as well as this process."""
    from wordkin.runtime.cluster import connected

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
