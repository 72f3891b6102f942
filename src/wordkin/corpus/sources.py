"""A file of a corpus, wherever it is: opened, decoded, checksummed and watched for changes."""

import hashlib
import io
import os
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, NotRequired, TypedDict

from wordkin.corpus import archives
from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, CorpusFormat, Split
from wordkin.corpus.urls import file_system, is_url, remote_stamp, without_credentials
from wordkin.errors import WordkinError
from wordkin.io.paths import DAMAGE, PathLike, cause_of, compressed, undecodable, unreadable
from wordkin.settings import ReadingSettings

_PIECE_CHARACTERS = 1 << 18
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a word-processor file, a workbook or a zip archive",
}
_COMPRESSED = {b"\x1f\x8b": ".gz", b"BZh91AY": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}

Corpus = PathLike | Iterable[PathLike]


class Extent(NamedTuple):
    """Some bytes of a scratch file."""

    path: Path
    start: int
    size: int

    def text(self) -> str:
        with self.path.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size).decode(errors="surrogatepass")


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
    within: tuple[archives.Member, ...] = ()  # the way to it from `location`, if that is an archive
    spooled: tuple[Extent, ...] = ()  # a subcorpus's share of its marked text, to be read in its place
    pipe: IO[bytes] | None = field(default=None, compare=False, repr=False)  # once its start was looked at

    @property
    def recorded_path(self) -> str:
        return without_credentials(self.location) if is_url(self.location) else self.location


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
    columns: NotRequired[str]
    fields_read: NotRequired[list[str]]  # those that held the text
    left_out: NotRequired[dict[str, int]]  # the parts that could not be read, by kind
    fields: NotRequired[dict[str, str]]  # its row of the metadata table
    where: NotRequired[list[str]]  # what its documents' own fields had to meet
    # If `path` is an archive: the name, size and offset of each `Member` on the way to the file.
    within: NotRequired[list[list[Any]]]


class BuildSummary(TypedDict):
    """What a model stores about its corpus as a whole."""

    tokens: int
    documents: int
    read_as: dict[str, int]  # how many files had each format or layout
    left_out: dict[str, int]  # files and records, by kind
    found_terms: NotRequired[list[str]]
    repeated: NotRequired[int]  # the tokens in passages that had come before


def identity(location: str) -> Hashable:
    """What all the names of one file have in common."""
    path = re.sub("^(file|local)://", "", location)
    if path != "-" and not is_url(path):
        with suppress(OSError, ValueError):
            status = os.stat(path)  # noqa: PTH116
            # Some network drives do not number their files.
            return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
    return path.partition("#")[0] if path.startswith("http") else path


