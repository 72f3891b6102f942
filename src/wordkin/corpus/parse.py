"""A dependency parse as arrays, read from a block of CoNLL-U with no Python run for each line."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import uint64

from wordkin.corpus.chunk import SENTENCE, passed
from wordkin.corpus.formats.conllu import OPENERS, Block, count_lines, plain_line_ends
from wordkin.corpus.strings import StringTable, take, to_buffers
from wordkin.errors import WordkinError
from wordkin.runtime.jit import kernel
from wordkin.tags import TAGS, TAGSETS

ROOT, NO_HEAD = -1, -2

_ID, _FORM, _LEMMA, _UPOS, _HEAD, _DEPREL, _MISC, _COLUMNS = 0, 1, 2, 3, 6, 7, 9, 10
_NOT_A_WORD, _UNREADABLE = -3, -4
# CONJ is from the first version of Universal Dependencies, and SPACE from spaCy.
_TAG_NUMBERS = {tag: i for i, tag in enumerate(TAGS)} | {
    "CONJ": TAGS.index("CCONJ"),
    "SPACE": TAGS.index("PUNCT"),
}
_TAB, _NEWLINE = 9, 10
_NO_NUMBER = -1
_OPENERS = tuple("([{“‘¿¡$£-/")
_CLITICS = "'s 'm 'd 're 've 'll n't"
_CLOSERS = (*".,;:!?%)]}”’-/", *_CLITICS.split(), *_CLITICS.replace("'", "’").split())


@dataclass(frozen=True, eq=False)
class Parse:
    """Whole sentences, with an entry for each word. Punctuation is one; ranges and empty nodes are not."""

    forms_at: Callable[[np.ndarray], pa.Array]  # most builds need only a few of them
    lemmas: pa.DictionaryArray  # as written, or the form where there is none
    tags: np.ndarray  # uint8, into TAGS
    tagged: np.ndarray  # whether each word was given a universal part of speech
    heads: np.ndarray  # the position of each word's head in these arrays, or ROOT, or NO_HEAD
    labels: pa.DictionaryArray  # each word's relation to its head
    starts: np.ndarray  # uint8: the largest unit that begins at each word, or 0
    lines: np.ndarray  # each word's line in the file
    name: str
    # Gives the text as it was written, and the bytes at which each word starts and ends in it.
    running_text: Callable[[], tuple[bytes, np.ndarray, np.ndarray]]
    lacks_lemmas: bool = False  # it was converted from a file that has none

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def forms(self) -> pa.Array:
        return self.forms_at(np.arange(len(self)))

    def refuse(self, wrong: np.ndarray, problem: str) -> None:
        """Raise for the first word that the mask `wrong` marks, if any."""
        if wrong.any():
            at = int(wrong.argmax())
            raise WordkinError(f"{self.name}, line {self.lines[at]}: {self.forms[at].as_py()!r} {problem}")

    def require_tags(self) -> None:
        self.refuse(
            ~self.tagged,
            "has no universal part of speech (NOUN, VERB, ...) in column 4 of CoNLL-U, and no tag of a known "
            f"tagset ({', '.join(TAGSETS)}). Tag the text, for example with `wordkin parse`.",
        )

    def require_lemmas(self) -> None:
        if self.lacks_lemmas:
            raise WordkinError(
                f"--lemmas needs lemmas, and {self.name} shows none. "
                "Use --lemmatize LANG, or name its columns, as in --columns word,tag,lemma."
            )


def read_block(block: Block) -> Parse:
    """Check a block and turn it into arrays."""
    lines = _Fields(block)
    rows = _records(lines)
    numbers = lines.numbers(rows, _ID, _word_number)
    unreadable = (numbers == _UNREADABLE) | (numbers == 0)
    lines.refuse(rows, unreadable, _ID, "the word number is {}. It must be like 1, 2-3 or 3.1.")
    ranges, rows, numbers = rows[numbers < 0], rows[numbers > 0], numbers[numbers > 0]
    starts = _starts(lines, rows, block.opens)
    lines.refuse(
        rows,
        numbers != np.where(starts > 0, 1, np.roll(numbers, 1) + 1),
        _ID,
        "word number {} is out of order. Words count from 1, and a blank line ends each sentence.",
    )
    lines.refuse(rows, lines.is_empty(rows, _FORM), _FORM, "the word in column 2 is empty.")
    lemmas, blank, given = _lemmas(lines, rows)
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
        lines=lines.in_file(rows),
        name=block.name,
        running_text=lambda: _running_text(lines, rows, ranges, starts),
        lacks_lemmas=block.converted and len(rows) > given == 0,
    )


def _records(lines: "_Fields") -> np.ndarray:
    """The lines that are neither blank nor comments. Each has the ten columns, and at most tabs after."""
    records = ~lines.blank & ~lines.comment
    for row in np.flatnonzero(records & (lines.widths() != _COLUMNS)).tolist():
        fields = lines.text(row).split("\t")
        if len(fields) < _COLUMNS or "".join(fields[_COLUMNS:]).strip():
            lines.fail(
                row, f"CoNLL-U has 10 columns with tabs between them, and this line has {len(fields)}."
            )
    return np.flatnonzero(records)


def _starts(lines: "_Fields", rows: np.ndarray, opens: int) -> np.ndarray:
    """The largest unit that begins at each of the words on these rows."""
    starts = np.zeros(len(rows) + 1, np.uint8)
    starts[np.searchsorted(rows, np.flatnonzero(lines.blank))] = SENTENCE
    comments, texts = lines.comments
    for unit, comment in OPENERS.items():
        found = pc.match_substring_regex(texts, comment).to_numpy(zero_copy_only=False)
        starts[np.searchsorted(rows, comments[found])] = unit
    starts[0] = max(starts[0], opens)
    return starts[:-1]


def _lemmas(lines: "_Fields", rows: np.ndarray) -> tuple[pa.DictionaryArray, np.ndarray, int]:
    """Each word's lemma or else its form, the positions of those with neither, and how many have a lemma."""
    lemmas = lines.encoded(rows, _LEMMA)
    missing = _positions(lemmas, "_", "")
    if len(missing):
        columns = np.full(len(rows), _LEMMA)
        columns[missing] = _FORM
        lemmas = lines.encoded(rows, columns)
    return lemmas, _positions(lemmas, ""), len(rows) - len(missing)


