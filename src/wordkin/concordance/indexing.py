"""From a model to the index of its corpus: which files that is, and finding the index in the cache or making it.

A model may come from a stranger. So a path that it records counts only if it is a plain local file whose size
and checksum it also knows, and a URL or a parser that it names is never opened.

Models that read a corpus alike share an index. Its folder is named `READING-STAMPS-CONTENTS`, by digests of what
was read and how, of the state of those files, and of the index itself. So a new index never needs the name of one
that Windows will not let go.
"""

import hashlib
import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import compress, groupby, takewhile
from pathlib import Path, PurePath
from typing import Any
from weakref import WeakKeyDictionary

import wordkin
from wordkin.concordance.index import ARRAYS, CONTENTS, Index, checksum, write_index
from wordkin.corpus.formats import format_named
from wordkin.corpus.listing import list_sources, recorded_source
from wordkin.corpus.sources import Corpus, Source, opened
from wordkin.corpus.subcorpus import conditions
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
from wordkin.settings import ReadingSettings

_CHECKED: WeakKeyDictionary[Model, tuple[float, tuple[Index, "CorpusFiles"]]] = WeakKeyDictionary()
_MANNER = ("format", "encoding", "text_field", "document", "columns", "where")  # in a file's record
_WAY_OUT = "Say where the corpus is with --corpus."
# Its keys are weak, since a model keeps its files mapped.
_FOLDS_DIGESTS: WeakKeyDictionary[Model, str] = WeakKeyDictionary()


def index_of(model: Model, corpus: Corpus | None, parser: str | None) -> tuple[Index, "CorpusFiles"]:
    """The index of `corpus`, or else of the model's recorded files, and the files that it numbers."""
    if not model.settings.built:
        raise WordkinError("This model was not built from a corpus, so it has no lines.")
    if parser is not None and model.settings.reading.parser is None:
        raise WordkinError("This model was built without --parser, so its lines need none.")
    if corpus is None and (checked := _CHECKED.get(model)) and time.monotonic() < checked[0]:
        return checked[1]
    try:
        files = _recorded_files(model) if corpus is None else _given_files(model, corpus)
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


# The files


@dataclass(frozen=True)
class CorpusFile:
    source: Source
    reading: ReadingSettings
    stamp: str  # differs once the file has changed
    sha256: str | None = None  # what it must be, if the model chose the file
    where: tuple[str, ...] = ()  # what its documents' own fields must meet
    text_fields: tuple[str, ...] = ()  # which are not cited

    @classmethod
    def of(cls, source: Source, record: Mapping[str, Any], reading: ReadingSettings) -> "CorpusFile":
        """A file as the model's `record` says that it was read."""
        try:
            text_fields = tuple(map(str, record.get("fields_read", reading.text_fields or ["text"])))
        except (AttributeError, TypeError):
            raise _damaged(source.name) from None
        where = conditions(record.get("where", ()))
        return cls(source, _as_read(record, reading), _stamp(source), None, where, text_fields)

    @property
    def manner(self) -> str:
        """How it is read."""
        return _digest(self.source.format.name, self.reading, self.where)

    def verify(self, sha256: str | None = None) -> None:
        """Compare the file's checksum, which may be known already, with the model's."""
        if self.sha256 is not None and sha256 is None:
            try:
                with opened(self.source) as stored:
                    sha256 = stored.finish()["sha256"]
            except WordkinError as error:
                raise WordkinError(f"{error} {_WAY_OUT}") from error
        if self.sha256 not in (None, sha256):
            raise _changed(self.source.location)


@dataclass(frozen=True, eq=False)
class CorpusFiles(Sequence[CorpusFile]):
    """A corpus may have 100,000 files, and a query shows a few. So each is made only when it is asked for."""

    records: Sequence[Mapping[str, Any]]  # what the model knows of each
    locations: list[str]
    within: list[Any]  # the way to each in its archive
    stamps: list[str]
    make: Callable[[int], CorpusFile]

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, number: int) -> CorpusFile:  # type: ignore[override]
        return self.make(number)

    def fields(self, number: int) -> dict[str, str]:
        """A file's row of the metadata table."""
        try:
            return {
                str(column): str(value) for column, value in self.records[number].get("fields", {}).items()
            }
        except AttributeError:
            raise _damaged(self[number].source.name) from None


def _recorded_files(model: Model) -> CorpusFiles:
    """Their checksums are yet to be verified."""
    if not model.sources:
        raise WordkinError(f"This model was not built from files. {_WAY_OUT}")
    paths = [str(record.get("path")) for record in model.sources]
    for path in {path[:3]: path for path in paths}.values():  # its start says what kind of path each is
        if is_url(path) or not Path(path).is_absolute() or path[:2] in ("//", "\\\\"):
            origin = "standard input" if path == "-" else repr(path)
            raise WordkinError(f"This model was built from {origin}, which is not a local file. {_WAY_OUT}")
    # An empty file has nothing to show, and files that only seem empty may never end.
    filled = [record.get("bytes") != 0 for record in model.sources]
    records, paths = list(compress(model.sources, filled)), list(compress(paths, filled))
    make = cache(lambda number, reading=model.settings.reading: _recorded(records[number], reading))
    stamps = [_local_stamp(_status(path)) for path in paths]
    return CorpusFiles(records, paths, [record.get("within") for record in records], stamps, make)


