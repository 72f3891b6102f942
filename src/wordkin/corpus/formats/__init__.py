"""The formats that a corpus may have. To add one, add a module here that lists its own in `FORMATS`.

`info` and `lines` load every module of this package, so each imports heavy libraries only where it reads.
"""

import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from wordkin.errors import WordkinError, check_choice

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_RECORD_CHARACTERS = 1 << 28
START_CHARACTERS = 1 << 16  # how much of a file shows its format and its layout

Fields = Mapping[str, Any]  # a document's metadata. It may stay empty unless the file `wants_fields`.
# A document's place (see `CorpusFormat.place`), its paragraphs or the text of its fields, and its metadata.
# Places never fall. In a `parsed` format the one text is CoNLL-U.
Document = tuple[int, Sequence[str | None], Fields]


class Marked(str):
    """A document's text that has the marks of `plain_text` already, but for the one that ends a document."""


class Unreadable(WordkinError):
    """A file that gives no text at all. A folder's walk leaves it out, and counts it under its `kind`."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind


class Split(NamedTuple):
    """How a large file is cut for a cluster."""

    between: re.Pattern[bytes]  # a match ends where a document starts
    from_start: Any = None  # what only the file's start shows. Each batch finds it in its `Source`.


@dataclass(frozen=True, kw_only=True, eq=False)
class CorpusFormat:
    """A format is read by `documents`, or by `running_text` where a call for each document is too slow."""

    name: str  # as a model records it
    extensions: tuple[str, ...]
    called: str  # a build's summary says "Read 3 files as ..."
    documents: Callable[["OpenFile"], Iterable[Document]] | None = None
    # The text in pieces of any size: with the marks of `plain_text`, or as CoNLL-U if it is `parsed`.
    running_text: Callable[["OpenFile"], Iterable[str]] | None = None
    parsed: bool = False
    place: str = "line"  # what a document's number counts, for corpus lines: a line, row, page or chapter
    # Whether a file's first 65,536 characters show this format. It is asked about the files whose extension
    # names the format that this one `refines`: "text" for those that say only "text", or nothing.
    recognises: Callable[[str], bool] | None = None
    refines: str | tuple[str, ...] = "text"
    slow: bool = False  # extraction holds the GIL for long, so files are read in several processes
    split: Callable[["OpenFile"], Split | None] | None = None
    # What --document may choose between, each with what the summary then calls the format.
    layouts: Mapping[str, str] = field(default_factory=dict)
    has_fields: bool = False  # for --text-field to choose from
    has_titles: bool = False  # a spreadsheet may have saved rows above the header
    compresses_itself: bool = False  # so `.gz` after its extension describes the inside
    seeks: bool = False  # it is binary, and its reader jumps about in `file.seekable()`
    check: Callable[["OpenFile"], None] | None = None  # a quick look, which may raise `Unreadable`
    # The names of a binary file's columns.
    columns: Callable[[IO[bytes]], list[str]] | None = None

    def gives_documents(self, wants_fields: bool) -> bool:
        """A format that can be read either way gives documents only for the sake of their fields."""
        return self.documents is not None and (wants_fields or self.running_text is None)

    def __reduce__(self) -> tuple[Callable[[str], "CorpusFormat"], tuple[str]]:
        """A cluster's worker uses its own copy, so that formats are equal only if they are the same."""
        return format_named, (self.name,)


@cache
def all_formats() -> tuple[CorpusFormat, ...]:
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return tuple(format for module in modules for format in module.FORMATS)


@cache
def by_extension() -> dict[str, CorpusFormat]:
    return {extension: format for format in all_formats() for extension in format.extensions}


def format_named(name: str) -> CorpusFormat:
    """As --input-format and a model's record name it. An extension will do as well."""
    key = str(name).lower().removeprefix(".")
    formats = {format.name: format for format in all_formats()}
    if format := formats.get(key) or (key and by_extension().get(f".{key}")):
        return format
    check_choice("--input-format", name, sorted(formats))
    return formats[name]


def called(way: str) -> str:
    """What a summary calls a format or a layout, by the name that a model records."""
    for format in all_formats():
        if way == format.name:
            return format.called
        if way in format.layouts:
            return format.layouts[way]
    return way


def choose_field(fields: Collection[str], textual: Collection[str], wanted: str | None, name: str) -> str:
    """The field asked for, or else one called `text`, or else the only one that holds text."""
    key = "text" if wanted is None else wanted
    alike = [field for field in fields if field.strip().casefold() == key.strip().casefold()]
    if len(alike) == 1 or alike.count(key) == 1:
        return key if key in alike else alike[0]
    if wanted is None and len(textual) == 1:
        return next(iter(textual))
    problem = "Which column holds the text?" if wanted is None or alike else f"There is no column {wanted!r}."
    listed = ", ".join(repr(field[:30]) for field in islice(fields, 30)) or "none"
    raise WordkinError(
        f"{name}: {problem} Name one with --text-field, which may be repeated. Its columns are: {listed}."
    )


def whole_lines(pieces: Iterable[str], name: str) -> Iterator[str]:
    """The same text in pieces that each end with a line."""
    held = ""
    for piece in pieces:
        lines, end, rest = piece.rpartition("\n")
        if end:
            yield f"{held}{lines}\n"
            held = ""
        held += rest
        if len(held) > MAX_RECORD_CHARACTERS:
            raise WordkinError(f"{name} has a line of over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
    if held:
        yield f"{held}\n"


def whole_lines_of(start: str, most: int = 2000) -> list[str]:
    """The first lines of a file's start, without one that may have been cut short."""
    lines = start.split("\n", most)
    return lines[:-1] if len(lines) > most or (len(lines) > 1 and len(start) > 60_000) else lines
