"""Which files a corpus consists of."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from wordkin.corpus.remote import file_system
from wordkin.errors import WordkinError
from wordkin.files.output import PathLike
from wordkin.files.reading import unreadable
from wordkin.files.scratch import SCRATCH_NAME

MODEL_MANIFEST = "wordkin.json"
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "zstd", ".zstd": "zstd"}
FORMATS = {
    **dict.fromkeys(("", ".txt", ".text", ".md", ".rst"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **{".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".conllu": "conllu"},
}

Corpus = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Source:
    """A file, or the stretch of one from `start` to `stop`."""

    location: str = field(repr=False)  # an absolute path, a URL that may hold credentials, or `-`
    name: str  # for messages
    format: str = "text"
    compression: str | None = None
    size: int | None = None  # None for a pipe
    stamp: str | None = None  # differs once the file has changed
    start: int = 0
    stop: int | None = None
    # What a stretch cannot see for itself, since it shows at the file's start:
    wrapped: bool | None = None
    text_fields: tuple[str, ...] = ()

    @property
    def recorded_path(self) -> str:
        return self.name if is_url(self.location) else self.location


@dataclass
class Listing:
    sources: list[Source] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # by kind: hidden, model, or an extension


def is_url(location: str) -> bool:
    return re.match(r"(\w+::)*[a-zA-Z][\w+.-]+://", location) is not None


def without_credentials(text: str) -> str:
    """Every URL in `text` without its user, password and query."""
    return re.sub(r"(://[^?#\s]*)[?#][^\s'\"]*", r"\1", re.sub(r"://(?:(?!://)[^?\s])*@", "://", text))


def list_sources(corpus: Corpus) -> Listing:
    """The files of a corpus in reading order: as named, and sorted within a folder."""
    named = list(corpus) if isinstance(corpus, Iterable) and not isinstance(corpus, str) else [corpus]
    listing = Listing()
    for item in named:
        if not isinstance(item, str | os.PathLike) or not os.fspath(item):
            raise WordkinError(f"Expected a file or a folder, not {item!r:.60}. Pass text itself as texts=.")
        name = os.fspath(item)
        if name == "-":
            listing.sources.append(Source("-", "standard input"))
        elif is_url(name):
            listing.sources.extend(_list_url(name, listing.left_out))
        else:
            listing.sources.extend(_list_path(name, listing.left_out))
    if not listing.sources:
        kinds = ", ".join(sorted(listing.left_out)[:8])
        where = ", ".join(without_credentials(os.fspath(item)) for item in named[:3]) or "the corpus"
        raise WordkinError(
            f"There are no text files in {where}{kinds and f' (left out: {kinds})'}. "
            f"Folders are searched for {' '.join(filter(None, FORMATS))}; name other text files on their own."
        )
    return listing


def current_stamp(location: str) -> str:
    if is_url(location):
        system, path = file_system(location)
        system.invalidate_cache()
        return _remote_stamp(system.info(path))
    return _local_stamp(Path(location).stat())


def _kind(name: str) -> tuple[str, str | None]:
    """A file's extension under any compression, and the compression."""
    path = PurePosixPath(name.lower())
    compression = COMPRESSIONS.get(path.suffix)
    suffix = path.with_suffix("").suffix if compression else path.suffix
    return suffix, None if suffix == ".parquet" else compression  # Parquet compresses inside the file


def _source(location: str, name: str, size: int | None, stamp: str | None) -> Source:
    suffix, compression = _kind(name.partition("::")[0] if is_url(location) else name)
    return Source(location, name, FORMATS.get(suffix, "text"), compression, size, stamp)


def _local_stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _local_source(path: Path) -> Source:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        return _source(str(path.absolute()), str(path), None, None)
    return _source(str(path.absolute()), str(path), status.st_size, _local_stamp(status))


def _list_path(name: str, left_out: Counter[str]) -> list[Source]:
    try:
        path = Path(name).expanduser()
        if (path / MODEL_MANIFEST).is_file():
            raise WordkinError(f"{name} is a model, not a corpus. To combine models, use: wordkin merge")
        return list(_walk(path, left_out, set())) if path.is_dir() else [_local_source(path)]
    except (OSError, ValueError, RuntimeError) as error:
        if len(name) > 200 or (len(name.split()) > 1 and not re.search(r"/|\.\w+$", name)):
            raise WordkinError(
                f"There is no file {name[:60]!r}. In Python, pass text itself as texts=."
            ) from None
        raise unreadable(getattr(error, "filename", None) or name, error) from error


def _walk(folder: Path, left_out: Counter[str], seen: set[Path]) -> Iterator[Source]:
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            left_out.update([] if SCRATCH_NAME.fullmatch(path.name) else ["hidden files"])
        elif path.is_dir():
            if (path / MODEL_MANIFEST).is_file():
                left_out["models"] += 1
            elif path.resolve() in seen:
                left_out["folders seen before"] += 1
            else:
                yield from _walk(path, left_out, seen)
        elif (suffix := _kind(path.name)[0]) not in FORMATS:
            left_out[f"{suffix} files"] += 1
        elif (source := _local_source(path)).size is None:
            left_out["special files"] += 1
        else:
            yield source


def _remote_stamp(facts: dict[str, Any]) -> str:
    return " ".join(str(facts.get(key)) for key in ("size", "mtime", "ETag", "etag", "LastModified"))


def _list_url(url: str, left_out: Counter[str]) -> list[Source]:
    shown = without_credentials(url)
    try:
        system, root = file_system(url)
        if (facts := system.info(root))["type"] != "directory":
            return [_source(url, shown, facts.get("size"), _remote_stamp(facts))]
        found = {path[len(root) :].lstrip("/"): system.info(path) for path in system.find(root)}
    except Exception as error:  # each file system has errors of its own
        cause = "No such file or directory" if isinstance(error, FileNotFoundError) else error
        raise WordkinError(without_credentials(f"Cannot read {shown}: {cause}.")) from None
    models = tuple(path.removesuffix(MODEL_MANIFEST) for path in found if path.endswith(MODEL_MANIFEST))
    left_out.update(["models"] * len(models))
    sources = []
    outer, chained, inner = url.partition("::")
    for path in sorted((path for path in found if not path.startswith(models)), key=lambda p: p.split("/")):
        if "/." in f"/{path}":
            left_out["hidden files"] += 1
        elif (suffix := _kind(path)[0]) not in FORMATS:
            left_out[f"{suffix} files"] += 1
        else:
            location = f"{outer.removesuffix('/')}/{path}{chained}{inner}"
            facts = found[path]
            sources.append(
                _source(location, without_credentials(location), facts["size"], _remote_stamp(facts))
            )
    return sources
