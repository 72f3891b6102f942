"""The files of a stored model: writing them, and reading them with checks.

A model is a folder of parts, each an array or a list of strings, and one JSON file, the manifest, which gives
the format version, says how the model was built, and names the parts. Kernels check no bounds, so nothing that
the files say is taken on trust. Whatever is wrong with them raises ValueError, which `explained` puts in words.
"""

import json
import math
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import xxhash

from wordkin.errors import WordkinError
from wordkin.io.arrays import SLICE_BYTES, link_grown, map_bytes, npy_header, read_only, release, slices
from wordkin.io.paths import PathLike
from wordkin.model.model import Model, Phrase, View
from wordkin.settings import Blend, Settings
from wordkin.sparse import LateRows, Rows

FORMAT_VERSION = 2  # a new one needs a migration in `decode_manifest`
MANIFEST = "wordkin.json"
# A file's name holds its checksum, so the files of an old and a new model can stand side by side.
PART_NAME = re.compile(r"[\w.-]+\.[0-9a-f]{16}\.(npy|txt)")

_WHOLE_TYPES = ("|u1", "<u2", "<u4", "<i8")  # narrowest first
_COUNT_TYPES = (*_WHOLE_TYPES, "<f8", "<c16")  # the last for a damped view that is kept for merging
_INDEX_TYPES = ("<u2", "<i4")
_ESCAPE = 255  # among packed counts: the next of the `large` ones
_MOST_PACKED = 1 << 25  # cells, since packed counts are unpacked in memory
_ARRAY_TYPES = ("<f4", "<f8", "<i4", "<i8", "|i1", "|u1", "|b1")
_CHECKED_AT_ONCE = 1 << 23  # bytes

Entry = dict[str, Any]  # what the manifest says of a file, or of several
Extra = TypeVar("Extra")


