"""The text of a table or list: from a file, a compressed file, a workbook or standard input."""

import csv
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from importlib import import_module
from pathlib import Path
from typing import IO

from wordkin.errors import WordkinError
from wordkin.io.output import PathLike
from wordkin.runtime.progress import note

MAX_BYTES = 1 << 30
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


def shown_name(path: PathLike) -> str:
    if not isinstance(path, str | os.PathLike):
        raise WordkinError(f"Expected the path of a file, not {path!r:.60}.")
    return "standard input" if path == "-" else os.fspath(path)


def open_bytes(path: PathLike) -> IO[bytes]:
    """A file's content, unpacked if its extension says so. Of a zip archive, that of the largest member."""
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix in _COMPRESSIONS:
        return import_module(_COMPRESSIONS[suffix]).open(path, "rb")
    if suffix == ".zst":
        return io.BufferedReader(import_module("pyarrow").input_stream(str(path), compression="zstd"))
    if suffix == ".zip":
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


def read_text(path: PathLike, *, encoding: str = "utf-8") -> str:
    """The whole text, with every line ending as `\\n`. A workbook gives its open sheet, with tabs."""
    name = shown_name(path)
    try:
        if name.lower().endswith((".xlsx", ".xlsm")):
            return _workbook_text(name)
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
        raise WordkinError(
            f"{name}, line {line}: this is not {encoding} text. "
            "Save it as UTF-8 text or .xlsx, or name its encoding with --encoding (cp1252, utf-16)."
        ) from error
    if "\0" in text:
        raise WordkinError(f"{name} is not {encoding} text. Save it as UTF-8, or try --encoding utf-16.")
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def refuse_json(text: str, name: str) -> None:
    """JSON has commas and quotes enough to pass for a table."""
    if re.match(r"""\s*[\[{][\s\[{]*(["'])[^"'\n]+\1\s*[,:\]]""", text):
        raise WordkinError(f"{name} looks like JSON. Give plain lines, with tabs or commas between columns.")


def _limited(stream: IO[bytes], name: str) -> bytearray:
    content = bytearray()
    while block := stream.read(1 << 20):
        content += block
        if len(content) > MAX_BYTES:
            raise WordkinError(f"{name} is over {MAX_BYTES >> 20:,} MB, the limit for a table. Split it.")
    return content


def _workbook_text(path: str) -> str:
    import openpyxl

    text = io.StringIO()
    with Path(path).expanduser().open("rb") as stream:
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheet = book.active
            if len(book.sheetnames) > 1:
                note(f"{path}: read only the sheet {sheet.title!r}, which was open when it was saved.")
            sheet.reset_dimensions()  # some programs record the wrong size
            rows = ([_cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True))
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        except (LookupError, ValueError, TypeError, SyntaxError, AttributeError, zipfile.BadZipFile) as error:
            raise WordkinError(f"{path} is not a readable workbook. Save it again, or as CSV.") from error
    return text.getvalue()


def _cell_text(value: object) -> str:
    if isinstance(value, bool):  # a spreadsheet turns the words `true` and `false` into these
        return str(value).lower()
    return "" if value is None else str(value).replace("\t", " ")
