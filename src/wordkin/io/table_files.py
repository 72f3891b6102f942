"""Saving a result table in the format that the file's name ends in. Text stays text in a spreadsheet."""

import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from wordkin.errors import WordkinError, printable
from wordkin.io.output import Outputs
from wordkin.io.paths import PathLike
from wordkin.results import Table, Tabular, plain, spreadsheet_text, write_table

SHEET_ROWS = 1_048_575  # Excel's limit, less the header

_WIDEST = 80  # characters of a workbook's column
_CHARACTER_CODE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class TableFile:
    """A file that a user asked for. It is checked at once, so make this before the long work starts."""

    def __init__(self, path: PathLike, *, force: bool, inputs: Iterable[PathLike | None] = ()) -> None:
        self._outputs = Outputs(path, force=force, inputs=inputs)
        self._suffix = self._outputs.paths[0].suffix.lower()
        if self._suffix not in _WRITERS:
            raise WordkinError(f"The name {path} does not say its format. End it in: {', '.join(_WRITERS)}.")

    def write(self, table: Table) -> None:
        with self._outputs.writing() as (scratch,):
            _WRITERS[self._suffix](table, scratch)


def save_table(table: Table | Tabular, path: PathLike, *, force: bool = False) -> None:
    """Write a result, such as lines or a sketch, as `.csv`, `.tsv` or an Excel workbook (`.xlsx`)."""
    if not isinstance(table, Table | Tabular):
        raise WordkinError(f"save_table takes a result of wordkin's and then a path, not {table!r:.40}.")
    TableFile(path, force=force).write(table if isinstance(table, Table) else table.to_table())


def _write_csv(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [spreadsheet_text(value) if isinstance(value, str) else plain(value) for value in row]
            for row in (table.columns, *table.rows())
        )


def _write_tsv(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_table(table, file, spreadsheet_text)


def _write_workbook(table: Table, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    if len(table) > SHEET_ROWS:
        raise WordkinError(
            f"A sheet holds {SHEET_ROWS:,} rows, not {len(table):,}. Write a .csv, or lower -k."
        )
    book = Workbook(write_only=True)
    sheet, to_the_right = book.create_sheet("wordkin"), Alignment(horizontal="right")
    sheet.freeze_panes = "A2"
    for number, (name, values) in enumerate(table.columns.items(), 1):
        longest = max(len(str(value)) for value in (name, *values[:1000]))
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 2, _WIDEST)

    def cell(column: str, value: object) -> object:
        if not isinstance(value, str):
            return plain(value)
        # Excel would read `_x0041_` as `A`, and XML cannot hold every character.
        text = printable(_CHARACTER_CODE.sub("_x005F_", value)).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"  # or `=1+1` would be a formula
        if column == "left":  # of a concordance, so that it ends at the match
            made.alignment = to_the_right
        return made

    for row in table.columns, *table.rows():
        sheet.append(list(map(cell, table.columns, row)))
    book.save(path)


_WRITERS: dict[str, Callable[[Table, Path], None]] = {
    ".csv": _write_csv,
    ".tsv": _write_tsv,
    ".xlsx": _write_workbook,
}
