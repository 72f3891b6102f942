"""The text of a review file. A change rewrites its own cell and leaves the rest as it was.

A word that a spreadsheet would alter is written in brackets: `=x` as `[=x]`, and `007` as `[007]`.
"""

import copy
import csv
import io
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress, count
from operator import itemgetter, ne
from typing import NamedTuple
from urllib.parse import quote, unquote

from wordkin.errors import WordkinError
from wordkin.io.reviews import ACCEPT, DECISIONS, HEADINGS, REJECT, review_rows
from wordkin.io.tables import (
    SPACES,
    Row,
    find_column,
    heading_key,
    parse_number,
    split_line,
    table_rows,
    with_cell,
)
from wordkin.results import RELATIONS, plain, spreadsheet_text

HEADER = ("word", "neighbor", "decision", "note")
NUMBERS = ("queries", "documents", "weight", "reverse", "confidence")  # further columns; the first two count
_OTHER_NAMES = {"spelling": "variant", "abbreviation": "variant", "antonym": "opposite"}

# What spreadsheets in some widely used languages turn into a truth value. Which words get brackets is part
# of the file's format, since brackets around any other word belong to it.
_TRUTH = re.compile(
    "true|false|waar|onwaar|wahr|falsch|vrai|faux|verdadero|verdadeiro|falso|vero|sant|falskt|sand|falsk|"
    "sann|usann|tosi|epätosi|prawda|fałsz|pravda|nepravda|igaz|hamis|doğru|yanlış|истина|ложь",
    re.IGNORECASE,
)
# A digit anywhere may make a date (`mar-1`, `sept2`), and a quote or a separator may move the columns.
_RISKY = re.compile(r'[\d",;|]|[^\S ]|\s\Z|[\x00-\x1f\x7f-\x9f\ufeff]')
_GAP = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]+")
_UNSEEN = re.compile(r'["%]|[^\S ]|[\x00-\x1f\x7f-\x9f\ufeff]')


class ReviewRow(NamedTuple):
    word: str
    neighbor: str
    decision: str | None
    lines: range  # positions in the file's lines: more than one where a note has a line break
    cells: list[str]
    is_rule: bool  # it has a weight, so its words are a query's and not a model's


