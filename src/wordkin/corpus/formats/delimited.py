"""CSV and TSV: a document in each row, in one or more of its columns."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, CorpusFormat, Document, choose_field
from wordkin.errors import WordkinError
from wordkin.io.tables import Row, filled, find_separator, is_number, split_rows
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

_SAMPLE = 100  # the records that show which column holds text


def _documents(file: "OpenFile") -> Iterator[Document]:
    usual = "," if file.source.format.name == "csv" else "\t"
    lines, fields, name = file.lines(), file.settings.text_fields, file.source.name
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    start = list(islice(lines, _SAMPLE))
    heading = fields[0] if fields else "text"
    separator = find_separator(start, 1, [heading]) or usual
    top = _find_header(start, separator, heading)
    if top is None:
        return
    if not _has_heading(top.cells, heading) and separator not in next(filter(str.strip, start)):
        separator = usual  # the marks are those of the prose in a lone column
        top = _find_header(start, separator, heading) or top
    header = top.cells
    rows = _rows_under(top, chain(start, lines), separator, name)
    sample = list(islice(rows, _SAMPLE))
    columns = [_text_column(header, [row.cells for row in sample], one, name) for one in fields or [None]]
    headings = [heading.strip() for heading in header]
    file.text_fields = tuple(headings[column] for column in columns)
    for number, _, cells in chain(sample, rows):
        if len(header) == 1:  # a lone column needs no quotes around its commas
            cells = [separator.join(cells)]
        if any(map(str.strip, cells[len(header) :])):
            raise WordkinError(
                f"{name}, line {number}: {len(cells)} cells under {len(header)} headings. "
                f"Put quotes around text with {separator!r} in it."
            )
        if cells != header:  # joined files repeat their header
            metadata = dict(zip(headings, cells, strict=False)) if file.wants_fields else {}
            yield number, [cells[column] for column in columns if column < len(cells)], metadata


def _find_header(lines: list[str], separator: str, heading: str) -> Row | None:
    """A corpus always has one: the row with the text's heading, or else the first under any titles."""
    rows = [row for row in split_rows(lines, separator, 0) if any(map(str.strip, row.cells))]
    if not rows:
        return None
    # The first column, if it numbers the rows, often has no heading.
    widths = [1 + filled([cell.strip() for cell in row.cells[1:]]) for row in rows]
    least = min(2, sorted(widths)[len(widths) // 2])
    first_full = next(i for i, width in enumerate(widths) if width >= least)
    named = (row for row in rows[: first_full + 4] if _has_heading(row.cells, heading))
    return next(named, rows[first_full])


def _rows_under(header: Row, lines: Iterator[str], separator: str, name: str) -> Iterator[Row]:
    # Under a lone heading every line looks like a whole row, so the width says nothing about quotes.
    width = len(header.cells) if len(header.cells) > 1 else 0
    try:
        for row in split_rows(lines, separator, width, strict=separator != "\t"):
            if row.line > header.last_line and any(map(str.strip, row.cells)):
                yield row
    except csv.Error as error:
        raise WordkinError(f"{name}, {error}. Double those inside a cell.") from None


def _text_column(header: list[str], body: list[list[str]], wanted: str | None, name: str) -> int:
    columns = zip(header, zip_longest(*body, fillvalue=""), strict=False)
    textual = [
        field for field, cells in columns if not all(map(is_number, filter(None, map(str.strip, cells))))
    ]
    field = choose_field(header, textual, wanted, name)
    if not _has_heading([field], wanted):
        if len(field.split()) > 3 or is_number(header[0]):
            raise WordkinError(
                f"{name} seems to have no header: it starts with {field[:40]!r}. "
                "Add a first row that calls the column 'text'."
            )
        note(f"{name}: took the text from the column headed {field!r}.")
    return header.index(field)


def _has_heading(cells: list[str], wanted: str | None) -> bool:
    return (wanted or "text").strip().casefold() in (cell.strip().casefold() for cell in cells)


FORMATS = [
    CorpusFormat(
        name=name,
        extensions=(f".{name}",),
        called=name.upper(),
        documents=_documents,
        has_fields=True,
        has_titles=True,
    )
    for name in ("csv", "tsv")
]
