"""The text of a review file. A change rewrites its own cell and leaves the rest as it was."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.io.cells import SPACES, cut, find_separator, records, whole_row, with_cell
from wordkin.io.header import columns_under, find_column
from wordkin.io.paths import DAMAGE
from wordkin.io.tables import MAX_TITLE_ROWS
from wordkin.review.escaping import escape, unescape
from wordkin.review.journal import journal_path

ACCEPT, REJECT = "accept", "reject"
HEADER = ("word", "neighbor", "decision", "note")
WORKBOOKS = (".xlsx", ".xlsm")

_HEADINGS = (  # the exact heading, then its aliases
    ("word", "word1", "head", "headword", "term"),
    ("neighbor", "word2", "synonym"),
    ("decision", "status", "verdict", "review"),
)
_DECISIONS: dict[str, str | None] = {
    **dict.fromkeys((ACCEPT, "accepted", "a", "yes", "y", "ok", "true"), ACCEPT),
    **dict.fromkeys((REJECT, "rejected", "r", "no", "n", "false"), REJECT),
    **dict.fromkeys(("", "?")),
}
_SNIFFED_BYTES = 1 << 16


@dataclass(frozen=True)
class Row:
    word: str
    neighbor: str
    decision: str | None
    lines: range  # positions in the file's lines: more than one where a note has a line break


class ReviewFile:
    """The rows of a review file, under a header with `word`, `neighbor` and `decision` or in that order."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        if not text.strip(" \t\n,;"):
            text = ("," if name.lower().endswith(".csv") else "\t").join(HEADER)
        self._lines = text.removesuffix("\n").split("\n")
        self._separator, header_line, header = _layout(self._lines)
        self._columns = [find_column(name, header or HEADER, *headings) or 0 for headings in _HEADINGS]
        self._width = len(header or self._columns)
        self.rows = [
            self._row(number, cells)
            for number, cells in records(self._lines, self._separator)
            if number > header_line
            and cells != header
            and not (cells[0].startswith("#") and not any(cells[1:]))
        ]
        if header is None and self.rows and not any(row.decision for row in self.rows):
            raise WordkinError(f"{name} is not a review file: it lacks the header {', '.join(HEADER[:3])}.")

    def _row(self, number: int, cells: list[str]) -> Row:
        cells = cells + [""] * (max(self._columns) + 1 - len(cells))
        word, neighbor, decision = (cells[column] for column in self._columns)
        if not word or not neighbor:
            problem = "a row needs a word and a neighbor. Fill them in, or start a remark with '# '"
            raise WordkinError(f"{self.name}, line {number}: {problem}.")
        if decision.lower() not in _DECISIONS:
            raise WordkinError(
                f"{self.name}, line {number}: {decision[:40]!r} is not a decision. "
                f"Write {ACCEPT}, {REJECT} or nothing, under the header {', '.join(HEADER[:3])}."
            )
        _, end = whole_row(self._lines, number, self._separator)
        for inner in range(number, end):
            if self._is_row(self._lines[inner]):
                raise WordkinError(
                    f"{self.name}, line {number}: a quote opens here and takes in the row on line {inner + 1}. "
                    "Close it on its own line, or remove it."
                )
        decided = _DECISIONS[decision.lower()]
        return Row(unescape(word), unescape(neighbor), decided, range(number - 1, end))

    def _is_row(self, line: str) -> bool:
        cells = cut(line, self._separator)
        if len(cells) <= max(self._columns):
            return False
        word, neighbor, decision = (cells[column] for column in self._columns)
        return bool(word and neighbor) and decision.lower() in _DECISIONS

    def edited(
        self, changed: Sequence[tuple[Row, str | None]], added: Sequence[tuple[str, str, str | None]]
    ) -> str:
        """The text with new decisions in some rows, and new rows at the end."""
        lines = list(self._lines)
        undecided = "?" if self._separator == SPACES else ""  # spaces cannot show an empty cell
        for row, decision in changed:
            place = slice(row.lines.start, row.lines.stop)
            text = with_cell(
                "\n".join(lines[place]), self._separator, self._columns[2], decision or undecided
            )
            # A line break inside the old cell leaves an empty line, so that later rows keep their places.
            lines[place] = (text.split("\n") + [""] * len(row.lines))[: len(row.lines)]
        for word, neighbor, decision in added:
            values = dict(zip(self._columns, (escape(word), escape(neighbor), decision or ""), strict=True))
            lines.append(self._line([values.get(column, "") for column in range(self._width)]))
        return "".join(f"{line}\n" for line in lines)

    def _line(self, cells: list[str]) -> str:
        line = io.StringIO()
        while self._separator == SPACES and not cells[-1]:
            cells = cells[:-1]
        csv.writer(line, delimiter=self._separator, lineterminator="\n").writerow(cells)
        return line.getvalue()[:-1]


def _layout(lines: list[str]) -> tuple[str, int, list[str] | None]:
    """The separator, and the header with its line number. Without a header, that is 0."""
    top = [n for n, line in enumerate(lines[:1000], 1) if line.strip(" \t,;")][:MAX_TITLE_ROWS]
    for separator in ("\t", ";", ",", "|", SPACES):
        for number, cells in records(lines[: max(top, default=0)], separator):
            if all(columns_under(cells, *headings) for headings in _HEADINGS):
                return separator, number, cells
    return find_separator(lines, 2) or "\t", 0, None


def is_review_file(path: Path) -> bool:
    """Whether a file has a journal, has a review's header, or starts with rows that read as a review."""
    if not path.is_file():
        return False
    if journal_path(path).exists():
        return True
    lines = (_top_of_workbook(path) if path.suffix.lower() in WORKBOOKS else _top_of_text(path)).splitlines()
    try:
        return _layout(lines)[2] is not None or bool(ReviewFile("\n".join(lines), path.name).rows)
    except WordkinError:
        return False


def _top_of_text(path: Path) -> str:
    """The first whole lines. Headings and decisions are ASCII, so they show in any encoding."""
    with path.open("rb") as file:
        top = file.read(_SNIFFED_BYTES)
    whole = top if len(top) < _SNIFFED_BYTES else top.rpartition(b"\n")[0]
    return whole.replace(b"\0", b"").decode(errors="replace")


def _top_of_workbook(path: Path) -> str:
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file:
            sheets = load_workbook(file, read_only=True).worksheets
            rows = [
                row for sheet in sheets for row in sheet.iter_rows(max_row=MAX_TITLE_ROWS, values_only=True)
            ]
    except (*DAMAGE, KeyError, ValueError, SyntaxError):
        return ""
    return "\n".join("\t".join(str(value or "") for value in row) for row in rows)
