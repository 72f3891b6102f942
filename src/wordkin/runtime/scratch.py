"""Scratch folders that go away: when their work ends, or after a kill, when the next one is made."""

import contextlib
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

SCRATCH_NAME = re.compile(r"\.wordkin-[0-9a-f]{16}(\.lock)?")


@contextlib.contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock that the system lifts if this process dies, and leave no file behind."""
    from filelock import FileLock

    with FileLock(path, timeout=-1 if wait else 0):
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                path.unlink()


@contextlib.contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent` that only this user can read."""
    _remove_abandoned(parent)
    folder = parent.absolute() / f".wordkin-{secrets.token_hex(8)}"
    with locked(folder.with_name(f"{folder.name}.lock")):
        try:
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            for _ in range(10):  # an interrupted build's workers write on until the folder is gone
                shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """A folder may have lost its lock: Windows keeps a file that is open, as to a virus scanner."""
    for lock in {
        path.with_suffix(".lock") for path in parent.glob(".wordkin-*") if SCRATCH_NAME.fullmatch(path.name)
    }:
        if not lock.is_symlink():
            with contextlib.suppress(OSError), locked(lock, wait=False):  # busy, or another user's
                shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
