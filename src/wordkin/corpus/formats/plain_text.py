"""Plain text: where its documents and paragraphs end.

The text of every format is brought to these marks, with which lines can still be counted:

    \\n  ends a document and a line        \\t  ends a paragraph
    \\v  ends a paragraph and a line       \\f  ends a line inside a paragraph
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from wordkin.corpus.formats import CorpusFormat, Split

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

START_CHARACTERS = 1 << 16  # how much of a file shows whether it is hard-wrapped

_BETWEEN = {"line": re.compile(rb"\n"), "paragraph": re.compile(rb"\n[ \t\r]*\n")}
_BLANK_LINE = re.compile(r"\f([^\S\f]*)\f")
# A word that a line ends in the middle of. In `pre- and post-war` the hyphen does end the word.
_BROKEN_WORD = re.compile(
    r"[-\u00ad](?<=[^\W\d].)(?:(?<=[-\u00ad]) *\f *(?!(?:and|or|en|und|oder)(?!\S))[^\W\d]\S*)+"
)
_LAST_GAP = re.compile(r"(?s).*[^\s\u00ad-](?= \S)")


def _running_text(file: "OpenFile") -> Iterator[str]:
    start = file.start(START_CHARACTERS)
    layout, wrapped = _layout(file, start)
    file.layout = layout
    return _mark_text(chain([start], file.rest()), layout, wrapped=wrapped)


def _split(file: "OpenFile") -> Split | None:
    layout, wrapped = _layout(file, file.start(START_CHARACTERS))
    return Split(_BETWEEN[layout], wrapped) if layout in _BETWEEN else None


def _layout(file: "OpenFile", start: str) -> tuple[str, bool]:
    """What a document is in this file, and whether the file is hard-wrapped."""
    wrapped = _is_hard_wrapped(start) if file.source.from_start is None else file.source.from_start
    return file.settings.document or ("paragraph" if wrapped else "line"), wrapped


def _is_hard_wrapped(start: str) -> bool:
    """Blank lines separate blocks, and nine in ten lines that end no block have 55 to 100 characters."""
    lengths = [len(line.rstrip()) for line in start[:START_CHARACTERS].strip().split("\n")]
    inner = [length for length, following in pairwise(lengths) if length and following]
    return 0 in lengths and 10 * sum(55 <= length <= 100 for length in inner) >= 9 * len(inner) > 0


def _mark_text(pieces: Iterable[str], document: str, *, wrapped: bool) -> Iterator[str]:
    """A plain file in which each `document` (line, paragraph or file) is one."""
    end = "\v" if document == "file" else "\n"
    by_blocks = document == "paragraph" or (document == "file" and wrapped)
    held = ""
    for piece in map(_without_marks, pieces):
        if by_blocks:
            # The end waits for the next piece, which may finish its word or its blank line.
            text = held + piece
            gap = _LAST_GAP.match(text)
            cut = gap.end() if gap else 0
            if len(text) - cut > START_CHARACTERS:
                cut = len(text.rstrip()) or len(text)
            held = text[cut:]
            yield _mark_blocks(text[:cut], "\f", end)
        else:
            yield piece.replace("\n", end)
    yield _mark_blocks(held.rstrip(), "\f", end) + "\n"


def mark_record(text: str) -> str:
    """One document, whatever lines it has. They count as one line."""
    text = _without_marks(text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\n" in text and _is_hard_wrapped(text):
        return _mark_blocks(text, " ", "\t")
    return text.replace("\n", "\t")


def _mark_blocks(text: str, line_end: str, block_end: str) -> str:
    text = _BLANK_LINE.sub(f"\f\\1{block_end}", text.replace("\n", "\f"))
    text = _BROKEN_WORD.sub(lambda word: "".join(word[0].split()) + "\f" * word[0].count("\f"), text)
    return text.replace("\f", line_end)


def _without_marks(text: str) -> str:
    return text.replace("\f", " ").replace("\v", " ")


FORMATS = [
    CorpusFormat(
        name="text",
        extensions=("", ".txt", ".text", ".md", ".rst"),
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
