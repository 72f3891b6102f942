"""What marks a file as a review: its headings, its decisions and its journal. No output may replace one."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.io.paths import WORKBOOKS, workbook_texts
from wordkin.io.tables import MAX_TITLE_ROWS, Row, columns_under, find_separator, table_rows

ACCEPT, REJECT = "accept", "reject"
HEADINGS = (  # for each column, the exact heading and then its aliases
    ("word", "word1", "head", "headword", "term"),
    ("neighbor", "word2", "synonym"),
    ("decision", "status", "verdict", "review"),
)
DECISIONS: dict[str, str | None] = {
    **dict.fromkeys((ACCEPT, "accepted", "a", "yes", "y", "ok", "true"), ACCEPT),
    **dict.fromkeys((REJECT, "rejected", "r", "no", "n", "false"), REJECT),
    **dict.fromkeys(("", "?")),
}
_TOP_BYTES = 1 << 16


def journal_path(review: Path) -> Path:
    review = review.resolve()
    return review.with_name(f".{review.name}.journal")


def review_rows(lines: Sequence[str]) -> tuple[str, list[str] | None, list[Row]]:
    """The separator, the header if it has all three headings, and the rows under it."""
    separator = find_separator(lines, 2, list(chain(*HEADINGS))) or "\t"
    rows = table_rows(lines, separator)
    for place, (_, _, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
        if all(columns_under(cells, *headings) for headings in HEADINGS):
            return separator, cells, [row for row in rows[place:] if row.cells != cells]
    return separator, None, rows


def is_review_file(path: Path) -> bool:
    """Whether a file has a journal, has a review's header, or starts with pairs and their decisions."""
    if not path.is_file():
        return False
    if journal_path(path).exists():
        return True
    if path.suffix.lower() not in WORKBOOKS:
        return _is_review(_top_of_text(path))
    try:
        return any(map(_is_review, workbook_texts(path, MAX_TITLE_ROWS).values()))
    except WordkinError:
        return False


def _is_review(text: str) -> bool:
    _, header, rows = review_rows(text.splitlines())
    typed = {"".join(row.cells[2:3]).lower() for row in rows}
    return header is not None or (typed <= DECISIONS.keys() and any(map(DECISIONS.get, typed)))


def _top_of_text(path: Path) -> str:
    """The first whole lines. Headings and decisions are ASCII, so they show in any encoding."""
    with path.open("rb") as file:
        top = file.read(_TOP_BYTES)
    whole = top if len(top) < _TOP_BYTES else top.rpartition(b"\n")[0]
    return whole.replace(b"\0", b"").decode(errors="replace")
