"""CoNLL-U (https://universaldependencies.org/format.html), cut into blocks of whole sentences.

All parsed text takes this form, a parser's too. `corpus.parse` turns a block into arrays.
Text that was converted from another format says in comments where it stands in its file:

    # line = 7        the words that follow are all on line 7
    # next line = 7   the next line is line 7, and so on from there
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from wordkin.corpus.chunk import DOCUMENT, PARAGRAPH, SENTENCE
from wordkin.corpus.formats import (
    START_CHARACTERS,
    CorpusFormat,
    Document,
    Fields,
    Split,
    whole_lines,
    whole_lines_of,
)
from wordkin.errors import WordkinError
from wordkin.tags import find_tagset, universal

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_SENTENCE_BYTES = 32 * 2**20
OPENERS = {PARAGRAPH: r"(?i)^# *newpar(\b|_id\b)", DOCUMENT: r"(?i)^# *newdoc(\b|_id\b)"}
PUNCTUATION = r"^[\p{P}`]+$"  # how it is known where a converted file has no tag for it
NEVER_A_WORD = r"^[^\P{P}%‰&#§@]+$"  # taggers take dashes, brackets and quotes that are new to them for nouns
CONTINUED = "# continued\n"  # starts a further part of a document that is too long to hold
_BLOCK_END = re.compile(rb"(?s:.*)\n[ \t]*\r?\n|(?s:.*)\r[ \t]*\r(?=[^\n])")
_NEW_DOCUMENT = re.compile(rb"\n\r?\n(?=# newdoc\b)")
_DOCUMENT_OPENER = re.compile(r"\n(?=# *(?i:newdoc)(?:\b|_id\b))")
_SENTENCES = re.compile(r"(?s:.*)\n[ \t]*\n")
_WORD_LINE = re.compile(r"(?m)^\d+\t")
_FIELD = re.compile(r"(?mi)^# *(?:newdoc[ _]+|meta::)([^=\n]+?) *= *(.*?)\s*$")
_PART_CHARACTERS = 1 << 22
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
        if columns := _columns(token, tagset):
            rows.append(f"{len(rows)}\t{columns}")
    return "\n".join(rows) + "\n\n"


@lru_cache(1 << 15)
def _columns(token: tuple[str, str | None, str | None], tagset: str | None) -> str:
    """Those after a token's number, or nothing if it has no form."""
    form, lemma, tag = [" ".join(value.split()) if value else "" for value in token]
    if not form:
        return ""
    upos = universal(tag, tagset)
    if _matcher(PUNCTUATION if upos == "_" else NEVER_A_WORD)(form):
        upos = "PUNCT"
    return f"{form}\t{lemma or '_'}\t{upos}\t{tag or '_'}\t_\t_\t_\t_\t_"


@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    import regex

    return regex.compile(pattern).match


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
    return chain([file.start(START_CHARACTERS)], file.rest())


def recognises(start: str) -> bool:
    """Ten columns, with the word's number first. Other tags than the universal ones make it CoNLL-X."""
    if "\t" not in start:
        return False
    rows = [
        line.rstrip("\t ").split("\t") for line in whole_lines_of(start) if line.strip() and line[0] != "#"
    ]
    words = [row for row in rows if len(row) == 10 and re.fullmatch(r"\d+([-.]\d+)?", row[0])]
    if not words or 10 * len(words) < 9 * len(rows) or not words[0][0].startswith(("1", "0.")):
        return False
    return find_tagset(row[3] for row in words if row[0].isdecimal()) == "universal"


def _documents(file: "OpenFile") -> Iterator[Document]:
    return documents_in(whole_lines(_running_text(file), file.source.name), commented_fields)


def commented_fields(comments: str) -> Fields:
    """From `# newdoc id = a1` and `# meta::genre = news`."""
    return dict(_FIELD.findall(comments))


def documents_in(pieces: Iterable[str], fields_of: Callable[[str], Fields]) -> Iterator[Document]:
    """Whole lines of CoNLL-U, cut at each `# newdoc`. The comments before a document's words give its fields."""
    line, fields = 1, commented_fields("")
    for part, continued in _parts(pieces):
        word = _WORD_LINE.search(part)
        if not continued:
            fields = fields_of(part[: word.start()] if word else part)
        if word:
            # The mark takes a line, so the place is said again.
            yield line, [f"{CONTINUED}# next line = {line}\n{part}" if continued else part], fields
        line = _line_after(part.encode(), line)


def _parts(pieces: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each document, or a long one's whole sentences so far, and whether these continue it."""
    held, continued = "", False
    for piece in pieces:
        first, *others = _DOCUMENT_OPENER.split(f"\n{piece}")
        held += first[1:]
        for other in others:
            yield held + "\n" if first else held, continued
            held, continued, first = other, False, other
        if len(held) > _PART_CHARACTERS:
            end = _SENTENCES.match(held)
            cut = end.end() if end and _WORD_LINE.search(held, 0, end.end()) else 0
            if cut or len(held) > MAX_SENTENCE_BYTES:  # for `blocks` to refuse
                cut = cut or len(held)
                yield held[:cut], continued
                held, continued = held[cut:], True
    yield held, continued


def blocks(pieces: Iterable[bytes], name: str, *, converted: bool = False) -> Iterator[Block]:
    """Cut a file's bytes again, so that every block ends between two documents, or else two sentences."""
    rest, line, offset, opens = b"", 1, 0, DOCUMENT
    for piece in pieces:
        if cut := _place_to_cut(rest, converted):
            data, rest = rest[:cut], rest[cut:]
            yield Block(data, name, line, offset, opens, converted)
            line = _line_after(data, line)
            offset += len(data)
            opens = _left_open(data, opens)
        elif len(rest) > MAX_SENTENCE_BYTES:
            raise WordkinError(
                f"{name}, line {line}: no blank line follows within {MAX_SENTENCE_BYTES >> 20} MB. "
                "CoNLL-U needs one after each sentence."
            )
        rest += piece
    if rest:
        yield Block(rest, name, line, offset, opens, converted)


def _place_to_cut(data: bytes, converted: bool) -> int:
    """Before the last document that follows another, or else after the last whole sentence, or else 0."""
    opener = max(data.rfind(b"\n# newdoc"), data.rfind(b"\n#newdoc")) + 1
    if opener and converted:  # such text need have no blank line there
        return opener
    end = _BLOCK_END.match(data, 0, opener) or _BLOCK_END.match(data)
    return end.end() if end else 0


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
        documents=_documents,
        recognises=recognises,
        refines=("text", "conll"),
        parsed=True,
        split=lambda file: Split(_NEW_DOCUMENT),
    )
]
