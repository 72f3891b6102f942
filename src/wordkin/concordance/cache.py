"""Finding a corpus's index in the user's cache, or making it. Models that read a corpus alike share one.

An index's folder is named `READING-STAMPS-CONTENTS`, by digests of what was read and how, of the state of
those files, and of the index itself. So a new index never needs the name of one that Windows will not let go.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import wordkin
from wordkin.concordance.index import ARRAYS, CONTENTS, Index, checksum
from wordkin.concordance.sources import File
from wordkin.corpus.sources import is_url
from wordkin.errors import WordkinError
from wordkin.io.paths import cause_of
from wordkin.runtime.cache import (
    INDEXES,
    Stamp,
    cache_folder,
    cached,
    drop_index,
    drop_outdated_indexes,
    file_stamp,
    record_origins,
)
from wordkin.runtime.progress import note
from wordkin.runtime.scratch import locked, scratch_folder
from wordkin.settings import Settings


def index_of(files: list[File], recipe: Settings, found_terms: list[str], parser: str | None) -> Index:
    syntactic = [view for view in recipe.views.values() if view.context == "syntax"]
    relation_sets = sorted({v.relations for v in syntactic} | {"all" for v in syntactic if v.order == 2})
    readings = list(dict.fromkeys(file.reading for file in files))
    read = [(file.source.location, readings.index(file.reading)) for file in files]
    stem = _digest(wordkin.__version__, ARRAYS, readings, read, recipe.wording, found_terms, relation_sets)
    name = f"{stem}-{_digest([file.stamp for file in files])}"
    if (index := _found(name)) is None:
        parent = cache_folder(INDEXES)
        try:
            with locked(parent / f"{stem}.lock"):
                if (index := _found(name)) is None:
                    for file in files:
                        file.verify()
                    readable = _with_parser(files, parser)
                    origins = _make_room(stem, files)
                    index = _make(parent / name, origins, readable, recipe, found_terms, relation_sets)
        except OSError as error:
            raise WordkinError(
                f"Cannot write an index in {parent}: {cause_of(error)}. WORDKIN_CACHE moves the cache."
            ) from error
    drop_outdated_indexes(keep=index.folder)
    for file, sha256 in zip(files, index.checksums, strict=True):
        file.verify(sha256)
    return index


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:24]


def _found(name: str) -> Index | None:
    for folder in cached(INDEXES, f"{name}-*"):
        with suppress(OSError, ValueError):  # damaged
            return _open(folder)
    return None


def _open(folder: Path) -> Index:
    return _open_as(folder, tuple(tuple(file_stamp(path)) for path in sorted(folder.iterdir())))


@lru_cache(maxsize=4)
def _open_as(folder: Path, stamps: object) -> Index:
    """An index stays open for as long as its files keep their stamps."""
    return Index(folder)


def _make_room(stem: str, files: list[File]) -> dict[str, Stamp | None]:
    """Drop what a new index of these files replaces. Returns its origins."""
    origins: dict[str, Stamp | None] = {}
    for location in (file.source.location for file in files):
        if is_url(location):
            origins[_digest(location)] = None  # a URL may hold a password
        else:
            origins[str(Path(location).absolute())] = file_stamp(Path(location))
    _open_as.cache_clear()  # Windows removes no file that is mapped
    for replaced in cached(INDEXES, f"{stem}-*"):
        drop_index(replaced)
    drop_outdated_indexes(grown_to=origins)
    return origins


def _with_parser(files: list[File], parser: str | None) -> list[File]:
    """Loading a parser runs its code, so only one that the user names is loaded."""
    named = next((file.reading.parser for file in files if not file.source.format.parsed), None)
    if named is None:
        return files
    if parser is None:
        raise WordkinError(
            f"This model's corpus was parsed by {named!r}, and must be parsed once more to index it. "
            "Name that parser with --parser, or give its parse with --corpus."
        )
    return [replace(file, reading=replace(file.reading, parser=parser)) for file in files]


def _make(
    prefix: Path,
    origins: dict[str, Stamp | None],
    files: list[File],
    recipe: Settings,
    found: list[str],
    relation_sets: list[str],
) -> Index:
    from wordkin.building.build import needs_of
    from wordkin.building.reading import check_parsed
    from wordkin.concordance.placing import placed_chunks
    from wordkin.concordance.writing import write_index

    by_word = [file.source.format.parsed for file in files]
    if not all(by_word):
        check_parsed(needs_of([recipe]), files[by_word.index(False)].source.name)
    checksums: list[str] = []
    with scratch_folder(prefix.parent) as scratch:
        record_origins(scratch, origins)
        write_index(
            scratch, placed_chunks(files, recipe, found, checksums), by_word, relation_sets, checksums
        )
        folder = prefix.with_name(f"{prefix.name}-{checksum(scratch / CONTENTS)}")
        scratch.rename(folder)
    note("Indexed the corpus. The index holds a copy of the text; `wordkin cache clear` removes it.")
    return _open(folder)
