"""Reading CoNLL-U (https://universaldependencies.org/format.html), a block of whole sentences at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.corpus.chunk import DOCUMENT, PARAGRAPH, SENTENCE
from wordkin.corpus.formats.conllu_lines import Lines, count_lines, plain_line_ends
from wordkin.corpus.parse import NO_HEAD, ROOT, Parse, follow
from wordkin.errors import WordkinError
from wordkin.tags import TAGS

MAX_SENTENCE_BYTES = 32 * 2**20

_ID, _FORM, _LEMMA, _UPOS, _HEAD, _DEPREL, _COLUMNS = 0, 1, 2, 3, 6, 7, 10
_NOT_A_WORD, _UNREADABLE = -3, -4
# CONJ is from the first version of Universal Dependencies, and SPACE from spaCy.
_TAG_NUMBERS = {tag: i for i, tag in enumerate(TAGS)} | {
    "CONJ": TAGS.index("CCONJ"),
    "SPACE": TAGS.index("PUNCT"),
}
_OPENERS = {PARAGRAPH: r"(?i)^# *newpar(\b|_id\b)", DOCUMENT: r"(?i)^# *newdoc(\b|_id\b)"}
_BLOCK_END = re.compile(rb"(?s:.*)\n[ \t]*\r?\n|(?s:.*)\r[ \t]*\r(?=[^\n])")


@dataclass(frozen=True)
class Block:
    """Whole sentences in UTF-8, and where they stand in their file."""

    data: bytes
    name: str
    first_line: int = 1
    offset: int = 0
    opens: int = DOCUMENT  # the unit that its first word begins, unless a comment says more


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
            unit = max(
                [unit, *(new for new, comment in _OPENERS.items() if re.match(comment.encode(), line))]
            )
        end = start - 1
    return max(unit, opens)


def read_block(block: Block) -> Parse:
    """Check a block and turn it into arrays."""
    lines = Lines(block.data, block.name, block.first_line)
    rows = _records(lines)
    numbers = lines.numbers(rows, _ID, _word_number)
    unreadable = (numbers == _UNREADABLE) | (numbers == 0)
    lines.refuse(rows, unreadable, _ID, "the word number is {}. It must be like 1, 2-3 or 3.1.")
    rows, numbers = rows[numbers > 0], numbers[numbers > 0]
    starts = _starts(lines, rows, block.opens)
    lines.refuse(
        rows,
        numbers != np.where(starts > 0, 1, np.roll(numbers, 1) + 1),
        _ID,
        "word number {} is out of order. Words count from 1, and a blank line ends each sentence.",
    )
    lines.refuse(rows, lines.is_empty(rows, _FORM), _FORM, "the word in column 2 is empty.")
    lemmas, blank = _lemmas(lines, rows)
    tags = lines.interpreted(rows, _UPOS, lambda tag: _TAG_NUMBERS.get(tag.upper(), _UNREADABLE))
    tags[blank] = TAGS.index("PUNCT")  # spaCy makes tokens of white space
    return Parse(
        forms_at=lambda positions: lines.strings(rows[positions], _FORM),
        lemmas=lemmas,
        tags=np.maximum(tags, 0).astype(np.uint8),
        tagged=tags >= 0,
        heads=_heads(lines, rows, numbers),
        labels=lines.encoded(rows, _DEPREL),
        starts=starts,
        lines=rows + block.first_line,
        name=block.name,
    )


def _records(lines: Lines) -> np.ndarray:
    """The lines that are neither blank nor comments. Each has the ten columns, and at most tabs after."""
    records = ~lines.blank & ~lines.comment
    for row in np.flatnonzero(records & (lines.widths() != _COLUMNS)).tolist():
        fields = lines.text(row).split("\t")
        if len(fields) < _COLUMNS or "".join(fields[_COLUMNS:]).strip():
            lines.fail(
                row, f"CoNLL-U has 10 columns with tabs between them, and this line has {len(fields)}."
            )
    return np.flatnonzero(records)


def _starts(lines: Lines, rows: np.ndarray, opens: int) -> np.ndarray:
    """The largest unit that begins at each of the words on these rows."""
    starts = np.zeros(len(rows) + 1, np.uint8)
    starts[np.searchsorted(rows, np.flatnonzero(lines.blank))] = SENTENCE
    comments = np.flatnonzero(lines.comment)
    texts = lines.strings(comments, 0)
    for unit, comment in _OPENERS.items():
        found = pc.match_substring_regex(texts, comment).to_numpy(zero_copy_only=False)
        starts[np.searchsorted(rows, comments[found])] = unit
    starts[0] = max(starts[0], opens)
    return starts[:-1]


def _lemmas(lines: Lines, rows: np.ndarray) -> tuple[pa.DictionaryArray, np.ndarray]:
    """Each word's lemma or else its form, and the positions of the words that have neither."""
    lemmas = lines.encoded(rows, _LEMMA)
    missing = _positions(lemmas, "_", "")
    if len(missing):
        columns = np.full(len(rows), _LEMMA)
        columns[missing] = _FORM
        lemmas = lines.encoded(rows, columns)
    return lemmas, _positions(lemmas, "")


def _positions(words: pa.DictionaryArray, *wanted: str) -> np.ndarray:
    listed = pc.is_in(words.dictionary, pa.array(wanted)).to_numpy(zero_copy_only=False)
    return np.flatnonzero(listed.take(words.indices.to_numpy()) if listed.any() else [])


def _heads(lines: Lines, rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    given = lines.numbers(rows, _HEAD, _head_number)
    lines.refuse(rows, given == _UNREADABLE, _HEAD, "the head is {}. It must be a word's number, 0 or _.")
    lengths = np.diff(np.flatnonzero(numbers == 1), append=len(rows))
    lines.refuse(rows, given > np.repeat(lengths, lengths), _HEAD, "head {} is outside its sentence.")
    attached = given > 0
    links = np.arange(len(rows)) + (given - numbers) * attached
    circling = attached.take(follow(links))
    lines.refuse(rows, circling, _HEAD, "from head {} on, the heads run in a circle and reach no root.")
    links[given == 0], links[given == NO_HEAD] = ROOT, NO_HEAD
    return links


def _word_number(text: str) -> int:
    if re.fullmatch(r"[0-9]{1,18}", text):
        return int(text)
    return _NOT_A_WORD if re.fullmatch(r"[0-9]+[-.][0-9]+", text) else _UNREADABLE


def _head_number(text: str) -> int:
    if re.fullmatch(r"[0-9]{1,18}", text):
        return int(text)
    return NO_HEAD if text in ("_", "") else _UNREADABLE
