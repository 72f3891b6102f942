"""The files of a corpus, local or behind a URL: listed, then opened, checksummed and watched for changes."""

import hashlib
import io
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from io import FileIO
from pathlib import Path
from typing import IO, Any, NotRequired, TypedDict
from zipfile import BadZipFile

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, CorpusFormat, by_extension, format_of_extension
from wordkin.corpus.outputs import PARSE, output_kind
from wordkin.errors import WordkinError, import_extra
from wordkin.io.paths import COMPRESSIONS, DAMAGE, PathLike, cause_of, compressed, undecodable, unreadable
from wordkin.runtime.scratch import SCRATCH_NAME
from wordkin.settings import ReadingSettings

MODEL_MANIFEST = "wordkin.json"
STALL_SECONDS = 120  # a download may take any time, as long as it does not stall

_PIECE_CHARACTERS = 1 << 18
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a word-processor file, a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a word-processor file or a workbook",
    b"{\\rtf": "a word-processor file (RTF)",
}
_COMPRESSED = {b"\x1f\x8b": ".gz", b"BZh91AY": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}

Corpus = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Source:
    """A file, or the batch of one from `start` to `stop`."""

    location: str = field(repr=False)  # an absolute path, a URL that may hold credentials, or `-`
    name: str  # for messages
    format: CorpusFormat
    compression: str | None = None
    size: int | None = None  # None for a pipe
    stamp: str | None = None  # differs once the file has changed
    start: int = 0
    stop: int | None = None
    from_start: Any = None  # what a batch cannot see for itself, as its format's `split` found it

    @property
    def recorded_path(self) -> str:
        return self.name if is_url(self.location) else self.location


class Checksum(TypedDict):
    bytes: int
    sha256: str


class SourceRecord(Checksum):
    """What a model stores about a file that it was built from."""

    path: str
    format: str
    encoding: str
    text_field: str | tuple[str, ...] | None
    document: NotRequired[str]  # the layout, if the format has several


class BuildSummary(TypedDict):
    """What a model stores about its corpus as a whole."""

    tokens: int
    documents: int
    read_as: dict[str, int]  # how many files had each format or layout
    left_out: dict[str, int]  # files and records, by kind
    found_terms: NotRequired[list[str]]


# Listing


@dataclass
class SourceListing:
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


def list_sources(corpus: Corpus, reading: ReadingSettings | None = None) -> SourceListing:
    """The files of a corpus in reading order, each once: as named, and sorted within a folder."""
    named = list(corpus) if isinstance(corpus, Iterable) and not isinstance(corpus, str) else [corpus]
    listing = SourceListing()
    for item in named:
        if not isinstance(item, str | os.PathLike) or not os.fspath(item):
            raise WordkinError(f"Expected a file or a folder, not {item!r:.60}. Pass text itself as texts=.")
        name = os.fspath(item)
        if name == "-":
            listing.add_named(Source("-", "standard input", format_of_extension("")))
        elif is_url(name):
            _list_url(name, listing)
        else:
            _list_path(name, listing)
    if listing.parses:
        from wordkin.corpus.reader import parses_of

        texts = [source for source in listing.sources if not source.format.parsed and source.size]
        if repeats := parses_of(texts, listing.parses, reading or ReadingSettings()):
            listing.sources = [source for source in listing.sources if source not in repeats]
            listing.left_out["wordkin's own parses of this text"] += len(repeats)
    if not listing.sources:
        kinds = ", ".join(sorted(listing.left_out)[:8])
        where = ", ".join(without_credentials(os.fspath(item)) for item in named[:3]) or "the corpus"
        raise WordkinError(
            f"There are no text files in {where}{kinds and f' (left out: {kinds})'}. "
            f"Folders are searched for {' '.join(sorted(filter(None, by_extension())))}; "
            "name other text files on their own."
        )
    return listing


def _list_path(name: str, listing: SourceListing) -> None:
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


def _walk(folder: Path, listing: SourceListing, seen: set[Hashable]) -> None:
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
        elif (suffix := _kind(entry.name)[0]) not in by_extension():
            left_out[f"{suffix} files"] += 1
        # Not entry.stat(), whose sizes and times may be stale on Windows.
        elif (source := _local_source(entry.path, shown + entry.name, os.stat(entry))).size is None:  # noqa: PTH116
            left_out["special files"] += 1
        else:
            listing.add_found(source, partial(FileIO, entry.path))


