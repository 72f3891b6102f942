"""A sentence on each line after its number and a tab, as in the Leipzig Corpora Collection."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from wordkin.corpus.formats import (
    START_CHARACTERS,
    CorpusFormat,
    Split,
    conllu,
    vertical,
    whole_lines,
    whole_lines_of,
)
from wordkin.corpus.formats.plain_text import without_marks
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

_NUMBER = re.compile(r"\n *\d+\t")


def _rows(start: str) -> list[list[str]]:
    return [line.strip().split("\t") for line in whole_lines_of(start, 200) if line.strip()]


def _recognises(start: str) -> bool:
    rows = _rows(start)
    numbered = sum(len(row) > 1 and row[0].isdecimal() for row in rows)
    if numbered < 2 or len(rows) - numbered > min(numbered - 1, max(2, len(rows) / 10)):  # such as a title
        return False
    return not conllu.recognises(start) and not vertical.recognises(start)


def _running_text(file: "OpenFile") -> Iterator[str]:
    start, name = file.start(START_CHARACTERS), file.source.name
    rows = _rows(start)
    if 2 * sum(len(row) > 2 for row in rows) > len(rows) and not file.source.start:
        raise WordkinError(
            f"{name} is a table of numbered rows, not a number and a sentence on each line. Leave it out, as "
            "Leipzig's files other than *-sentences.txt, or give it a header and add --input-format tsv."
        )
    for piece in whole_lines(chain([start], file.rest()), name):
        yield without_marks(_NUMBER.sub("\n", f"\n{piece}")[1:])
    yield "\n"


FORMATS = [
    CorpusFormat(
        name="numbered",
        extensions=(),
        called="numbered sentences",
        running_text=_running_text,
        recognises=_recognises,
        split=lambda file: Split(re.compile(rb"\n")),
    )
]
