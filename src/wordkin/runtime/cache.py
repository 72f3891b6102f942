"""The user's cache: where it is, what it holds, what leaves it, and what stands in when it is read-only.

Everything lies in one folder that is wordkin's alone. Nothing outside it is written, counted or removed.
"""

import atexit
import json
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from threading import Lock

import platformdirs

import wordkin
from wordkin.errors import WordkinError
from wordkin.runtime.progress import note
from wordkin.runtime.scratch import scratch_folder

INDEXES = "lines"
PARTS = {
    INDEXES: "indexes of corpora, with a copy of their text",
    "wordnets": "compiled wordnets",
    "encoders": "vocabularies as a sentence encoder embeds them",
    "kernels": "compiled code",
    "demo": "the demo's corpus and model",
    "data": "downloaded gold sets",
}
WAY_OUT = "Set WORDKIN_CACHE to a folder that can be written."

Stamp = list[int]

MANY_FILES = 1000  # in a corpus: looking at them all would slow every query
TRUSTED_SECONDS = 10  # for which a running program then does not look again

_ORIGINS = "origins.json"
_ORIGIN_BYTES = 100  # about, for each file
_SPARED_SECONDS = 3600
_MANY_INDEXES = 3
_next_sweeps: dict[Path, float] = {}
_stand_ins: dict[Path, Path] = {}
_standing_in = Lock()


def cache_path(part: str) -> Path:
    """Where a part is, or would be. The folder that `WORDKIN_CACHE` names may hold the user's own files."""
    if named := os.environ.get("WORDKIN_CACHE"):
        return Path(named).expanduser().absolute() / "wordkin-cache" / part
    try:
        return Path(platformdirs.user_cache_dir("wordkin")) / part
    except RuntimeError:  # an account with no home, as in some containers, has no cache to write in
        return Path(os.devnull) / part


def lasting_folder(part: str) -> Path | None:
    """A part's folder, which only the user can read, if it can be written."""
    folder = cache_path(part)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        _note_unwritable(folder.parent)
        return None
    return folder


def cache_folder(part: str) -> Path:
    """A private folder to write in: the part's own, or else a new one that goes when this process ends."""
    if folder := lasting_folder(part):
        return folder
    path = cache_path(part)
    with _standing_in:
        if path not in _stand_ins:
            stack = ExitStack()
            try:
                _stand_ins[path] = stack.enter_context(scratch_folder(Path(tempfile.gettempdir())))
            except OSError as error:
                raise WordkinError(f"Cannot write in {path} or in a temporary folder. {WAY_OUT}") from error
            atexit.register(stack.close)
        return _stand_ins[path]


def cached(part: str, pattern: str = "*") -> list[Path]:
    """The entries of a part that match, with those of its stand-in. A read-only cache still gives what it holds."""
    path, found = cache_path(part), []
    for folder in filter(None, (_stand_ins.get(path), path)):
        with suppress(OSError):
            found += sorted(folder.glob(pattern))
    return found


@cache
def _note_unwritable(root: Path) -> None:
    note(f"The cache {root} cannot be written, so what belongs there lasts for this run only. {WAY_OUT}")


def _made(part: str) -> list[Path]:
    """What wordkin put in a part. The user's review of the demo lies beside its model, and is not among it."""
    patterns = ("docstrings.txt", "demo.wk", ".wordkin-*") if part == "demo" else ("*",)
    return [entry for pattern in patterns for entry in cached(part, pattern)]


def part_bytes(part: str) -> int:
    total = 0
    for entry in _made(part):
        with suppress(OSError):  # another process has just removed it
            inside = () if entry.is_symlink() else entry.rglob("*")
            total += sum(path.lstat().st_size for path in (entry, *inside))
    return total


def clear_part(part: str) -> int:
    """Empty a part. Returns the bytes that it held."""
    folder, size, entries = cache_path(part), part_bytes(part), _made(part)
    if folder.is_symlink():
        raise WordkinError(f"{folder} is a link, so it may hold your own files. Empty it yourself.")
    for entry in entries:
        with suppress(OSError):
            entry.unlink()
        shutil.rmtree(entry, ignore_errors=True)
    if any(map(os.path.lexists, entries)):
        raise WordkinError(
            f"Cannot remove all of {folder}. It is read-only, or a running wordkin is using it."
        )
    return size


def file_stamp(path: Path) -> Stamp:
    """Differs once a file has changed. The time of the last edit can be set back; that of a change cannot."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def record_origins(index: Path, origins: Mapping[str, Stamp | None]) -> None:
    """Say which files an index copies. A remote one has no stamp, as only a request could check it."""
    (index / _ORIGINS).write_text(json.dumps({"version": wordkin.__version__, "files": origins}), "utf-8")


def drop_index(index: Path) -> None:
    """Windows keeps files that are mapped. Without its origins, what is left counts as outdated next time."""
    with suppress(OSError):
        (index / _ORIGINS).unlink()
    shutil.rmtree(index, ignore_errors=True)


def drop_outdated_indexes(
    *, keep: Path | None = None, grown_to: Collection[str] = (), hurried: bool = False
) -> None:
    """Drop the indexes of text that has changed or gone, or that is only a part of the files `grown_to`.

    A `hurried` query of one corpus does not look at many indexes, or another's many files, again and again.
    """
    path = cache_path(INDEXES)
    if hurried and time.monotonic() < _next_sweeps.get(path, 0):
        return
    indexes = cached(INDEXES, "[0-9a-f]" * 24 + "-*")  # not locks, nor indexes being written
    if len(indexes) > _MANY_INDEXES:
        _next_sweeps[path] = time.monotonic() + TRUSTED_SECONDS
    sparing = hurried or 0 < len(grown_to) <= MANY_FILES  # an index of many files is no part of a few
    for index in indexes:
        if index != keep and not (sparing and _is_spared(index)) and _is_outdated(index, grown_to):
            drop_index(index)


def _is_spared(index: Path) -> bool:
    """The folder's own time says when it was last not spared."""
    with suppress(OSError):
        if (index / _ORIGINS).stat().st_size > MANY_FILES * _ORIGIN_BYTES:
            if 0 <= time.time() - index.stat().st_mtime < _SPARED_SECONDS:
                return True
            os.utime(index)
    return False


def _is_outdated(index: Path, grown_to: Collection[str]) -> bool:
    try:
        origins = json.loads((index / _ORIGINS).read_text("utf-8"))
        return (
            origins["version"] != wordkin.__version__
            or set(origins["files"]) < set(grown_to)
            or any(stamp and stamp != file_stamp(Path(path)) for path, stamp in origins["files"].items())
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # a file is gone, or damaged
        return True
