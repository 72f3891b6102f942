"""The files that come with a corpus to describe it: its README, its licence and its tables of metadata."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable

from wordkin.corpus.sources import Source
from wordkin.errors import counted
from wordkin.runtime.progress import note

NOTICES, METADATA = "READMEs and licences", "files of metadata"

_NOTICE = re.compile(
    r"(?:^|[/\\])(?:00|_)?(?:read_?me|licen[cs]e|copying|citation)(?:[._-][a-z]{2})?(?:\.[a-z]{2,8})?$"
    r"|(?:^|[/\\])contents$"
)
_METADATA = re.compile(r"(?:.*[\W_])?(?:meta_?data|manifest)(?:[\W_].*)?")
_RECORD_BYTES = 4096
_ALWAYS_METADATA = {
    "metadata",
    "dataset_info",
    "dataset_infos",
    "datapackage",
    "dataset-metadata",
    "croissant",
}
_EXTENSIONS = re.compile(r"\.[a-z]\w{0,7}(?:\.(?:gz|bz2|xz|zstd?))?$")
_CELL_END = re.compile(r'[\t,;"\n]')


def descriptions(
    files: list[Source], start_of: Callable[[Source], str], *, has_other_types: bool
) -> dict[Source, str]:
    """Those of one folder's files that describe the others, each with its kind. The others may be of types
    that a walk leaves out."""
    notices = _notices(files)
    rest = [source for source in files if source not in notices] if notices else files
    metadata = _metadata(rest, start_of) + _file_lists(rest, start_of)
    if len(metadata) == len(rest) and not has_other_types:  # with nothing to describe, they are the corpus
        return dict.fromkeys(notices if rest else (), NOTICES)
    return dict.fromkeys(notices, NOTICES) | dict.fromkeys(metadata, METADATA)


def _notices(files: list[Source]) -> set[Source]:
    """Only in the top folder, since further down they may be what was collected."""
    found = [source for source in files if _NOTICE.search(source.name[-32:].lower())]
    top = min(map(_depth, files)) if found else 0
    found = [source for source in found if _depth(source) == top]
    return set(found) if len({os.path.dirname(source.name) for source in found}) == 1 else set()  # noqa: PTH120


def _metadata(files: list[Source], start_of: Callable[[Source], str]) -> list[Source]:
    tables = [source for source in files if _is_table(source)]
    texts = {_stem(source.name) for source in files if not _is_table(source)} if tables else set()

    def describes(table: Source) -> bool:
        stem = _stem(table.name)
        if stem in _ALWAYS_METADATA or not texts:
            return stem in _ALWAYS_METADATA
        if stem in texts and table.name.lower().endswith(".json"):  # a scraper's record of `a.txt`
            return (table.size or 0) < _RECORD_BYTES
        return bool(_METADATA.fullmatch(stem)) or _lists(start_of(table), texts)

    return list(filter(describes, tables))


def _file_lists(files: list[Source], start_of: Callable[[Source], str]) -> list[Source]:
    """Plain text beside an annotated corpus, whose lines begin with the names of its files."""
    annotated = {_stem(source.name) for source in files if source.format.parsed}
    plain = (
        [source for source in files if source.format.name == "text" and not _is_table(source)]
        if annotated
        else []
    )
    return [source for source in plain if _lists(re.sub(r" .*", "", start_of(source)), annotated)]


def note_editions(sources: list[Source]) -> None:
    """A book is often published in several formats, and is then counted once for each."""
    if len({source.format for source in sources}) == 1:
        return
    editions: dict[str, dict[str, str]] = defaultdict(dict)
    for source in sources:
        editions[_stem(source.name)][source.format.name] = source.name
    if several := [list(names.values()) for names in editions.values() if len(names) > 1]:
        note(
            f"Found {counted(len(several), 'name')} in several formats, such as {' and '.join(several[0])}. "
            "Each file is counted. If they hold the same text, name the files of one format only."
        )


def _is_table(source: Source) -> bool:
    """Also by its name, which --input-format may have overruled."""
    return source.format.has_fields or source.name.lower().endswith((".csv", ".tsv", ".json", ".xlsx"))


def _lists(start: str, texts: set[str]) -> bool:
    """Whether a table's cells name the files, a row for each. A number or a label in many rows names none."""
    cells = Counter(_stem(cell.strip()) for cell in _CELL_END.split(start) if len(cell) < 200)
    named = [stem for stem in cells.keys() & texts if cells[stem] <= 3 and not stem.isdigit()]
    return len(named) >= 3 and 2 * len(named) >= min(len(texts), start.count("\n"))


def _stem(name: str) -> str:
    return _EXTENSIONS.sub("", name[max(name.rfind("/"), name.rfind("\\")) + 1 :].lower(), count=1)


def _depth(source: Source) -> int:
    return source.name.count("/") + source.name.count("\\")