class ReviewFile:
    """The rows of a review file, under a header with `word`, `neighbor` and `decision` or in that order."""

    def __init__(self, text: str, name: str, further: Sequence[str] = ()) -> None:
        """A file with no text starts with a header, which has the `further` columns before its last."""
        self.name = name
        if not text.strip(" \t\n,;"):
            text = ("," if name.lower().endswith(".csv") else "\t").join(
                dict.fromkeys((*HEADER[:3], *further, HEADER[3]))
            )
        self._lines = lines_of(text)
        self._separator, header, rows = review_rows(self._lines)
        self._columns = [find_column(name, header or HEADER, *headings) or 0 for headings in HEADINGS]
        self._width = len(header or self._columns)
        self._header = header
        self.further: dict[str, int] = {}  # the place of each other column that has a heading
        for column, heading in enumerate(header or ()):
            if heading and column not in self._columns:
                key = heading_key(heading)
                self.further.setdefault(key if key in (*NUMBERS, "relation", "note") else heading, column)
        self._weight, self._needed = self.further.get("weight"), max(self._columns) + 1
        self._own_cells = itemgetter(*self._columns)
        self.rows = [self._row(row) for row in rows]
        if header is None and self.rows and not any(row.decision for row in self.rows):
            raise WordkinError(f"{name} is not a review file: it lacks the header {', '.join(HEADER[:3])}.")

    def _row(self, row: Row) -> ReviewRow:
        number, end, cells = row
        if len(cells) < self._needed:
            cells = cells + [""] * (self._needed - len(cells))
        word, neighbor, decision = self._own_cells(cells)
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
        is_rule = self._weight is not None and self._weight < len(cells) and cells[self._weight] != ""
        lines = range(number - 1, end)
        return ReviewRow(unescape(word), unescape(neighbor), decided, lines, row.cells, is_rule)

    def followed_by(self, lines: list[str]) -> "tuple[ReviewFile, list[ReviewRow]] | None":
        """The file with later lines, and the rows that are new in it. Only the lines that differ are read.

        That is sound for what a decision does: other decisions in rows, and more lines that have no quote to pair
        with an earlier one. After any other edit it gives None, and the whole text has to be read.
        """
        known = len(self._lines)
        if self._header is None or len(lines) < known or any('"' in line for line in lines[known:]):
            return None
        later, new = copy.copy(self), []
        later._lines, later.rows = lines, list(self.rows)
        for number in compress(count(), map(ne, self._lines, lines)):
            place = bisect_left(self.rows, number, key=lambda row: row.lines.start)
            old = self.rows[place] if place < len(self.rows) else None
            if old is None or old.lines != range(number, number + 1):
                return None
            if lines[number] not in (self._decided(old, made) for made in (ACCEPT, REJECT, None)):
                return None
            cells = split_line(lines[number], self._separator)
            later.rows[place] = later._row(Row(number + 1, number + 1, cells))
            new.append(later.rows[place])
        for line, _, cells in table_rows(lines[known:], self._separator):
            if cells != self._header:
                later.rows.append(later._row(Row(known + line, known + line, cells)))
                new.append(later.rows[-1])
        return later, new

    def cell(self, row: ReviewRow, name: str) -> str | float | None:
        """What a row has in a further column: None if nothing, and a number where one belongs and stands."""
        column = self.further.get(name)
        return None if column is None or column >= len(row.cells) else _cell_value(name, row.cells[column])

    def relation(self, row: ReviewRow) -> str:
        """What a row calls its pair, in lower case. Empty if it does not say."""
        return str(self.cell(row, "relation") or "").lower()

    def weight(self, row: ReviewRow, name: str, default: float) -> float:
        value = self.cell(row, name)
        if isinstance(value, str) or not 0 <= (value or 0) <= 1:
            raise WordkinError(
                f"{self.name}, line {row.lines.start + 1}: {value!r:.40} is not a weight. "
                f"Write a number from 0 to 1, or give your own column {name!r} another heading."
            )
        return default if value is None else value

    def widened(self, names: Sequence[str]) -> "ReviewFile":
        """The file with these further columns. Those that it lacks come after all others."""
        if not (missing := [name for name in names if name not in self.further]):
            return self
        if self._separator == SPACES:
            raise WordkinError(f"{self.name} needs tabs or commas between its columns to take more of them.")
        lines = list(self._lines)
        header = self._header or list(HEADER[:3])
        if self._header is None:
            lines.insert(self.rows[0].lines.start if self.rows else len(lines), self._line(header))
        width = max((len(row.cells) for row in self.rows), default=0)
        more = self._line(["", *[""] * (width - len(header)), *missing])
        lines = [line + more if split_line(line, self._separator) == header else line for line in lines]
        return ReviewFile("\n".join(lines), self.name)

    def without_proposed_rules(self, names: Sequence[str]) -> "ReviewFile":
        """The file less its undecided rules that have nothing outside these further columns."""
        proposed = {
            *self._columns,
            *(self.further[name] for name in (*names, *NUMBERS) if name in self.further),
        }
        dropped = {
            line
            for row in self.rows
            if row.is_rule and not row.decision and proposed.issuperset(compress(count(), row.cells))
            if self.cell(row, "weight") != 0  # somebody turned it off
            for line in row.lines
        }
        kept = (line for number, line in enumerate(self._lines) if number not in dropped)
        return ReviewFile("\n".join(kept), self.name)

    def with_cells(self, changed: Sequence[tuple[ReviewRow, Mapping[str, object]]]) -> "ReviewFile":
        """The file with other numbers or single words in some further cells."""
        lines = list(self._lines)
        for row, values in sorted(changed, key=lambda change: -change[0].lines.start):
            text, cells = "\n".join(lines[row.lines.start : row.lines.stop]), list(row.cells)
            for name, value in values.items():
                column, written = self.further[name], _cell_text(value)
                text = with_cell(text, cells, self._separator, column, written)
                cells += [""] * (column + 1 - len(cells))
                cells[column] = written
            lines[row.lines.start : row.lines.stop] = [text]
        return ReviewFile("\n".join(lines), self.name)

    def _is_row(self, line: str) -> bool:
        cells = split_line(line, self._separator)
        if len(cells) < self._needed:
            return False
        word, neighbor, decision = self._own_cells(cells)
        return bool(word and neighbor) and decision.lower() in DECISIONS

    def edited(
        self,
        changed: Sequence[tuple[ReviewRow, str | None]],
        added: Sequence[tuple[str, str, str | None]],
        further: Sequence[Mapping[str, object]] = (),
    ) -> list[str]:
        """The lines with new decisions in some rows, and new rows at the end, which may have `further` cells."""
        lines = list(self._lines)
        for row, decision in changed:
            place, text = slice(row.lines.start, row.lines.stop), self._decided(row, decision)
            # A line break inside the old cell leaves an empty line, so that later rows keep their places.
            lines[place] = (text.split("\n") + [""] * len(row.lines))[: len(row.lines)]
        for (word, neighbor, decision), cells in zip(added, further or [{}] * len(added), strict=True):
            values = dict(zip(self._columns, (escape(word), escape(neighbor), decision or ""), strict=True))
            values |= {self.further[name]: _cell_text(value) for name, value in cells.items()}
            lines.append(self._line([values.get(column, "") for column in range(self._width)]))
        return lines

    def _decided(self, row: ReviewRow, decision: str | None) -> str:
        """A row's text with another decision."""
        undecided = "?" if self._separator == SPACES else ""  # spaces cannot show an empty cell
        text = "\n".join(self._lines[row.lines.start : row.lines.stop])
        return with_cell(text, row.cells, self._separator, self._columns[2], decision or undecided)

    def _line(self, cells: list[str]) -> str:
        if self._separator == "\t" and '"' not in (
            joined := "\t".join(cells)
        ):  # no cell has a tab or a break
            return joined
        line = io.StringIO()
        while self._separator == SPACES and not cells[-1]:
            cells = cells[:-1]
        csv.writer(line, delimiter=self._separator, lineterminator="\n").writerow(cells)
        return line.getvalue()[:-1]


