"""Which text each model of a build gets, under `--metadata`, `--where` and `--by`.

A condition on a column of the metadata table chooses files, and the others are never opened. A condition on the
documents' own fields, or a grouping, needs a pass over the files. That pass sorts their text into a scratch file,
from which each subcorpus is then read in one run, however its documents were mixed with the rest.
"""

import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from wordkin.building.reading import Reading, read_sources
from wordkin.corpus.formats import Document
from wordkin.corpus.listing import SourceListing
from wordkin.corpus.metadata import Metadata, as_recorded, read_metadata
from wordkin.corpus.reader import Reader, total_size
from wordkin.corpus.sources import Extent, Source, SourceRecord, identity, opened
from wordkin.corpus.stream import Needs
from wordkin.corpus.subcorpus import Chooser, Condition, Grouping, Seen, find_column
from wordkin.counting.workers import Room, Workers
from wordkin.errors import WordkinError, counted
from wordkin.io.arrays import new_file
from wordkin.io.paths import PathLike, read_text, shown_name
from wordkin.runtime.progress import note

_HELD_CHARACTERS = 1 << 24  # of documents that wait to be written together
_DOCUMENT_CHARACTERS = 200  # what holding one costs besides its text

Row = dict[str, str] | None


@dataclass
class Subcorpus:
    """The text of one model."""

    name: str = ""  # of its group
    where: tuple[str, ...] = ()
    sources: list[Source] = field(default_factory=list)  # to read it from
    rows: list[Row] = field(default_factory=list)  # of the metadata table, for each of its files
    records: list[SourceRecord] | None = None  # of its files, if they have been read already
    notes: Counter[str] = field(default_factory=Counter)
    table: list[PathLike] = field(default_factory=list)  # where the metadata is stored

    def read(self, needs: Needs, workers: Workers) -> Reading:
        reading = read_sources(self.sources, needs, workers)
        reading.notes.update(self.notes)
        reading.sources = [
            {**record, "fields": as_recorded(row)} if row else record
            for record, row in zip(self.records or reading.sources, self.rows, strict=True)
        ]
        return reading

    def locations(self) -> list[PathLike]:
        return [*self.table, *(source.location for source in self.sources)]


