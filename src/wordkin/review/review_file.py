"""The text of a review file. A change rewrites its own cell and leaves the rest as it was.

A word that a spreadsheet would alter is written in brackets: `=x` as `[=x]`, and `007` as `[007]`.
"""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

from wordkin.errors import WordkinError
from wordkin.io.reviews import ACCEPT, DECISIONS, HEADINGS, REJECT, review_rows
from wordkin.io.tables import SPACES, Row, find_column, split_line, with_cell

HEADER = ("word", "neighbor", "decision", "note")

# What spreadsheets in some widely used languages turn into a truth value. Which words get brackets is part
# of the file's format, since brackets around any other word belong to it.
_TRUTH = re.compile(
    "true|false|waar|onwaar|wahr|falsch|vrai|faux|verdadero|verdadeiro|falso|vero|sant|falskt|sand|falsk|"
    "sann|usann|tosi|epätosi|prawda|fałsz|pravda|nepravda|igaz|hamis|doğru|yanlış|истина|ложь",
    re.IGNORECASE,
)
# A digit anywhere may make a date (`mar-1`, `sept2`), and a quote or a separator may move the columns.
_RISKY = re.compile(r'[\d",;|]|[^\S ]|\s\Z|[\x00-\x1f\x7f-\x9f\ufeff]')
_UNSEEN = re.compile(r'["%]|[^\S ]|[\x00-\x1f\x7f-\x9f\ufeff]')


@dataclass(frozen=True)
class ReviewRow:
    word: str
    neighbor: str
    decision: str | None
    lines: range  # positions in the file's lines: more than one where a note has a line break
    cells: list[str]


class ReviewFile:
    """The rows of a review file, under a header with `word`, `neighbor` and `decision` or in that order."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        if not text.strip(" \t\n,;"):
            text = ("," if name.lower().endswith(".csv") else "\t").join(HEADER)
        self._lines = text.removesuffix("\n").split("\n")
        self._separator, header, rows = review_rows(self._lines)
        self._columns = [find_column(name, header or HEADER, *headings) or 0 for headings in HEADINGS]
        self._width = len(header or self._columns)
        self.rows = [self._row(row) for row in rows]
        if header is None and self.rows and not any(row.decision for row in self.rows):
            raise WordkinError(f"{name} is not a review file: it lacks the header {', '.join(HEADER[:3])}.")

    def _row(self, row: Row) -> ReviewRow:
        number, end, cells = row
        cells = cells + [""] * (max(self._columns) + 1 - len(cells))
        word, neighbor, decision = (cells[column] for column in self._columns)
        if not word or not neighbor:
            problem = "a row needs a word and a neighbor. Fill them in, or start a remark with '# '"
            raise WordkinError(f"{self.name}, line {number}: {problem}.")
        if decision.lower() not in DECISIONS:
            raise WordkinError(
                f"{self.name}, line {number}: {decision[:40]!r} is not a decision. "
                f"Write {ACCEPT}, {REJECT} or nothing, under the header {', '.join(HEADER[:3])}."
            )
        for inner in range(number, end):
            if self._is_row(self._lines[inner]):
                raise WordkinError(
                    f"{self.name}, line {number}: a quote opens here and takes in the row on line {inner + 1}. "
                    "Close it on its own line, or remove it."
                )
        decided = DECISIONS[decision.lower()]
        return ReviewRow(unescape(word), unescape(neighbor), decided, range(number - 1, end), row.cells)

    def _is_row(self, line: str) -> bool:
        cells = split_line(line, self._separator)
        if len(cells) <= max(self._columns):
            return False
        word, neighbor, decision = (cells[column] for column in self._columns)
        return bool(word and neighbor) and decision.lower() in DECISIONS

    def edited(
        self, changed: Sequence[tuple[ReviewRow, str | None]], added: Sequence[tuple[str, str, str | None]]
    ) -> str:
        """The text with new decisions in some rows, and new rows at the end."""
        lines = list(self._lines)
        undecided = "?" if self._separator == SPACES else ""  # spaces cannot show an empty cell
        for row, decision in changed:
            place = slice(row.lines.start, row.lines.stop)
            text = with_cell(
                "\n".join(lines[place]), row.cells, self._separator, self._columns[2], decision or undecided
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


def escape(word: str) -> str:
    if word[:1].isalpha() and not _RISKY.search(word) and not _TRUTH.fullmatch(word):
        return word
    return "[" + _UNSEEN.sub(lambda match: quote(match[0]), word) + "]"


def unescape(cell: str) -> str:
    """The word that `escape` writes as `cell`. Any other cell, such as `[unk]`, is the word as it stands."""
    if cell.startswith("[") and (word := unquote(cell[1:-1])) and escape(word) == cell:
        return word
    return cell