@contextmanager
def opened(source: Source, advance: Callable[[float], None] = lambda amount: None) -> Iterator["Metered"]:
    """The source's bytes as they are stored. Whatever goes wrong in the block gets the source's name."""
    try:
        with open_stored(source) as file:
            if source.start:
                file.seek(source.start)
            stored = Metered(file, None if source.stop is None else source.stop - source.start, advance)
            with stored.closing:
                yield stored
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
        self.closing = ExitStack()  # for what must be closed with the file
        self.file, self.length, self.advance = file, length, advance
        self.size, self.checksum = 0, hashlib.sha256()
        self._is_whole = length is None  # nobody wants a batch's checksum

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.length == self.size or not buffer:
            return 0
        data = self.file.read(
            len(buffer) if self.length is None else min(len(buffer), self.length - self.size)
        )
        buffer[: len(data)] = data
        if not data:
            self.length = self.size  # so it stays ended, whatever is done with the file from here on
        if self._is_whole:
            self.checksum.update(data)
        self.size += len(data)
        self.advance(len(data))
        return len(data)

    def finish(self) -> Checksum:
        while self.length != self.size:
            self.read(1 << 20)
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
    left_out: dict[str, int] = field(default_factory=dict)  # and any format what it could not read, by kind

    def start(self, characters: int) -> str:
        return self._checked(self._text.read(characters))

    def rest(self) -> Iterator[str]:
        return iter(lambda: self._text.read(_PIECE_CHARACTERS), "")

    def lines(self) -> Iterator[str]:
        lines = iter(partial(self._text.readline, MAX_RECORD_CHARACTERS), "")
        for line in filter(None, chain(map(self._checked, islice(lines, 1)), lines)):
            if len(line) >= MAX_RECORD_CHARACTERS:
                raise WordkinError(
                    f"{self.source.name} has a record of over {MAX_RECORD_CHARACTERS:,} characters. Split it."
                )
            yield line

    def seekable(self) -> IO[bytes]:
        """The file's bytes, unpacked, for a reader that jumps about. They are open as long as the file is."""
        source, stored = self.source, self.stored
        if source.compression or source.within or not source.size or is_url(source.location):
            unpacked = (
                compressed(io.BufferedReader(stored), source.compression) if source.compression else stored
            )
            return stored.closing.enter_context(archives.copy_of(unpacked, source.name, lambda: stored.size))
        stored.finish()  # the checksum comes first
        stored.file.seek(0)
        return stored.file

    def record(self) -> SourceRecord:
        """Reads on to the file's end, for the checksum."""
        record: Any = {"path": self.source.recorded_path, "format": self.source.format.name}
        record |= {"encoding": self.settings.encoding, "text_field": self.settings.text_field}
        if self.layout:
            record["document"] = self.layout
        if self.settings.columns:
            record["columns"] = self.settings.columns
        if self.text_fields:
            record["fields_read"] = list(self.text_fields)
        if self.left_out:
            record["left_out"] = self.left_out
        if self.source.within:
            record["within"] = list(map(list, self.source.within))
        return record | self.stored.finish()

    @cached_property
    def _text(self) -> IO[str]:
        return _decoded(self.stored, self.source, self.settings.encoding)

    def _checked(self, start: str) -> str:
        """The start of the text, without a byte-order mark."""
        # Real text has a stray NUL at most.
        if "\0" in start and 500 * start.count("\0") > len(start) and not self.source.start:
            raise undecodable(self.source.name, self.settings.encoding)
        return start.removeprefix("\ufeff")


def split_of(source: Source, settings: ReadingSettings) -> Split | None:
    """How a file's documents are found from the middle of its bytes, if they can be."""
    if source.format.split is None or "a\n".encode(settings.encoding) != b"a\n":
        return None
    with opened(source) as stored:
        return source.format.split(OpenFile(source, settings, stored))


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


def open_stored(source: Source) -> AbstractContextManager[IO[bytes]]:
    """The bare file, which `opened` watches over."""
    if source.pipe:
        return source.pipe
    if source.within:
        return archives.open_member(holder(source), source.within)
    return _open(source.location)


def holder(source: Source) -> archives.Holder:
    """The file at the source's location, as an archive."""
    return archives.Holder(
        source.location, source.recorded_path, source.stamp, partial(_open, source.location)
    )


def _open(location: str) -> AbstractContextManager[IO[bytes]]:
    if location == "-":
        return nullcontext(sys.stdin.buffer)
    if is_url(location):
        system, path = file_system(location)
        # A web server need not support ranges, which fsspec would otherwise ask for.
        return system.open(path, "rb", **({"block_size": 0} if location.startswith("http") else {}))
    return open(location, "rb")  # noqa: PTH123


def _refuse_binary(start: bytes, source: Source) -> None:
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise WordkinError(
                f"{source.name} is {kind}, not text. Give it its own extension, or add --input-format."
            )
    for signature, suffix in _COMPRESSED.items():
        if start.startswith(signature):
            raise WordkinError(
                f"{source.name} is compressed. Unpack it, or give it a name ending in {suffix}."
            )


def _explained(source: Source, error: Exception) -> WordkinError:
    if isinstance(error, UnicodeError):
        return undecodable(source.name, getattr(error, "encoding", ""), error)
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
        return remote_stamp(system.info(path))
    return local_stamp(os.stat(location))  # noqa: PTH116


def local_stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"
