"""JSON: a document in each record, in one or more of its fields. Records stand on lines, or in an array.

A nested field has a dotted name, which passes through lists: `body.text` is each `text` in the list `body`.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NoReturn

from wordkin.corpus.formats import (
    MAX_RECORD_CHARACTERS,
    START_CHARACTERS,
    CorpusFormat,
    Document,
    Split,
    choose_field,
)
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

SAMPLE = 100  # the records that show which field holds text

_MAX_DEPTH = 8  # of the fields that are offered
_HELD_CHARACTERS = 1 << 22  # a longer object is looked into member by member, for an array to stream
_decode = json.JSONDecoder(strict=False).raw_decode
_SPACE = re.compile(r"[ \t\n\r\x1a\ufeff]*")
_COMMA = re.compile(r"[ \t\n\r]*,[ \t\n\r]*")
_START = re.compile(
    r'\s*(?:(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\[\s*"(?:[^"\\\n]|\\.)*"\s*(?:,\s*"|\]\s*\Z))'
)

Record = dict[str, Any]


# The text of a record


def text_fields(records: Sequence[Record], file: "OpenFile") -> tuple[str, ...]:
    """The fields that hold the text, going by the first records.

    A string at the top gives way to a question if a list or a nested field holds half as much text.
    """
    wanted, name = file.settings.text_fields, file.source.name
    if not any(records):
        return wanted or ("text",)
    fields: dict[str, None] = {}
    sizes: Counter[str] = Counter()
    for field, value in chain.from_iterable(map(_leaves, records)):
        fields[field] = None
        if isinstance(value, str):
            sizes[field] += len(value)
    plain = {field for record in records for field, value in record.items() if isinstance(value, str)}
    least = max((sizes[field] for field in plain), default=0) / 2
    rivals = {field for field, size in sizes.items() if size >= least} if file.settings.rules > 1 else set()
    if not wanted and (inner := [field for field in sizes if field.startswith("text.")]):
        plain, rivals = set(), set(inner)
    return tuple(choose_field(fields, plain | rivals, one, name) for one in wanted or [None])


def _leaves(value: Any, field: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value and depth < _MAX_DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, f"{field}.{key}" if depth else key, depth + 1)
    elif isinstance(value, list) and value and depth < _MAX_DEPTH:
        for inner in value:
            yield from _leaves(inner, field, depth + 1)
    elif depth:
        yield field, value


def documents(
    records: Iterable[tuple[int, Record]], fields: tuple[str, ...], file: "OpenFile"
) -> Iterator[Document]:
    file.text_fields = fields
    only = fields[0] if len(fields) == 1 else None
    for number, record in records:
        if type(text := record.get(only)) is str:  # type: ignore[arg-type]
            yield number, [text], record
            continue
        texts = []
        for field in fields:
            for value in _values(record, field):
                if not isinstance(value, str | None):
                    raise WordkinError(
                        f"{file.source.name}, {file.source.format.place} {number}: {field!r} holds "
                        f"{value!r:.40}, not text. Choose another --text-field."
                    )
                texts.append(value)
        yield number, texts, record


def _values(value: Any, field: str, depth: int = 0) -> list[Any]:
    """What a dotted name leads to, in any letter case. A key may itself have a dot."""
    if isinstance(value, list) and depth < 2 * _MAX_DEPTH:
        if not field and all(type(item) is str for item in value):
            return [" ".join(value)] if _are_tokens(value) else value
        return [found for item in value for found in _values(item, field, depth + 1)]
    if not field:
        return [value]
    if not isinstance(value, dict):
        return []
    if field in value:
        return _values(value[field], "", depth + 1)
    path = f"{field.strip().casefold()}."
    for key, inner in value.items():
        if path.startswith(step := f"{key.strip().casefold()}."):
            return _values(inner, path[len(step) : -1], depth + 1)
    return []


def _are_tokens(strings: list[str]) -> bool:
    """A list of single words is a sentence, and not so many paragraphs. Unspaced scripts have longer strings."""
    joined = "".join(strings)
    return " " not in joined and len(joined) < 12 * len(strings)


def _sampled(records: Iterator[tuple[int, Record]], file: "OpenFile") -> Iterator[Document]:
    sample = list(islice(records, SAMPLE))
    fields = file.source.from_start or text_fields([record for _, record in sample], file)
    return documents(chain(iter(sample), records), fields, file)


# JSON Lines


def _lines(file: "OpenFile") -> Iterator[tuple[int, Record]]:
    name = file.source.name
    for number, line in enumerate(file.lines(), 1):
        try:
            if line[0] != "{" and not (line := line.lstrip(" \t\n\x1a\ufeff")):
                continue
            record, end = _decode(line)
            if end < len(line) - 1 + (line[-1] != "\n") and line[end:].strip():
                raise json.JSONDecodeError("Extra data", line, end)
        except (ValueError, RecursionError) as error:
            raise WordkinError(
                f"{name}, line {number}: this is not JSON ({_cause(error)}). JSON Lines has one object on each line."
            ) from None
        if not isinstance(record, dict | str):
            raise WordkinError(
                f'{name}, line {number}: expected an object like {{"text": "..."}} on each line.'
            )
        yield number, record if isinstance(record, dict) else {"text": record}


def _cause(error: Exception) -> str:
    return getattr(error, "msg", "it is too deep or too long")


def _split(file: "OpenFile") -> Split:
    return Split(
        re.compile(rb"\n"), text_fields([record for _, record in islice(_lines(file), SAMPLE)], file)
    )


def _has_lines(start: str) -> bool:
    """The first line is a whole object, and another follows."""
    first, _, rest = start.lstrip().partition("\n")
    try:
        return rest.lstrip().startswith("{") and first[0] == "{" and _decode(first)[1] == len(first.rstrip())
    except (ValueError, RecursionError):
        return False


# Arrays


class _Values:
    """A stream of JSON, from which whole values are decoded one at a time."""

    def __init__(self, file: "OpenFile") -> None:
        self.name, self.text, self.pieces = file.source.name, file.start(START_CHARACTERS), file.rest()
        self.at, self.line = 0, 1  # `line` is that of the start of `text`

    def _read_on(self) -> bool:
        """Doubles what is held, so that a long value is not decoded again for each piece."""
        self.line += self.text.count("\n", 0, self.at)
        held = [self.text[self.at :]]
        missing = len(held[0])
        for piece in self.pieces:
            held.append(piece)
            if (missing := missing - len(piece)) <= 0:
                break
        self.text, self.at = "".join(held), 0
        return len(held) > 1

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read_on():
                return self.text[self.at : self.at + 1]

    def take(self, expected: str) -> str:
        if not (found := self.peek()) or found not in expected:
            self.fail(f"Expecting {' or '.join(map(repr, expected))}", self.at)
        self.at += 1
        return found

    def value(self, most: int = MAX_RECORD_CHARACTERS) -> Any:
        """The next value. If it has over `most` characters it stays where it is, and the result is `...`."""
        self.peek()
        while True:
            try:
                value, end = _decode(self.text, self.at)
            except (ValueError, RecursionError) as error:
                cause, offset = _cause(error), getattr(error, "pos", self.at) - self.at
                is_cut = cause.startswith("Unterminated") or self.at + offset > len(self.text) - 16
                if is_cut and len(self.text) - self.at > most:
                    return ... if most < MAX_RECORD_CHARACTERS else self.fail("a record is too long", self.at)
                if not is_cut or not self._read_on():
                    self.fail(cause, self.at + offset)
            else:
                end -= self.at
                # A number may go on in the next piece.
                if self.at + end < len(self.text) - 16 or not self._read_on():
                    self.at += end
                    return value

    def items(self) -> Iterator[Any]:
        """Those of the array that comes next."""
        self.take("[")
        if self.peek() == "]":
            self.take("]")
            return
        while True:
            yield from self._held_items()
            yield self.value()
            if comma := _COMMA.match(self.text, self.at):
                self.at = comma.end()
            elif self.take(",]") == "]":
                return

    def _held_items(self) -> Iterator[Any]:
        """Those that a comma shows to be whole. The next is the last, cut short or faulty: `value` sees to it."""
        with suppress(ValueError, RecursionError):
            while True:
                item, end = _decode(self.text, self.at)
                if not (comma := _COMMA.match(self.text, end)):
                    return
                self.at = comma.end()
                yield item

    def keys(self) -> Iterator[str]:
        """Those of the object that comes next. The caller takes each one's value."""
        self.take("{")
        while True:
            key = self.value()
            self.take(":")
            yield str(key)
            if self.take(",}") == "}":
                return

    def fail(self, cause: str, at: int) -> NoReturn:
        line = self.line + self.text.count("\n", 0, at)
        cause = cause.removesuffix(" at").removesuffix(" starting")
        raise WordkinError(f"{self.name}, line {line}: this is not JSON, or it is cut short ({cause}).")