class Subcorpora:
    """The files that a build must read. Making it reads only the metadata table."""

    def __init__(
        self, listing: SourceListing, metadata: PathLike | None, where: tuple[str, ...], by: Grouping | None
    ) -> None:
        self.where, self.by, self.notes = where, by, listing.left_out.copy()
        self.table: list[PathLike] = []
        sources, table = listing.sources, Metadata([], [None] * len(listing.sources), [])
        if metadata is not None:
            sources, table = self._with_table(listing, metadata)
        self._columns = table.columns
        on_files = [text for text in where if find_column(Condition(text).column, table.columns)]
        self._by_files = by if by and find_column(by.column, table.columns) else None
        # What is left for the documents themselves to decide.
        self._chooser = Chooser(
            [text for text in where if text not in on_files], None if self._by_files else by
        )
        self._files = Chooser(on_files, self._by_files)
        keys = [self._files.groups(row or {}) for row in table.rows]
        self._checked(self._files, "file")
        self.files = [
            (source, row, own[0]) for source, row, own in zip(sources, table.rows, keys, strict=True) if own
        ]
        if not self.files:
            raise self._nothing_left()

    @property
    def sources(self) -> list[Source]:
        return [source for source, _, _ in self.files]

    def locations(self) -> list[PathLike]:
        return [*self.table, *(source.location for source in self.sources)]

    def names(self) -> list[str] | None:
        """Those of the groups, if the table gives them."""
        return list(map(self._by_files.name, self._files.seen.groups.values())) if self._by_files else None

    def subcorpora(self, needs: Needs, workers: Workers) -> list[Subcorpus]:
        if not self._chooser and self.by is None:
            rows = [row for _, row, _ in self.files]
            return [Subcorpus("", self.where, self.sources, rows, None, self.notes, self.table)]
        numbers = {_key(source): number for number, source in enumerate(self.sources)}
        groups = {_key(source): group for source, _, group in self.files}
        needs = replace(needs, stop_list=False)  # that depends on each subcorpus's own language
        reading = read_sources(self.sources, needs, workers, partial(_sort, self._chooser, groups))
        parts: dict[str, list[_Part]] = defaultdict(list)
        for batch in reading.sorted:
            self._chooser.seen.add(batch.seen)
            for part in batch.parts:
                parts[part.group].append(part)
        self._checked(self._chooser, "document")
        if not parts:
            raise self._nothing_left()
        found = [self._subcorpus(key, own, numbers, reading.sources) for key, own in parts.items()]
        return sorted(found, key=lambda subcorpus: subcorpus.name)

    def _subcorpus(
        self, key: str, parts: list["_Part"], numbers: Mapping[Hashable, int], records: list[SourceRecord]
    ) -> Subcorpus:
        name, where, on_documents = "", self.where, [condition.text for condition in self._chooser.conditions]
        if self.by is not None:
            group = (self._files if self._by_files else self._chooser).seen.groups[key]
            name, where = self.by.name(group), (*where, self.by.condition(group))
            on_documents += [] if self._by_files else [where[-1]]
        files = list(dict.fromkeys(numbers[_key(part.source)] for part in parts))
        own = [records[number].copy() for number in files]
        for record in own if on_documents else ():
            record["where"] = on_documents
        notes = self.notes.copy()
        for part in parts:
            notes.update(part.notes)
        rows = [self.files[number][1] for number in files]
        return Subcorpus(name, where, [part.spooled() for part in parts], rows, own, notes, self.table)

    def _checked(self, chooser: Chooser, what: str) -> None:
        chooser.check(self._columns)
        for column, count in chooser.seen.passed_over.items():
            wanted = "year" if self.by and self.by.span else "value"
            note(f"Left out {counted(count, what)} with no {wanted} for {column!r}.")

    def _nothing_left(self) -> WordkinError:
        return WordkinError(
            f"No document meets all of: {'; '.join(self.where)}. Drop a condition. "
            "To allow several values of one column, list them in one, as in party=Whig,Federalist."
        )

    def _with_table(self, listing: SourceListing, metadata: PathLike) -> tuple[list[Source], Metadata]:
        """The corpus's files but for the table itself, and what the table says of them."""
        name, encoding = shown_name(metadata), listing.reading.encoding
        if member := _in_corpus(name, listing.sources + listing.descriptions):
            with TemporaryDirectory() as folder:  # the reader of tables goes by a file's name
                copy = Path(folder, PurePath(member.name).name)
                with opened(member) as stored, copy.open("wb") as file:
                    shutil.copyfileobj(stored, file)
                text = read_text(copy, encoding=encoding)
            self.table, size = [member.location], member.size
        else:
            text, path = read_text(metadata, encoding=encoding), Path(name).expanduser()
            self.table, size = (
                [path if name != "-" else name],
                path.stat().st_size if path.is_file() else None,
            )
        itself, file_name = identity(os.fspath(self.table[0])), PurePath(name).name

        def is_table(source: Source) -> bool:
            """The file itself, or its copy in the archive that it was taken from."""
            return source.size == size and (
                PurePath(source.name).name == file_name
                or (not source.within and identity(source.location) == itself)
            )

        sources = [source for source in listing.sources if not is_table(source)]
        if len(sources) < len(listing.sources):
            self.notes["the metadata table"] = len(listing.sources) - len(sources)
        if not sources:
            raise WordkinError(
                f"The corpus has no files but {name}. Its own columns need no --metadata to be used."
            )
        wanted = [Condition(text).column for text in self.where] + ([self.by.column] if self.by else [])
        table = read_metadata(text, name, [source.name for source in sources], wanted)
        for line in table.notes:
            note(line)
        return sources, table


