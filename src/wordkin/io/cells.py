"""Finding a table's separator, and cutting its lines into cells."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from wordkin.io.numbers import is_number

SPACES = " "
SAMPLE_LINES = 200
MAX_LINES_IN_CELL = 30

_NO_SUPPORT = (0, 0)
_COMMENT = re.compile(r"\s*(#+ |#+\s*$|#[-=*]{2}|// |```\w*\s*$|sep=.\s*$)")
_RULE = re.compile(r"[\s|:+]*[-=]{3}[-=\s|:+,;]*")  # under the header of a Markdown or typed table
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def is_comment(line: str) -> bool:
    """`# a remark` is a comment, and `#tag` is a word. Rules, code fences and `sep=;` count too."""
    return bool(_COMMENT.match(line) or _RULE.fullmatch(line))


def spread(items: Sequence, most: int = SAMPLE_LINES) -> Sequence:
    """A sample from all over a sequence."""
    return items[:: len(items) // most + 1]


def find_separator(lines: Sequence[str], columns: int, *, spaces: bool = True) -> str | None:
    """The separator that gives the most lines at least `columns` cells. Spaces are the last resort."""
    sample = [line[:10_000] for line in spread([line for line in lines if line.strip(" \t,;")])]
    sample = [line for line in sample if not is_comment(line)]
    support = {separator: _support(sample, separator, columns) for separator in "\t;,|"}
    by_spaces = _support(sample, SPACES, columns) if spaces else _NO_SUPPORT
    # In `cat dog 3,5` the comma is no separator, nor is the colon in `cat obj:eat 3`.
    if by_spaces[0] or any(support[separator][0] for separator in "\t;|"):
        rest = [line for line in sample if "," in _DECIMAL_COMMA.sub(".", line)]
        if 2 * len(rest) <= support[","][0]:
            support[","] = _NO_SUPPORT
    best = max(support, key=support.__getitem__)
    if support[best][0]:
        return best
    colons = spaces and _support(sample, ":", columns)[0]
    if colons and (not by_spaces[0] or any(map(is_number, cut(sample[-1], ":")[2:]))):
        return ":"
    return SPACES if by_spaces[0] else None


def _support(lines: list[str], separator: str, columns: int) -> tuple[int, int]:
    """How many lines the separator fills, and how many end in a number. Nothing, unless it fills most."""
    rows = [cut(line, separator) for line in lines]
    full = [i for i, cells in enumerate(rows) if len(cells) - cells.count("") >= columns]
    if not full:
        return _NO_SUPPORT
    body = len(rows) - min(full[0], len(full) + 2)  # without the titles
    if 2 * len(full) + (separator == "\t") <= body:
        return _NO_SUPPORT
    return len(full), sum(is_number(rows[i][-1]) for i in full)


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    # A quote is part of the word unless it wraps the whole cell. A tab ends it, since `"` can be a word.
    if separator == SPACES:
        return re.compile(r'\s*(?:"(?!\s)((?:[^"]|"")++)"(?=\s|\Z)|(\S*))(\s+(?=\S)|\s*\Z)')
    mark = re.escape(separator)
    return re.compile(rf'(?: *+"((?:[^"\t]|"")*+)" *+|([^{mark}]*+))({mark}|\Z)')


def cut(line: str, separator: str) -> list[str]:
    """The cells of a line, without their quotes and the spaces around them."""
    if '"' not in line:
        return line.split() if separator == SPACES else [cell.strip() for cell in line.split(separator)]
    cells = []
    for match in _cell_pattern(separator).finditer(line):
        cells.append((match[2] if match[1] is None else match[1].replace('""', '"')).strip())
        if not match[3]:
            break
    return cells


def with_cell(row: str, separator: str, column: int, value: str) -> str:
    """A row's text with a value that needs no quotes in one cell, and every other character as it was."""
    if (missing := column + 1 - len(cut(row, separator))) > 0:
        return row + separator * missing + value
    cell = list(_cell_pattern(separator).finditer(row))[column]
    start = cell.end() - len(cell[0].lstrip()) if separator == SPACES else cell.start()
    return row[:start] + value + row[cell.start(3) :]


def records(lines: Sequence[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is neither empty nor a comment."""
    resume = 0
    for number, line in enumerate(lines, 1):
        if number <= resume or (not line[:1].isalnum() and is_comment(line)):
            continue
        if '"' in line:
            line, resume = whole_row(lines, number, separator)
        cells = cut(line, separator)
        if any(cells):
            yield number, cells


def whole_row(lines: Sequence[str], number: int, separator: str) -> tuple[str, int]:
    """A row whose quoted cell holds line breaks, and its last line. Otherwise the line as it is."""
    joined = lines[number - 1]
    if joined.count('"') % 2 == 0 or separator == SPACES:
        return joined, number
    for last in range(number + 1, min(number + MAX_LINES_IN_CELL, len(lines)) + 1):
        joined += "\n" + lines[last - 1]
        if joined.count('"') % 2 == 0:
            parts = _cell_pattern(separator).findall(joined)
            broken = [quoted for quoted, plain, _ in parts if "\n" in quoted + plain]
            if all(quoted and quoted[0] not in (separator, "\n") for quoted in broken):
                return joined, last
            break
    return lines[number - 1], number
