"""Arrays in files: appended to, read in slices, or mapped, without holding more than a slice in memory.

Windows neither renames nor removes a file that is mapped, under any of its names. So there a scratch file is never
mapped, and stays free to go with its folder.
"""

import contextlib
import math
import mmap
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from wordkin.errors import WordkinError

SLICE_BYTES = 1 << 23
_HEADER_BYTES = 128
_SMALLEST_MAPPED = 1 << 20  # a mapping holds its file open, and small models come in hundreds


@dataclass(frozen=True)
class Stored:
    """Where a one-dimensional array lies in a file. It holds no file open, and can go to another process."""

    path: Path
    offset: int
    dtype: np.dtype
    length: int

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        array = np.empty((self.length if stop is None else stop) - start, self.dtype)
        return self.read_into(array, start)

    def read_into(self, array: np.ndarray, start: int) -> np.ndarray:
        with self.path.open("rb") as file:
            file.seek(self.offset + int(start) * self.dtype.itemsize)
            if file.readinto(array.data) != array.nbytes:
                raise OSError(f"{self.path} has been cut short")
        return array


def new_file(folder: Path) -> Path:
    """A name of its own for each attempt, so that a task that runs twice cannot spoil its first result."""
    return folder / secrets.token_hex(8)


def store(path: Path, array: np.ndarray) -> Stored:
    """Add an array to the end of a file."""
    with path.open("ab") as file:
        offset = file.tell()
        file.write(np.ascontiguousarray(array).data)
    return Stored(path, offset, array.dtype, len(array))


def npy_header(dtype: DTypeLike, shape: tuple[int, ...]) -> bytes:
    """NumPy's header, padded to one length so that it can be written after the data."""
    fields = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": tuple(map(int, shape))}
    opening = b"\x93NUMPY\x01\x00" + (_HEADER_BYTES - 10).to_bytes(2, "little")
    return (opening + repr(fields).encode()).ljust(_HEADER_BYTES - 1) + b"\n"


class GrowingArray:
    """A .npy file that is written a piece at a time."""

    def __init__(self, folder: Path, dtype: DTypeLike) -> None:
        self.path, self.dtype, self.length = new_file(folder), np.dtype(dtype), 0
        self.path.write_bytes(bytes(_HEADER_BYTES))

    def append(self, array: np.ndarray) -> None:
        self.length += store(self.path, array.astype(self.dtype, copy=False)).length

    @classmethod
    def resume(cls, finished: Stored) -> "GrowingArray":
        array = cls.__new__(cls)
        array.path, array.dtype, array.length = finished.path, finished.dtype, finished.length
        return array

    def finish(self) -> Stored:
        with self.path.open("rb+") as file:
            file.write(npy_header(self.dtype, (self.length,)))
        return Stored(self.path, _HEADER_BYTES, self.dtype, self.length)


def concatenate(finished: list[Stored]) -> Stored:
    """Move the later ones of some finished `GrowingArray`s to the end of the first."""
    whole = GrowingArray.resume(finished[0])
    buffer = np.empty((1 << 20) // whole.dtype.itemsize, whole.dtype)  # small enough to stay in the cache
    for stored in finished[1:]:
        for start in range(0, stored.length, len(buffer)):
            whole.append(stored.read_into(buffer[: stored.length - start], start))
        stored.path.unlink()
    return whole.finish()


class ScratchMapping(mmap.mmap):
    """The mapping of a finished scratch file, which a model can take over without a copy."""

    path: Path


def map_bytes(path: Path) -> np.ndarray:
    """A file's bytes, read-only. They stay readable if the file is removed."""
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size < _SMALLEST_MAPPED:
            return np.frombuffer(file.read(), np.uint8)
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)


def map_grown(stored: Stored) -> np.ndarray:
    """A finished `GrowingArray`, read-only. It outlives its scratch folder."""
    if stored.length * stored.dtype.itemsize < _SMALLEST_MAPPED:
        return np.frombuffer(stored.read().tobytes(), stored.dtype)
    if sys.platform == "win32":
        return np.frombuffer(_map_copy(stored.path), stored.dtype, offset=stored.offset)
    with stored.path.open("rb") as file:
        mapping = ScratchMapping(file.fileno(), 0, access=mmap.ACCESS_READ)
    mapping.path = stored.path
    return np.frombuffer(mapping, stored.dtype, offset=stored.offset)


def _map_copy(path: Path) -> mmap.mmap:
    """The system itself removes a temporary file when its mapping closes, even after a kill."""
    try:
        with path.open("rb") as file, tempfile.TemporaryFile(prefix="wordkin-") as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise WordkinError(
            f"Cannot keep the model's arrays in {tempfile.gettempdir()}: {error.strerror or error}. "
            "Make room there, or set TEMP to another folder."
        ) from error


def link_grown(array: np.ndarray, path: Path) -> bool:
    """Give `path` to the scratch file that holds exactly this array, if there is one."""
    mapping = _mapping(array)
    if isinstance(mapping, ScratchMapping) and isinstance(array.base, memoryview):
        with contextlib.suppress(OSError):  # the file is gone, or on another file system
            if mapping.path.stat().st_nlink == 1:
                os.link(mapping.path, path)
                return True
    return False


def aligned(shape: tuple[int, ...], dtype: DTypeLike = float) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles again for each mix of writable and mapped arguments, so it gets one kind."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def release(array: np.ndarray) -> None:
    """Take a mapped array's pages out of this process's resident memory. Reading brings them back."""
    mapping = _mapping(array)
    if mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
        with memoryview(mapping) as view:
            if view.readonly:  # on a private mapping, the advice would undo changes
                mapping.madvise(mmap.MADV_DONTNEED)


def slices(array: np.ndarray) -> Iterator[np.ndarray]:
    """Walk along an array, releasing what has been seen."""
    step = max(SLICE_BYTES // max(array[:1].nbytes, 1), 1)
    for start in range(0, len(array), step):
        yield array[start : start + step]
        release(array)


def _mapping(array: np.ndarray) -> mmap.mmap | None:
    owner: object = array
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    return owner if isinstance(owner, mmap.mmap) else None
