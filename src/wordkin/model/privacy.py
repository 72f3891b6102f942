"""Who may read a model: nobody who could not read everything that it was made from.

Windows has no modes to go by. There a model takes the permissions of the folder that it is saved in.
"""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wordkin.corpus.sources import is_url
from wordkin.io.output import PathLike
from wordkin.runtime.progress import note


class Barrier(NamedTuple):
    """A file or folder that keeps other accounts out."""

    group: int | None = None  # whose members it lets through
    folder: Path | None = None  # None for a file


Barriers = frozenset[Barrier]
PRIVATE: Barriers = frozenset({Barrier()})  # for whatever does not say who may read it

_OPEN_URL = re.compile(r"(https?|ftp)://[^@?]*")  # the other kinds find credentials by themselves


def barriers_to(locations: Iterable[PathLike]) -> Barriers:
    """What stands between other accounts and these files, URLs or `-`. A file that is gone adds nothing."""
    if os.name != "posix":
        return frozenset()
    found: set[Barrier] = set()
    on_the_way = cache(_on_the_way)
    for location in (os.fspath(location) for location in locations):
        if location == "-" or is_url(location):
            found.update(() if _OPEN_URL.fullmatch(location) else PRIVATE)
            continue
        with suppress(OSError, ValueError):
            path = os.path.realpath(location) if os.path.islink(location) else location  # noqa: PTH114
            status = os.stat(location)  # noqa: PTH116
            if not stat.S_ISREG(status.st_mode):
                found |= PRIVATE
            elif not _lets_all(status, stat.S_IROTH):
                found.add(Barrier(_group_let(path, status, stat.S_IRGRP)))
            found |= on_the_way(os.path.dirname(path))  # noqa: PTH120
    return frozenset(found)


def restrict(paths: Iterable[Path], barriers: Barriers, model: Path) -> None:
    """Take from a model's files and folders the permissions that would lead round a barrier."""
    groups = {barrier.group for barrier in barriers if barrier.folder not in model.parents}
    if not groups or os.name != "posix":
        return
    try:
        for path in paths:
            status = path.stat()
            shared = groups == {_group_let(path, status, stat.S_IRGRP)} and None not in groups
            if status.st_mode & (taken := stat.S_IRWXO if shared else stat.S_IRWXO | stat.S_IRWXG):
                path.chmod(stat.S_IMODE(status.st_mode) & ~taken)
    except OSError as error:  # a file system without modes, or a folder of somebody else's
        note(f"Cannot close {model} to those who may not read its sources: {error.strerror}.")


def _on_the_way(folder: str) -> set[Barrier]:
    real = Path(os.path.realpath(folder))
    return {
        Barrier(_group_let(place, status, stat.S_IXGRP), place)
        for place in (real, *real.parents)
        if not _lets_all(status := place.stat(), stat.S_IXOTH)
    }


def _lets_all(status: os.stat_result, others_bit: int) -> bool:
    """The bit for others does not speak for the group's members, who go by their own."""
    both = others_bit | others_bit << 3
    return status.st_mode & both == both


def _group_let(path: PathLike, status: os.stat_result, group_bit: int) -> int | None:
    if not status.st_mode & group_bit:
        return None
    with suppress(OSError, AttributeError):  # under an access list, the group's bits are only an upper limit
        if "system.posix_acl_access" in os.listxattr(path):
            return None
    return status.st_gid