def _running_text(
    lines: "_Fields", rows: np.ndarray, ranges: np.ndarray, starts: np.ndarray
) -> tuple[bytes, np.ndarray, np.ndarray]:
    """The words as they were written and spaced. Those of a range, such as `de le`, all lie in its `du`."""
    written, firsts = rows.copy(), np.arange(len(rows))
    for row, numbers in zip(ranges.tolist(), lines.strings(ranges, _ID).to_pylist(), strict=True):
        low, dash, high = numbers.partition("-")
        if dash and (first := rows.searchsorted(row)) < len(rows):
            written[first], firsts[first : first + max(int(high) - int(low), 0) + 1] = row, first
    heads = np.flatnonzero(firsts == np.arange(len(rows)))
    forms, starts = lines.strings(written[heads], _FORM), starts[heads]
    tied = pc.match_substring(lines.strings(written[heads], _MISC), "SpaceAfter=No")
    tied = tied.to_numpy(zero_copy_only=False)
    tied = np.append(False, tied[:-1]) if tied.any() else _likely_tied(forms, starts)
    gaps = pa.array(["", " ", "\t", "\n"]).take(np.where(starts > SENTENCE, starts - 1, ~tied | (starts > 0)))
    text, edges = to_buffers(pc.binary_join_element_wise(gaps, forms, "").cast(pa.large_string()))
    own = passed(heads, np.arange(len(rows))) - 1
    return text.tobytes(), (edges[1:] - pc.binary_length(forms).to_numpy())[own], edges[1:][own]


def _likely_tied(forms: pa.Array, starts: np.ndarray) -> np.ndarray:
    """Which words follow the one before with no space, in a parse that does not record it."""

    def among(*words: str) -> np.ndarray:
        return pc.is_in(forms, pa.array(words)).to_numpy(zero_copy_only=False)

    quotes = np.cumsum(among('"'))
    odd = (quotes - np.maximum.accumulate(np.where(starts > 0, quotes - among('"'), 0))) % 2 == 1
    opening = among(*_OPENERS) | among('"') & odd
    return among(*_CLOSERS) | among('"') & ~odd | np.append(False, opening[:-1])


def _positions(words: pa.DictionaryArray, *wanted: str) -> np.ndarray:
    listed = pc.is_in(words.dictionary, pa.array(wanted)).to_numpy(zero_copy_only=False)
    return np.flatnonzero(listed.take(words.indices.to_numpy()) if listed.any() else [])


