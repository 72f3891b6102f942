"""What this machine offers: its cores.

Kernels release the GIL and run on plain threads. Numba's own threading layer is never used, because it
is not safe to enter from several threads at once, as a server does.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any, TypeVar

from wordkin.errors import check_integer
from wordkin.settings import MAX_THREADS

_limiting = Lock()
_limits: list[Any] = []

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None = None) -> int:
    """The threads asked for, or one for each core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    check_integer("threads", threads, 1, MAX_THREADS)
    return threads


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Generator[Result, None, None]:
    """Map `work` over `items`, in order, never more than a few items ahead of the caller."""
    threads = thread_count(threads)
    if threads == 1 or (isinstance(items, list | range) and len(items) < 2):
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@lru_cache(1)
def _libraries(_modules: int) -> Any:
    """Finding them takes milliseconds, and only an import brings another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For work that keeps every thread busy itself. The limit is lifted when the last such work ends.

    threadpoolctl ignores all threads but the first to set OpenBLAS's limit, until that one gives up control. The
    last work to end may be on any thread, so each gives it up at once.
    """
    from threadpoolctl import OpenBLASController

    with _limiting:
        _limits.append(
            _limits[0] if _limits else _libraries(len(sys.modules)).limit(limits=1, user_api="blas")
        )
        OpenBLASController.clear_controlling_thread()
    try:
        yield
    finally:
        with _limiting:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()
                OpenBLASController.clear_controlling_thread()
