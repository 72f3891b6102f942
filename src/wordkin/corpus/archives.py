"""zip and tar archives: their members, listed and read within stated limits.

A compressed tar can only be read forwards. So an archive stays open from one member to the next, and members that
are read in their stored order cost one pass in all.
"""

import atexit
import io
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from wordkin.errors import WordkinError
from wordkin.io.paths import DAMAGE, cause_of, compressed, compression_of, without_compression

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_MEMBERS = 1_000_000
MAX_EXPANSION = 200  # prose packs to a third, and annotated XML to a thirtieth
FREE_BYTES = 1 << 28  # up to this size, any expansion is allowed
MAX_NESTING = 3

_MAX_READ_BYTES = 1 << 20
_MEMORY_BYTES = 1 << 24
_KEPT_OPEN = 8
_SHORT_TARS = {".tgz": "gzip", ".tbz": "bz2", ".tbz2": "bz2", ".txz": "lzma", ".tzst": "zstd"}
_ENDINGS = (".zip", ".tar", *_SHORT_TARS)


class Member(NamedTuple):
    name: str
    size: int
    offset: int = 0  # in a tar, of its first byte


@dataclass(frozen=True)
class Holder:
    """The file that holds an archive, and any archives inside it."""

    location: str = field(repr=False)
    name: str
    stamp: str | None
    open: Callable[[], AbstractContextManager[IO[bytes]]] = field(compare=False)


def is_archive(name: str) -> bool:
    name = name.lower()
    return name.endswith(_ENDINGS) or (".tar." in name and without_compression(name).suffix == ".tar")


def _is_zip(name: str) -> bool:
    return not is_archive(name) or name.lower().endswith(".zip")  # `zip://` may name a file of any kind


def _tar_compression(name: str) -> str | None:
    return _SHORT_TARS.get(name[name.rfind(".") :].lower()) or compression_of(name)


def reads_forwards(name: str) -> bool:
    """Whether the archive's members must be read in their stored order."""
    return not _is_zip(name)


# Limits


@dataclass
class Allowance:
    """What a file of `packed` bytes has unpacked to so far, with the archives inside it."""

    name: str
    packed: int
    members: int = 0
    unpacked: int = 0

    def spend(self, members: int, size: int) -> None:
        self.members += members
        self.unpacked += size
        if self.members > MAX_MEMBERS:
            raise WordkinError(f"{self.name} has over {MAX_MEMBERS:,} members, the limit. Unpack it first.")
        if self.unpacked > max(FREE_BYTES, MAX_EXPANSION * self.packed):
            raise WordkinError(
                f"{self.name} unpacks to over {MAX_EXPANSION} times its size, the limit. "
                "If you trust it, unpack it first."
            )


def copy_of(stream: Any, name: str, packed: Callable[[], int]) -> IO[bytes]:
    """A temporary copy to jump about in. `packed` says how many stored bytes have been used."""
    with ExitStack() as on_error:
        copy = on_error.enter_context(SpooledTemporaryFile(_MEMORY_BYTES))
        while data := stream.read(_MAX_READ_BYTES):
            copy.write(data)
            Allowance(name, packed()).spend(0, copy.tell())
        copy.seek(0)
        on_error.pop_all()
    return copy


def open_zip(file: "OpenFile") -> zipfile.ZipFile:
    """A file that is a zip archive inside, as EPUB, Word and workbooks are."""
    stream, name = file.seekable(), file.source.name
    try:
        archive = _checked_zip(stream, Allowance(name, file.stored.size))
    except (*DAMAGE, NotImplementedError, ValueError) as error:
        raise WordkinError(
            f"{name} is truncated, damaged, locked by a password or not {file.source.format.called} "
            f"({cause_of(error)}). Save or copy it again."
        ) from None
    return file.stored.closing.enter_context(archive)


def _checked_zip(stream: IO[bytes], allowance: Allowance) -> zipfile.ZipFile:
    # zipfile has no public way to count the members before it makes an object for each.
    end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
    allowance.spend(end[zipfile._ECD_ENTRIES_TOTAL] if end else 0, 0)  # type: ignore[attr-defined]
    archive = zipfile.ZipFile(stream)
    allowance.spend(0, sum(info.file_size for info in archive.infolist()))
    return archive


# Reading


class _Forwards:
    """A tar's unpacked bytes, as much of a file as `tarfile` needs."""

    def __init__(self, stream: IO[bytes], jumps: bool) -> None:
        self.stream, self.jumps, self.position = stream, jumps, 0

    def tell(self) -> int:
        return self.position

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_READ_BYTES:  # tarfile would take a header of any size into memory
            raise tarfile.ReadError("a header is over 1 MB")
        data = self.stream.read(size)
        self.position += len(data)
        return data

    def seek(self, position: int) -> None:
        if position < self.position:
            raise tarfile.ReadError("its members overlap")
        if self.jumps:
            self.position = self.stream.seek(position)
        while self.position < position and self.read(min(position - self.position, _MAX_READ_BYTES)):
            pass


class _TarMember(io.RawIOBase):
    def __init__(self, tar: _Forwards, member: Member) -> None:
        tar.seek(member.offset)
        self.tar, self.left = tar, member.size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.tar.read(min(len(buffer), self.left, _MAX_READ_BYTES))
        if self.left and not data:
            raise EOFError("the archive ends too soon")
        buffer[: len(data)] = data
        self.left -= len(data)
        return len(data)


