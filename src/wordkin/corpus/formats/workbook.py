"""Workbooks: each sheet is a table, read as one in CSV is. Rows are counted on from one sheet to the next."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

from wordkin.corpus.formats import CorpusFormat, Document
from wordkin.corpus.formats.delimited import SAMPLE, find_header, has_heading, table_documents
from wordkin.errors import WordkinError
from wordkin.io.paths import DAMAGE, cause_of, cell_text
from wordkin.io.tables import MAX_COLUMNS, Row
from wordkin.runtime.progress import note

if TYPE_CHECKING:
    from wordkin.corpus.sources import OpenFile

MAX_ROWS = 1 << 20  # Excel's own limit for a sheet


def _documents(file: "OpenFile") -> Iterator[Document]:
    from wordkin.corpus.archives import open_zip

    try:
        with closing(_workbook(open_zip(file).fp)) as book:
            yield from _sheets_documents(book.worksheets, file)
    except WordkinError:
        raise
    except (LookupError, ValueError, TypeError, SyntaxError, AttributeError, *DAMAGE) as error:
        raise WordkinError(
            f"{file.source.name} is not a readable workbook ({cause_of(error)}). Save it again, or as CSV."
        ) from None


def _workbook(stream: IO[bytes] | None) -> Any:
    import openpyxl

    return openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)


def _sheets_documents(sheets: list[Any], file: "OpenFile") -> Iterator[Document]:
    """The sheets that have the text's column are read. If none is headed `text`, the first decides which that is."""
    fields, name = file.settings.text_fields, file.source.name
    heading = fields[0] if fields else "text"
    tops = [(sheet, top) for sheet in sheets if (top := find_header(islice(_rows(sheet), SAMPLE), heading))]
    is_named = any(has_heading(top.cells, heading) for _, top in tops)
    before = 0
    for sheet, top in tops:
        if (is_named or file.text_fields) and not has_heading(top.cells, heading):
            note(f"{name}: left out the sheet {sheet.title!r}, which has no column {heading!r}.")
            continue
        rows = ((row.line, row.cells) for row in _rows(sheet) if row.line > top.line)
        number = 0
        for number, texts, own in table_documents(top.cells, rows, fields or file.text_fields, file):
            yield before + number, texts, {"sheet": sheet.title, **own}
        before, heading = before + number, file.text_fields[0]


def _rows(sheet: Any) -> Iterator[Row]:
    """Those that hold anything."""
    sheet.reset_dimensions()  # some programs record the wrong size
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_ROWS:
            raise ValueError(f"a sheet has over {MAX_ROWS:,} rows")
        cells = [_text(value) for value in values[:MAX_COLUMNS]]
        if any(map(str.strip, cells)):
            yield Row(number, number, cells)


def _text(value: object) -> str:
    """Excel writes a carriage return in a cell as `_x000D_`."""
    return value.replace("_x000D_", "") if isinstance(value, str) else cell_text(value)


def _columns(file: IO[bytes]) -> list[str]:
    with closing(_workbook(file)) as book:
        return next((row.cells for row in _rows(book.worksheets[0])), [])


FORMATS = [
    CorpusFormat(
        name="xlsx",
        extensions=(".xlsx", ".xlsm"),
        called="a workbook",
        documents=_documents,
        place="row",
        slow=True,
        has_fields=True,
        seeks=True,
        columns=_columns,
    )
]