def _given_files(model: Model, corpus: Corpus) -> CorpusFiles:
    reading = model.settings.reading
    sources = list_sources(corpus, reading).sources
    if [source.size for source in sources] == [record.get("bytes") for record in model.sources]:
        pairs = list(zip(sources, model.sources, strict=True))
    elif model.settings.where or any("fields" in record or "where" in record for record in model.sources):
        pairs = _by_name(sources, model.sources)
    else:
        pairs = [(source, {"format": source.format.name}) for source in sources]
    files = [CorpusFile.of(_in_recorded_format(source, record), record, reading) for source, record in pairs]
    return CorpusFiles(
        [record for _, record in pairs],
        [file.source.location for file in files],
        [list(map(list, file.source.within)) or None for file in files],
        [file.stamp for file in files],
        files.__getitem__,
    )


def _by_name(sources: list[Source], records: Sequence[Any]) -> list[tuple[Source, Any]]:
    """The files that a subcorpus was made from, among all of a corpus that has moved."""
    named = defaultdict(list)
    for source in sources:
        named[PurePath(source.name).name].append(source)
    pairs = []
    for record in records:
        path = PurePath(str(record.get("path")), *(str(member[0]) for member in record.get("within", ())))
        if not (found := named[path.name] or (sources if len(sources) == len(records) == 1 else [])):
            raise WordkinError(f"The model counted a file called {path.name!r}, and --corpus has none.")
        best = max(
            found, key=lambda source: (_shared_ending(source, path), source.size == record.get("bytes"))
        )
        found.remove(best)
        pairs.append((best, record))
    return pairs


def _shared_ending(source: Source, path: PurePath) -> int:
    pairs = zip(reversed(PurePath(source.name).parts), reversed(path.parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _in_recorded_format(source: Source, record: Mapping[str, Any]) -> Source:
    return replace(source, format=format_named(record.get("format", source.format.name)))


def _status(path: str) -> os.stat_result:
    try:
        if stat.S_ISREG((status := os.stat(path)).st_mode):  # noqa: PTH116 (a Path for each file is slow)
            return status
    except (OSError, ValueError):
        pass
    raise WordkinError(f"The model's corpus is no longer at {path!r}. {_WAY_OUT}")


def _recorded(record: Mapping[str, Any], reading: ReadingSettings) -> CorpusFile:
    path = str(record.get("path"))
    source = recorded_source(record, _status(path))
    if source.size != record.get("bytes"):
        raise _changed(path)
    return replace(CorpusFile.of(source, record, reading), sha256=str(record.get("sha256")))


def _as_read(record: Mapping[str, Any], reading: ReadingSettings) -> ReadingSettings:
    """The parts of a merged model may each have been read in their own way."""
    own = {name: record[name] for name in ("encoding", "text_field", "document", "columns") if name in record}
    return reading if all(getattr(reading, name) == own[name] for name in own) else replace(reading, **own)


def _stamp(source: Source) -> str:
    if source.stamp is None:
        raise WordkinError(f"{source.name} can be read only once. Save the corpus in a file, and give that.")
    return source.stamp if is_url(source.location) else _local_stamp(Path(source.location).stat())


def _local_stamp(status: os.stat_result) -> str:
    """Unlike the time of the last edit, that of the last change cannot be set back."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _damaged(name: str) -> WordkinError:
    return WordkinError(f"The model's record of {name} is damaged. Build it again.")


def _changed(path: str) -> WordkinError:
    return WordkinError(
        f"{path!r} has changed since the model was built. Build it again, or give the old text with --corpus."
    )


# The cache


def _found_or_made(files: CorpusFiles, model: Model, parser: str | None) -> Index:
    settings = model.settings
    findings = _found_terms(model), settings.counts_repeats_once, _folds_digest(model)
    read = _digest_of_texts(files.locations), files.within, _digest_of_texts(_manners(files))
    stem = _digest(wordkin.__version__, ARRAYS, read, settings.wording, findings, settings.relation_sets)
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


def _manners(files: CorpusFiles) -> list[str]:
    """How each file is read. Of those whose records say the same, only one has to be made."""
    known: dict[str, str] = {}
    manners: list[str] = []
    for recorded, run in groupby([*map(record.get, _MANNER)] for record in files.records):
        if (key := repr(recorded)) not in known:
            known[key] = files[len(manners)].manner
        manners += [known[key]] * len(list(run))
    return manners


def _found_terms(model: Model) -> list[str]:
    return [str(term) for term in model.summary.get("found_terms", ())]


def _folds_digest(model: Model) -> str:
    if model not in _FOLDS_DIGESTS:
        _FOLDS_DIGESTS[model] = _digest_of_texts([*model.forms, *model.lemmas])
    return _FOLDS_DIGESTS[model]


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:24]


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
            origins[_digest(location)] = None  # a URL may hold a password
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


def _make(
    prefix: Path,
    origins: dict[str, Stamp | None],
    files: list[CorpusFile],
    model: Model,
) -> Index:
    # Only making an index needs the kernels.
    from wordkin.building.reading import find_arcs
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
