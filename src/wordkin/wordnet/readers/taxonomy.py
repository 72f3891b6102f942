"""Reading a user's own taxonomy: a table of child and parent. Each term is a noun with one sense."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from wordkin.errors import WordkinError
from wordkin.io.tables import Sheet, heading_key, read_table
from wordkin.wordnet.graph import Draft, Link, Synset, normal_form

CHILD = ("child", "children", "child term", "child id", "hyponym", "narrower", "subclass", "term", "concept")
PARENT = ("parent", "parents", "parent term", "parent id", "hypernym", "broader", "superclass", "is a")


def read_taxonomy(path: Path, encoding: str) -> Draft:
    sheet = read_table(path, headings=CHILD + PARENT, encoding=encoding)
    rows = _rows(sheet)
    links = [row for row in rows if all(row)]
    if not links:
        raise WordkinError(
            f"{sheet.name} has no links. Write a child and its parent on each line: cat,animal"
        )
    spellings: dict[str, str] = {}
    for term in chain(*links):
        spellings.setdefault(normal_form(term), term)
    # Numbered in sorted order, so that nothing depends on the order of the rows.
    numbers = {key: number for number, key in enumerate(sorted(spellings))}
    return Draft(
        title=path.name,
        files=[path],
        synsets=[Synset("n", [spellings[key]]) for key in numbers],
        links=[(numbers[normal_form(a)], Link.HYPERNYM, numbers[normal_form(b)]) for a, b in links],
        senses=[(spellings[key], number, 0) for key, number in numbers.items()],
        notes=[f"{path.name}: {doubt}" for doubt in _doubts(rows, spellings)],
    )


def _doubts(rows: list[tuple[str, str]], spellings: dict[str, str]) -> Iterator[str]:
    """What may be a slip. A misspelled parent, or a header in other words, shows as one more root."""
    keys = {term: normal_form(term) for term in chain(*rows) if term}
    if lone := [term for term, key in keys.items() if key not in spellings]:
        yield f"left out the terms that are in no link ({len(lone):,}), such as {lone[0]!r}."
    if twins := [(spellings[key], term) for term, key in keys.items() if spellings.get(key, term) != term]:
        yield f"merged spellings of one term ({len(twins):,}), such as {twins[0][0]!r} and {twins[0][1]!r}."
    children, parents = ({keys[row[side]] for row in rows if all(row)} for side in (0, 1))
    if len(roots := sorted(parents - children)) > 1:
        listed = ", ".join(repr(spellings[root]) for root in roots[:5]) + (", …" if len(roots) > 5 else "")
        swapped = " Is the child in the first column?" if len(roots) > len(children - parents) else ""
        yield f"added a root above the {len(roots):,} terms that have no parent: {listed}.{swapped}"


def _rows(sheet: Sheet) -> list[tuple[str, str]]:
    """Child and parent. A root may stand on a line with the other cell empty."""
    child, parent = sheet.find(*CHILD), sheet.find(*PARENT)
    if child is not None and parent is not None:
        return list(zip(sheet.columns[child], sheet.columns[parent], strict=True))
    if len(sheet.columns) > 2:
        raise WordkinError(
            f"{sheet.name} has {len(sheet.columns)} columns, where a taxonomy has two. "
            "Put a header above them that names one `child` and one `parent`."
        )
    rows = [
        *([(sheet.header[0], sheet.header[1])] if sheet.header else []),
        *zip(*sheet.columns, strict=True),
    ]
    # A first line whose terms come back further down is a link, whatever it looks like.
    below = {normal_form(term) for row in rows[1:] for term in row}
    if len(rows) < 2 or below & set(map(normal_form, rows[0])):
        return rows
    children, parents = (
        [heading_key(cell) in map(heading_key, side) for cell in rows[0]] for side in (CHILD, PARENT)
    )
    if not (sheet.header or any(children + parents)):
        return rows
    return [(b, a) for a, b in rows[1:]] if children[1] or parents[0] else rows[1:]
