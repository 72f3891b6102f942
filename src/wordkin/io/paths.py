"""Paths as users give them, and the bytes and text in their files: `~`, `-`, compression and encodings."""

import csv
import io
import lzma
import os
import sys
import tarfile
import zipfile
import zlib
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from wordkin.errors import WordkinError
from wordkin.runtime.progress import note

PathLike = str | os.PathLike[str]

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "zstd", ".zstd": "zstd"}
PACKED = (*COMPRESSIONS, ".zip")
WORKBOOKS = (".xlsx", ".xlsm")
MAX_BYTES = 1 << 30
DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


def shown_name(path: PathLike) -> str:
    if not isinstance(path, str | os.PathLike):
        raise WordkinError(f"Expected the path of a file, not {path!r:.60}.")
    return "standard input" if path == "-" else os.fspath(path)


def user_path(path: PathLike) -> Path:
    """The path of a file or folder, with `~` as the home folder."""
    shown_name(path)
    return Path(path).expanduser()


def compression_of(name: PathLike) -> str | None:
    return COMPRESSIONS.get(Path(name).suffix.lower())


def without_compression(name: PathLike) -> Path:
    """`pairs.tsv.gz` as `pairs.tsv`."""
    return Path(name).with_suffix("") if compression_of(name) else Path(name)


def compressed(file: IO[bytes] | Path, compression: str, mode: str = "rb") -> IO[bytes]:
    """A stream that unpacks what it reads from `file`, or with mode `wb` packs what it writes there."""
    if compression != "zstd":
        return import_module(compression).open(file, mode)
    arrow = import_module("pyarrow")
    if mode == "wb":
        return arrow.output_stream(file, compression="zstd")
    return io.BufferedReader(arrow.input_stream(file, compression="zstd"), 1 << 16)


def open_bytes(path: PathLike) -> IO[bytes]:
    """A file's content, unpacked if its extension says so. A zip archive gives its largest member."""
    path = user_path(path)
    if compression := compression_of(path):
        return compressed(path, compression)
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            return archive.open(max(members, key=lambda m: m.file_size)) if members else io.BytesIO()
    return path.open("rb")


def cause_of(error: BaseException) -> str:
    """What went wrong, in words, even if the error has none."""
    if isinstance(error, TimeoutError):
        return "the connection stalled, and timed out"
    return (getattr(error, "strerror", None) or str(error)).strip().rstrip(".") or type(error).__name__


def unreadable(name: str, error: Exception) -> WordkinError:
    return WordkinError(f"Cannot read {name}: {cause_of(error)}.")


def undecodable(place: str, encoding: str, error: UnicodeError | None = None) -> WordkinError:
    """The error for bytes that are not text. `place` is a file's name, with the line if that is known."""
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" (near {bytes(error.object[max(error.start - 12, 0) : error.start + 6])!r})"
    return WordkinError(
        f"{place} is binary data, or is not {f'{encoding} text' if encoding else 'text in that encoding'}{near}. "
        "Save it as UTF-8, or name its encoding with --encoding, such as cp1252, latin-1, utf-16-le or utf-16-be."
    )


def read_text(path: PathLike, *, encoding: str = "utf-8") -> str:
    """The whole text, with every line ending as `\\n`. A workbook gives its open sheet, with tabs."""
    name = shown_name(path)
    try:
        if name.lower().endswith(WORKBOOKS):
            return next(iter(workbook_texts(path).values()))
        if path == "-":
            content = _limited(sys.stdin.buffer, name)
        else:
            with open_bytes(path) as stream:
                content = _limited(stream, name)
    except (*DAMAGE, RuntimeError) as error:  # the last is a zip archive that has a password
        raise unreadable(name, error) from error
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise WordkinError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise undecodable(f"{name}, line {line},", encoding, error) from error
    if "\0" in text:
        raise undecodable(name, encoding)
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def _limited(stream: IO[bytes], name: str) -> bytearray:
    content = bytearray()
    while block := stream.read(1 << 20):
        content += block
        if len(content) > MAX_BYTES:
            raise WordkinError(f"{name} is over {MAX_BYTES >> 20:,} MB, the limit for a table. Split it.")
    return content


def workbook_texts(path: PathLike, top_rows: int | None = None) -> dict[str, str]:
    """By title, the sheet that was open when the workbook was saved, or the `top_rows` of every sheet."""
    import openpyxl

    with user_path(path).open("rb") as stream:
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = book.worksheets if top_rows else [book.active]
            if len(sheets) < len(book.worksheets):
                note(f"{path}: read only the sheet {sheets[0].title!r}, which was open when it was saved.")
            return {sheet.title: _sheet_text(sheet, top_rows) for sheet in sheets}
        except (LookupError, ValueError, TypeError, SyntaxError, AttributeError, *DAMAGE) as error:
            raise WordkinError(f"{path} is not a readable workbook. Save it again, or as CSV.") from error


def _sheet_text(sheet: Any, top_rows: int | None) -> str:
    sheet.reset_dimensions()  # some programs record the wrong size
    rows = (map(cell_text, row) for row in sheet.iter_rows(max_row=top_rows, values_only=True))
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def cell_text(value: object) -> str:
    if isinstance(value, bool):  # a spreadsheet turns the words `true` and `false` into these
        return str(value).lower()
    return "" if value is None else str(value).replace("\t", " ")