def _heads(lines: "_Fields", rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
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


def follow(links: np.ndarray) -> np.ndarray:
    """Where each chain of `links` ends, at a position that links to itself. A cycle ends anywhere on it."""
    for _ in range(len(links).bit_length()):
        further = links.take(links)
        if np.array_equal(further, links):
            break
        links = further
    return links


class _Fields:
    """A block's lines cut at tabs, without the space around a field. `rows` count lines from its start."""

    def __init__(self, block: Block) -> None:
        self.block = block
        data = plain_line_ends(block.data)
        self.bytes = np.frombuffer(data if data.endswith(b"\n") else data + b"\n", np.uint8)
        # Field i runs from offsets[i] to the tab or line end before offsets[i + 1], and row r has the fields
        # from first[r] up to first[r + 1].
        offsets = np.empty(len(self.bytes) + 2, np.int32)
        first = np.empty(count_lines(self.bytes) + 2, np.int64)
        self.offsets, self.first = offsets[: _cut(self.bytes, offsets, first)], first[:-1]
        initials = self.bytes.take(self.offsets.take(self.first[:-1]))
        self.comment, self.blank = initials == ord("#"), initials == _NEWLINE
        for row in np.flatnonzero((initials == _TAB) | (initials == ord(" "))).tolist():
            self.blank[row] = not self.text(row).strip()

    @cached_property
    def comments(self) -> tuple[np.ndarray, pa.Array]:
        """Their rows and their text."""
        rows = np.flatnonzero(self.comment)
        return rows, self.strings(rows, 0)

    def in_file(self, rows: np.ndarray) -> np.ndarray:
        """The line of the file on which each row stands. `formats.conllu` describes the comments."""
        comments, texts = self.comments
        # In a treebank, `# line` may be a line of verse.
        pattern = r"^# (next )?line = \d{1,18}$" if self.block.converted else r"^# next line = \d{1,18}$"
        found = pc.match_substring_regex(texts, pattern)
        texts = texts.filter(found)
        if not len(texts):
            return rows + self.block.first_line
        firsts = np.append(0, comments[found.to_numpy(zero_copy_only=False)] + 1)
        numbers = np.append(self.block.first_line, pc.ascii_ltrim(texts, "# nextli=").cast(pa.int64()))
        steps = np.append(True, pc.starts_with(texts, "# next"))
        last = passed(firsts, rows) - 1
        return numbers[last] + steps[last] * (rows - firsts[last])

    def text(self, row: int) -> str:
        return (
            self.bytes[self.offsets[self.first[row]] : self.offsets[self.first[row + 1]]].tobytes().decode()
        )

    def widths(self) -> np.ndarray:
        return np.diff(self.first)

    def is_empty(self, rows: np.ndarray, column: int) -> np.ndarray:
        return self.bytes.take(self.offsets.take(self.first.take(rows) + column)) == _TAB

    def strings(self, rows: np.ndarray, column: int) -> pa.Array:
        buffers = [None, pa.py_buffer(self.offsets), pa.py_buffer(self.bytes)]
        fields = pa.Array.from_buffers(pa.string(), len(self.offsets) - 1, buffers)
        return pc.ascii_trim_whitespace(take(fields, self.first.take(rows) + column))

    def encoded(self, rows: np.ndarray, column: int | np.ndarray) -> pa.DictionaryArray:
        fields = self.first.take(rows) + column
        starts, ends = (self.offsets[shift:].take(fields).astype(np.int64) - shift for shift in (0, 1))
        table = StringTable(room=len(rows) // 8)
        numbers = table.add_spans(self.bytes, starts, ends)
        distinct = pc.ascii_trim_whitespace(table.strings).cast(pa.string())
        return pa.DictionaryArray.from_arrays(numbers, distinct, safe=False)

    def interpreted(self, rows: np.ndarray, column: int, meaning: Callable[[str], int]) -> np.ndarray:
        """The meaning of each field, asked once for each distinct one."""
        encoded = self.encoded(rows, column)
        meanings = np.array([meaning(text) for text in encoded.dictionary.to_pylist()], np.int64)
        return meanings.take(encoded.indices.to_numpy())

    def numbers(self, rows: np.ndarray, column: int, meaning: Callable[[str], int]) -> np.ndarray:
        """Each field's whole number, or for any other field its meaning."""
        numbers = np.empty(len(rows), np.int64)
        _read_numbers(self.bytes, self.offsets, self.first.take(rows) + column, numbers)
        if len(others := np.flatnonzero(numbers == _NO_NUMBER)):
            numbers[others] = self.interpreted(rows[others], column, meaning)
        return numbers

    def refuse(self, rows: np.ndarray, wrong: np.ndarray, column: int, problem: str) -> None:
        """Raise for the first wrong row, if any, with its field in the place of `{}`."""
        if wrong.any():
            row = rows[wrong.argmax()]
            self.fail(row, problem.format(repr(self.text(row).split("\t")[column][:40])))

    def fail(self, row: int, problem: str) -> NoReturn:
        raise WordkinError(f"{self.block.name}, line {self.in_file(np.array([row]))[0]}: {problem}")


@kernel(nogil=True)
def _cut(data: np.ndarray, offsets: np.ndarray, first: np.ndarray) -> int:
    """Writes at every byte and moves on only at a separator, since a branch there is often mispredicted."""
    offsets[0], first[0] = 0, 0
    fields, rows = uint64(1), uint64(1)
    for i in range(len(data)):
        byte = data[i]
        offsets[fields], first[rows] = i + 1, fields
        fields += uint64((byte == _TAB) | (byte == _NEWLINE))
        rows += uint64(byte == _NEWLINE)
    return fields


@kernel(nogil=True)
def _read_numbers(data: np.ndarray, offsets: np.ndarray, fields: np.ndarray, numbers: np.ndarray) -> None:
    for i in range(len(fields)):
        start, end = offsets[fields[i]], offsets[fields[i] + 1] - 1
        number, readable = 0, 0 < end - start < 10
        for at in range(start, end):
            digit = int(data[uint64(at)]) - 48
            number, readable = 10 * number + digit, readable & (digit >= 0) & (digit <= 9)
        numbers[i] = number if readable else _NO_NUMBER
