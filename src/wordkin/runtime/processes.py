"""Work that holds the GIL, shared among processes.

The processes run this module and talk over pipes. Unlike those of `multiprocessing`, they ask for no `__main__`
guard in the user's script, fork no threads, and end by themselves when their parent is killed. (loky's workers
outlive a killed parent, each with a spaCy model in its memory.)
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing, suppress
from itertools import chain, islice
from logging.handlers import BufferingHandler
from queue import SimpleQueue
from threading import Thread
from typing import Any

from wordkin.errors import WordkinError
from wordkin.runtime.progress import log, note
from wordkin.runtime.threads import Item, Result, in_threads


def in_processes(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    processes: int,
    called: str,
    items_in_process: int = 1,
) -> Generator[Result, None, None]:
    """Map `work` over `items`, in order, never more than a few items ahead of the caller.

    `work` must be importable. A process is started only for every `items_in_process` items, and none if one would
    do. `called` is what an error calls such a process.
    """
    items = iter(items)
    opening = list(islice(items, items_in_process * processes))
    processes, items = len(opening) // items_in_process, chain(iter(opening), items)
    del opening
    if processes < 2:
        yield from map(work, items)
        return
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def ask(item: Item) -> tuple[Result, list[str]]:
        worker = idle.get()
        try:
            return _ask(worker, (work, item), called)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        # Closed last: its threads wait for the workers until those are killed.
        answers = stack.enter_context(closing(in_threads(ask, items, processes)))  # type: ignore[type-var]
        for _ in range(processes):
            worker = _start()
            stack.callback(_stop, worker)
            idle.put(worker)
        said: set[str] = set()
        for result, notes in answers:
            for message in notes:
                if message not in said:
                    said.add(message)
                    note(message)
            yield result


def _start() -> "subprocess.Popen[bytes]":
    # The path, since a script may have changed its own to find wordkin.
    environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, map(str, sys.path)))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | environment,
    )


def _ask(worker: "subprocess.Popen[bytes]", task: Any, called: str) -> Any:
    assert worker.stdin
    assert worker.stdout
    try:
        pickle.dump(pickle.dumps(task), worker.stdin)
        worker.stdin.flush()
        answer = pickle.load(worker.stdout)
    except (OSError, ValueError, EOFError, pickle.UnpicklingError):
        raise WordkinError(
            f"A {called} process ended early, perhaps for lack of memory. Try fewer --threads."
        ) from None
    if isinstance(answer, WordkinError):
        raise answer
    return answer


def _stop(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    with suppress(OSError), worker:  # closes the pipes and waits
        pass


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    # The pipes get numbers of their own, so that nothing which a library prints or reads can touch them.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    tasks: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """In a thread, so that even a busy worker ends with its parent."""
        try:
            while True:
                tasks.put(pickle.load(questions))
        finally:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    log.addHandler(notes := BufferingHandler(sys.maxsize))
    log.setLevel(logging.INFO)
    while True:
        work, item = pickle.loads(tasks.get())
        answer: Any
        try:
            answer = work(item), [record.getMessage() for record in notes.buffer]
        except WordkinError as error:
            answer = error
        notes.flush()
        with suppress(OSError):  # the parent has gone
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    try:
        _serve()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)  # an orderly exit would wait for the pipe that the listener holds
