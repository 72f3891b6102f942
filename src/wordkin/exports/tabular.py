"""A thesaurus as a table, with a row for each pair: TSV, CSV, Parquet or an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkin.exports.labelled import Labelled
from wordkin.exports.writer import Spelling, joined, quoted, register_format, score_texts, strings
from wordkin.io.markup import NOT_IN_XML, xml_text
from wordkin.io.table_files import SHEET_ROWS
from wordkin.results import RELATIONS, spreadsheet_text
from wordkin.runtime.threads import in_threads

TYPES = {
    **{"word": pa.string(), "neighbor": pa.string(), "rank": pa.int64(), "score": pa.float64()},
    **{"relation": pa.string(), "confidence": pa.float64()},  # these two only where there are relations
}

_SHEET = "xl/worksheets/sheet{}.xml"
_END_OF_ROWS = b"</sheetData>"
_CHARACTER_CODE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}_)")


def _columns(listing: Labelled) -> list[str]:
    return list(TYPES)[: 4 if listing.relations is None else None]


def _batches(listing: Labelled) -> Iterator[tuple[np.ndarray, ...]]:
    """An array for each of `_columns`, with numbers for the words and the relations."""
    for lists in listing:
        if listing.relations is None:
            yield lists.pairs()
        else:
            links = listing.labels_of(lists)
            yield *lists.pairs(), links.relations, links.confidences


@register_format("tsv", extensions=(".tsv",), labelled=True)
def write_tsv(listing: Labelled, path: Path) -> None:
    _write_separated(listing, path, "\t", listing.names)


@register_format("csv", extensions=(".csv",), labelled=True)
def write_csv(listing: Labelled, path: Path) -> None:
    """A double click opens CSV in a spreadsheet, so no word in it may be a formula."""
    _write_separated(listing, path, ",", map(spreadsheet_text, listing.names))


def _write_separated(listing: Labelled, path: Path, separator: str, spellings: Iterable[str]) -> None:
    names = quoted(spellings, separator)

    def text(batch: tuple[np.ndarray, ...]) -> memoryview:
        words, neighbors, ranks, scores, *labels = batch
        columns = [names.take(neighbors), ranks, score_texts(scores).fill_null("")]
        if labels:
            columns += strings(RELATIONS).take(labels[0]), score_texts(labels[1]).fill_null("")
        return joined(names.take(words), *(cell for column in columns for cell in (separator, column)), "\n")

    with path.open("wb") as file:
        file.write(f"{separator.join(_columns(listing))}\n".encode())
        file.writelines(in_threads(text, _batches(listing), listing.query.threads))


@register_format("parquet", extensions=(".parquet", ".pq"), labelled=True)
def write_parquet(listing: Labelled, path: Path) -> None:
    import pyarrow.parquet as pq

    names = pa.array(listing.names, pa.string())
    schema = pa.schema((name, TYPES[name]) for name in _columns(listing))
    repeating = [name for name in schema.names if TYPES[name] != pa.float64()]
    with path.open("wb") as file, pq.ParquetWriter(file, schema, use_dictionary=repeating) as writer:
        for words, neighbors, ranks, scores, *labels in _batches(listing):
            columns = [names.take(words), names.take(neighbors), ranks, pa.array(scores, from_pandas=True)]
            if labels:
                columns += pa.array(RELATIONS).take(labels[0]), pa.array(labels[1], from_pandas=True)
            writer.write_table(pa.table(columns, schema=schema))


@register_format("xlsx", extensions=(".xlsx",), labelled=True)
def write_workbook(listing: Labelled, path: Path) -> None:
    """Every word is text. openpyxl makes the workbook around the rows, and Arrow writes the rows' XML.

    A library that takes a call for each cell, such as XlsxWriter, is many times slower on a whole thesaurus.
    """
    names = Spelling(listing.names, _text_cell)
    opening, _, closing = _frame(1, _columns(listing)).read(_SHEET.format(1)).partition(_END_OF_ROWS)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for sheet, batches in groupby(_rows(listing, names), key=lambda batch: batch[0]):
            with book.open(_SHEET.format(sheet), "w") as file:
                file.write(opening)
                for _, text in batches:
                    file.write(text)
                file.write(_END_OF_ROWS + closing)
        frame = _frame(sheet, _columns(listing))
        for name in sorted({*frame.namelist()} - {*book.namelist()}):
            book.writestr(name, frame.read(name))
    names.report(NOT_IN_XML)


def _frame(sheets: int, columns: list[str]) -> zipfile.ZipFile:
    """A workbook of sheets that hold the header alone. Its style 1 is the format Text."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, saved = Workbook(write_only=True), io.BytesIO()
    for number in range(1, sheets + 1):
        sheet = book.create_sheet("Thesaurus" if number == 1 else f"Thesaurus {number}")
        sheet.freeze_panes = "A2"
        sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 24
        header = [WriteOnlyCell(sheet, name) for name in columns]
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


def _rows(listing: Labelled, names: Spelling) -> Iterator[tuple[int, memoryview]]:
    """Batches of rows, each with the number of its sheet."""
    yield 1, memoryview(b"")
    written = 0
    for pairs in _batches(listing):
        fit = names.holds(pairs[0]) & names.holds(pairs[1])
        sheets, places = np.divmod(written + np.arange(fit.sum()), SHEET_ROWS)
        written += len(places)
        for sheet in np.unique(sheets).tolist():
            words, neighbors, ranks, scores, *labels = (column[fit][sheets == sheet] for column in pairs)
            row = pa.array(places[sheets == sheet] + 2).cast(pa.string())
            cells = [
                *('"><c r="A', row, '"', names[words], '<c r="B', row, '"', names[neighbors]),
                *('<c r="C', row, '"><v>', ranks, "</v></c>", *_number_cell("D", row, scores)),
            ]
            if labels:
                relations = strings(map(_text_cell, RELATIONS)).take(labels[0])
                cells += '<c r="E', row, '"', relations, *_number_cell("F", row, labels[1])
            yield sheet + 1, joined('<row r="', row, *cells, "</row>")


def _number_cell(column: str, row: pa.Array, numbers: np.ndarray) -> tuple[str | pa.Array, ...]:
    kinds = pc.if_else(pa.array(np.isfinite(numbers)), "n", "str")  # a cell has no number for infinity
    return f'<c r="{column}', row, '" t="', kinds, '"><v>', score_texts(numbers).fill_null(""), "</v></c>"
