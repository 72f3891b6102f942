"""Where a table's data starts: under its titles and its header, if it has any."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from wordkin.errors import WordkinError
from wordkin.io.cells import SPACES, cut
from wordkin.io.numbers import MISSING, is_number, mostly_numbers

_SPOILED_NUMBER = re.compile(r"^[^\w(\[]|^\d|\d[.,]\d|^inf(inity)?$", re.IGNORECASE)  # `#DIV/0!`, `about 3.5`


def heading_key(heading: str) -> str:
    """`Word 1`, `word_1` and `#Word1` are one heading, and so are `neighbour` and `neighbor`."""
    return re.sub(r"[\W_]+", "", heading.casefold()).replace("neighbour", "neighbor")


def columns_under(header: Sequence[str], *headings: str) -> list[int]:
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


def filled(cells: Sequence[str]) -> int:
    return len(cells) - cells.count("")


def find_start(
    top: Sequence[list[str]], sample: Sequence[list[str]], columns: int, keys: set[str], separator: str
) -> tuple[int, list[str] | None]:
    """The position among the `top` rows of the first row of data, and the header above it.

    `sample` is from all rows but the first. A row in doubt counts as data, where a fault in it gets reported.
    """
    full = [i for i, cells in enumerate(top) if filled(cells) >= columns]
    if not full:
        return 0, None
    body = [cells for cells in sample if cells not in top[: full[0] + 1]]
    numeric = [j for j, cells in enumerate(zip_longest(*body, fillvalue="")) if mostly_numbers(cells)]
    values = {i: [top[i][j] for j in numeric if j < len(top[i])] for i in full}
    first_value = next((i for i in full if any(map(is_number, values[i]))), None)
    for i in full:
        # Raters' columns may be headed by numbers, so one heading among the numbers is enough.
        worded = not any(map(is_number, values[i])) or any(heading_key(cell) in keys for cell in values[i])
        if worded and _is_named(top[i], body, keys, min(2, columns)):
            return i + 1, top[i]
        if i == first_value or (
            first_value is None and not any(" " in cell for cell in _texts(top[i], separator))
        ):
            break  # this is no title, so the same words further down are data
    if first_value is not None and first_value > full[0]:
        above = full[full.index(first_value) - 1]
        titled = all(" " in "".join(_texts(top[i], separator)) for i in full if i < above)
        # With two columns, the numbers may be words. Pandas leaves the heading of its row numbers empty.
        headed = any(map(_is_heading, values[above])) or (numeric == [0] and not top[above][0])
        if titled and headed and len(top[above]) > 2:
            return above + 1, top[above]
    start = full[0]
    while start and separator != SPACES and filled(top[start - 1]) > 1:
        start -= 1
    return start, None


def _texts(cells: list[str], separator: str) -> list[str]:
    return [" ".join(cells)] if separator == SPACES and len(cells) > 2 else cells


def _is_named(cells: list[str], body: Sequence[list[str]], keys: set[str], least: int) -> bool:
    named = set(map(heading_key, cells)) & keys
    # Above `w3 w4`, the row `w1 w2` is data.
    stems = {key.rstrip("0123456789") for key in named if key[-1:].isdigit()}
    alike = (
        cell[-1:].isdigit() and cell.rstrip("0123456789") in stems
        for row in body
        if row != cells
        for cell in row
    )
    return len(named) >= least and not any(alike)


def _is_heading(cell: str) -> bool:
    return cell.casefold() not in MISSING and not _SPOILED_NUMBER.search(cell)


def commented_header(comments: Sequence[str], width: int, separator: str, keys: set[str]) -> list[str] | None:
    """A header in a comment, as NumPy writes it."""
    for line in reversed(comments):
        cells = cut(line.lstrip("# "), separator)
        if len(cells) == width and len(set(map(heading_key, cells)) & keys) > 1:
            return cells
    return None