def relation_of(named: str) -> str:
    """The one of `RELATIONS` that an accepted row has. An unknown name is `related`, and never a synonym."""
    relation = _OTHER_NAMES.get(named, named) or "synonym"
    return relation if relation in RELATIONS else "related"


def is_interchangeable(named: str) -> bool:
    """Whether a query may find the neighbour of an accepted row at full strength."""
    return relation_of(named) in ("synonym", "variant", "derived")


def lines_of(text: str) -> list[str]:
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


@lru_cache(1 << 15)  # a column has few different cells, and the bench reads them all for each of its pages
def _cell_value(name: str, text: str) -> str | float | None:
    if not text:
        return None
    if name in NUMBERS and (number := parse_number(text)) is not None:
        return int(number) if name in NUMBERS[:2] and number.is_integer() else number
    return text[1:] if spreadsheet_text(text[1:]) == text else text


def _cell_text(value: object) -> str:
    if plain(value) is None:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.4g}"
    return spreadsheet_text(_GAP.sub(" ", value).strip()) if isinstance(value, str) else str(value)


def escape(word: str) -> str:
    if word[:1].isalpha() and not _RISKY.search(word) and not _TRUTH.fullmatch(word):
        return word
    return "[" + _UNSEEN.sub(lambda match: quote(match[0]), word) + "]"


def unescape(cell: str) -> str:
    """The word that `escape` writes as `cell`. Any other cell, such as `[unk]`, is the word as it stands."""
    if cell.startswith("[") and (word := unquote(cell[1:-1])) and escape(word) == cell:
        return word
    return cell
