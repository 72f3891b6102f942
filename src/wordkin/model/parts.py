"""A stored model's files. Kernels check no bounds, so nothing that the files say is taken on trust.

Whatever is wrong with them raises ValueError.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from wordkin.io.arrays import SLICE_BYTES, map_bytes, npy_header, release, slices
from wordkin.model.manifest import PART_NAME
from wordkin.sparse import Rows

Entry = dict[str, Any]  # what the manifest says of a file, or of several


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


class Parts:
    """Every file that a manifest names, mapped at once so that a rebuild cannot take one away."""

    def __init__(self, folder: Path, entries: list[Entry]) -> None:
        self._contents = {entry["file"]: _mapped(folder, entry) for entry in entries}

    def size(self, entry: Entry) -> int:
        return sum(len(self._contents[file["file"]]) for file in files_in(entry))

    def strings(self, entry: Entry) -> list[str]:
        text = str(self._checked(entry).data, "utf-8", "surrogatepass")
        lines = text.split("\n")[:-1]
        if "\\" in text:
            lines = [re.sub(r"\\(.)", _unescaped, line) if "\\" in line else line for line in lines]
        return lines

    def array(self, entry: Entry, dtypes: tuple[str, ...], n_rows: int | None = None) -> np.ndarray:
        content, dtype, shape = self._checked(entry), entry["dtype"], tuple(entry["shape"])
        header = npy_header(dtype, shape)
        expected = dtype in dtypes and len(shape) in (1, 2) and n_rows in (None, shape[0])
        require(
            expected and content[: len(header)].tobytes() == header,
            f"{entry['file']} is the wrong kind of array",
        )
        # Not a view of the bytes: SciPy copies an array whose base has far more items.
        array = np.frombuffer(content.data, dtype, offset=len(header)).reshape(shape)
        require(array.shape == shape, f"{entry['file']} has a negative size")
        return array

    def rows(self, entry: Entry, dtypes: tuple[str, ...], shape: tuple[int, int]) -> Rows:
        require(type(shape[1]) is int and 0 <= shape[1] < 2**31, "a matrix has too many columns")
        indptr, indices = self.array(entry["indptr"], ("<i8",)), self.array(entry["indices"], ("<i4",))
        rows = Rows(indptr, indices, self.array(entry["data"], dtypes), shape[1])
        _check_rows(rows, shape[0])
        return rows

    def _checked(self, entry: Entry) -> np.ndarray:
        content, checksum = self._contents[entry["file"]], xxhash.xxh3_64()
        for piece in slices(content):
            checksum.update(piece.data)
        require(
            checksum.hexdigest() == entry["file"].split(".")[-2],
            f"{entry['file']} has been cut short or altered",
        )
        return content


def files_in(entry: Any) -> Iterator[Entry]:
    if isinstance(entry, dict) and isinstance(entry.get("file"), str):
        yield entry
    elif isinstance(entry, dict):
        for name in entry.keys() - {"settings", "scoring", "summary"}:
            yield from files_in(entry[name])


def _mapped(folder: Path, entry: Entry) -> np.ndarray:
    name = entry["file"]
    regular = PART_NAME.fullmatch(name) and ((folder / name).is_file() or not (folder / name).exists())
    require(regular, f"{name!r:.60} cannot be one of its files")
    content = map_bytes(folder / name)
    if "shape" in entry:
        dtype, shape = np.dtype(entry["dtype"]), tuple(map(int, entry["shape"]))
        size = len(npy_header(dtype, shape)) + math.prod(shape) * dtype.itemsize
        require(len(content) == size, f"{name} has been cut short or altered")
    return content


def _check_rows(rows: Rows, n_words: int) -> None:
    indptr, indices = rows.indptr, rows.indices
    shaped = indptr.shape == (n_words + 1,) and indices.ndim == 1 and indices.shape == rows.data.shape
    require(shaped and indptr[0] == 0 and indptr[-1] == len(indices), "its counts do not match its words")
    require((indptr[1:] >= indptr[:-1]).all(), "its rows overlap")
    step = SLICE_BYTES // 8
    for start in range(0, len(indices), step):
        columns, values = indices[start : start + step + 1], rows.data[start : start + step]
        require(columns.view(np.uint32).max() < rows.n_columns, "a count lies outside the matrix")
        falls = start + 1 + np.flatnonzero(columns[1:] <= columns[:-1])
        require((indptr[indptr.searchsorted(falls)] == falls).all(), "a row's contexts are out of order")
        finite = values.dtype.kind == "i" or values.max() < np.inf
        require(finite and values.min() > 0, "a count is not a positive number")
        release(indices)
        release(rows.data)


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] == "n" else escape[1]
