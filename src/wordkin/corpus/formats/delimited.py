"""CSV and TSV: a document in each row, in one or more of its columns."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, tee, zip_longest
from typing import TYPE_CHECKING

from wordkin.corpus.formats import MAX_RECORD_CHARACTERS, Document, Format, choose_field
from wordkin.errors import WordkinError
from wordkin.io.tables import is_number
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

_SAMPLE = 100  # the records that show which column holds text
_MAX_TITLE_ROWS = 20

Row = tuple[int, list[str]]


def _documents(file: "OpenFile") -> Iterator[Document]:
    usual = "," if file.source.format.name == "csv" else "\t"
    return table_records(file.lines(), usual, file.settings.text_fields, file.source.name)


def table_records(lines: Iterator[str], usual: str, fields: tuple[str, ...], name: str) -> Iterator[Document]:
    """CSV or TSV. `usual` is the separator that the extension suggests."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    start = list(islice(lines, _SAMPLE))
    wanted = fields[0] if fields else None
    separator = _separator(start, usual, wanted)
    rows = (row for row in _rows(chain(start, lines), separator, name) if any(map(str.strip, row[1])))
    sample = list(islice(rows, _SAMPLE))
    if not sample:
        return
    at = _header_place([cells for _, cells in sample], wanted)
    header, body = sample[at][1], sample[at + 1 :]
    columns = [_text_column(header, [cells for _, cells in body], one, name) for one in fields or [None]]
    for number, cells in chain(body, rows):
        if len(header) == 1:  # a lone column needs no quotes around its commas
            cells = [separator.join(cells)]
        if any(map(str.strip, cells[len(header) :])):
            raise WordkinError(
                f"{name}, line {number}: {len(cells)} cells under {len(header)} headings. "
                f"Put quotes around text with {separator!r} in it."
            )
        if cells != header:  # joined files repeat their header
            yield number, [cells[column] for column in columns if column < len(cells)]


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


def _separator(start: list[str], usual: str, wanted: str | None) -> str:
    """The one that sets the text's heading apart, else the one that the first lines have most often."""
    separators = list(dict.fromkeys((usual, "\t", ";", ",", "|")))
    top = [line[:10_000] for line in start if line.strip()][:_MAX_TITLE_ROWS]
    for line in top:
        for separator in separators:
            if _has_heading(line.replace('"', "").split(separator), wanted):
                return separator if separator in line else "\t"  # a lone column may hold any commas
    everywhere = (
        s for s in separators if top and s in top[0] and 2 * sum(s in line for line in top) > len(top)
    )
    return next(everywhere, usual)


def _has_heading(cells: list[str], wanted: str | None) -> bool:
    return (wanted or "text").strip().casefold() in (cell.strip().casefold() for cell in cells)


def _header_place(rows: list[list[str]], wanted: str | None) -> int:
    """The row with the text's heading, or the first under any titles."""
    # The first column, if it numbers the rows, often has no heading.
    filled = [1 + sum(bool(cell.strip()) for cell in cells[1:]) for cells in rows]
    least = min(2, sorted(filled)[len(filled) // 2])
    first_full = next(i for i, count in enumerate(filled) if count >= least)
    named = (i for i, cells in enumerate(rows[: first_full + 4]) if _has_heading(cells, wanted))
    return next(named, first_full)


def _rows(lines: Iterator[str], separator: str, name: str) -> Iterator[Row]:
    if separator == "\t":
        yield from _tabbed_rows(lines)
        return
    reader, number = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise WordkinError(
            f"{name}, line {number}: the quotes do not pair up ({error}). Double those inside a cell."
        ) from None


def _tabbed_rows(lines: Iterator[str]) -> Iterator[Row]:
    """Spreadsheets quote cells in TSV and most programs do not, so only quotes around a whole cell count."""
    number, width = 1, 0
    while (line := next(lines, None)) is not None:
        cells, taken = line.removesuffix("\n").split("\t"), 1
        if any(cell.startswith('"') for cell in cells):
            lines, ahead = tee(lines)
            cells, taken = _quoted_row(chain([line], ahead), width) or (cells, 1)
            del ahead  # or it would hold on to every line
            for _ in range(taken - 1):
                next(lines)
        yield number, cells
        number, width = number + taken, len(cells) - 1 or width


def _quoted_row(lines: Iterator[str], tabs: int) -> tuple[list[str], int] | None:
    """The cells of the row that starts here and the lines that it takes, if its quotes are those of cells."""
    lines, again = tee(lines)
    reader = csv.reader(lines, delimiter="\t", strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    # Lines that are each a whole row are rows, even if one opens a quote and another closes it.
    taken = islice(again, reader.line_num)
    if reader.line_num > 1 and tabs and all(line.count("\t") == tabs and line[0] != "\t" for line in taken):
        return None
    return cells, reader.line_num


FORMATS = [
    Format(
        name=name,
        extensions=(f".{name}",),
        called=name.upper(),
        documents=_documents,
        has_fields=True,
        has_titles=True,
    )
    for name in ("csv", "tsv")
]
