"""The one reader of the tables that people bring. Every cell stays text: `null`, `007` and `#tag` are words.

- Separator: the tab, semicolon, comma or bar that sets known headings apart, or else that gives the most rows
  their columns. Failing those, spaces, and then colons.
- Quotes count only around a whole cell, as in CSV. Spaces around a cell are no part of it.
- Comments start with `# ` or `// `. They are passed over, as are empty rows and columns, `sep=;`, and the
  rules and fences of Markdown.
- Header: a row of known headings, or of text above a column of numbers, with only titles above it.
- Titles are narrower than the header, or are prose, and hold no data. Without one, only a lone cell is a title.
- Numbers have a decimal point or comma, and may be grouped in thousands.
"""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, tee, zip_longest
from typing import Any, NamedTuple

from wordkin.errors import WordkinError
from wordkin.io.paths import PathLike, read_text, shown_name
from wordkin.runtime.progress import note

SPACES = " "
MAX_TITLE_ROWS = 20
MAX_COLUMNS = 1000

_MARKS = "\t;,|"
_SAMPLE_ROWS = 200
_COMMENT = re.compile(r"\s*(#+ +\S|#[-=*]{2}|// |```\w*\s*$|sep=.\s*$)")
_COMMENT_STARTS = frozenset(" \t#/`s|:+-=")  # spares most lines the patterns
_RULE = re.compile(r"[\s|:+]*[-=]{3}[-=\s|:+,;]*")
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_QUOTE_AFTER_TAB = re.compile(r'\t *"')
_JSON = re.compile(r"""\s*[\[{][\s\[{]*(["'])[^"'\n]+\1\s*[,:\]]""")