def _in_corpus(name: str, sources: list[Source]) -> Source | None:
    """A table that is not where its name says may be one of the corpus's files, as in an archive."""
    if name == "-" or os.path.exists(Path(name).expanduser()):  # noqa: PTH110 (it never raises)
        return None
    ending = f"/{PurePath(name).as_posix()}"
    found = [source for source in sources if f"/{PurePath(source.name).as_posix()}".endswith(ending)]
    if len(found) > 1:
        raise WordkinError(
            f"--metadata {name} may be {found[0].name} or {found[1].name}. Give more of its path."
        )
    return found[0] if found else None


def _key(source: Source) -> Hashable:
    """What a file shares with its batches."""
    return source.location, source.within


# Sorting text by its group


@dataclass
class _Part:
    """What one group has of one file, or of a batch of it."""

    group: str
    source: Source
    extents: list[Extent] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)

    def spooled(self) -> Source:
        size = sum(extent.size for extent in self.extents)
        return replace(self.source, spooled=tuple(self.extents), size=size, start=0, stop=None, pipe=None)


@dataclass
class _Sorted:
    parts: list[_Part]
    seen: Seen


def _sort(
    chooser: Chooser, groups: Mapping[Hashable, str], sources: list[Source], needs: Needs, room: Room
) -> Reading:
    """`groups` has each file's, which is empty unless the table gives it."""
    size = total_size(sources)
    reader = Reader(needs.settings, lambda amount: room.done(amount / size if size else 0), room.threads)
    chooser = Chooser([condition.text for condition in chooser.conditions], chooser.grouping)
    sorter = _Sorter(reader, chooser, groups, new_file(room.folder))
    with reader.reading_ahead(sources):
        for source in sources:
            sorter.add(source)
    return Reading(needs.settings, sources=reader.read, sorted=[_Sorted(sorter.parts, chooser.seen)])


class _Sorter:
    def __init__(self, reader: Reader, chooser: Chooser, groups: Mapping[Hashable, str], path: Path) -> None:
        self.reader, self.chooser, self.groups, self.path = reader, chooser, groups, path
        self.parts: list[_Part] = []
        if chooser:
            reader.sieve = self._divert

    def add(self, source: Source) -> None:
        diverted = self.chooser and source.format.gives_documents(wants_fields=True)
        # Otherwise its documents have no fields, or none that matter, so they stay together.
        whole = not diverted and self.chooser.groups({})
        part = _Part(self.groups[_key(source)], source)
        self.reader.notes = part.notes
        for piece in self.reader.marked(source):
            if whole:
                self._write(part, [piece])
        if whole:
            self._write(part, [""])  # an empty file too is read from here
            self.parts.append(part)
        elif self.parts and self.parts[-1].source == source:  # what the file itself left out is said once
            self.parts[-1].notes.update(part.notes)

    def _divert(self, source: Source, documents: Iterable[Document]) -> Iterator[Document]:
        """Write each document to its groups, and pass none on."""
        parts: dict[str, _Part] = {}
        held: dict[str, list[Document]] = defaultdict(list)
        size = 0
        for place, texts, fields in documents:
            for key in self.chooser.groups(fields):
                # Text is marked with an empty line for each that is passed over, unless it is numbered anew.
                held[key].append((place if source.format.parsed else len(held[key]) + 1, texts, {}))
                size += _DOCUMENT_CHARACTERS + sum(map(len, filter(None, texts)))
            if size > _HELD_CHARACTERS:
                self._write_held(held, parts, source)
                size = 0
        self._write_held(held, parts, source)
        self.parts += parts.values()
        return iter(())

    def _write_held(self, held: dict[str, list[Document]], parts: dict[str, _Part], source: Source) -> None:
        for key, documents in held.items():
            part = parts.setdefault(key, _Part(key or self.groups[_key(source)], source))
            marker = Reader(self.reader.settings, notes=part.notes)
            self._write(part, marker.running_text(documents, source.format))
        held.clear()

    def _write(self, part: _Part, pieces: Iterable[str]) -> None:
        with self.path.open("ab") as file:
            start = file.tell()
            size = file.write("".join(pieces).encode(errors="surrogatepass"))
        part.extents.append(Extent(self.path, start, size))
