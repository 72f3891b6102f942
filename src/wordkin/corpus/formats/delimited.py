"""CSV and TSV: a document in each row, in one or more of its columns."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, CorpusFormat, Document, choose_field
from wordkin.errors import WordkinError
from wordkin.io.tables import Row, csv_rows, filled, find_separator, is_number, split_rows
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

SAMPLE = 100  # the records that show which column holds text


def _documents(file: "OpenFile") -> Iterator[Document]:
    usual = "," if file.source.format.name == "csv" else "\t"
    lines, fields, name = file.lines(), file.settings.text_fields, file.source.name
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    start = list(islice(lines, SAMPLE))
    heading = fields[0] if fields else "text"
    separator = find_separator(start, 1, [heading]) or usual
    top = find_header(split_rows(start, separator, 0), heading)
    if top is None:
        return iter(())
    if not has_heading(top.cells, heading) and separator not in next(filter(str.strip, start)):
        separator = usual  # the marks are those of the prose in a lone column
        top = find_header(split_rows(start, separator, 0), heading) or top
    return table_documents(top.cells, _rows_under(top, chain(start, lines), separator, name), fields, file)


def table_documents(
    header: list[str], rows: Iterator[tuple[int, list[str]]], fields: tuple[str, ...], file: "OpenFile"
) -> Iterator[Document]:
    """The documents in the numbered rows under a header, in the columns `fields` or else the one with text."""
    sample = list(islice(rows, SAMPLE))
    body = [cells for _, cells in sample]
    columns = [_text_column(header, body, one, file.source.name) for one in fields or [None]]
    headings, wants_fields = [heading.strip() for heading in header], file.wants_fields
    file.text_fields = tuple(headings[column] for column in columns)
    only = columns[0] if len(columns) == 1 else None
    for number, cells in chain(sample, rows):
        if cells == header:  # joined files repeat their header
            continue
        if only is not None and only < len(cells):
            texts = [cells[only]]
        else:
            texts = [cells[column] for column in columns if column < len(cells)]
        yield number, texts, dict(zip_longest(headings, cells, fillvalue="")) if wants_fields else {}


def find_header(first_rows: Iterable[Row], heading: str) -> Row | None:
    """A corpus always has one: the row with the text's heading, or else the first under any titles."""
    rows = [row for row in first_rows if any(map(str.strip, row.cells))]
    if not rows:
        return None
    # The first column, if it numbers the rows, often has no heading.
    widths = [1 + filled([cell.strip() for cell in row.cells[1:]]) for row in rows]
    least = min(2, sorted(widths)[len(widths) // 2])
    first_full = next(i for i, width in enumerate(widths) if width >= least)
    named = (row for row in rows[: first_full + 4] if has_heading(row.cells, heading))
    return next(named, rows[first_full])


def _rows_under(
    header: Row, lines: Iterator[str], separator: str, name: str
) -> Iterator[tuple[int, list[str]]]:
    width, lines = len(header.cells), islice(lines, header.last_line, None)
    rows: Iterator[tuple[int, list[str]]]
    if separator != "\t" and width > 1:
        rows = csv_rows(lines, separator, header.last_line + 1)
    else:
        # Under a lone heading every line looks like a whole row, so the width says nothing about quotes.
        usual = width if width > 1 else 0
        found = split_rows(lines, separator, usual, strict=separator != "\t", first_line=header.last_line + 1)
        rows = ((number, cells) for number, _, cells in found)
    try:
        for row in rows:
            number, cells = row
            if not cells or not (cells[0].strip() or any(map(str.strip, cells))):
                continue
            if len(cells) <= width:
                yield row
            elif width == 1:  # a lone column needs no quotes around its commas
                yield number, [separator.join(cells)]
            elif any(map(str.strip, cells[width:])):
                raise WordkinError(
                    f"{name}, line {number}: {len(cells)} cells under {width} headings. "
                    f"Put quotes around text with {separator!r} in it."
                )
            else:
                yield row
    except csv.Error as error:
        raise WordkinError(f"{name}, {error}. Double those inside a cell.") from None


def _text_column(header: list[str], body: list[list[str]], wanted: str | None, name: str) -> int:
    columns = zip(header, zip_longest(*body, fillvalue=""), strict=False)
    textual = [
        field for field, cells in columns if not all(map(is_number, filter(None, map(str.strip, cells))))
    ]
    field = choose_field(header, textual, wanted, name)
    if not has_heading([field], wanted):
        if len(field.split()) > 3 or is_number(header[0]):
            raise WordkinError(
                f"{name} seems to have no header: it starts with {field[:40]!r}. "
                "Add a first row that calls the column 'text'."
            )
        note(f"{name}: took the text from the column headed {field!r}.")
    return header.index(field)


def has_heading(cells: list[str], wanted: str | None) -> bool:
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
