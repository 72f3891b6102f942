"""Files with a document in each record: JSON Lines, CSV, TSV and Parquet.

Each reader yields a record's line, or its number in Parquet, and the text of each field that was asked for.
"""

import csv
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, tee, zip_longest
from typing import IO, Any

from wordkin.errors import WordkinError
from wordkin.io.numbers import is_number
from wordkin.runtime.progress import note

MAX_RECORD_CHARACTERS = 1 << 28
_SAMPLE = 100  # the records that show which column holds text
_MAX_TITLE_ROWS = 20

Fields = tuple[str, ...]  # none leaves the choice to the file
Records = Iterator[tuple[int, Sequence[str | None]]]
Row = tuple[int, list[str]]


def bounded_lines(text: IO[str], name: str) -> Iterator[str]:
    while line := text.readline(MAX_RECORD_CHARACTERS):
        if len(line) == MAX_RECORD_CHARACTERS:
            raise WordkinError(f"{name} has a record of over {MAX_RECORD_CHARACTERS:,} characters. Split it.")
        yield line


def choose_field(fields: Collection[str], textual: Collection[str], wanted: str | None, name: str) -> str:
    """The field asked for, or else one called `text`, or else the only one that holds text."""
    key = "text" if wanted is None else wanted
    alike = [field for field in fields if field.strip().casefold() == key.strip().casefold()]
    if len(alike) == 1 or alike.count(key) == 1:
        return key if key in alike else alike[0]
    if wanted is None and len(textual) == 1:
        return next(iter(textual))
    problem = "Which column holds the text" if wanted is None or alike else f"There is no column {wanted!r}"
    listed = ", ".join(repr(field[:30]) for field in islice(fields, 30)) or "none"
    mark = "?" if problem.startswith("Which") else "."
    raise WordkinError(f"{name}: {problem}{mark} Name one with --text-field. Its columns are: {listed}.")


def json_fields(lines: Iterable[str], wanted: Fields, name: str) -> Fields:
    """The fields that hold the text, going by the first records."""
    cells = [cell for _, record in islice(_json_objects(lines, name), _SAMPLE) for cell in record.items()]
    textual = {field for field, value in cells if isinstance(value, str)}
    if not cells:
        return wanted or ("text",)
    return tuple(choose_field(dict(cells), textual, one, name) for one in wanted or [None])


def json_records(lines: Iterable[str], fields: Fields, name: str) -> Records:
    for number, record in _json_objects(lines, name):
        yield number, [_json_text(record, field, number, name) for field in fields]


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


def table_records(lines: Iterator[str], usual: str, fields: Fields, name: str) -> Records:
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


def parquet_records(file: IO[bytes], wanted: Fields, name: str) -> Records:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        kinds = {
            f.name: f.type.value_type if pa.types.is_dictionary(f.type) else f.type
            for f in table.schema_arrow
        }
        textual = [
            n for n, kind in kinds.items() if kind in (pa.string(), pa.large_string(), pa.string_view())
        ]
        fields = [choose_field(kinds, textual, one, name) for one in wanted or [None]]
        for field in (field for field in fields if field not in textual):
            raise WordkinError(
                f"{name}: {field!r} holds {kinds[field]}, not text. Choose another --text-field."
            )
        batches = table.iter_batches(256, columns=list(dict.fromkeys(fields)), use_threads=False)
        rows = (zip(*(batch[field].to_pylist() for field in fields), strict=True) for batch in batches)
        yield from enumerate(chain.from_iterable(rows), 1)
    except pa.ArrowException as error:
        raise WordkinError(f"{name} is truncated, damaged or not Parquet: {str(error)[:100]}") from None
