"""Plain text: where its documents and paragraphs end.

The text of every format is brought to these marks, with which lines can still be counted:

    \\n  ends a document and a line        \\t  ends a paragraph
    \\v  ends a paragraph and a line       \\f  ends a line inside a paragraph
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from wordkin.corpus import gutenberg
from wordkin.corpus.formats import START_CHARACTERS, CorpusFormat, Marked, Split
from wordkin.corpus.wrapping import Wrapping
from wordkin.settings import RULES

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile


_BETWEEN = {"line": re.compile(rb"\n"), "paragraph": re.compile(rb"\n[ \t\r]*\n")}
_BLANK_LINE = re.compile(r"\f([^\S\f]*)\f")
_LAST_GAP = re.compile(r"(?s).*[^\s\u00ad-](?= \S)")


def _running_text(file: "OpenFile") -> Iterator[str]:
    start, pieces = file.start(START_CHARACTERS), file.rest()
    if _is_book(file, start):
        pieces = gutenberg.between_markers(_in_whole_lines(chain([start], pieces)))
        start = _first(pieces)
    wrapping = file.source.from_start or Wrapping.of(start[:START_CHARACTERS], file.settings.rules)
    file.layout = _layout(file, wrapping)
    return _mark_text(chain([start], pieces), file.layout, wrapping)


def _split(file: "OpenFile") -> Split | None:
    start = file.start(START_CHARACTERS)
    wrapping = Wrapping.of(start, file.settings.rules)
    layout = _layout(file, wrapping)
    return Split(_BETWEEN[layout], wrapping) if layout in _BETWEEN and not _is_book(file, start) else None


def _is_book(file: "OpenFile", start: str) -> bool:
    return file.settings.rules > 1 and file.source.from_start is None and gutenberg.is_book(start)


def _layout(file: "OpenFile", wrapping: Wrapping) -> str:
    """What a document is in this file."""
    return file.settings.document or ("paragraph" if wrapping.wrapped else "line")


def _first(pieces: Iterator[str]) -> str:
    start = ""
    while len(start) < START_CHARACTERS and (piece := next(pieces, None)) is not None:
        start += piece
    return start


def _in_whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """But for a line so long that it is neither a marker nor wrapped."""
    held = ""
    for piece in pieces:
        text = held + piece
        cut = text.rfind("\n") + 1
        if len(text) - cut > START_CHARACTERS:
            cut = len(text)
        yield text[:cut]
        held = text[cut:]
    yield held


def _mark_text(pieces: Iterable[str], document: str, wrapping: Wrapping) -> Iterator[str]:
    """A plain file in which each `document` (line, paragraph or file) is one."""
    end = "\v" if document == "file" else "\n"
    pieces = map(without_marks, pieces)
    if document == "line" or (document == "file" and not wrapping.wrapped):
        yield from (piece.replace("\n", end) for piece in pieces)
        yield "\n"
        return
    if wrapping.width:
        pieces = map(wrapping.with_paragraph_ends, _in_whole_lines(pieces))
    held = ""
    for piece in pieces:
        # The end waits for the next piece, which may finish its word or its blank line.
        text = held + piece
        gap = _LAST_GAP.match(text)
        cut = gap.end() if gap else 0
        if len(text) - cut > START_CHARACTERS:
            cut = len(text.rstrip()) or len(text)
        held = text[cut:]
        yield _mark_blocks(text[:cut], "\f", end, wrapping)
    yield _mark_blocks(held.rstrip(), "\f", end, wrapping) + "\n"


def mark_record(text: str, rules: int = RULES) -> str:
    """One document, whatever lines it has. They count as one line, unless it is `Marked`."""
    if isinstance(text, Marked):
        return text
    if "\f" in text or "\v" in text:
        text = without_marks(text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\n" not in text:
        return text
    if rules > 1 and gutenberg.is_book(text[:START_CHARACTERS]):
        text = "".join(gutenberg.between_markers([text]))
    wrapping = Wrapping.of(text[:START_CHARACTERS], rules)
    if wrapping.wrapped:
        return _mark_blocks(wrapping.with_paragraph_ends(text), " ", "\t", wrapping)
    return text.replace("\n", "\t")


def _mark_blocks(text: str, line_end: str, block_end: str, wrapping: Wrapping) -> str:
    text = _BLANK_LINE.sub(f"\f\\1{block_end}", text.replace("\n", "\f").replace("\v", block_end))
    return wrapping.rejoined(text).replace("\f", line_end)


def without_marks(text: str) -> str:
    return text.replace("\f", " ").replace("\v", " ")


FORMATS = [
    CorpusFormat(
        name="text",
        extensions=("", ".txt", ".text", ".rst"),
        called="text",
        running_text=_running_text,
        split=_split,
        layouts={
            "line": "text with a document on each line",
            "paragraph": "text with blank lines between documents",
            "file": "one document each",
        },
    )
]