class _StrictHeader(tarfile.TarInfo):
    """`tarfile` takes a damaged header for the archive's end, and would lose the rest in silence."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            raise
        except tarfile.HeaderError as error:
            raise tarfile.ReadError(str(error)) from None


class _Archive:
    """An open archive: the holder itself, or the one that `within` leads to."""

    def __init__(
        self, holder: Holder, within: tuple[Member, ...], allowance: Allowance | None = None
    ) -> None:
        self.key, self.name = (holder, within), "/".join([holder.name, *(member.name for member in within)])
        self.content: zipfile.ZipFile | _Forwards
        with ExitStack() as stack:
            file = stack.enter_context(open_member(holder, within) if within else holder.open())
            jumps = not within and "://" not in holder.location and file.seekable()
            if not _is_zip(self.name):
                compression = _tar_compression(self.name)
                file = stack.enter_context(compressed(file, compression)) if compression else file
                self.content = _Forwards(file, jumps and not compression)
            else:
                if not jumps:
                    copy = copy_of(file, self.name, lambda: 1 << 60)  # its size was allowed, or is as stored
                    stack.close()
                    file = stack.enter_context(copy)
                self.content = _checked_zip(file, allowance) if allowance else zipfile.ZipFile(file)
            self.close = stack.pop_all().close

    @property
    def position(self) -> int:
        """Members before this offset are out of reach."""
        return self.content.tell() if isinstance(self.content, _Forwards) else 0

    def open(self, member: Member) -> IO[bytes]:
        if isinstance(self.content, _Forwards):
            return io.BufferedReader(_TarMember(self.content, member))
        try:
            return self.content.open(member.name)
        except (KeyError, RuntimeError) as error:  # it has a password, or a method that Python lacks
            cause = "it has a password" if "password" in str(error) else cause_of(error)
            raise WordkinError(
                f"Cannot read {member.name} in {self.name}: {cause}. Unpack it first."
            ) from None

    def members(self, allowance: Allowance) -> Iterator[tuple[Member, bool]]:
        """Each member that is no folder, and whether it is an ordinary file."""
        if isinstance(self.content, zipfile.ZipFile):
            for info in self.content.infolist():
                if not info.filename.endswith(("/", "\\")):
                    yield Member(info.filename, info.file_size), not stat.S_ISLNK(info.external_attr >> 16)
            return
        tar: Any = tarfile.TarFile(fileobj=self.content, tarinfo=_StrictHeader)  # type: ignore[arg-type]
        while header := tar.next():
            tar.members.clear()
            allowance.spend(1, tarfile.BLOCKSIZE + header.size)
            if not header.isdir():
                member = Member(header.name, header.size, header.offset_data)
                yield member, header.isreg() and not header.issparse()
        while not self.content.jumps and (rest := self.content.read(_MAX_READ_BYTES)):
            allowance.spend(0, len(rest))  # the compression's checksum comes last


def members(
    holder: Holder, within: tuple[Member, ...], allowance: Allowance
) -> Iterator[tuple[Member, Callable[[], IO[bytes]] | None]]:
    """An archive's files in their stored order. An ordinary one can be opened until the next is asked for."""
    name = "/".join([holder.name, *(member.name for member in within)])
    if len(within) >= MAX_NESTING:
        raise WordkinError(f"{name} is in {MAX_NESTING} other archives, over the limit. Unpack it first.")
    try:
        with ExitStack() as stack:
            archive = _Archive(holder, within, allowance)
            stack.callback(archive.close)
            for member, ordinary in archive.members(allowance):
                yield member, (lambda member=member: archive.open(member)) if ordinary else None  # type: ignore[misc]
    except (*DAMAGE, NotImplementedError, ValueError, RecursionError) as error:
        if isinstance(error, TimeoutError | ConnectionError | PermissionError):
            raise
        raise WordkinError(
            f"{name} is truncated, damaged or no archive ({cause_of(error)}). Download or copy it again."
        ) from None


_idle: list[_Archive] = []  # open between two members
_taking = Lock()


@contextmanager
def open_member(holder: Holder, within: tuple[Member, ...]) -> Iterator[IO[bytes]]:
    outer, member = within[:-1], within[-1]
    with _taking:
        archive = max(
            (a for a in _idle if a.key == (holder, outer) and a.position <= member.offset),
            key=lambda a: a.position,
            default=None,
        )
        if archive:
            _idle.remove(archive)
        # An idle archive keeps the one around it busy, which would have to be read again from its start.
        passed = (
            [a for a in _idle if a.key[0] == holder and a.key[1] != outer[: len(a.key[1])]]
            if not archive
            else []
        )
        _idle[:] = [a for a in _idle if a not in passed]
    for other in passed:
        other.close()
    archive = archive or _Archive(holder, outer)
    try:
        with archive.open(member) as file:
            yield file
    except BaseException:
        archive.close()
        raise
    _idle.append(archive)
    close_idle(keep=_KEPT_OPEN)


@atexit.register
def close_idle(keep: int = 0) -> None:
    """Close the archives that were kept open for a next member."""
    while True:
        with _taking:
            if len(_idle) <= keep:
                return
            archive = _idle.pop(0)
        archive.close()