_MISSING = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"})
_SIGNS = str.maketrans("\u2212－．，", "--.,")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED_NUMBER = re.compile(r"([+-]?[1-9]\d{0,2}([., '’\u00a0\u202f])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_THOUSANDS_OR_FRACTION = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SPOILED_NUMBER = re.compile(r"^[^\w(\[]|^\d|\d[.,]\d|^inf(inity)?$", re.IGNORECASE)  # `#DIV/0!`, `about 3.5`
_DECIMAL_COMMA = re.compile(r"(?<![^\s;|])-?\d+,\d+(?![^\s;|])")


class Row(NamedTuple):
    line: int  # from 1
    last_line: int  # a later one where a quoted cell holds a line break
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """Columns of text, all of one length. A cell that a row lacks is empty."""

    name: str
    header: list[str] | None
    columns: list[Sequence[str]]
    lines: Sequence[int]  # the line in the file of each row
    separator: str
    lines_above: Sequence[int] = ()  # those of the titles and the header

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Sequence[int]) -> "Sheet":
        columns: list[Sequence[str]] = [[cells[row] for row in rows] for cells in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def find(self, exact: str, *aliases: str) -> int | None:
        return find_column(self.name, self.header or (), exact, *aliases)

    def under(self, *headings: str) -> list[int]:
        return columns_under(self.header or (), *headings)

    def title(self, column: int) -> str:
        """A column as a message names it."""
        heading = self.header[column] if self.header else ""
        return f"column {column + 1}" + (f" ({heading})" if heading else "")

    def error(self, row: int, message: str) -> WordkinError:
        return WordkinError(f"{self.name}, line {self.lines[row]}: {message}")

    def is_numeric(self, column: int) -> bool:
        return _mostly_numbers(_spread(self.columns[column]))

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
        cells, values = self.columns[column], {}
        for cell in dict.fromkeys(cells):
            if not cell:
                raise self._gap(cells.index(cell), column, "a number")
            value = parse_number(cell)
            if value is None or (counts and value < 0):
                problem = f"{cell[:40]!r} in {self.title(column)} is not a {'count' if counts else 'number'}."
                raise self.error(cells.index(cell), f"{problem} Correct or remove the line.")
            values[cell] = value
        if counts and (doubtful := _doubtful_count(values)):
            problem = f"{doubtful!r} may be thousands or a fraction."
            raise self.error(cells.index(doubtful), f"{problem} Write it as 1234, or as 1.2340.")
        return [values[cell] for cell in cells]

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
    """Read a table of at least `columns` columns, whose header may have `headings`. An empty file has no rows."""
    text = read_text(path, encoding=encoding)
    return parse_table(text, shown_name(path), columns=columns, headings=headings)


def frame_sheet(frame: Any, name: str) -> Sheet:
    """A pandas table, as if it were read from a file. A missing value is an empty cell."""
    if not hasattr(frame, "fillna") or frame.empty:
        raise WordkinError(f"{name} is not a pandas table with rows. Give one, or a list.")
    columns = frame.astype(object).where(frame.notna(), "").astype(str).T.to_numpy().tolist()
    return Sheet(name, list(map(str, frame.columns)), columns, range(1, len(frame) + 1), "\t")


def parse_table(text: str, name: str, *, columns: int = 2, headings: Collection[str] = ()) -> Sheet:
    """`read_table` for text that is already in hand."""
    if _JSON.match(text):  # it has commas and quotes enough to pass for a table
        raise WordkinError(f"{name} looks like JSON. Give plain lines, with tabs or commas between columns.")
    lines = text.split("\n")
    separator = find_separator(lines, columns, headings) or "\t"
    rows = table_rows(lines, separator, columns)
    _check_size(rows, name)
    if separator == SPACES:
        _align(rows, lines)
    if rows and all(filled(row.cells) < columns for row in rows):
        raise WordkinError(
            f"{name}, line {rows[0].line}: expected {columns} columns, but found {lines[rows[0].line - 1][:60]!r}. "
            "Fill them all in, and separate them with tabs, commas or semicolons."
        )
    header, above, rows = _split_top(rows, lines, name, separator, columns, headings)
    _check_widths(header, rows, lines, name, separator)
    if separator == "\t":
        _drop_padding([row.cells for row in rows] + ([header] if header else []))
    header, kept = _filled_columns(header, rows, columns)
    return Sheet(name, header, kept, [row.line for row in rows], separator, above)


def _filled_columns(
    header: list[str] | None, rows: list[Row], least: int
) -> tuple[list[str] | None, list[Sequence[str]]]:
    """The headings and cells of the columns that hold anything, and empty ones to make up `least`."""
    table = [header or [], *(row.cells for row in rows)]
    columns = ([cells[j] if j < len(cells) else "" for cells in table] for j in range(max(map(len, table))))
    kept = list(filter(any, columns))
    kept += [[""] * len(table)] * (least - len(kept))
    return [cells[0] for cells in kept] if header else None, [cells[1:] for cells in kept]


def _check_size(rows: list[Row], name: str) -> None:
    """Every row is padded to the widest, so one stray row must not multiply the memory."""
    most = min(MAX_COLUMNS, 20 * _usual(len(row.cells) for row in rows) + 1_000_000 // (len(rows) + 1))
    for line, _, cells in rows:
        if len(cells) > most:
            if any(cells[most:]):
                raise WordkinError(f"{name}, line {line}: {len(cells):,} columns are too many. Is it a row?")
            del cells[most:]


def _align(rows: list[Row], lines: list[str]) -> None:
    """Where spaces separate, a term with a space needs wider gaps around it, or quotes."""
    width = _usual(len(row.cells) for row in rows)
    for line, _, cells in rows:
        if len(cells) != width:
            text = lines[line - 1].partition(" # ")[0].strip()
            readings = split_line(text, SPACES), re.split(r"\s{2,}|\t", text)
            cells[:] = next((reading for reading in readings if len(reading) == width), cells)


def _check_widths(
    header: list[str] | None, rows: list[Row], lines: list[str], name: str, separator: str
) -> None:
    """Spaces and commas also occur inside words and numbers, so a row of another width is in doubt."""
    width = len(header) if header else _usual(len(row.cells) for row in rows)
    for line, _, cells in rows:
        if separator == SPACES and len(cells) != width:
            advice = "If a term has a space in it, separate the columns with tabs."
        elif separator == "," and any(cells[width:]):
            advice = "Put quotes around a word or a number with a comma in it, or separate with tabs."
        else:
            continue
        raise WordkinError(
            f"{name}, line {line}: {lines[line - 1][:60]!r} does not have the {width} columns of the other "
            f"lines. {advice}"
        )


def _drop_padding(rows: list[list[str]]) -> None:
    """Tabs typed to line the columns up give rows of different lengths, with equally many cells filled."""
    if len(set(map(len, rows))) > 1 and len(set(map(filled, rows))) == 1:
        for cells in rows:
            cells[:] = filter(None, cells)


# The separator


def find_separator(lines: Sequence[str], columns: int, headings: Collection[str] = ()) -> str | None:
    """The separator of a table that needs `columns` columns. Spaces and colons never cut up a lone column."""
    lines = [line for line in lines if line.strip(" \t\n,;")]
    top, sample = (
        [line[:10_000] for line in some if not _is_comment(line, columns)]
        for some in (lines[:MAX_TITLE_ROWS], _spread(lines))
    )
    for line, below in zip(top, top[1:] + top[-1:], strict=True):
        rows = {mark: split_line(line, mark) for mark in _MARKS}
        # One heading is weak evidence, so a mark beside it must also be in the next line.
        usable = (mark for mark in _MARKS if columns > 1 or mark not in line or mark in below)
        if naming := [mark for mark in usable if _is_named(rows[mark], headings, columns)]:
            return max(naming, key=lambda mark: len(rows[mark]))
    # In `cat dog 3,5` the comma separates nothing.
    masked = [_DECIMAL_COMMA.sub("0", line) for line in sample]
    for marks in (_MARKS, SPACES, ":") if columns > 1 else (_MARKS,):
        support = {mark: _support(masked, mark, columns) for mark in marks}
        if max(support.values()) > (0, 0):
            return max(marks, key=support.__getitem__)
    # No separator fills most rows. A list may have empty columns beside it; a table has faults to report.
    if columns == 1:
        return next((mark for mark in ";," if masked and all(mark in line for line in masked)), None)
    return next((mark for mark in _MARKS if any(mark in line for line in sample)), None)


def _support(lines: list[str], separator: str, columns: int) -> tuple[int, int]:
    """How many lines get their columns, and how many of those end in a number. Nothing, unless most do."""
    rows = [split_line(line, separator) for line in lines]
    full = [i for i, cells in enumerate(rows) if filled(cells) >= max(columns, 2)]
    titles = min(full[0], len(full) + 2) if full and columns > 2 else 0
    body = len(rows) - titles
    if 2 * len(full) < body or (2 * len(full) == body and columns == 1):  # in doubt, a line is one term
        return 0, 0
    return len(full), sum(is_number(rows[i][-1]) for i in full)


# Rows, quotes and comments


def table_rows(lines: Sequence[str], separator: str, columns: int = 2) -> list[Row]:
    """The rows that are neither empty nor comments, without the spaces around their cells."""
    lines = ["" if line[:1] in _COMMENT_STARTS and _is_comment(line, columns) else line for line in lines]
    width = _usual(line.count(separator) + 1 for line in _spread(list(filter(None, lines))))
    rows = []
    for row in split_rows(lines, separator, width):
        cells = row.cells
        cells[:] = map(str.strip, cells)
        # Alone on its line, `#remark` is a word only in a list.
        if any(cells) and not (cells[0][:1] == "#" and filled(cells) < columns):
            rows.append(row)
    return rows


def _is_comment(line: str, columns: int) -> bool:
    is_word = columns == 1 and "|" not in line  # a list of punctuation may hold `---`
    return bool(_COMMENT.match(line) or (not is_word and _RULE.fullmatch(line)))


def split_rows(
    lines: Iterable[str], separator: str, width: int, *, strict: bool = False, first_line: int = 1
) -> Iterator[Row]:
    """Each row of a stream of lines. `width` is the usual number of cells, or 0 if that is unknown.

    A quote that wraps no cell is part of its word. With `strict` it is a `csv.Error` that names its line.
    """
    lines, number = iter(lines), first_line
    one_row = _row_reader(separator)
    while (line := next(lines, None)) is not None:
        text, taken = line.removesuffix("\n"), 1
        if separator == SPACES or '"' not in text:
            cells = _split(text, separator)
        elif separator == "\t" and not _opens_quote(text):
            cells = text.split("\t")
        elif separator != "\t" and (whole := one_row(text)):  # most rows need no look ahead
            cells = whole
        else:
            lines, ahead = tee(lines)
            quoted = _quoted_row(chain([line], ahead), separator, width)
            del ahead  # or it would hold on to every line
            if strict and quoted is None:
                raise _unpaired(number)
            cells, taken = quoted or (_split(text, separator), 1)
            for _ in range(taken - 1):
                next(lines)
        yield Row(number, number + taken - 1, cells)
        number += taken


def csv_rows(lines: Iterable[str], separator: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row, as by a strict `split_rows` but faster. A cell loses its leading spaces."""
    reader, number = _csv_reader(lines, separator), first_line
    try:
        for cells in reader:
            yield number, cells
            number = first_line + reader.line_num
    except csv.Error:
        raise _unpaired(number) from None


def _unpaired(line: int) -> csv.Error:
    return csv.Error(f"line {line}: the quotes do not pair up")


def _csv_reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _row_reader(separator: str) -> Callable[[str], list[str] | None]:
    """Gives the cells of a line that is a whole row of CSV. Making a reader costs more than reading a row."""
    waiting: list[str] = []
    reader: Any = _csv_reader(iter(waiting.pop, None), separator) if separator != SPACES else None

    def cells(line: str) -> list[str] | None:
        waiting.append(line)
        try:
            return next(reader)
        except (csv.Error, IndexError):  # the latter if it wants another line
            return None

    return cells


def _opens_quote(line: str) -> bool:
    return line.lstrip(" ").startswith('"') or _QUOTE_AFTER_TAB.search(line) is not None


def _csv_row(lines: Iterable[str], separator: str) -> tuple[list[str], int] | None:
    """The cells of the row that starts here and the lines that it takes, if its quotes are those of CSV."""
    reader = _csv_reader(lines, separator)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None


def _quoted_row(lines: Iterator[str], separator: str, width: int) -> tuple[list[str], int] | None:
    """Most programs write TSV without quoting, so there lines that are whole rows as they stand are rows."""
    lines, again = tee(line if line.endswith("\n") else line + "\n" for line in lines)
    row = _csv_row(lines, separator)
    if row and separator == "\t":
        taken = islice(again, row[1])
        if all(line.count("\t") + 1 == width and line[0] != "\t" for line in taken):
            return None
    return row


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return (line.split() or [""]) if separator == SPACES else line.split(separator)
    pieces = _spaced_cells(line)[1::2] if separator == SPACES else line.split(separator)
    return [match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell for cell in pieces]


def _spaced_cells(line: str) -> list[str]:
    """The gaps and the cells of a line, in turn."""
    return re.split(r'("(?!\s)(?:[^"]|"")++"(?!\S)|\S+)', line)


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line by itself."""
    return [cell.strip() for cell in next(split_rows([line], separator, 0)).cells]


def with_cell(text: str, cells: Sequence[str], separator: str, column: int, value: str) -> str:
    """The text of a row of `cells`, with a plain value in one of them and every other character as it was."""
    if column >= len(cells):
        return text + separator * (column + 1 - len(cells)) + value
    if separator == SPACES:
        pieces = _spaced_cells(text)
        pieces[2 * column + 1] = value
        return "".join(pieces)
    pieces = text.split(separator)
    start = column + sum(cell.count(separator) for cell in cells[:column])  # quoted cells may hold some
    pieces[start : start + 1 + cells[column].count(separator)] = [value]
    return separator.join(pieces)


# Titles and the header


def _split_top(
    rows: list[Row], lines: list[str], name: str, separator: str, columns: int, headings: Collection[str]
) -> tuple[list[str] | None, list[int], list[Row]]:
    """The header, the lines of it and the titles, and the rows of data. What might be data gets a note."""
    top = [row.cells for row in rows[:_SAMPLE_ROWS]]
    place = find_header(top, headings, columns, separator)
    if place is None:
        start = next(
            (i for i, cells in enumerate(top[:MAX_TITLE_ROWS]) if filled(cells) >= min(columns, 2)), 0
        )
        # NumPy writes its header as a comment.
        before = lines[: rows[start].line - 1][-MAX_TITLE_ROWS:] if rows else []
        comments = (split_line(line.lstrip("# "), separator) for line in before)
        named = (
            cells for cells in comments if _is_named(cells, headings, 2) and len(cells) == len(top[start])
        )
        header = next(named, None)
    else:
        start, header = place + 1, top[place]
    for line, _, cells in rows[:start]:
        if cells is not header or not _is_named(cells, headings, 2):
            role = "the header" if cells is header else "a title"
            note(f"{name}: took line {line} ({lines[line - 1].strip()[:40]!r}) for {role}.")
    repeated = header if header and filled(header) > 1 else None  # as joined files do; a lone one is a word
    return header, [row.line for row in rows[:start]], [row for row in rows[start:] if row.cells != repeated]


def find_header(
    rows: Sequence[list[str]], headings: Collection[str], columns: int, separator: str
) -> int | None:
    """The header's place among the first rows. A row in doubt is data, where a fault in it gets reported."""
    for is_header in (
        lambda i: _is_named(rows[i], headings, columns),
        lambda i: _is_above_numbers(rows[i], rows[i + 1 :], columns),
    ):
        for i, cells in enumerate(rows[:MAX_TITLE_ROWS]):
            if is_header(i) and all(_is_title(above, cells, columns, separator) for above in rows[:i]):
                return i
    return None


def _is_named(cells: list[str], headings: Collection[str], columns: int) -> bool:
    """Two known headings make a header, or one for a lone column. Beside a number it takes three."""
    known = set(map(heading_key, cells)).intersection(map(heading_key, headings)) - {""}
    return len(known) >= (3 if any(map(is_number, cells)) else min(columns, 2))


def _is_above_numbers(cells: list[str], below: Sequence[list[str]], columns: int) -> bool:
    if not below or filled(cells) < 2 or len(cells) == columns == 2:  # in a bare pair, numbers are words
        return False
    under = list(zip_longest(*below, fillvalue=""))[: len(cells)]
    numeric = [j for j, column in enumerate(under) if _mostly_numbers(column)]
    if any(is_number(cells[j]) for j in numeric) or not any(map(is_number, below[0])):
        return False
    if numeric == [0] and not cells[0]:  # pandas leaves the heading of its row numbers empty
        return True
    return any(not is_missing(cells[j]) and not _SPOILED_NUMBER.search(cells[j]) for j in numeric)


def _is_title(cells: list[str], header: list[str], columns: int, separator: str) -> bool:
    is_narrower = filled(cells) < filled(header)
    if any(map(is_number, cells)):
        return is_narrower and filled(cells) < max(columns, 2)  # it is too short to be data
    is_prose = len(cells) > len(header) if separator == SPACES else any(" " in cell for cell in cells)
    return is_narrower or is_prose


def heading_key(heading: str) -> str:
    """`Word 1`, `word_1` and `#Word1` are one heading, and so are `neighbour` and `neighbor`."""
    return re.sub(r"[\W_]+", "", heading.casefold()).replace("neighbour", "neighbor")


def columns_under(header: Sequence[str], *headings: str) -> list[int]:
    """Every column under any of these headings."""
    keys = set(map(heading_key, headings))
    return [column for column, cell in enumerate(header) if heading_key(cell) in keys]


def find_column(name: str, header: Sequence[str], exact: str, *aliases: str) -> int | None:
    """The column under the exact heading, or failing that under an alias. Two that compete are an error."""
    found = columns_under(header, exact) or columns_under(header, *aliases)
    if len(found) > 1:
        rivals = " and ".join(f"{column + 1} ({header[column]})" for column in found)
        raise WordkinError(
            f"{name}: columns {rivals} could each be the {exact}. Give one alone the heading {exact!r}."
        )
    return found[0] if found else None


# Numbers


def parse_number(cell: str) -> float | None:
    """The finite number in a cell, or None. A lone comma or point is the decimal mark."""
    if len(cell) > 400:
        return None
    cell = cell.translate(_SIGNS)
    scale = 100 if cell.endswith("%") else 1
    cell = cell.removesuffix("%").rstrip()
    if _PLAIN_NUMBER.fullmatch(cell):
        value = float(cell.replace(",", "."))
    elif grouped := _GROUPED_NUMBER.fullmatch(cell):
        value = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    else:
        return None
    return value / scale if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def is_missing(cell: str) -> bool:
    """Whether a cell among numbers says that there is none."""
    return cell.casefold() in _MISSING


def _mostly_numbers(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, given)) > len(given)


def _doubtful_count(cells: Collection[str]) -> str | None:
    """A count such as `1,234`, if no other cell shows that its mark is the decimal one."""
    for mark in ",.":
        marked = [cell for cell in cells if mark in cell and _PLAIN_NUMBER.fullmatch(cell)]
        either = marked and all(map(_THOUSANDS_OR_FRACTION.fullmatch, marked))
        if either and (mark == "," or any(map(str.isdigit, cells))):
            return min(marked)
    return None


def filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def _usual(widths: Iterable[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], -width), default=0)


def _spread(items: Sequence[str]) -> Sequence[str]:
    """A sample from all over a sequence."""
    return items[:: len(items) // _SAMPLE_ROWS + 1]
