"""How much memory a job may use."""

import contextlib
import ctypes
import platform
import re
from collections.abc import Iterator
from numbers import Integral
from pathlib import Path

from wordkin.errors import WordkinError

MB = 1 << 20
_SHARE_OF_FREE = 0.8
# For each version of Linux's control groups: where they are, the limit, the use, and what could be dropped.
_GROUPS = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def memory_limit(memory: int | str | None = None) -> int:
    """Bytes, from a number of them, from a size such as `2G` or `500MB`, or from what is free."""
    if memory is None:
        import psutil

        free = min(psutil.virtual_memory().available, *free_in_container(), 2**62)
        return int(_SHARE_OF_FREE * free)
    if isinstance(memory, Integral) and not isinstance(memory, bool) and memory > 0:
        return int(memory)
    size = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?([kmgt]?)(?:i?b)?", str(memory).strip().lower())
    if size is None or not float(size[1]):
        raise WordkinError(f"memory must be a size such as 500M or 2G, not {memory!r}.")
    return int(float(size[1]) * 1024 ** " kmgt".index(size[2] or " "))


def allocator() -> ctypes.CDLL | None:
    """glibc, if that is what hands out this process's memory."""
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def free_in_container(root: Path = Path("/")) -> Iterator[int]:
    """What each control group around this process still allows. The system's own figure ignores them."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if controller not in _GROUPS:
                continue
            mount, limit, use, droppable = _GROUPS[controller]
            for level in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
                folder = root / "sys/fs/cgroup" / mount / level
                with contextlib.suppress(OSError, ValueError, KeyError):  # there is no limit at this level
                    facts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    used = int((folder / use).read_text()) - int(facts[droppable])
                    yield int((folder / limit).read_text()) - used