def _records(file: "OpenFile") -> Iterator[Any]:
    values, first = _Values(file), True
    names = file.settings.text_fields or ("text",)
    while start := values.peek():
        if start == "[":
            yield from values.items()
        elif (
            value := values.value(_HELD_CHARACTERS if first and start == "{" else MAX_RECORD_CHARACTERS)
        ) is ...:
            yield from _streamed(values, names)
        elif first and not values.peek():
            yield from _unwrapped(value, names)
        else:
            yield value
        first = False


def _streamed(values: _Values, names: tuple[str, ...]) -> Iterator[Any]:
    """The records of an object that is too long to hold: those of its long arrays, and any others with text."""
    held: Record = {}
    has_array = False
    for key in values.keys():  # noqa: SIM118
        start = values.peek()
        value = values.value(_HELD_CHARACTERS if start in "[{" else MAX_RECORD_CHARACTERS)
        if value is not ...:
            held[key] = value
        else:
            has_array = True
            yield from values.items() if start == "[" else _streamed(values, names)
    yield from chain.from_iterable(_arrays_with(held, names)) if has_array else _unwrapped(held, names)


def _unwrapped(value: Any, names: tuple[str, ...]) -> Iterable[Any]:
    """The records in a file's one object: itself if it has the text, or else those that it wraps."""
    if not isinstance(value, dict):
        return [value]
    if value and all(isinstance(inner, dict) for inner in value.values()):
        first, *others = value.values()
        if _has(first, names) and others:  # records under their ids
            return value.values()
        if all(map(str.isdecimal, first)) and all(other.keys() == first.keys() for other in others):  # pandas
            return [{field: column[row] for field, column in value.items()} for row in first]
    if _has(value, names):
        return [value]
    if with_text := _arrays_with(value, names):
        return chain.from_iterable(with_text)
    arrays = list(_arrays(value))
    return arrays[0] if len(arrays) == 1 else [value]


