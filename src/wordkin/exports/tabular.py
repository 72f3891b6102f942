"""A thesaurus as a table of `word`, `neighbor`, `rank` and `score`: TSV, CSV, Parquet or an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.exports.writer import Spelling, joined, quoted, register_format, score_texts
from wordkin.io.markup import NOT_IN_XML, xml_text
from wordkin.io.table_files import SHEET_ROWS
from wordkin.results import spreadsheet_text
from wordkin.runtime.threads import in_threads
from wordkin.scorers.listing import Listing, Lists

COLUMNS = ("word", "neighbor", "rank", "score")

_SHEET = "xl/worksheets/sheet{}.xml"
_END_OF_ROWS = b"</sheetData>"
_CHARACTER_CODE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")


@register_format("tsv", extensions=(".tsv",))
def write_tsv(listing: Listing, path: Path) -> None:
    _write_separated(listing, path, "\t", listing.names)


@register_format("csv", extensions=(".csv",))
def write_csv(listing: Listing, path: Path) -> None:
    """A double click opens CSV in a spreadsheet, so no word in it may be a formula."""
    _write_separated(listing, path, ",", map(spreadsheet_text, listing.names))


def _write_separated(listing: Listing, path: Path, separator: str, spellings: Iterable[str]) -> None:
    names = quoted(spellings, separator)

    def text(lists: Lists) -> memoryview:
        words, neighbors, ranks, scores = lists.pairs()
        columns = names.take(words), separator, names.take(neighbors), separator, ranks, separator
        return joined(*columns, score_texts(scores).fill_null(""), "\n")

    with path.open("wb") as file:
        file.write(f"{separator.join(COLUMNS)}\n".encode())
        file.writelines(in_threads(text, listing, listing.query.threads))


@register_format("parquet", extensions=(".parquet", ".pq"))
def write_parquet(listing: Listing, path: Path) -> None:
    import pyarrow.parquet as pq

    names = pa.array(listing.names, pa.string())
    schema = pa.schema(zip(COLUMNS, (pa.string(), pa.string(), pa.int64(), pa.float64()), strict=True))
    with path.open("wb") as file, pq.ParquetWriter(file, schema, use_dictionary=list(COLUMNS[:3])) as writer:
        for lists in listing:
            words, neighbors, ranks, scores = lists.pairs()
            columns = [names.take(words), names.take(neighbors), ranks, pa.array(scores, from_pandas=True)]
            writer.write_table(pa.table(columns, schema=schema))


@register_format("xlsx", extensions=(".xlsx",))
def write_workbook(listing: Listing, path: Path) -> None:
    """Every word is text. openpyxl makes the workbook around the rows, and Arrow writes the rows' XML.

    A library that takes a call for each cell, such as XlsxWriter, is many times slower on a whole thesaurus.
    """
    names = Spelling(listing.names, _text_cell)
    opening, _, closing = _frame(1).read(_SHEET.format(1)).partition(_END_OF_ROWS)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for sheet, batches in groupby(_rows(listing, names), key=lambda batch: batch[0]):
            with book.open(_SHEET.format(sheet), "w") as file:
                file.write(opening)
                for _, text in batches:
                    file.write(text)
                file.write(_END_OF_ROWS + closing)
        frame = _frame(sheet)
        for name in sorted({*frame.namelist()} - {*book.namelist()}):
            book.writestr(name, frame.read(name))
    names.report(NOT_IN_XML)


def _frame(sheets: int) -> zipfile.ZipFile:
    """A workbook of sheets that hold the header alone. Its style 1 is the format Text."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, saved = Workbook(write_only=True), io.BytesIO()
    for number in range(1, sheets + 1):
        sheet = book.create_sheet("Thesaurus" if number == 1 else f"Thesaurus {number}")
        sheet.freeze_panes = "A2"
        sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 24
        header = [WriteOnlyCell(sheet, name) for name in COLUMNS]
        for cell in header:
            cell.number_format = "@"
        sheet.append(header)
    book.save(saved)
    return zipfile.ZipFile(saved)


def _text_cell(word: str) -> str | None:
    if (text := xml_text(word)) is None:
        return None
    # Excel would read `_x0041_` as `A`, unless it is cut into two runs.
    runs = [f'<t xml:space="preserve">{run}</t>' for run in _CHARACTER_CODE.split(text)]
    content = runs[0] if len(runs) == 1 else "".join(f"<r>{run}</r>" for run in runs)
    return f' s="1" t="inlineStr"><is>{content}</is></c>'


def _rows(listing: Listing, names: Spelling) -> Iterator[tuple[int, memoryview]]:
    """Batches of rows, each with the number of its sheet."""
    yield 1, memoryview(b"")
    written = 0
    for lists in listing:
        pairs = lists.pairs()
        fit = names.holds(pairs[0]) & names.holds(pairs[1])
        sheets, places = np.divmod(written + np.arange(fit.sum()), SHEET_ROWS)
        written += len(places)
        for sheet in np.unique(sheets).tolist():
            words, neighbors, ranks, scores = (column[fit][sheets == sheet] for column in pairs)
            row = pa.array(places[sheets == sheet] + 2).cast(pa.string())
            kinds = pc.if_else(pa.array(np.isfinite(scores)), "n", "str")  # a cell has no number for infinity
            values = score_texts(scores).fill_null("")
            cells = (
                *('"><c r="A', row, '"', names[words], '<c r="B', row, '"', names[neighbors]),
                *('<c r="C', row, '"><v>', ranks, '</v></c><c r="D', row, '" t="', kinds, '"><v>', values),
            )
            yield sheet + 1, joined('<row r="', row, *cells, "</v></c></row>")
