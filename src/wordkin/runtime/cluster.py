"""Running tasks on Dask.

Dask only passes descriptions around: the data lie in a folder that all workers share. So a task that was
lost with its worker is simply run again.
"""

import asyncio
import os
import pickle
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import wordkin
from wordkin.errors import WordkinError, import_extra
from wordkin.runtime.memory import MB, allocator
from wordkin.runtime.threads import Result

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60  # with no workers at all


@dataclass(frozen=True)
class DaskCluster:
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
        self, task: Callable[..., Result], items: Iterable[Any], shared: Any, ahead: int, *, once: bool = True
    ) -> Iterator[Result]:
        """`task(item, *shared)` for each item, in order, with at most `ahead` results waiting.

        `shared` is sent `once`, or else with each item. Dask starts tasks where their input is, and moves them to idle
        workers only later, so once is the slower way for a single round of tasks.
        """
        # As bytes, the arguments are spared Dask's search for tasks inside them.
        common = pickle.dumps(shared)
        if once:
            common = self.client.submit(pickle.loads, common, pure=False)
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
def connected(address: str) -> Iterator[DaskCluster]:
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
            yield DaskCluster(client, address)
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


def _call(pickled: bytes, shared: tuple[Any, ...] | bytes) -> Any:
    task, item = pickle.loads(pickled)
    with _reusing_memory():
        return task(item, *(pickle.loads(shared) if isinstance(shared, bytes) else shared))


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