def _has(record: Record, names: tuple[str, ...]) -> bool:
    return any(_values(record, name) for name in names)


def _arrays(wrapper: Record, depth: int = 0) -> Iterator[list[Record]]:
    for value in wrapper.values():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield value
        elif isinstance(value, dict) and depth < _MAX_DEPTH:
            yield from _arrays(value, depth + 1)


def _arrays_with(wrapper: Record, names: tuple[str, ...]) -> list[list[Record]]:
    return [array for array in _arrays(wrapper) if any(_has(record, names) for record in array[:SAMPLE])]


def _numbered(file: "OpenFile") -> Iterator[tuple[int, Record]]:
    for number, record in enumerate(_records(file), 1):
        yield number, record if isinstance(record, dict) else {"text": record}


FORMATS = [
    CorpusFormat(
        name="jsonl",
        extensions=(".jsonl", ".ndjson"),
        called="JSON Lines",
        documents=lambda file: _sampled(_lines(file), file),
        recognises=_has_lines,
        refines="json",
        split=_split,
        has_fields=True,
    ),
    CorpusFormat(
        name="json",
        extensions=(".json",),
        called="JSON",
        documents=lambda file: _sampled(_numbered(file), file),
        place="record",
        recognises=lambda start: _START.match(start) is not None,
        has_fields=True,
    ),
]
