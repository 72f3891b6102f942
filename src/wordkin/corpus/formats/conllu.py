"""CoNLL-U (https://universaldependencies.org/format.html), cut into blocks of whole sentences.

All parsed text takes this form, a parser's too. `corpus.parse` turns a block into arrays.
Text that was converted from another format says in comments where it stands in its file:

    # line = 7        the words that follow are all on line 7
    # next line = 7   the next line is line 7, and so on from there
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from wordkin.corpus.chunk import DOCUMENT, PARAGRAPH, SENTENCE
from wordkin.corpus.formats import CorpusFormat, Document, Split
from wordkin.errors import WordkinError
from wordkin.tags import universal

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_SENTENCE_BYTES = 32 * 2**20
OPENERS = {PARAGRAPH: r"(?i)^# *newpar(\b|_id\b)", DOCUMENT: r"(?i)^# *newdoc(\b|_id\b)"}
CONTINUED = "# continued\n"  # starts a further part of a document that is too long to hold
_BLOCK_END = re.compile(rb"(?s:.*)\n[ \t]*\r?\n|(?s:.*)\r[ \t]*\r(?=[^\n])")
_NEW_DOCUMENT = re.compile(rb"\n\r?\n(?=# newdoc\b)")
_START_CHARACTERS = 1 << 16
_PIECE_CHARACTERS = 1 << 18


@dataclass(frozen=True)
class Block:
    """Whole sentences in UTF-8, and where they stand in their file."""

    data: bytes
    name: str
    first_line: int = 1
    offset: int = 0
    opens: int = DOCUMENT  # the unit that its first word begins, unless a comment says more
    converted: bool = False  # from another format


def sentence(
    tokens: Iterable[tuple[str, str | None, str | None]], line: int, tagset: str | None = None
) -> str:
    """A sentence on this line of its file, from each token's form, lemma and tag in any tagset."""
    rows = [f"# line = {line}"]
    for token in tokens:
        form, lemma, tag = (" ".join(value.split()) if value else "" for value in token)
        if form:
            upos = part_of_speech(form, tag, tagset)
            rows.append(f"{len(rows)}\t{form}\t{lemma or '_'}\t{upos}\t{tag or '_'}\t_\t_\t_\t_\t_")
    return "\n".join(rows) + "\n\n"


def part_of_speech(form: str, tag: str, tagset: str | None) -> str:
    """Punctuation is known without a tag. A stray tag in a known tagset is X."""
    upos = universal(tag, tagset)
    if upos != "_":
        return upos
    if all(unicodedata.category(mark)[0] == "P" or mark == "`" for mark in form):
        return "PUNCT"
    return "X" if tagset else "_"


def joined(documents: Iterable[Document]) -> Iterator[str]:
    """The running text of a parsed format's documents."""
    piece = ""
    for place, texts, _ in documents:
        text = "".join(filter(None, texts))
        opener = "" if text.startswith(CONTINUED) else "# newdoc\n"
        piece += f"{opener}# next line = {place}\n{text}\n\n"
        if len(piece) >= _PIECE_CHARACTERS:
            yield piece
            piece = ""
    yield piece


def _running_text(file: "OpenFile") -> Iterator[str]:
    return chain([file.start(_START_CHARACTERS)], file.rest())


def blocks(pieces: Iterable[bytes], name: str, *, converted: bool = False) -> Iterator[Block]:
    """Cut a file's bytes again, so that every block ends between two sentences."""
    rest, line, offset, opens = b"", 1, 0, DOCUMENT
    for piece in pieces:
        rest += piece
        if end := _BLOCK_END.match(rest):
            data, rest = rest[: end.end()], rest[end.end() :]
            yield Block(data, name, line, offset, opens, converted)
            line = _line_after(data, line)
            offset += len(data)
            opens = _left_open(data, opens)
        if len(rest) > MAX_SENTENCE_BYTES:
            raise WordkinError(
                f"{name}, line {line}: no blank line follows within {MAX_SENTENCE_BYTES >> 20} MB. "
                "CoNLL-U needs one after each sentence."
            )
    if rest:
        yield Block(rest, name, line, offset, opens, converted)


def _line_after(data: bytes, first_line: int) -> int:
    at = data.rfind(b"# next line = ")
    if (
        at >= 0
        and data[at - 1 : at] in b"\n"
        and (said := re.match(rb"# next line = (\d+)\n", data[at : at + 40]))
    ):
        data, first_line = data[at + said.end() :], int(said[1])
    return first_line + count_lines(plain_line_ends(data))


def _left_open(data: bytes, opens: int) -> int:
    """The unit that comments after the last word of `data` announce for the next block."""
    unit, end = SENTENCE, len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        for line in reversed(data[start:end].split(b"\r")):
            if line.partition(b"\t")[0].strip().isdigit():
                return unit
            unit = max([unit, *(new for new, comment in OPENERS.items() if re.match(comment.encode(), line))])
        end = start - 1
    return max(unit, opens)


def plain_line_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def count_lines(data: bytes | np.ndarray) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


FORMATS = [
    CorpusFormat(
        name="conllu",
        extensions=(".conllu",),
        called="CoNLL-U",
        running_text=_running_text,
        parsed=True,
        split=lambda file: Split(_NEW_DOCUMENT),
    )
]
