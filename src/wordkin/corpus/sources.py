"""Which files a corpus consists of."""

import os
import re
import stat
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO, Any

from wordkin.corpus.outputs import PARSE, output_kind
from wordkin.corpus.remote import file_system
from wordkin.errors import WordkinError
from wordkin.io.output import PathLike
from wordkin.io.paths import unreadable
from wordkin.runtime.scratch import SCRATCH_NAME
from wordkin.settings import ReadingSettings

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
    parses: list[Source] = field(default_factory=list)  # the sources from folders that `wordkin parse` wrote
    _seen: set[Hashable] = field(default_factory=set)

    def add_named(self, source: Source) -> bool:
        """Add a file, unless it is there already."""
        if (key := identity(source.location)) in self._seen:
            self.left_out["files reached a second time"] += 1
            return False
        self._seen.add(key)
        self.sources.append(source)
        return True

    def add_found(self, source: Source, open_file: Callable[[], IO[bytes]]) -> None:
        """Add a file from a folder, unless it is one of wordkin's results."""
        kind = None
        with suppress(Exception), open_file() as file:  # reading it will say what is wrong with it
            kind = output_kind(file, source.name, source.format, source.compression)
        if kind not in (None, PARSE):
            self.left_out[f"wordkin's own {kind}"] += 1
        elif self.add_named(source) and kind == PARSE:
            self.parses.append(source)


def identity(location: str) -> Hashable:
    """What all the names of one file have in common."""
    path = re.sub("^(file|local)://", "", location)
    if path != "-" and not is_url(path):
        with suppress(OSError, ValueError):
            status = os.stat(path)  # noqa: PTH116
            # Some network drives do not number their files.
            return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
    return path.partition("#")[0] if path.startswith("http") else path


def is_url(location: str) -> bool:
    return re.match(r"(\w+::)*[a-zA-Z][\w+.-]+://", location) is not None


def without_credentials(text: str) -> str:
    """Every URL in `text` without its user, password and query."""
    return re.sub(r"(://[^?#\s]*)[?#][^\s'\"]*", r"\1", re.sub(r"://(?:(?!://)[^?\s])*@", "://", text))


def list_sources(corpus: Corpus, reading: ReadingSettings | None = None) -> Listing:
    """The files of a corpus in reading order, each once: as named, and sorted within a folder."""
    named = list(corpus) if isinstance(corpus, Iterable) and not isinstance(corpus, str) else [corpus]
    listing = Listing()
    for item in named:
        if not isinstance(item, str | os.PathLike) or not os.fspath(item):
            raise WordkinError(f"Expected a file or a folder, not {item!r:.60}. Pass text itself as texts=.")
        name = os.fspath(item)
        if name == "-":
            listing.add_named(Source("-", "standard input"))
        elif is_url(name):
            _list_url(name, listing)
        else:
            _list_path(name, listing)
    if listing.parses:
        from wordkin.corpus.reader import parses_of

        texts = [source for source in listing.sources if source.format != "conllu" and source.size]
        if repeats := parses_of(texts, listing.parses, reading or ReadingSettings()):
            listing.sources = [source for source in listing.sources if source not in repeats]
            listing.left_out["wordkin's own parses of this text"] += len(repeats)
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
    stem, suffix = os.path.splitext(name.lower().rstrip("."))  # noqa: PTH122
    if compression := COMPRESSIONS.get(suffix):
        suffix = os.path.splitext(stem)[1]  # noqa: PTH122
    return suffix, None if suffix == ".parquet" else compression  # Parquet compresses inside the file


def _source(location: str, name: str, size: int | None, stamp: str | None) -> Source:
    suffix, compression = _kind(name.partition("::")[0] if is_url(location) else name)
    return Source(location, name, FORMATS.get(suffix, "text"), compression, size, stamp)


def _local_stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _local_source(location: str, name: str, status: os.stat_result) -> Source:
    if not stat.S_ISREG(status.st_mode):
        return _source(location, name, None, None)
    return _source(location, name, status.st_size, _local_stamp(status))


def _list_path(name: str, listing: Listing) -> None:
    try:
        path = Path(name).expanduser()
        if (path / MODEL_MANIFEST).is_file():
            raise WordkinError(f"{name} is a model, not a corpus. To combine models, use: wordkin merge")
        if path.is_dir():
            _walk(path, listing, set())
        else:
            listing.add_named(_local_source(str(path.absolute()), str(path), path.stat()))
    except (OSError, ValueError, RuntimeError) as error:
        if len(name) > 200 or (len(name.split()) > 1 and not re.search(r"[/\\]|\.\w+$", name)):
            raise WordkinError(
                f"There is no file {name[:60]!r}. In Python, pass text itself as texts=."
            ) from None
        raise unreadable(getattr(error, "filename", None) or name, error) from error


def _walk(folder: Path, listing: Listing, seen: set[Hashable]) -> None:
    """In strings and directory entries, since a `Path` for each file would take most of the time."""
    seen.add(identity(str(folder)))
    left_out, shown = listing.left_out, f"{folder}{os.sep}".removeprefix(f".{os.sep}")
    with os.scandir(folder.absolute()) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            left_out.update([] if SCRATCH_NAME.fullmatch(entry.name) else ["hidden files"])
        elif entry.is_dir():
            if Path(entry, MODEL_MANIFEST).is_file():
                left_out["models"] += 1
            elif identity(entry.path) in seen:
                left_out["folders seen before"] += 1
            else:
                _walk(folder / entry.name, listing, seen)
        elif (suffix := _kind(entry.name)[0]) not in FORMATS:
            left_out[f"{suffix} files"] += 1
        # Not entry.stat(), whose sizes and times may be stale on Windows.
        elif (source := _local_source(entry.path, shown + entry.name, os.stat(entry))).size is None:  # noqa: PTH116
            left_out["special files"] += 1
        else:
            listing.add_found(source, partial(FileIO, entry.path))


def _remote_stamp(facts: dict[str, Any]) -> str:
    return " ".join(str(facts.get(key)) for key in ("size", "mtime", "ETag", "etag", "LastModified"))


def _list_url(url: str, listing: Listing) -> None:
    shown, left_out = without_credentials(url), listing.left_out
    try:
        system, root = file_system(url)
        if (facts := system.info(root))["type"] != "directory":
            listing.add_named(_source(url, shown, facts.get("size"), _remote_stamp(facts)))
            return
        found = {path[len(root) :].lstrip("/"): system.info(path) for path in system.find(root)}
    except Exception as error:  # each file system has errors of its own
        cause = "No such file or directory" if isinstance(error, FileNotFoundError) else error
        raise WordkinError(without_credentials(f"Cannot read {shown}: {cause}.")) from None
    models = tuple(path.removesuffix(MODEL_MANIFEST) for path in found if path.endswith(MODEL_MANIFEST))
    left_out.update(["models"] * len(models))
    outer, chained, inner = url.partition("::")
    for path in sorted((path for path in found if not path.startswith(models)), key=lambda p: p.split("/")):
        if "/." in f"/{path}":
            left_out["hidden files"] += 1
        elif (suffix := _kind(path)[0]) not in FORMATS:
            left_out[f"{suffix} files"] += 1
        else:
            location = f"{outer.removesuffix('/')}/{path}{chained}{inner}"
            facts = found[path]
            source = _source(location, without_credentials(location), facts["size"], _remote_stamp(facts))
            listing.add_found(source, partial(system.open, facts["name"], "rb", block_size=1 << 16))
