"""Loading and saving a model. `file_format` knows its files, and this knows their place among the user's.

- Whatever goes wrong in a save, the path holds either the earlier model or the new one.
- The paths that a model records are absolute in memory, and relative to its folder when stored.
- Nobody may read a model who could not read everything that it was made from. Windows has no modes to go by.
  There a model takes the permissions of the folder that it is saved in.
"""

import filecmp
import os
import re
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import xxhash

from wordkin.corpus.urls import is_url
from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike
from wordkin.model.file_format import (
    MANIFEST,
    PART_NAME,
    explained,
    is_model,
    read_model,
    write_model,
)
from wordkin.model.model import PRIVATE, Barrier, Barriers, Model
from wordkin.runtime.progress import note
from wordkin.runtime.scratch import locked, scratch_folder

_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2)  # seconds
# The folders of a local file inside a URL, as in file:///data/a.txt or zip://a.txt::/data/all.zip.
_FOLDERS_IN_URL = re.compile(r"(\bfile://|\blocal://|::(?![\w+.-]+:[:/]{2}|\w+::))[^?]*[/\\]")
_OPEN_URL = re.compile(r"(https?|ftp)://[^@?]*")  # the other kinds find credentials by themselves


def load_model(path: PathLike) -> Model:
    """Map a model into memory. It stays whole if its folder is replaced later.

    Its words and primary counts are checked now, and each large extra when it is first used.
    """
    if not isinstance(path, str | os.PathLike):
        raise WordkinError(f"Expected the path of a model, not {path!r:.60}.")
    folder = Path(path).expanduser()
    with explained(path):
        if not is_model(folder):
            problem = f"is not a model: it holds no {MANIFEST}" if folder.exists() else "does not exist"
            raise WordkinError(f"{path} {problem}. Make a model with: wordkin build CORPUS -o MODEL")
        model = _with_absolute_paths(read_model(folder, path), folder)
        return replace(model, path=folder.absolute(), barriers=barriers_to([folder.absolute() / MANIFEST]))


def save_model(model: Model, path: PathLike, *, force: bool = False) -> None:
    target = check_target(path, force=force)
    try:
        with scratch_folder(target.parent) as scratch:
            folder = scratch / "model"
            folder.mkdir()
            write_model(_with_relative_paths(model, target), folder)
            barriers = model.barriers | barriers_to(local_files(model))  # as they were, and as they are now
            restrict([folder, *folder.iterdir(), *filter(Path.exists, [target])], barriers, target)
            turn = xxhash.xxh3_64_hexdigest(os.fsencode(target.name))
            with locked(target.with_name(f".wordkin-{turn}.lock")):
                check_target(path, force=force)  # another build may have finished meanwhile
                _install(folder, target)
    except OSError as error:
        raise WordkinError(f"Cannot write {path}: {error.strerror or error}.") from error


def check_target(path: PathLike, *, force: bool) -> Path:
    """The real path to save to, unless something is there that must not be replaced."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise WordkinError(f"Expected a path for the model, such as model.wk, not {path!r:.60}.")
    try:
        target = Path(os.path.realpath(Path(path).expanduser()))
        if is_model(target):
            if not force:
                raise WordkinError(f"The model {path} exists. Replace it with --force (force=True).")
        elif target.exists() and not (target.is_dir() and next(target.iterdir(), None) is None):
            raise WordkinError(f"{path} exists and is not a model, so it is left alone. Choose another path.")
        elif not target.parent.is_dir():
            raise WordkinError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    except OSError as error:
        raise WordkinError(f"Cannot write {path}: {error.strerror}.") from error
    return target


def _install(folder: Path, target: Path) -> None:
    """A folder cannot be swapped in one step, but its manifest can: the new files move in first."""
    with suppress(OSError):
        target.rmdir()  # only an empty folder goes: Windows renames nothing onto one
    if not target.exists():
        folder.rename(target)
        return
    parts = {file.name for file in folder.iterdir()} - {MANIFEST}
    earlier = {file.name for file in target.iterdir()}
    try:
        for name in (*parts, MANIFEST):
            _move(folder / name, target / name)
    finally:
        unused = parts - earlier if (folder / MANIFEST).exists() else earlier - parts
        for name in filter(PART_NAME.fullmatch, unused):
            with suppress(OSError):  # Windows keeps a file that is open, and the next save sweeps it
                (target / name).unlink()


def _move(new: Path, old: Path) -> None:
    """Windows does not replace an open file. A part in use is the same already, and a manifest is soon read."""
    for pause in _PAUSES:
        try:
            new.replace(old)
        except PermissionError:
            if not old.is_file() or not filecmp.cmp(new, old, shallow=False):
                time.sleep(pause)
                continue
            with suppress(OSError):
                new.unlink()
        return
    new.replace(old)


def local_files(model: Model) -> list[str]:
    return [path for source in model.sources if _is_absolute(path := str(source.get("path")))]


def _with_relative_paths(model: Model, folder: Path) -> Model:
    """The model as it is stored in `folder`, which is a real path."""
    way_to = cache(lambda place: _way(Path(place), folder))

    def stored(path: str) -> str:
        if is_url(path):
            return _FOLDERS_IN_URL.sub(r"\1", path)
        place, name = os.path.split(path)
        return f"{way_to(place)}/{name}" if _is_absolute(path) else path

    return _with_paths(model, stored)


def _with_absolute_paths(model: Model, folder: Path) -> Model:
    """The model that was read from `folder`. A path that is stored as absolute stays as it is."""
    real = os.path.realpath(folder)
    starts = {"..": f"{real}/..", ".": real, "~": os.path.realpath(_home())}

    def whole(path: str) -> str:
        start, _, rest = path.partition("/")
        return os.path.normpath(f"{starts[start]}/{rest}") if start in starts else path

    folders = cache(lambda place: whole(f"{place}/_")[:-1])  # 100,000 files lie in far fewer

    def found(path: str) -> str:
        place, _, name = path.rpartition("/")
        return folders(place) + name if place and name.strip(".") else whole(path)

    return _with_paths(model, found)


def _with_paths(model: Model, change: Callable[[str], str]) -> Model:
    sources = [
        {**source, "path": change(source["path"])} if isinstance(source.get("path"), str) else source
        for source in model.sources
    ]
    reading = model.settings.reading
    if reading.parser is not None:
        reading = replace(reading, parser=change(reading.parser))
    return replace(model, sources=sources, settings=replace(model.settings, reading=reading))


def _way(place: Path, model: Path) -> str:
    """The way from a model to a folder that names the fewest folders.

    Links give a folder several spellings. From outside the home folder, `~` saves naming the user.
    """
    home, ways = Path(os.path.realpath(_home())), []
    for start in place, *place.parents:
        rest = place.relative_to(start)
        if ".." in rest.parts:  # after a link, `..` cannot be taken at its word
            break
        spelled = Path(os.path.realpath(start)) / rest
        if spelled.is_relative_to(home) and not model.is_relative_to(home):
            ways.append(("~", *spelled.relative_to(home).parts))
        with suppress(ValueError):  # on Windows, no way leads to another drive
            parts = Path(os.path.relpath(spelled, model)).parts
            ways.append(parts if parts[:1] == ("..",) else (".", *parts))
    return "/".join(min(ways, key=lambda way: sum(p not in ("..", ".", "~") for p in way), default=("..",)))


def _home() -> str:
    return os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for an account that has none)


def _is_absolute(path: str) -> bool:
    return os.path.isabs(path)  # noqa: PTH117 (a Path for each of 100,000 files is slow)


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
