"""Opening a source: decompressed, decoded, checksummed, and watched for changes."""

import hashlib
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from wordkin.corpus.remote import file_system
from wordkin.corpus.sources import Source, current_stamp, is_url, without_credentials
from wordkin.errors import WordkinError
from wordkin.io.paths import DAMAGE, cause_of, unreadable

_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a word-processor file, a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a word-processor file or a workbook",
    b"{\\rtf": "a word-processor file (RTF)",
}
_COMPRESSED = {b"\x1f\x8b": ".gz", b"BZh91AY": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}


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

    def finish(self) -> dict[str, Any]:
        while self.read(1 << 20):
            pass
        self.length = self.size  # whatever is done with the file from here on
        return {"bytes": self.size, "sha256": self.checksum.hexdigest()}


@contextmanager
def opened(source: Source, advance: Callable[[float], None] = lambda amount: None) -> Iterator[Metered]:
    """The source's bytes as they are stored. Whatever goes wrong in the block gets the source's name."""
    try:
        with _open(source.location) as file:
            if source.start:
                file.seek(source.start)
            yield Metered(file, None if source.stop is None else source.stop - source.start, advance)
    except (WordkinError, UnicodeError, *DAMAGE) as error:
        check_unchanged(source)  # the likelier cause
        if isinstance(error, WordkinError):
            raise
        raise _explained(source, error) from None
    except Exception as error:
        if not is_url(source.location):
            raise
        raise _explained(source, error) from None  # each file system has errors of its own
    check_unchanged(source)


def check_unchanged(source: Source) -> None:
    try:
        unchanged = source.stamp is None or current_stamp(source.location) == source.stamp
    except OSError as error:
        raise _explained(source, error) from None
    if not unchanged:
        raise WordkinError(f"{source.name} changed while it was being read. Build again once it is complete.")


def text_of(stored: Metered, source: Source, encoding: str) -> IO[str]:
    """The source's text, with every line ending as `\\n`."""
    stream: Any = io.BufferedReader(stored, 1 << 16)
    if source.compression and not stream.peek(1):
        raise EOFError("it is empty")
    if source.compression == "zstd":
        stream = io.BufferedReader(import_module("pyarrow").input_stream(stream, compression="zstd"), 1 << 16)
    elif source.compression:
        stream = import_module(source.compression).open(stream, "rb")
    if not source.start:
        _refuse_binary(stream.peek(8), source)
    return io.TextIOWrapper(stream, encoding)


def checked_start(text: str, source: Source) -> str:
    """The first stretch of a source's text, without a byte-order mark."""
    if 500 * text.count("\0") > len(text) and not source.start:  # real text has a stray one at most
        raise WordkinError(
            f"{source.name} holds binary data, not text. If it is UTF-16 text, add --encoding utf-16."
        )
    return text.removeprefix("\ufeff")


def _open(location: str) -> AbstractContextManager[IO[bytes]]:
    if location == "-":
        return nullcontext(sys.stdin.buffer)
    if is_url(location):
        system, path = file_system(location)
        # A web server need not support ranges, which fsspec would otherwise ask for.
        streamed = location.startswith("http") and ".parquet" not in location.lower()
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
        at = getattr(error, "start", 0)
        near = (
            f" (near {bytes(error.object[max(at - 12, 0) : at + 6])!r})" if hasattr(error, "object") else ""
        )
        return WordkinError(
            f"{source.name} is binary data, or is not {getattr(error, 'encoding', 'such')} text{near}. "
            "Name its encoding with --encoding, such as cp1252, latin-1 or utf-16."
        )
    from_system = isinstance(error, TimeoutError | ConnectionError) or getattr(error, "errno", None)
    if source.compression and not from_system:
        return WordkinError(
            f"{source.name} is truncated or damaged ({cause_of(error)}). Download or copy it again."
        )
    return WordkinError(without_credentials(str(unreadable(source.name, error))))
