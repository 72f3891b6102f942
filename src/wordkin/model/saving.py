"""Writing a model. Whatever goes wrong, its path holds either the earlier model or the new one."""

import filecmp
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from wordkin.errors import WordkinError
from wordkin.io.arrays import link_grown, npy_header, slices
from wordkin.io.output import PathLike
from wordkin.model.manifest import MANIFEST, PART_NAME, encode_manifest, is_model
from wordkin.model.model import Model, View
from wordkin.model.places import local_files, with_relative_paths
from wordkin.model.privacy import barriers_to, restrict
from wordkin.runtime.scratch import locked, scratch_folder
from wordkin.sparse import Rows

_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2)  # seconds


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


def save_model(model: Model, path: PathLike, *, force: bool = False) -> None:
    target = check_target(path, force=force)
    try:
        with scratch_folder(target.parent) as scratch:
            folder = scratch / "model"
            folder.mkdir()
            content = _write_model(with_relative_paths(model, target), folder, "")
            _write(folder / MANIFEST, [encode_manifest(content)])
            barriers = model.barriers | barriers_to(local_files(model))  # as they were, and as they are now
            restrict([folder, *folder.iterdir(), *filter(Path.exists, [target])], barriers, target)
            turn = xxhash.xxh3_64_hexdigest(os.fsencode(target.name))
            with locked(target.with_name(f".wordkin-{turn}.lock")):
                check_target(path, force=force)  # another build may have finished meanwhile
                _install(folder, target)
    except OSError as error:
        raise WordkinError(f"Cannot write {path}: {error.strerror or error}.") from error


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


def _write_model(model: Model, folder: Path, prefix: str) -> dict[str, Any]:
    return {
        "settings": model.settings.to_json(),
        "scoring": _scoring(model),
        "summary": dict(model.summary),
        "sources": [dict(source) for source in model.sources],
        "words": _write_strings(model.words, folder, f"{prefix}words"),
        "frequencies": _write_array(model.frequencies, folder, f"{prefix}frequencies"),
        "tags": _write_strings(model.tags, folder, f"{prefix}tags"),
        "primary": _write_view(model.primary, folder, f"{prefix}counts"),
        "views": {
            name: _write_view(view, folder, f"{prefix}view-{i}")
            for i, (name, view) in enumerate(model.views.items(), 1)
        },
        "arrays": {
            name: _write_array(array, folder, f"{prefix}array-{i}")
            for i, (name, array) in enumerate(model.arrays.items(), 1)
        },
        "weighted": {
            name: _write_rows(rows, folder, f"{prefix}weighted-{i}") | {"columns": rows.n_columns}
            for i, (name, rows) in enumerate(model.weighted.items(), 1)
        },
        "companions": {
            name: _write_model(other, folder, f"{name}-") for name, other in model.companions.items()
        },
    }


def _scoring(model: Model) -> dict[str, Any]:
    if model.blend is not None:
        return asdict(model.blend)
    return {"reduced": 1} if "reduced" in model.arrays else {}


def _write_view(view: View, folder: Path, name: str) -> dict[str, Any]:
    return {
        "contexts": _write_strings(view.contexts, folder, f"{name}.contexts"),
        "relations": _write_strings(view.relations, folder, f"{name}.relations"),
        **_write_rows(view.counts, folder, name),
    }


def _write_rows(rows: Rows, folder: Path, name: str) -> dict[str, Any]:
    arrays = {"indptr": rows.indptr, "indices": rows.indices, "data": rows.data}
    return {part: _write_array(array, folder, f"{name}.{part}") for part, array in arrays.items()}


def _write_array(array: np.ndarray, folder: Path, name: str) -> dict[str, Any]:
    path = folder / f"{name}.npy"
    content = (np.ascontiguousarray(piece).data for piece in slices(array))
    pieces: Iterable[bytes | memoryview] = chain([npy_header(array.dtype, array.shape)], content)
    file = _name_by_checksum(path, _write(path, pieces, written=link_grown(array, path)))
    return {"file": file, "dtype": array.dtype.str, "shape": array.shape}


def _write_strings(strings: Sequence[str] | None, folder: Path, name: str) -> dict[str, Any] | None:
    if strings is None:
        return None
    path, step = folder / f"{name}.txt", 1 << 16
    pieces = (_lines(strings[start : start + step]) for start in range(0, len(strings), step))
    return {"file": _name_by_checksum(path, _write(path, pieces))}


def _lines(strings: Sequence[str]) -> bytes:
    text = "\n".join(strings)
    if "\\" in text or text.count("\n") >= len(strings):
        text = "\n".join(string.replace("\\", "\\\\").replace("\n", "\\n") for string in strings)
    return text.encode(errors="surrogatepass") + b"\n"


def _write(path: Path, pieces: Iterable[bytes | memoryview], *, written: bool = False) -> str:
    """Put a file safely on the disk, and return its checksum."""
    checksum = xxhash.xxh3_64()
    with path.open("ab") as file:
        for piece in pieces:
            checksum.update(piece)
            if not written:
                file.write(piece)
        file.flush()
        os.fsync(file.fileno())
    return checksum.hexdigest()


def _name_by_checksum(path: Path, checksum: str) -> str:
    return path.rename(path.with_suffix(f".{checksum}{path.suffix}")).name
