"""The files of WikiExtractor, and others like them: plain paragraphs between `<doc ...>` and `</doc>` lines."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from wordkin.corpus.formats import (
    START_CHARACTERS,
    CorpusFormat,
    Document,
    Marked,
    Split,
    vertical,
    whole_lines,
)
from wordkin.corpus.formats.plain_text import without_marks

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

_START = re.compile(r"\s*<doc [^\n]*>[ \t]*\n\s*(?!<[\w/])\S|\s*<doc [^\n]*\burl=[^\n]*>\n")
# Each begins with a fixed string, which is found at the speed of memory.
_OPENER = re.compile(r"<doc(?<![^\n]<doc)((?: [^\n]*)?)>[ \t]*\n")
_SWITCH = re.compile(r"__[A-Z]{3,}__")  # such as __NOTOC__, which tell MediaWiki how to show a page


def _recognises(start: str) -> bool:
    return _START.match(start) is not None and not vertical.recognises(start)


def _pieces(file: "OpenFile") -> Iterator[str]:
    for piece in whole_lines(chain([file.start(START_CHARACTERS)], file.rest()), file.source.name):
        yield _SWITCH.sub("", without_marks(piece.replace("</doc>", "")))


def _documents(file: "OpenFile") -> Iterator[Document]:
    line = 1
    for opener, text in _articles(file):
        if text and not text.isspace():
            yield (
                line,
                [Marked(text.rstrip().replace("\n", "\v"))],
                vertical.attributes(opener) if file.wants_fields else {},
            )
        line += text.count("\n") + 1


def _articles(file: "OpenFile") -> Iterator[tuple[str, str]]:
    """The attributes of each `<doc>`, and the text up to the next."""
    opener, held = "", [""]
    for piece in _pieces(file):
        first, *others = _OPENER.split(piece)
        held.append(first)
        for following, text in zip(others[::2], others[1::2], strict=True):
            yield opener, "".join(held)
            opener, held = following, [text]
    yield opener, "".join(held)


FORMATS = [
    CorpusFormat(
        name="wikiextractor",
        extensions=(),
        called="WikiExtractor's documents",
        documents=_documents,
        recognises=_recognises,
        split=lambda file: Split(re.compile(rb"\n(?=<doc )")),
    )
]
