"""From a model to the index of its corpus, found in the cache or made.

Models that read a corpus alike share an index. Its folder is named `READING-STAMPS-CONTENTS`, by digests of what
was read and how, of the state of those files, and of the index itself. So a new index never needs the name of one
that Windows will not let go.
"""

import hashlib
import time
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import wordkin
from wordkin.concordance.corpus_files import CorpusFile, CorpusFiles, digest, given_files, recorded_files
from wordkin.concordance.index import ARRAYS, CONTENTS, Index, checksum
from wordkin.corpus.sources import Corpus
from wordkin.corpus.urls import is_url
from wordkin.errors import WordkinError
from wordkin.io.paths import cause_of
from wordkin.model.model import Model
from wordkin.runtime.cache import (
    INDEXES,
    MANY_FILES,
    TRUSTED_SECONDS,
    Stamp,
    cache_folder,
    cached,
    drop_index,
    drop_outdated_indexes,
    file_stamp,
    record_origins,
)
from wordkin.runtime.progress import note, stage
from wordkin.runtime.scratch import locked, scratch_folder

_CHECKED: WeakKeyDictionary[Model, tuple[float, tuple[Index, CorpusFiles]]] = WeakKeyDictionary()
# Its keys are weak, since a model keeps its files mapped.
_FOLDS_DIGESTS: WeakKeyDictionary[Model, str] = WeakKeyDictionary()


def index_of(model: Model, corpus: Corpus | None, parser: str | None) -> tuple[Index, CorpusFiles]:
    """The index of `corpus`, or else of the model's recorded files, and the files that it numbers."""
    if not model.settings.built:
        raise WordkinError("This model was not built from a corpus, so it has no lines.")
    if parser is not None and model.settings.reading.parser is None:
        raise WordkinError("This model was built without --parser, so its lines need none.")
    if corpus is None and (checked := _CHECKED.get(model)) and time.monotonic() < checked[0]:
        return checked[1]
    try:
        files = recorded_files(model) if corpus is None else given_files(model, corpus)
        index = _found_or_made(files, model, parser)
    except WordkinError:
        drop_outdated_indexes()  # the copy of a corpus that has gone should go too
        raise
    drop_outdated_indexes(keep=index.folder, hurried=True)
    if corpus is None and [record.get("sha256") for record in files.records] != index.checksums:
        for file, sha256 in zip(files, index.checksums, strict=True):
            file.verify(sha256)
    if corpus is None and len(files) > MANY_FILES:
        _CHECKED[model] = time.monotonic() + TRUSTED_SECONDS, (index, files)
    return index, files


def _found_or_made(files: CorpusFiles, model: Model, parser: str | None) -> Index:
    settings = model.settings
    findings = _found_terms(model), settings.counts_repeats_once, _folds_digest(model)
    read = _digest_of_texts(files.locations), files.within, _digest_of_texts(files.manners())
    stem = digest(wordkin.__version__, ARRAYS, read, settings.wording, findings, settings.relation_sets)
    name = f"{stem}-{_digest_of_texts(files.stamps)}"
    if (index := _found(name)) is None:
        parent = cache_folder(INDEXES)
        try:
            with locked(parent / f"{stem}.lock"):
                if (index := _found(name)) is None:
                    for file in files:
                        file.verify()
                    readable = _with_parser(list(files), parser)
                    origins = _make_room(stem, readable)
                    index = _make(parent / name, origins, readable, model)
        except OSError as error:
            raise WordkinError(
                f"Cannot write an index in {parent}: {cause_of(error)}. WORDKIN_CACHE moves the cache."
            ) from error
    return index


def _found_terms(model: Model) -> list[str]:
    return [str(term) for term in model.summary.get("found_terms", ())]


def _folds_digest(model: Model) -> str:
    if model not in _FOLDS_DIGESTS:
        _FOLDS_DIGESTS[model] = _digest_of_texts([*model.forms, *model.lemmas])
    return _FOLDS_DIGESTS[model]


def _digest_of_texts(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:24]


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


def _make_room(stem: str, files: list[CorpusFile]) -> dict[str, Stamp | None]:
    """Drop what a new index of these files replaces. Returns its origins."""
    origins: dict[str, Stamp | None] = {}
    for location in (file.source.location for file in files):
        if is_url(location):
            origins[digest(location)] = None  # a URL may hold a password
        else:
            origins[str(Path(location).absolute())] = file_stamp(Path(location))
    _open_as.cache_clear()  # Windows removes no file that is mapped
    for replaced in cached(INDEXES, f"{stem}-*"):
        drop_index(replaced)
    drop_outdated_indexes(grown_to=origins)
    return origins


def _with_parser(files: list[CorpusFile], parser: str | None) -> list[CorpusFile]:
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


def _make(prefix: Path, origins: dict[str, Stamp | None], files: list[CorpusFile], model: Model) -> Index:
    # Only making an index needs the kernels.
    from wordkin.building.reading import find_arcs
    from wordkin.concordance.index_writing import write_index
    from wordkin.corpus.reader import total_size
    from wordkin.corpus.stream import RecordedFindings, Stream

    sources = [file.source for file in files]
    with (
        scratch_folder(prefix.parent) as scratch,
        stage("Indexing the corpus", total_size(sources)) as advance,
    ):
        record_origins(scratch, origins)
        stream = Stream(
            sources,
            model.settings,
            offsets=True,
            findings=RecordedFindings(_found_terms(model)),
            find_arcs=find_arcs,
            readings=[file.reading for file in files],
            advance=advance,
        )
        write_index(scratch, stream, files, model.folded)
        folder = prefix.with_name(f"{prefix.name}-{checksum(scratch / CONTENTS)}")
        scratch.rename(folder)
    note("Indexed the corpus. The index holds a copy of the text; `wordkin cache clear` removes it.")
    return _open(folder)
