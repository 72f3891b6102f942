"""JSON Lines: an object on each line, with a document in one or more of its fields."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from typing import TYPE_CHECKING, Any

from wordkin.corpus.formats import CorpusFormat, Document, Split, choose_field
from wordkin.errors import WordkinError

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

_SAMPLE = 100  # the records that show which field holds text


def _documents(file: "OpenFile") -> Iterator[Document]:
    name = file.source.name
    lines, sample = tee(file.lines())
    fields = file.source.from_start or _text_fields(sample, file.settings.text_fields, name)
    file.text_fields = fields
    del sample  # or it would hold on to every line
    for number, record in _json_objects(lines, name):
        yield number, [_json_text(record, field, number, name) for field in fields], record


def _split(file: "OpenFile") -> Split:
    return Split(re.compile(rb"\n"), _text_fields(file.lines(), file.settings.text_fields, file.source.name))


def _text_fields(lines: Iterable[str], wanted: tuple[str, ...], name: str) -> tuple[str, ...]:
    """The fields that hold the text, going by the first records."""
    cells = [cell for _, record in islice(_json_objects(lines, name), _SAMPLE) for cell in record.items()]
    textual = {field for field, value in cells if isinstance(value, str)}
    if not cells:
        return wanted or ("text",)
    return tuple(choose_field(dict(cells), textual, one, name) for one in wanted or [None])


def _json_text(record: dict[str, Any], field: str, number: int, name: str) -> str | None:
    if field in record:
        text = record[field]
    else:
        key = field.strip().casefold()
        text = next((value for other, value in record.items() if other.strip().casefold() == key), None)
    if not isinstance(text, str | None):
        raise WordkinError(
            f"{name}, line {number}: {field!r} holds {text!r:.40}, not text. Choose another --text-field."
        )
    return text


def _json_objects(lines: Iterable[str], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    return ((n, _json_record(line, n, name)) for n, line in enumerate(lines, 1) if line.strip(" \t\n\x1a"))


def _json_record(line: str, number: int, name: str) -> dict[str, Any]:
    try:
        record = json.loads(line.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too deep or too long")
        raise WordkinError(
            f"{name}, line {number}: this is not JSON ({cause}). JSON Lines has one object on each line."
        ) from None
    if not isinstance(record, dict | str):
        raise WordkinError(f'{name}, line {number}: expected an object like {{"text": "..."}} on each line.')
    return record if isinstance(record, dict) else {"text": record}


FORMATS = [
    CorpusFormat(
        name="jsonl",
        extensions=(".jsonl", ".ndjson"),
        called="JSON Lines",
        documents=_documents,
        split=_split,
        has_fields=True,
    )
]
