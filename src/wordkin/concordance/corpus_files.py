"""The files of a model's corpus, as it records them or as the user says, and how each was read.

A model may come from a stranger. So a path that it records counts only if it is a plain local file whose size
and checksum it also knows, and a URL or a parser that it names is never opened.
"""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, groupby, takewhile
from pathlib import Path, PurePath
from typing import Any

from wordkin.corpus.formats import format_named
from wordkin.corpus.listing import list_sources, recorded_source
from wordkin.corpus.sources import Corpus, Source, opened
from wordkin.corpus.subcorpus import conditions
from wordkin.corpus.urls import is_url
from wordkin.errors import WordkinError
from wordkin.model.model import Model
from wordkin.settings import ReadingSettings

_AS_READ = ("encoding", "text_field", "document", "columns")  # the settings that a file's record may have
_WAY_OUT = "Say where the corpus is with --corpus."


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

    def manners(self) -> list[str]:
        """How each file is read. Of those whose records say the same, only one has to be made."""
        columns = [[record.get(name) for record in self.records] for name in ("format", "where", *_AS_READ)]
        known: dict[str, str] = {}
        manners: list[str] = []
        for recorded, run in groupby(zip(*columns, strict=True)):
            if (key := repr(recorded)) not in known:
                file = self[len(manners)]
                known[key] = digest(file.source.format.name, file.reading, file.where)
            manners += [known[key]] * len(list(run))
        return manners

    def fields(self, number: int) -> dict[str, str]:
        """A file's row of the metadata table."""
        try:
            return {
                str(column): str(value) for column, value in self.records[number].get("fields", {}).items()
            }
        except AttributeError:
            raise _damaged(self[number].source.name) from None


def recorded_files(model: Model) -> CorpusFiles:
    """Their checksums are yet to be verified."""
    if not model.sources:
        raise WordkinError(
            "This model was not built from files, and keeps no text. Save the texts, as with "
            'table.to_parquet("corpus.parquet"), and build from that file or name it with --corpus.'
        )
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


def given_files(model: Model, corpus: Corpus) -> CorpusFiles:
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
    own = {name: record[name] for name in _AS_READ if name in record}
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


def digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:24]