def is_model(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def encode_manifest(content: dict[str, Any]) -> bytes:
    """Its checksum is that of the text before it, which is quick to check even with 100,000 sources."""
    text = json.dumps({"format_version": FORMAT_VERSION, **content}, indent=1, default=lambda x: x.item())
    before = text.removesuffix("\n}").encode() + b",\n "
    return before + f'"checksum": "{xxhash.xxh3_64_hexdigest(before)}"\n}}\n'.encode()


def decode_manifest(text: bytes, path: Path) -> dict[str, Any]:
    """The manifest's content, in the current format. A damaged one raises ValueError.

    Every released format stays readable, and nothing but this function sees a version.
    """
    try:
        content = json.loads(text)
        version = content["format_version"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{MANIFEST} cannot be read") from None
    if version not in (1, FORMAT_VERSION):
        raise WordkinError(
            f"{path} has format version {version!r:.20}, and this wordkin reads up to version {FORMAT_VERSION}. "
            "Upgrade wordkin, or build the model again."
        )
    stated, before = content.pop("checksum", None), text.rpartition(b'"checksum"')[0].replace(b"\r", b"")
    if stated != xxhash.xxh3_64_hexdigest(before) and stated != _checksum(
        content
    ):  # format 1 has the second kind
        raise ValueError(f"{MANIFEST} has been altered")
    return _from_format_1(content) if version == 1 else content


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Its files are valid as they are. What it does not say is spelled out, so that it answers as it did."""
    if content["settings"]:
        content["settings"] |= {"rules": 1, "keep_forms": content["settings"]["preset"] is not None}
    if "shares" in content["scoring"]:
        content["scoring"] |= {"cells": None, "set_back": 0, "pooled": True}
    for companion in content.get("companions", {}).values():
        _from_format_1(companion)
    return content


def _checksum(content: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())


def write_model(model: Model, folder: Path) -> None:
    """Fill an empty folder."""
    _write(folder / MANIFEST, [encode_manifest(_write_parts(model, folder, ""))])


def _write_parts(model: Model, folder: Path, prefix: str) -> dict[str, Any]:
    written = _Written(folder)
    return {
        "settings": model.settings.to_json(),
        "scoring": _scoring(model),
        "summary": dict(model.summary),
        "sources": [dict(source) for source in model.sources],
        "words": _write_strings(model.words, folder, f"{prefix}words"),
        "frequencies": _write_array(model.frequencies, folder, f"{prefix}frequencies"),
        "tags": _write_strings(model.tags, folder, f"{prefix}tags"),
        "primary": _write_view(model.primary, written, f"{prefix}counts", packed=model.blend is not None),
        "views": {
            name: _write_view(view, written, f"{prefix}view-{i}", packed=name in model.weighted)
            for i, (name, view) in enumerate(model.views.items(), 1)
        },
        "arrays": {
            name: _write_array(array, folder, f"{prefix}array-{i}")
            for i, (name, array) in enumerate(model.arrays.items(), 1)
        },
        "weighted": {
            name: written.rows(rows, f"{prefix}weighted-{i}") | {"columns": rows.n_columns}
            for i, (name, rows) in enumerate(model.weighted.items(), 1)
        },
        "support": {
            name: written.rows(rows, f"{prefix}support-{i}", packed=True) | {"columns": rows.n_columns}
            for i, (name, rows) in enumerate(model.support.items(), 1)
        },
        "evidence": {
            name: written.rows(rows, f"{prefix}evidence-{i}") | {"columns": rows.n_columns}
            for i, (name, rows) in enumerate(model.evidence.items(), 1)
        },
        "forms": _write_strings(model.forms or None, folder, f"{prefix}forms"),
        "lemmas": _write_strings(model.lemmas or None, folder, f"{prefix}lemmas"),
        "phrases": _write_phrases(model.phrases, folder, f"{prefix}phrases"),
        "companions": {
            name: _write_parts(other, folder, f"{name}-") for name, other in model.companions.items()
        },
    }


def _scoring(model: Model) -> dict[str, Any]:
    if model.blend is not None:
        return asdict(model.blend)
    return {"reduced": 1} if "reduced" in model.arrays else {}


def _write_phrases(phrases: Sequence[Phrase], folder: Path, name: str) -> Entry | None:
    if not phrases:
        return None
    words, texts, kinds, frequencies = zip(*phrases, strict=True)
    return {
        "words": _write_strings(words, folder, f"{name}.words"),
        "texts": _write_strings(texts, folder, f"{name}.texts"),
        "kinds": _write_strings(kinds, folder, f"{name}.kinds"),
        "frequencies": _write_array(np.array(frequencies, np.int64), folder, f"{name}.frequencies"),
    }


def _write_view(view: View, written: "_Written", name: str, *, packed: bool = False) -> dict[str, Any]:
    return {
        "contexts": _write_strings(view.contexts, written.folder, f"{name}.contexts"),
        "relations": _write_strings(view.relations, written.folder, f"{name}.relations"),
        **written.rows(view.counts, name, packed=packed),
    }


class _Written:
    """Writes sparse matrices in as few bytes as hold them. Two with the same cells share their indices."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._cells: list[tuple[Rows, Entry]] = []

    def rows(self, rows: Rows, name: str, *, packed: bool = False) -> Entry:
        """`packed` counts take a byte each, and the few that need more are in a file of their own."""
        data, folder = rows.data, self.folder
        if data.dtype.kind not in "iu":
            values = {"data": _write_array(data, folder, f"{name}.data")}
        elif packed and len(data) <= _MOST_PACKED:
            small = np.concatenate(
                [np.empty(0, np.uint8), *(piece.clip(max=_ESCAPE).astype(np.uint8) for piece in slices(data))]
            )
            large = np.concatenate(
                [np.empty(0, np.int64), *(piece[piece >= _ESCAPE] for piece in slices(data))]
            )
            values = {
                "data": _write_array(small, folder, f"{name}.data"),
                "large": _write_array(large, folder, f"{name}.large"),
            }
        else:
            largest = max((int(piece.max()) for piece in slices(data)), default=0)
            dtype = next(dtype for dtype in _WHOLE_TYPES if largest <= np.iinfo(dtype).max)
            values = {"data": _write_array(data, folder, f"{name}.data", dtype)}
        return self._cells_of(rows, name) | values

    def _cells_of(self, rows: Rows, name: str) -> Entry:
        for other, entry in self._cells:
            if other.indptr is rows.indptr and other.indices is rows.indices:
                return entry
        index_type = _INDEX_TYPES[rows.n_columns >= 2**16]
        entry = {
            "indptr": _write_array(rows.indptr, self.folder, f"{name}.indptr"),
            "indices": _write_array(rows.indices, self.folder, f"{name}.indices", index_type),
        }
        self._cells.append((rows, entry))
        return entry


def _write_array(array: np.ndarray, folder: Path, name: str, dtype: str | None = None) -> dict[str, Any]:
    path, dtype = folder / f"{name}.npy", dtype or array.dtype.str
    content = (np.ascontiguousarray(piece, dtype).data for piece in slices(array))
    pieces: Iterable[bytes | memoryview] = chain([npy_header(dtype, array.shape)], content)
    linked = dtype == array.dtype.str and link_grown(array, path)
    return {
        "file": _name_by_checksum(path, _write(path, pieces, written=linked)),
        "dtype": dtype,
        "shape": array.shape,
    }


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


def read_model(folder: Path, path: PathLike) -> Model:
    """The model as it is stored. `path` is the folder as the user wrote it, for messages."""
    return _read_parts(*_open_current(folder), path)


def check_whole(model: Model) -> Model:
    """Check the extras that have not been used yet."""
    _ = model.primary.counts.data
    for extras in model.views, model.arrays, model.weighted, model.support, model.evidence:
        list(extras.values())
    for companion in model.companions.values():
        check_whole(companion)
    return model


@contextmanager
def explained(path: PathLike) -> Iterator[None]:
    """Turn whatever a damaged or unreadable model raises into a message."""
    try:
        yield
    except FileNotFoundError as error:
        raise _damaged(path, f"{Path(error.filename).name} is missing") from error
    except OSError as error:
        raise WordkinError(f"Cannot read the model {path}: {error.strerror or error}.") from error
    except ValueError as error:
        raise _damaged(path, str(error)) from error
    except (LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, SyntaxError) as error:
        raise _damaged(path, f"{MANIFEST} does not describe a model") from error


def _damaged(path: PathLike, cause: str) -> WordkinError:
    return WordkinError(f"The model {path} is damaged: {cause}. Build or copy it again.")


class _PartFiles:
    """Every file that a manifest names, mapped at once so that a rebuild cannot take one away."""

    def __init__(self, folder: Path, entries: list[Entry]) -> None:
        self._contents = {entry["file"]: _mapped(folder, entry) for entry in entries}
        self._arrays: dict[tuple[str, tuple[str, ...]], np.ndarray] = {}

    def size(self, entry: Entry) -> int:
        return sum(len(self._contents[file["file"]]) for file in _files_in(entry))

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
        _require(
            expected and content[: len(header)].tobytes() == header,
            f"{entry['file']} is the wrong kind of array",
        )
        # Not a view of the bytes: SciPy copies an array whose base has far more items.
        array = np.frombuffer(content.data, dtype, offset=len(header)).reshape(shape)
        _require(array.shape == shape, f"{entry['file']} has a negative size")
        return array

    def rows(self, entry: Entry, dtypes: tuple[str, ...], shape: tuple[int, int]) -> Rows:
        _require(type(shape[1]) is int and 0 <= shape[1] < 2**31, "a matrix has too many columns")
        indptr, indices = (
            self._shared(entry["indptr"], ("<i8",)),
            self._shared(entry["indices"], _INDEX_TYPES),
        )
        data = self.array(entry["data"], dtypes)
        if "large" in entry:
            large = self.array(entry["large"], ("<i8",))
            data = data.astype(np.int32 if large.max(initial=0) < 2**31 else np.int64)
            _require(large.shape == (np.count_nonzero(data == _ESCAPE),), "its packed counts do not match")
            data[data == _ESCAPE] = large
        rows = Rows(indptr, indices, read_only(data), shape[1])
        _check_rows(rows, shape[0])
        return rows

    def _shared(self, entry: Entry, dtypes: tuple[str, ...]) -> np.ndarray:
        """The same array for every matrix that names it, so that a copy of the model shares it too."""
        key = entry["file"], dtypes
        if key not in self._arrays:
            self._arrays[key] = self.array(entry, dtypes)
        return self._arrays[key]

    def _checked(self, entry: Entry) -> np.ndarray:
        content, checksum = self._contents[entry["file"]], xxhash.xxh3_64()
        for piece in slices(content):
            checksum.update(piece.data)
        _require(
            checksum.hexdigest() == entry["file"].split(".")[-2],
            f"{entry['file']} has been cut short or altered",
        )
        return content


def _open_current(folder: Path) -> tuple[Entry, _PartFiles]:
    """A rebuild removes the old files only after it has replaced the manifest: then start again."""
    with suppress(OSError):  # first without holding the manifest open, which on Windows holds up a rebuild
        content = decode_manifest((folder / MANIFEST).read_bytes(), folder)
        return content, _PartFiles(folder, list(_files_in(content)))
    while True:
        with (folder / MANIFEST).open("rb") as manifest:
            try:
                content = decode_manifest(manifest.read(), folder)
                return content, _PartFiles(folder, list(_files_in(content)))
            except FileNotFoundError:
                if os.path.samestat(os.fstat(manifest.fileno()), (folder / MANIFEST).stat()):
                    raise


def _read_parts(content: Entry, parts: _PartFiles, path: PathLike) -> Model:
    words = parts.strings(content["words"])
    _require(len(set(words)) == len(words), "a word is listed twice")
    frequencies = parts.array(content["frequencies"], ("<i8",), len(words))
    _require(frequencies.ndim == 1 and (frequencies >= 0).all(), "a frequency is not a count")

    def labels(entry: Entry | None, labelled: list[str]) -> list[str] | None:
        found = None if entry is None else parts.strings(entry)
        _require(
            found is None or len(found) == len(labelled), "a word lacks its tag, or a context its relation"
        )
        return found

    def view(entry: Entry) -> View:
        contexts = parts.strings(entry["contexts"])
        counts = parts.rows(entry, _COUNT_TYPES, (len(words), len(contexts)))
        return View(counts, contexts, labels(entry["relations"], contexts))

    def primary(entry: Entry) -> View:
        """The default scoring does not read packed counts, so large ones are not unpacked for it."""
        if "large" not in entry or parts.size(entry) <= _CHECKED_AT_ONCE:
            return view(entry)
        contexts, indptr = (
            parts.strings(entry["contexts"]),
            parts.array(entry["indptr"], ("<i8",), len(words) + 1),
        )

        def fetch() -> Rows:
            with explained(path):
                return parts.rows(entry, _WHOLE_TYPES, (len(words), len(contexts)))

        return View(LateRows.of(indptr, len(contexts), fetch), contexts, labels(entry["relations"], contexts))

    def weights(entry: Entry) -> Rows:
        return parts.rows(entry, ("|u1", "<f4"), (len(words), entry["columns"]))

    def whole(entry: Entry) -> Rows:
        return parts.rows(entry, _WHOLE_TYPES, (len(words), entry["columns"]))

    forms, lemmas = (
        parts.strings(content[name]) if content.get(name) else [] for name in ("forms", "lemmas")
    )
    _require(len(forms) == len(lemmas), "a form lacks its lemma")

    def extras(kind: str, read: Callable[[Entry], Extra]) -> Mapping[str, Extra]:
        return _Extras(content.get(kind, {}), read, parts, path)

    return Model(
        words=words,
        frequencies=frequencies,
        primary=primary(content["primary"]),
        views=extras("views", view),
        arrays=extras("arrays", lambda entry: parts.array(entry, _ARRAY_TYPES, len(words))),
        weighted=extras("weighted", weights),
        support=extras("support", whole),
        evidence=extras("evidence", whole),
        format_version=content.get("format_version"),
        forms=forms,
        lemmas=lemmas,
        phrases=_read_phrases(content["phrases"], parts, words) if content.get("phrases") else (),
        companions=extras("companions", lambda entry: _read_parts(entry, parts, path)),
        tags=labels(content["tags"], words),
        settings=Settings.from_json(content["settings"]),
        sources=[{**source} for source in content["sources"]],
        summary={**content["summary"]},
        blend=Blend(**content["scoring"]) if "shares" in content["scoring"] else None,
    )


def _read_phrases(entry: Entry, parts: _PartFiles, words: list[str]) -> list[Phrase]:
    columns = [parts.strings(entry[name]) for name in ("words", "texts", "kinds")]
    frequencies = parts.array(entry["frequencies"], ("<i8",))
    whole = all(frequencies.shape == (len(column),) for column in columns)
    _require(whole and not set(columns[0]).difference(words), "a phrase lacks its word or its count")
    return list(map(Phrase, *columns, frequencies.tolist()))


class _Extras(Mapping[str, Extra]):
    """Named parts of a model, each checked once."""

    def __init__(
        self, entries: Entry, read: Callable[[Entry], Extra], parts: _PartFiles, path: PathLike
    ) -> None:
        self._entries, self._read, self._path = entries, read, path
        small = sum(map(parts.size, entries.values())) <= _CHECKED_AT_ONCE
        self._ready = {name: read(entry) for name, entry in entries.items() if small}

    def __getitem__(self, name: str) -> Extra:
        if name not in self._ready:
            entry = self._entries[name]
            with explained(self._path):
                self._ready.setdefault(name, self._read(entry))
        return self._ready[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _files_in(entry: Any) -> Iterator[Entry]:
    if isinstance(entry, dict) and isinstance(entry.get("file"), str):
        yield entry
    elif isinstance(entry, dict):
        for name in entry.keys() - {"settings", "scoring", "summary"}:
            yield from _files_in(entry[name])


def _mapped(folder: Path, entry: Entry) -> np.ndarray:
    name = entry["file"]
    regular = PART_NAME.fullmatch(name) and stat.S_ISREG((folder / name).stat().st_mode)
    _require(regular, f"{name!r:.60} cannot be one of its files")
    content = map_bytes(folder / name)
    if "shape" in entry:
        dtype, shape = np.dtype(entry["dtype"]), tuple(map(int, entry["shape"]))
        size = len(npy_header(dtype, shape)) + math.prod(shape) * dtype.itemsize
        _require(len(content) == size, f"{name} has been cut short or altered")
    return content


def _check_rows(rows: Rows, n_words: int) -> None:
    indptr, indices = rows.indptr, rows.indices
    shaped = indptr.shape == (n_words + 1,) and indices.ndim == 1 and indices.shape == rows.data.shape
    _require(shaped and indptr[0] == 0 and indptr[-1] == len(indices), "its counts do not match its words")
    _require((indptr[1:] >= indptr[:-1]).all(), "its rows overlap")
    step = SLICE_BYTES // 8
    for start in range(0, len(indices), step):
        columns, values = indices[start : start + step + 1], rows.data[start : start + step]
        _require(columns.min() >= 0 and columns.max() < rows.n_columns, "a count lies outside the matrix")
        falls = start + 1 + np.flatnonzero(columns[1:] <= columns[:-1])
        _require((indptr[indptr.searchsorted(falls)] == falls).all(), "a row's contexts are out of order")
        finite = values.dtype.kind in "iu" or np.isfinite(values).all()
        _require(finite and values.real.min() > 0, "a count is not a positive number")
        release(indices)
        release(rows.data)


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] == "n" else escape[1]


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
