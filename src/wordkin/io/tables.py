"""The one reader for tables that people bring, however they were saved or typed.

Every cell stays text: `null`, `NA`, `007`, `#tag` and `"` are words. The reader finds the separator and the
header, and passes over titles, comments, and empty rows and columns.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wordkin.errors import WordkinError
from wordkin.io.cells import SPACES, cut, find_separator, records, spread
from wordkin.io.header import columns_under, commented_header, filled, find_column, find_start, heading_key
from wordkin.io.numbers import doubtful_count, mostly_numbers, parse_number
from wordkin.io.output import PathLike
from wordkin.io.paths import read_text, refuse_json, shown_name
from wordkin.runtime.progress import note

MAX_TITLE_ROWS = 20
MAX_COLUMNS = 1000

Record = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """Columns of text, all of one length. A cell that a row lacks is empty."""

    name: str
    header: list[str] | None
    columns: list[Sequence[str]]
    lines: Sequence[int]  # the line in the file of each row
    separator: str = "\t"

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, exact: str, *aliases: str) -> int | None:
        """The one column under the exact heading, or failing that under an alias."""
        return find_column(self.name, self.header or (), exact, *aliases)

    def under(self, *headings: str) -> list[int]:
        """Every column under any of these headings."""
        return columns_under(self.header or (), *headings)

    def title(self, column: int) -> str:
        """A column as a message names it."""
        heading = self.header[column] if self.header else ""
        return f"column {column + 1}" + (f" ({heading})" if heading else "")

    def error(self, row: int, message: str) -> WordkinError:
        return WordkinError(f"{self.name}, line {self.lines[row]}: {message}")

    def is_numeric(self, column: int) -> bool:
        return mostly_numbers(spread(self.columns[column]))

    def words(self, column: int) -> list[str]:
        """A column in which no cell may be empty."""
        cells = list(self.columns[column])
        if "" in cells:
            raise self._gap(cells.index(""), column, "a word")
        return cells

    def terms(self, column: int) -> list[str]:
        """`words` to look up in a model. A no-break space, as pasted from a page, is a space."""
        return [word.replace("\xa0", " ") for word in self.words(column)]

    def numbers(self, column: int, *, counts: bool = False) -> list[float]:
        """A column of finite numbers. Among `counts`, `1,234` may be either number, and is an error."""
        cells = self.columns[column]
        values = {cell: parse_number(cell) for cell in dict.fromkeys(cells)}
        for cell, value in values.items():
            if not cell:
                raise self._gap(cells.index(cell), column, "a number")
            if value is None or (counts and value < 0):
                wanted = "a count" if counts else "a number"
                problem = f"{cell[:40]!r} in {self.title(column)} is not {wanted}."
                raise self.error(cells.index(cell), f"{problem} Correct or remove the line.")
        if counts and (doubtful := doubtful_count(set(values))):
            problem = f"{doubtful!r} may be thousands or a fraction."
            raise self.error(cells.index(doubtful), f"{problem} Write it as 1234, or as 1.2340.")
        return [values[cell] for cell in cells]  # type: ignore[misc]

    def _gap(self, row: int, column: int, wanted: str) -> WordkinError:
        found = ", ".join(repr(cells[row][:40]) for cells in self.columns[:5] if cells[row])
        return self.error(
            row,
            f"{self.title(column)} needs {wanted}, but the line has only {found}. "
            "Fill it in, with the separator of the other lines, or remove the line.",
        )


def read_table(
    path: PathLike, *, columns: int = 2, headings: Collection[str] = (), encoding: str = "utf-8"
) -> Sheet:
    """Read a table of at least `columns` columns. An empty file gives no rows.

    The header is a row with two of `headings`, or a row of text above a column of numbers.
    """
    return parse_table(
        read_text(path, encoding=encoding), shown_name(path), columns=columns, headings=headings
    )


def parse_table(text: str, name: str, *, columns: int = 2, headings: Collection[str] = ()) -> Sheet:
    """`read_table` for text that is already in hand."""
    refuse_json(text, name)
    lines = text.split("\n")
    separator = find_separator(lines, columns) or _first_separator(lines, name, columns)
    if separator is None:
        return Sheet(name, None, [()] * columns, [])
    return cut_table(lines, name, separator, columns, headings)


def _first_separator(lines: list[str], name: str, columns: int) -> str | None:
    """Where most lines are short, the separator of the first one shows which. None if there is no line."""
    for number, _ in records(lines, "\t"):
        line = lines[number - 1]
        if line.strip(" \t,;"):
            if separator := find_separator([line], columns):
                return separator
            raise WordkinError(
                f"{name}, line {number}: expected {columns} columns, but found {line[:60]!r}. "
                "Fill them all in, and separate them with tabs, commas or semicolons."
            )
    return None


def cut_table(lines: list[str], name: str, separator: str, columns: int, headings: Collection[str]) -> Sheet:
    """The table in lines whose separator is known."""
    rows = [row for row in records(lines, separator) if row[1][0][:1] != "#" or filled(row[1]) >= columns]
    _check_size(rows, name)
    header, rows = _split_header(rows, lines, name, separator, columns, set(map(heading_key, headings)))
    if separator == SPACES:
        header, rows = _aligned(header, rows, lines, name)
    elif separator == ",":
        _check_commas(header, rows, name)
    elif separator == "\t":
        header, rows = _mend_tabs(header, rows, lines)
    return _sheet(name, header, rows, separator, columns)


def _check_size(rows: list[Record], name: str) -> None:
    """Every row is padded to the widest, so one stray row must not multiply the memory."""
    most = min(MAX_COLUMNS, 20 * _usual_width(rows) + 1_000_000 // (len(rows) + 1))
    for number, cells in rows:
        if len(cells) > most:
            if any(cells[most:]):
                raise WordkinError(
                    f"{name}, line {number}: {len(cells):,} columns are too many. Is it a row?"
                )
            del cells[most:]


def _split_header(
    rows: list[Record], lines: list[str], name: str, separator: str, columns: int, keys: set[str]
) -> tuple[list[str] | None, list[Record]]:
    top, sample = ([cells for _, cells in part] for part in (rows[:MAX_TITLE_ROWS], spread(rows[1:])))
    start, header = find_start(top, sample, columns, keys, separator)
    for number, cells in rows[:start]:
        if cells is not header or not keys.intersection(map(heading_key, cells)):
            role = "the header" if cells is header else "a title"
            note(f"{name}: took line {number} ({lines[number - 1].strip()[:40]!r}) for {role}.")
    if header is None and rows:
        number, cells = rows[start]
        header = commented_header(lines[: number - 1], len(cells), separator, keys)
    return header, [row for row in rows[start:] if row[1] != header]  # joined files repeat their header


def _usual_width(rows: list[Record]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], -width), default=0)


def _aligned(
    header: list[str] | None, rows: list[Record], lines: list[str], name: str
) -> tuple[list[str] | None, list[Record]]:
    """Where spaces separate, a term with a space needs wider gaps around it, or quotes."""
    width = _usual_width(rows)
    for number, cells in rows:
        if len(cells) != width:
            line = lines[number - 1].split(" # ")[0].strip()
            cells[:] = cut(line, SPACES) if len(cut(line, SPACES)) == width else re.split(r"\s{2,}|\t", line)
            if len(cells) != width:
                raise WordkinError(
                    f"{name}, line {number}: {line[:60]!r} does not have the {width} columns of the other "
                    "lines. If a term has a space in it, separate the columns with tabs."
                )
    if header and rows and len(header) != width:  # such as `Word 1  Word 2  Human (mean)`
        header = re.split(r" (?![\d(])", " ".join(header))
        header = header if len(header) == width else None
    return header, rows


def _check_commas(header: list[str] | None, rows: list[Record], name: str) -> None:
    width = len(header) if header else _usual_width(rows)
    for number, cells in rows:
        if len(cells) > width and any(cells[width:]):
            raise WordkinError(
                f"{name}, line {number}: {','.join(cells)[:60]!r} has more than {width} columns. "
                "Put quotes around a word or a number with a comma in it, or separate the columns with tabs."
            )


def _mend_tabs(
    header: list[str] | None, rows: list[Record], lines: list[str]
) -> tuple[list[str] | None, list[Record]]:
    """A row may have too many tabs: inside quotes, or typed after a short word to line the columns up."""
    width = len(header) if header else _usual_width(rows)
    for number, cells in rows:
        if len(cells) > width and '"' in (line := lines[number - 1]) and len(line) < csv.field_size_limit():
            quoted = [cell.strip() for cell in next(csv.reader([line], delimiter="\t"))]
            if len(quoted) == width and line.count('"') % 2 == 0:
                cells[:] = quoted
    everything = [cells for _, cells in rows] + ([header] if header else [])
    if len(set(map(len, everything))) > 1 and len(set(map(filled, everything))) == 1:
        return header and list(filter(None, header)), [(n, list(filter(None, cells))) for n, cells in rows]
    return header, rows


def _sheet(name: str, header: list[str] | None, rows: list[Record], separator: str, least: int) -> Sheet:
    width = max([len(header or ()), *(len(cells) for _, cells in rows)])
    padded = [cells if len(cells) == width else cells + [""] * (width - len(cells)) for _, cells in rows]
    columns = [[cells[j] for cells in padded] for j in range(width)]
    headings = [*(header or ()), *[""] * width][:width]
    kept = [j for j in range(width) if headings[j] or any(columns[j])]
    missing = max(least - len(kept), 0)
    return Sheet(
        name,
        [headings[j] for j in kept] + [""] * missing if header else None,
        [*(columns[j] for j in kept), *[[""] * len(rows)] * missing],
        [number for number, _ in rows],
        separator,
    )
