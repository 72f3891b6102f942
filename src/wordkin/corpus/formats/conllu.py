"""CoNLL-U (https://universaldependencies.org/format.html), cut into blocks of whole sentences.

All parsed text takes this form, a parser's too. `corpus.parse` turns a block into arrays.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from wordkin.corpus.chunk import DOCUMENT, PARAGRAPH, SENTENCE
from wordkin.corpus.formats import CorpusFormat, Split
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_SENTENCE_BYTES = 32 * 2**20
OPENERS = {PARAGRAPH: r"(?i)^# *newpar(\b|_id\b)", DOCUMENT: r"(?i)^# *newdoc(\b|_id\b)"}
_BLOCK_END = re.compile(rb"(?s:.*)\n[ \t]*\r?\n|(?s:.*)\r[ \t]*\r(?=[^\n])")
_NEW_DOCUMENT = re.compile(rb"\n\r?\n(?=# newdoc\b)")
_START_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class Block:
    """Whole sentences in UTF-8, and where they stand in their file."""

    data: bytes
    name: str
    first_line: int = 1
    offset: int = 0
    opens: int = DOCUMENT  # the unit that its first word begins, unless a comment says more


def _running_text(file: "OpenFile") -> Iterator[str]:
    return chain([file.start(_START_CHARACTERS)], file.rest())


def blocks(pieces: Iterable[bytes], name: str) -> Iterator[Block]:
    """Cut a file's bytes again, so that every block ends between two sentences."""
    rest, line, offset, opens = b"", 1, 0, DOCUMENT
    for piece in pieces:
        rest += piece
        if end := _BLOCK_END.match(rest):
            data, rest = rest[: end.end()], rest[end.end() :]
            yield Block(data, name, line, offset, opens)
            line += count_lines(plain_line_ends(data))
            offset += len(data)
            opens = _left_open(data, opens)
        if len(rest) > MAX_SENTENCE_BYTES:
            raise WordkinError(
                f"{name}, line {line}: no blank line follows within {MAX_SENTENCE_BYTES >> 20} MB. "
                "CoNLL-U needs one after each sentence."
            )
    if rest:
        yield Block(rest, name, line, offset, opens)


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
