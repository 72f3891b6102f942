"""A document from paragraphs that each know their place, so that `lines` can cite every word's own."""

import re
from collections.abc import Iterable, Iterator

from wordkin.corpus import gutenberg
from wordkin.corpus.formats import Document, Fields, Marked
from wordkin.corpus.wrapping import Wrapping
from wordkin.settings import RULES

# Where a paragraph starts, and its text, in which `\n` moves on to the next line (or page).
Paragraph = tuple[int, str]

_HEADER_PARAGRAPHS = 500
_PIECE = 100  # paragraphs
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def document(paragraphs: Iterable[Paragraph], fields: Fields) -> Iterator[Document]:
    """The one document that these paragraphs make, unless they have no text."""
    parts: list[str] = []
    first = line = 0
    for place, text in paragraphs:
        if not parts:
            first = line = place
        elif place > line:
            parts.append("\v" * (place - line))
            line = place
        else:
            parts.append("\t")
        if "\t" in text or "\v" in text or "\f" in text:
            text = text.replace("\t", " ").replace("\v", " ").replace("\f", " ")
        parts.append(text)
        line += text.count("\n")
    marked = "".join(parts).replace("\n", "\f").replace("\r", " ")
    if marked and not marked.isspace():
        yield first, [Marked(marked)], fields


def unwrapped(text: str, line: int) -> Iterator[Paragraph]:
    """The paragraphs of hard-wrapped text that starts on this line and has blank lines between them."""
    wrapping = Wrapping(text, RULES)
    for block in _BLANK_LINE.split(text):
        if block.strip():
            yield line, wrapping.rejoined(block.replace("\n", "\f")).replace("\f", "\n")
        line += block.count("\n") + 2


def within_gutenberg_markers(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Those of a Project Gutenberg book itself. Any other work keeps them all."""
    texts = [text for _, text in paragraphs]
    if not gutenberg.is_book("\n".join(texts[:_HEADER_PARAGRAPHS])):
        return paragraphs
    # Pieces without a marker are passed over quickly. What goes leaves its line ends behind.
    pieces = ("\n".join(texts[at : at + _PIECE]) + "\n" for at in range(0, len(texts), _PIECE))
    kept = "".join(gutenberg.between_markers(pieces))
    found, start = [], 0
    for place, text in paragraphs:
        if kept.startswith(text, start) and kept.startswith("\n", start + len(text)):
            found.append((place, text))
            start += len(text) + 1
            continue
        stop = start
        for _ in range(text.count("\n") + 1):
            stop = kept.index("\n", stop) + 1
        if rest := kept[start:stop].rstrip():
            found.append((place, rest))
        start = stop
    return found
