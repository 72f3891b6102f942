"""What a review's writer needs of the file's folder: a turn among the others, and a rename that lasts."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

LOCK_SECONDS = 30


@contextmanager
def one_writer(path: Path) -> Iterator[None]:
    """One writer at a time. A lock file would belong to one account and outlive a kill, so lock the folder."""
    if sys.platform == "win32":  # it cannot lock a folder, but it removes the lock file
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS):
            yield
        return
    import fcntl

    folder, deadline = os.open(path.parent, os.O_RDONLY), time.monotonic() + LOCK_SECONDS
    try:
        while True:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise TimeoutError from None
                time.sleep(0.005)
        yield
    finally:
        os.close(folder)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
