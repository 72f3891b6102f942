"""A table that describes a corpus's files: which column names them, and which row each has.

A name matches in any letter case, with or without its extension and its folders. Where several rows match a
file, the one that agrees best is taken. Two that agree equally well, and differ, are an error.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from wordkin.corpus.subcorpus import MAX_CITED_CHARACTERS
from wordkin.errors import WordkinError, counted, some_of
from wordkin.io.tables import Sheet, parse_table

_NAME_HEADINGS = ("file", "filename", "fileid", "path", "document", "doc id", "text id", "id", "name")
_HEADINGS = (*_NAME_HEADINGS, "title", "author", "year", "date", "genre", "source", "language")
_ABOUT_FILES = re.compile(r"(?i)file|path|fichier|datei")
_EXTENSION = re.compile(r"(?<=.)\.[^\W\d]\w{0,7}$")
_ABSOLUTE = re.compile(r"(/|\\\\|[a-zA-Z]:[/\\]).*[/\\]")

_Matches = dict[int, list[int]]  # for each file that a column names, the rows that name it best


@dataclass(frozen=True)
class Metadata:
    columns: list[str]
    rows: list[dict[str, str] | None]  # one for each file
    notes: list[str]  # on what did not match


def read_metadata(text: str, name: str, files: Sequence[str], wanted: Collection[str] = ()) -> Metadata:
    """The rows of a table's `text` for the paths `files`. It may have the columns `wanted`."""
    sheet = parse_table(text, name, headings=(*_HEADINGS, *wanted))
    paths = [_parts(file) for file in files]
    header, sheet = _header(sheet, paths)
    column, matches = _name_column(sheet, header, paths)
    table = list(zip(*sheet.columns, strict=True))
    rows: list[dict[str, str] | None] = [None] * len(files)
    for file, (first, *others) in matches.items():
        for other in (other for other in others if table[other] != table[first]):
            raise WordkinError(
                f"{name}: lines {sheet.lines[first]} and {sheet.lines[other]} both match {files[file]}, by the "
                f"column {header[column]!r}. Keep one, or tell the files apart by their folders or extensions."
            )
        rows[file] = {heading: cell for heading, cell in zip(header, table[first], strict=True) if heading}
    notes = _notes(matches, sheet.columns[column], ["/".join(path[-2:]) for path in paths])
    found = f"{name}: matched {counted(len(matches), 'file')} by the column {header[column]!r}."
    return Metadata(list(filter(None, header)), rows, [found, *notes])


def as_recorded(row: dict[str, str]) -> dict[str, str]:
    """What a model keeps of a row, to cite it. An absolute path would give away the user's folders."""
    return {
        column: (cell[found.end() :] if (found := _ABSOLUTE.match(cell)) else cell)[:MAX_CITED_CHARACTERS]
        for column, cell in row.items()
        if cell
    }


def _header(sheet: Sheet, paths: list[list[str]]) -> tuple[list[str], Sheet]:
    """The headings, and the rows under them. Among columns of text, the header is the first row."""
    header = sheet.header
    if header is None and len(sheet):
        header, sheet = [cells[0] for cells in sheet.columns], sheet.take(range(1, len(sheet)))
        if _matches(header, paths):
            raise WordkinError(f"{sheet.name} has no header. Add a first row that names its columns.")
    if header is None or not len(sheet):
        raise WordkinError(f"{sheet.name} has no rows. Give a header, and a row for each file.")
    for place, heading in enumerate(header):
        if heading and sheet.columns[header.index(heading)] != sheet.columns[place]:
            raise WordkinError(f"{sheet.name} has two columns headed {heading!r}. Rename one.")
    return header, sheet


