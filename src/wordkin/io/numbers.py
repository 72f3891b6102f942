"""Numbers as people write them: with a decimal point or comma, and perhaps grouped in thousands."""

import math
import re
from collections.abc import Sequence

MISSING = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"})

_SIGNS = str.maketrans("\u2212－．，", "--.,")
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '’\u00a0\u202f])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def parse_number(cell: str) -> float | None:
    """The finite number in a cell, or None. A lone comma or point is the decimal mark."""
    if len(cell) > 400:
        return None
    cell = cell.translate(_SIGNS)
    scale = 100 if cell.endswith("%") else 1
    cell = cell.removesuffix("%").rstrip()
    if _PLAIN.fullmatch(cell):
        value = float(cell.replace(",", "."))
    elif grouped := _GROUPED.fullmatch(cell):
        value = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    else:
        return None
    return value / scale if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def mostly_numbers(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if cell.casefold() not in MISSING]
    return 2 * sum(map(is_number, given)) > len(given)


def doubtful_count(cells: set[str]) -> str | None:
    """A count such as `1,234`, if no other cell shows that its mark is the decimal one."""
    for mark in ",.":
        marked = [cell for cell in cells if mark in cell and _PLAIN.fullmatch(cell)]
        if marked and all(map(_EITHER.fullmatch, marked)) and (mark == "," or any(map(str.isdigit, cells))):
            return min(marked)
    return None