def _list_url(url: str, listing: SourceListing) -> None:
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
        elif (suffix := _kind(path)[0]) not in by_extension():
            left_out[f"{suffix} files"] += 1
        else:
            location = f"{outer.removesuffix('/')}/{path}{chained}{inner}"
            facts = found[path]
            source = _source(location, without_credentials(location), facts["size"], _remote_stamp(facts))
            listing.add_found(source, partial(system.open, facts["name"], "rb", block_size=1 << 16))


def _kind(name: str) -> tuple[str, str | None]:
    """A file's extension under any compression, and the compression."""
    stem, suffix = os.path.splitext(name.lower().rstrip("."))  # noqa: PTH122
    if compression := COMPRESSIONS.get(suffix):
        suffix = os.path.splitext(stem)[1]  # noqa: PTH122
    return suffix, None if format_of_extension(suffix).compresses_itself else compression


def _source(location: str, name: str, size: int | None, stamp: str | None) -> Source:
    suffix, compression = _kind(name.partition("::")[0] if is_url(location) else name)
    return Source(location, name, format_of_extension(suffix), compression, size, stamp)


def _local_source(location: str, name: str, status: os.stat_result) -> Source:
    if not stat.S_ISREG(status.st_mode):
        return _source(location, name, None, None)
    return _source(location, name, status.st_size, _local_stamp(status))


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


# Opening


@contextmanager
def opened(source: Source, advance: Callable[[float], None] = lambda amount: None) -> Iterator["Metered"]:
    """The source's bytes as they are stored. Whatever goes wrong in the block gets the source's name."""
    try:
        with _open(source) as file:
            if source.start:
                file.seek(source.start)
            yield Metered(file, None if source.stop is None else source.stop - source.start, advance)
    except (WordkinError, UnicodeError, *DAMAGE) as error:
        _check_unchanged(source)  # the likelier cause
        if isinstance(error, WordkinError):
            raise
        raise _explained(source, error) from None
    except Exception as error:
        if not is_url(source.location):
            raise
        raise _explained(source, error) from None  # each file system has errors of its own
    _check_unchanged(source)


class Metered(io.RawIOBase):
    """The bytes of a source, counted and checksummed as they pass."""

    def __init__(self, file: IO[bytes], length: int | None, advance: Callable[[float], None]) -> None:
        self.file, self.length, self.advance = file, length, advance
        self.size, self.checksum = 0, hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.file.read(
            len(buffer) if self.length is None else min(len(buffer), self.length - self.size)
        )
        buffer[: len(data)] = data
        self.checksum.update(data)
        self.size += len(data)
        self.advance(len(data))
        return len(data)

    def finish(self) -> Checksum:
        while self.read(1 << 20):
            pass
        self.length = self.size  # whatever is done with the file from here on
        return {"bytes": self.size, "sha256": self.checksum.hexdigest()}


@dataclass
class OpenFile:
    """A source as its format reads it: by `lines`, by `start` and then `rest`, or as `stored` bytes."""

    source: Source
    settings: ReadingSettings
    stored: Metered
    wants_fields: bool = False  # whether anybody looks at its documents' metadata
    layout: str | None = None  # a format that has several says here which one it found
    text_fields: tuple[str, ...] = ()  # a format that has fields says here which ones it read

    def start(self, characters: int) -> str:
        return self._checked(self._text.read(characters))

    def rest(self) -> Iterator[str]:
        return iter(lambda: self._text.read(_PIECE_CHARACTERS), "")

    def lines(self) -> Iterator[str]:
        line = self._checked(self._line())
        while line:
            yield line
            line = self._line()

    def record(self) -> SourceRecord:
        """Reads on to the file's end, for the checksum."""
        record: Any = {"path": self.source.recorded_path, "format": self.source.format.name}
        record |= {"encoding": self.settings.encoding, "text_field": self.settings.text_field}
        if self.layout:
            record["document"] = self.layout
        return record | self.stored.finish()

    @cached_property
    def _text(self) -> IO[str]:
        return _decoded(self.stored, self.source, self.settings.encoding)

    def _line(self) -> str:
        line = self._text.readline(MAX_RECORD_CHARACTERS)
        if len(line) == MAX_RECORD_CHARACTERS:
            raise WordkinError(
                f"{self.source.name} has a record of over {MAX_RECORD_CHARACTERS:,} characters. Split it."
            )
        return line

    def _checked(self, start: str) -> str:
        """The start of the text, without a byte-order mark."""
        if (
            500 * start.count("\0") > len(start) and not self.source.start
        ):  # real text has a stray one at most
            raise WordkinError(
                f"{self.source.name} holds binary data, not text. If it is UTF-16 text, add --encoding utf-16."
            )
        return start.removeprefix("\ufeff")