def _name_column(sheet: Sheet, header: list[str], paths: list[list[str]]) -> tuple[int, _Matches]:
    """The column that names the most files. Among equals, one that names each once, under a heading like `file`."""
    found = [_matches(cells, paths) for cells in sheet.columns]
    merits = [
        (len(matches), all(len(rows) == 1 for rows in matches.values()), bool(_ABOUT_FILES.search(heading)))
        for matches, heading in zip(found, header, strict=True)
    ]
    best, *rivals = (column for column, merit in enumerate(merits) if merit == max(merits))
    if not found[best]:
        raise WordkinError(
            f"No column of {sheet.name} names a file of the corpus. The files are "
            f"{some_of([path[-1] for path in paths[:6]])}, and its first row is "
            f"{some_of([cells[0] for cells in sheet.columns])}. Add a column of file names."
        )
    for rival in (rival for rival in rivals if found[rival] != found[best]):
        raise WordkinError(
            f"{sheet.name}: the columns {header[best]!r} and {header[rival]!r} could each name the files. "
            "Give the right one alone the heading 'file'."
        )
    return best, found[best]


def _matches(cells: Sequence[str], paths: list[list[str]]) -> _Matches:
    named = [_parts(cell) for cell in cells]
    # Under each ending of its path, so that a thousand folders with a `text.txt` each cost no more.
    rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row, path in enumerate(named):
        for ending in _endings(path, _stems(path[-1])[:2]):
            rows[ending].append(row)
    found: dict[int, tuple[int, list[int]]] = {}
    closest: dict[int, int] = defaultdict(int)  # for each row, the most of its path that a file shares
    for file, path in enumerate(paths):
        endings = [ending for ending in _endings(path, _stems(path[-1])) if ending in rows]
        if depth := max(map(len, endings), default=0):
            own = sorted({row for ending in endings if len(ending) == depth for row in rows[ending]})
            found[file] = depth, own
            for row in own:
                closest[row] = max(closest[row], depth)
    matches = {}
    for file, (depth, own) in found.items():
        # `a/1.txt` is not the row of `b/1.txt`, if `a/1.txt` is there too.
        fits = {row: _fit(named[row], paths[file]) for row in own if closest[row] == depth}
        if fits:
            best = max(fits.values())
            matches[file] = [row for row, fit in fits.items() if fit == best]
    return matches


def _parts(path: str) -> list[str]:
    """macOS stores accents apart from their letters."""
    return re.split(r"[/\\]+", unicodedata.normalize("NFC", path))


def _stems(name: str) -> list[str]:
    """`a.txt.gz`, `a.txt` and `a`."""
    shorter = _EXTENSION.sub("", name)
    return [name] if shorter == name else [name, *_stems(shorter)]


def _endings(path: list[str], names: list[str]) -> Iterator[tuple[str, ...]]:
    """Each of `names` with ever more of the folders above it. A spreadsheet makes `7` or `7.0` of `007`."""
    folders = [folder.casefold() for folder in path[:-1]]
    for name in filter(None, names):
        key = re.sub(r"^0*(\d+?)(\.0)?$", r"\1", name.casefold())
        for start in range(len(folders) + 1):
            yield (*folders[start:], key)


def _fit(named: list[str], path: list[str]) -> tuple[bool, int, bool]:
    """Whether a row's folders all agree with a file's, how much of its name is written, and if in the same case."""
    folders = zip(named[-2::-1], path[-2::-1], strict=False)
    agreeing = sum(1 for _ in takewhile(lambda pair: pair[0].casefold() == pair[1].casefold(), folders))
    stems = _stems(path[-1])
    written = len(named[-1]) if named[-1].casefold() in map(str.casefold, stems) else 0
    return agreeing == len(named) - 1, written, named[-1] in stems


def _notes(matches: _Matches, names: Sequence[str], files: list[str]) -> Iterator[str]:
    if lacking := [file for number, file in enumerate(files) if number not in matches]:
        yield f"No row for {counted(len(lacking), 'file')}: {some_of(lacking)}."
    holders = defaultdict(list)
    for file, rows in matches.items():
        for row in rows:
            holders[row].append(files[file])
    if unused := [name for row, name in enumerate(names) if row not in holders]:
        yield f"No file for {counted(len(unused), 'row')}: {some_of(unused)}."
    if shared := [own for own in holders.values() if len(own) > 1]:
        yield f"Several files match {counted(len(shared), 'row')}, and all count, such as {some_of(shared[0])}."
