"""Text with a tag on each word: `otters/NNS` (Brown, Penn), `otters_NN2` (CLAWS), or `otters|otter|NNS`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse
from typing import TYPE_CHECKING

import numpy as np

from wordkin.corpus.formats import (
    START_CHARACTERS,
    CorpusFormat,
    Split,
    plain_text,
    whole_lines,
    whole_lines_of,
)
from wordkin.corpus.formats.token_columns import (
    FINAL_MARKS,
    Columns,
    Converter,
    Sentences,
    columns_of,
    flags,
    infer_columns,
    mask,
    text,
    token_rows,
)
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    import pyarrow as pa

    from wordkin.corpus.sources import OpenFile

_SEPARATORS = "/_|"
_SAMPLE_TOKENS = 2000
# What stands between the words: Penn's brackets and its rules, CLAWS's ^, and tags such as <s>.
_BETWEEN = r"^(\[|\]|\^|=+|\s*)$"
_MARKUP = re.compile(
    r"""</?[A-Za-z]\w*(?: [\w:]+=(?:"[^"\n]*"|[^\s<>]*))* ?/?>(?![/_|])|^\*x\*.*""", re.MULTILINE
)
_BLANK_LINE = re.compile(r"(?m)^[ =]*\n")
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9$*+:|-]{0,15}|[^\w\s]+")


@dataclass(frozen=True)
class _Layout:
    """What a file's start shows."""

    separator: str
    width: int
    columns: Columns
    wrapped: bool


def _tokens(start: str) -> tuple[str, int, list[list[str]]]:
    """The separator, the number of parts that nine in ten tokens have, and the parts of each token."""
    sample = _MARKUP.sub(" ", start[: 8 * _SAMPLE_TOKENS]).split()
    tokens = list(filterfalse(re.compile(_BETWEEN).match, sample))
    joined = "".join(tokens)
    for width in 3, 2:
        for separator in _SEPARATORS:
            if 10 * joined.count(separator) < 9 * (width - 1) * len(tokens):  # most are ruled out sooner so
                continue
            if 10 * sum(token[1:].count(separator) >= width - 1 for token in tokens) >= 9 * len(tokens) > 0:
                return separator, width, [token.rsplit(separator, width - 1) for token in tokens]
    return "", 1, []


def _recognises(start: str) -> bool:
    """The tags are of a known tagset, or else they are short and few, and not those of a list of names.

    Running text has several words to a line, or punctuation among its tokens.
    """
    if not any(20 * start.count(mark, 0, 4000) > start.count(" ", 0, 4000) for mark in _SEPARATORS):
        return False
    _, _, rows = _tokens(start)
    if len(rows) < 3 or start.lstrip()[:2] in ('{"', '["', "[{"):
        return False
    if infer_columns(rows).tagset:
        return True
    tags = [row[-1] for row in rows]
    abreast = len(start.split()) >= 4 * len(start.split("\n")) - 4
    punctuated = 50 * sum(row[0] in (",", *FINAL_MARKS) for row in rows) > len(rows)
    return (
        (abreast or punctuated)
        and 2 < len(set(tags)) < len(tags) / 4
        and 10 * sum(map(bool, map(_TAG.fullmatch, tags))) >= 9 * len(tags)
    )


def _layout(file: "OpenFile", start: str) -> _Layout:
    separator, width, rows = _tokens(start)
    if not rows and start.strip():
        raise WordkinError(
            f"{file.source.name} does not have a tag on each word, as in otters/NNS or otters_NNS. "
            "Name another --input-format."
        )
    columns = columns_of(rows, re.findall(r"[^\s,]+", file.settings.columns or ""), file.source.name)
    return _Layout(separator or "/", width, columns, _is_wrapped(start, separator))


def _is_wrapped(start: str, separator: str) -> bool:
    """Sentences run over short lines: there are full stops, yet under half of the lines end in a mark."""
    lines = [words for line in whole_lines_of(start) if (words := _MARKUP.sub("", line).strip(" \t="))]
    closed = sum(not line.split()[-1][0].isalnum() and line[-1] != "]" for line in lines if line.split())
    short = sum(len(line) <= 100 for line in lines)
    stops = sum(start.count(mark + separator) for mark in FINAL_MARKS)
    return 10 * short >= 9 * len(lines) and 2 * closed < len(lines) <= 50 * stops


def _document(file: "OpenFile", layout: _Layout) -> str:
    return file.settings.document or ("paragraph" if layout.wrapped else "line")


def _running_text(file: "OpenFile") -> Iterator[str]:
    start = file.start(START_CHARACTERS)
    layout: _Layout = file.source.from_start or _layout(file, start)
    document = _document(file, layout)
    by_blocks = document == "paragraph" or (document == "file" and layout.wrapped)
    opener = "# newpar\n" if document == "file" else "# newdoc\n"
    convert = Converter(partial(_converted, layout=layout, opener=opener))
    sentences, line = Sentences(), 1
    for piece in whole_lines(chain([start], file.rest()), file.source.name):
        if "<" in piece or "*x*" in piece:
            piece = _MARKUP.sub(" ", piece)
        piece = piece.replace("\t", " ").replace("\v", " ")
        # Each line end becomes a token: \v if it ends a document or a paragraph too.
        piece = _BLANK_LINE.sub("\v", piece) if by_blocks else piece.replace("\n", "\v")
        rows, (words, ends, line_ends) = convert(piece.replace("\n", " \n ").replace("\v", " \v "), " ")
        lines = line + np.cumsum(line_ends)
        yield sentences.written(rows, words, ends, lines, abreast=True)
        line = lines[-1]


def _converted(tokens: "pa.Array", layout: _Layout, opener: str) -> tuple["pa.Array", list[np.ndarray]]:
    """Each token in CoNLL-U, and whether it is a word, ends a sentence, and ends a line."""
    import pyarrow.compute as pc

    parts = pc.split_pattern(tokens, layout.separator, max_splits=layout.width - 1, reverse=True)
    rows, has_word, final = token_rows(parts, layout.columns)
    words = has_word & ~mask(pc.match_substring_regex(tokens, _BETWEEN))
    opens = mask(pc.equal(tokens, text("\v")))
    rows = pc.if_else(flags(words), rows, pc.if_else(flags(opens), text(opener), text("")))
    return rows, [words, opens | final, opens | mask(pc.equal(tokens, text("\n")))]


def _split(file: "OpenFile") -> Split | None:
    layout = _layout(file, file.start(START_CHARACTERS))
    between = {"line": rb"\n", "paragraph": rb"\n[ \t\r]*\n"}.get(_document(file, layout))
    return Split(re.compile(between), layout) if between else None


FORMATS = [
    CorpusFormat(
        name="tagged",
        extensions=(),
        called="tagged text",
        running_text=_running_text,
        parsed=True,
        recognises=_recognises,
        split=_split,
        layouts=plain_text.FORMATS[0].layouts,
    )
]