def _decoded(stored: Metered, source: Source, encoding: str) -> IO[str]:
    """The source's text, with every line ending as `\\n`."""
    stream: Any = io.BufferedReader(stored, 1 << 16)
    if source.compression and not stream.peek(1):
        raise EOFError("it is empty")
    if source.compression:
        stream = compressed(stream, source.compression)
    if not source.start:
        _refuse_binary(stream.peek(8), source)
    return io.TextIOWrapper(stream, encoding)


def _open(source: Source) -> AbstractContextManager[IO[bytes]]:
    location = source.location
    if location == "-":
        return nullcontext(sys.stdin.buffer)
    if is_url(location):
        system, path = file_system(location)
        # A web server need not support ranges, which fsspec would otherwise ask for.
        streamed = location.startswith("http") and not source.format.seeks
        return system.open(path, "rb", **({"block_size": 0} if streamed else {}))
    return Path(location).open("rb")


def _refuse_binary(start: bytes, source: Source) -> None:
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise WordkinError(
                f"{source.name} is {kind}, not text. Save it as plain text, or a sheet as CSV."
            )
    for signature, suffix in _COMPRESSED.items():
        if start.startswith(signature):
            raise WordkinError(
                f"{source.name} is compressed. Unpack it, or give it a name ending in {suffix}."
            )


def _explained(source: Source, error: Exception) -> WordkinError:
    if isinstance(error, UnicodeError):
        return undecodable(source.name, getattr(error, "encoding", "such"), error)
    from_system = isinstance(error, TimeoutError | ConnectionError) or getattr(error, "errno", None)
    if source.compression and not from_system:
        return WordkinError(
            f"{source.name} is truncated or damaged ({cause_of(error)}). Download or copy it again."
        )
    return WordkinError(without_credentials(str(unreadable(source.name, error))))


def _check_unchanged(source: Source) -> None:
    try:
        unchanged = source.stamp is None or _current_stamp(source.location) == source.stamp
    except OSError as error:
        raise _explained(source, error) from None
    if not unchanged:
        raise WordkinError(f"{source.name} changed while it was being read. Build again once it is complete.")


def _current_stamp(location: str) -> str:
    if is_url(location):
        system, path = file_system(location)
        system.invalidate_cache()
        return _remote_stamp(system.info(path))
    return _local_stamp(Path(location).stat())


def _local_stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def _remote_stamp(facts: dict[str, Any]) -> str:
    return " ".join(str(facts.get(key)) for key in ("size", "mtime", "ETag", "etag", "LastModified"))


# The file system behind a URL


def file_system(url: str) -> tuple[Any, str]:
    """As `fsspec.core.url_to_fs`: the file system, and the path in it."""
    import fsspec

    protocols = [link.partition("://")[0] for link in url.split("::")]
    web = {"http", "https"}.intersection(protocols)
    if not web:
        return fsspec.core.url_to_fs(url)
    # aiohttp's own limit is five minutes for the whole of a request.
    timeout = import_extra("aiohttp", "cluster").ClientTimeout(
        total=None, sock_connect=STALL_SECONDS, sock_read=STALL_SECONDS
    )
    if protocols[0] in web:
        return _web_system()(timeout=timeout), url
    with _true_cause():
        return fsspec.core.url_to_fs(url, **{protocol: {"timeout": timeout} for protocol in web})


@contextmanager
def _true_cause() -> Iterator[None]:
    """fsspec reports a stall or a busy server as a missing file, and zipfile as a bad archive."""
    try:
        yield
    except (FileNotFoundError, BadZipFile) as error:
        cause = error.__context__
        if cause is None or getattr(cause, "status", None) == 404:
            raise
        raise ConnectionError(cause_of(cause)) from cause


@cache
def _web_system() -> type:
    from fsspec.implementations.http import HTTPFileSystem

    class WebSystem(HTTPFileSystem):
        async def _info(self, url: str, **options: Any) -> dict[str, Any]:
            with _true_cause():
                return await super()._info(url, **options)

    return WebSystem
